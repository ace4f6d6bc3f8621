"""Reads itemsets that were counted elsewhere from a DataFrame or an RDD, as baskets with counts."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from basketry.engines.spark.frames import SparkBaskets
from basketry.engines.spark.session import explained, find_session
from basketry.engines.spark.sources import SparkScan
from basketry.model.arrays import Lists, offsets_of, to_numpy
from basketry.model.baskets import Batch, Reading
from basketry.model.errors import InputError, listed
from basketry.model.scan_report import ScanReport
from basketry.sources.cells import Coded
from basketry.sources.formats.typed import columns_in_pieces
from basketry.system.resources import Resources


def tidy_batch(itemsets: pa.Array) -> Batch:
    """Names are trimmed, as everywhere. A missing item gets the empty name."""
    cells = Coded.of(itemsets.flatten()).tidied()
    codes, names = cells.names.numbered()
    offsets = offsets_of(to_numpy(itemsets.value_lengths().fill_null(0)))
    return Batch(Lists(offsets, codes[cells.codes]), names, cells.integers)


def read_counts(source: Any, batch_of: Callable[[pa.Array], Batch] = tidy_batch) -> SparkBaskets:
    """Each basket is an itemset, and has the column `count`."""
    with explained():
        frame = source if hasattr(type(source), "mapInArrow") else _frame_of_pairs(source)
        types = dict(frame.dtypes)
    lists = [name for name, type_ in types.items() if type_.startswith("array<")]
    numbers = [name for name, type_ in types.items() if type_.endswith("int")]
    numbers = [name for name in numbers if name.lower() in ("freq", "count")] or numbers
    if len(lists) != 1 or len(numbers) != 1:
        raise InputError(
            "Itemsets need one column of arrays and one of whole numbers, such as items and freq, "
            f"but these have {listed(frame.columns)}."
        )
    places = [str(frame.columns.index(name)) for name in (*lists, *numbers)]
    frame = frame.toDF(*map(str, range(len(frame.columns)))).select(*places)
    scan = SparkScan(frame, partial(_parse, batch_of))
    return SparkBaskets.of(Reading("the Spark DataFrame", "baskets"), scan)


def _frame_of_pairs(rdd: Any) -> Any:
    pairs = rdd.map(lambda p: ([p[0]] if isinstance(p[0], str | int) else list(p[0]), p[1]))
    schema = "items array<string>, freq long" if rdd.isEmpty() else ["items", "freq"]
    return find_session().createDataFrame(pairs, schema)


def _parse(
    batch_of: Callable[[pa.Array], Batch],
    batches: Iterator[pa.RecordBatch],
    resources: Resources,
    report: ScanReport,
) -> Iterator[Batch]:
    for itemsets, counts in columns_in_pieces(batches):
        numbers = to_numpy(counts.cast(pa.int64()).fill_null(0))
        yield batch_of(itemsets).with_basket_column("count", numbers)
