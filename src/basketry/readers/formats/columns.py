"""What the formats with typed columns share."""

import importlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from basketry.model.errors import InputError
from basketry.model.names import as_item, tidy_name
from basketry.readers.cells import (
    Column,
    is_list_type,
    is_plain_numbers,
    python_values,
    text_column,
)
from basketry.readers.detect.plan import Plan
from basketry.readers.detect.planner import make_plan
from basketry.readers.detect.sample import SAMPLE_ROWS, Sample, tidy_row
from basketry.readers.options import ReadOptions

_BYTES_READ_AT_ONCE = 4 << 20
CELLS_IN_A_PIECE = 1 << 21
BYTES_PER_CELL = 8
_MOST_SAMPLE_CELLS = 200_000
_SINGLE = (str, int, float)


def sample_rows(width: int) -> int:
    return max(10, min(SAMPLE_ROWS, _MOST_SAMPLE_CELLS // max(width, 1)))


def rows_in_a_piece(width: int) -> int:
    """Enough rows that the work on a column outweighs the calls that it takes."""
    return max(1 << 12, min(1 << 18, CELLS_IN_A_PIECE // max(width, 1)))


def plan_columns(
    name: str,
    labels: Sequence[object],
    first: Sequence[Column],
    options: ReadOptions,
    index_columns: Sequence[int] = (),
) -> Plan:
    if not labels:
        raise InputError(f"{name} has no columns.")
    texts = list(map(_sampled_texts, first))
    lists = [
        at
        for at, cells in enumerate(first)
        if (any(map(_is_list, cells)) if isinstance(cells, list) else is_list_type(cells.type))
    ]
    names = _names(labels)
    own = [label for at, label in enumerate(labels) if at not in index_columns]
    numbered = all(isinstance(label, int) for label in own)
    rows = list(map(tidy_row, zip(*texts, strict=True)))
    sample = Sample(
        name,
        [row for row in rows if row],
        names,
        bare=numbered and list(labels) == list(range(len(labels))),
        list_columns=tuple(lists),
        index_columns=tuple(index_columns),
    )
    return replace(make_plan(sample, options), integer_names=numbered)


def pandas_index(schema: pa.Schema) -> list[int]:
    """The columns in which pandas saved an index."""
    names = (schema.pandas_metadata or {}).get("index_columns", [])
    return [at for at, name in enumerate(schema.names) if name in names]


def first_cells(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> list[pa.Array]:
    """The sample of each column, from the first batch that has rows."""
    first = next(filter(len, batches), None)
    if first is None:
        return [pa.nulls(0, field.type) for field in schema]
    return list(first.slice(0, sample_rows(len(schema))).columns)


def open_parquet_file(stream: pa.NativeFile) -> Any:
    """Arrow takes pandas' periods for plain integers, until pandas has registered the type."""
    import pyarrow.parquet as pq

    # Without these options, Arrow holds a whole group of rows, which may be the whole file.
    opened = partial(pq.ParquetFile, stream, pre_buffer=False, buffer_size=_BYTES_READ_AT_ONCE)
    parquet = opened()
    if any(map(is_unknown_pandas_type, parquet.schema_arrow)):
        with suppress(ModuleNotFoundError):
            importlib.import_module("pandas.core.arrays.arrow.extension_types")
            return opened()
    return parquet


def is_unknown_pandas_type(field: pa.Field) -> bool:
    return bool((field.metadata or {}).get(b"ARROW:extension:name", b"").startswith(b"pandas."))


def _sampled_texts(cells: Column) -> list[str]:
    if isinstance(cells, list):
        return list(map(_text, cells))
    if is_plain_numbers(cells):  # of which a wide table has many, and few that differ
        values = cells.to_pylist()
        return list(map({value: _text(value) for value in set(values)}.__getitem__, values))
    if pa.types.is_timestamp(cells.type) and (cells.type.tz or cells.type.unit == "ns"):
        return text_column(cells).to_strings()  # as objects, they would make Arrow import pandas
    return list(map(_text, python_values(cells)))


def _names(labels: Sequence[object]) -> list[str]:
    """Of several levels, as a pivot table has, the last is the name if it tells columns apart."""
    levels = [
        [name for level in label if (name := tidy_name(str(as_item(level))))] or [""]
        if isinstance(label, tuple)
        else [tidy_name(str(as_item(label)))]
        for label in labels
    ]
    is_enough = len({own[-1] for own in levels}) == len(set(map(tuple, levels)))
    return [own[-1] if is_enough else " / ".join(own) for own in levels]


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _text(value: Any) -> str:
    is_single = isinstance(value, _SINGLE) or not isinstance(value, Iterable)
    return str(as_item(value)) if is_single else "[...]"
