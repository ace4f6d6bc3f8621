"""Opens the Parquet files that writers/parquet.py saves."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from basketry.analysis.measures import MEASURES
from basketry.model.arrays import NO_ITEM, Lists, Texts, offsets_of, to_numpy
from basketry.model.columns import Columns, TextColumn
from basketry.model.errors import InputError
from basketry.model.items import Items
from basketry.model.rows import NO_ITEMSETS, NO_RULES, Rows
from basketry.readers.files import InputFile
from basketry.readers.finding import description_of_parts, find_files
from basketry.results.origin import Origin
from basketry.results.store import LocalStore
from basketry.results.table import ResultTable
from basketry.system.paths import without_secrets
from basketry.writers.parquet import FORMAT_VERSION, METADATA_KEY


def load_saved(path: str) -> ResultTable:
    files = find_files(path)
    described, chunks = None, []
    beside = description_of_parts(files[0])
    for file in files:
        try:
            with file.open_seekable() as stream:
                saved = _opened(stream, file)
                description = _description(saved, file, beside)
                if described not in (None, description):
                    raise InputError(
                        f"{file.name} is not part of the same result as {files[0].name}."
                    )
                if described is None:
                    described, origin = description, _origin(description, saved.schema_arrow)
                    whole_rows = int(description["rows"])
                chunks += [
                    _rows(batch, origin.no_rows, origin.items) for batch in saved.iter_batches()
                ]
        except (pa.ArrowException, OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{file.name} is damaged, or is not a Parquet file that basketry saved: {error}"
            ) from error
    assert described
    rows = sum(chunk.size for chunk in chunks)
    if rows != whole_rows:
        raise InputError(
            f"{without_secrets(path)} has {rows:,} rows of a result of {whole_rows:,}. "
            "Load it as it was saved, with no part missing or added, and every row."
        )
    return ResultTable(origin, LocalStore(chunks))


def _opened(stream: pa.NativeFile, file: InputFile) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(stream, page_checksum_verification=True)
    except pa.ArrowInvalid:
        raise InputError(
            f"{file.name} is not a saved result, or is cut off or corrupted. To save one, mine the "
            "baskets and write to a name that ends in .parquet."
        ) from None


def _description(saved: pq.ParquetFile, file: InputFile, beside: bytes | None) -> dict[str, Any]:
    text = (saved.metadata.metadata or {}).get(METADATA_KEY.encode(), beside)
    if text is None:
        raise InputError(f"{file.name} was not saved by basketry. To mine its baskets, use read.")
    description: dict[str, Any] = json.loads(text)
    if description["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"{file.name} is in format version {description['format_version']}, and this basketry "
            f"reads up to {FORMAT_VERSION}. Upgrade basketry."
        )
    return description


def _origin(description: dict[str, Any], schema: pa.Schema) -> Origin:
    names, counts = description["items"], description["item_counts"]
    own = description.get("item_columns", {})
    if any(len(values) != len(names) for values in (counts, *own.values())):
        raise ValueError("items and their columns differ in number")
    columns = Columns({name: _stored(pa.array(values)) for name, values in own.items()})
    integers = bool(names) and isinstance(names[0], int)
    items = Items(Texts.of(map(str, names)), np.array(counts, np.int64), integers, None, columns)
    no_rows = Rows(NO_ITEMSETS if description["kind"] == "itemsets" else NO_RULES)
    for column in schema:
        if column.name not in no_rows and column.name not in MEASURES:
            no_rows[column.name] = _stored(pa.nulls(0, column.type))
    total = None if description["baskets"] is None else int(description["baskets"])
    settings, holds_subsets = dict(description["settings"]), bool(description["holds_subsets"])
    return Origin(
        no_rows,
        items,
        total,
        settings,
        holds_subsets,
        read_options=dict(description.get("read", {})),
    )


def _rows(batch: pa.RecordBatch, no_rows: Rows, items: Items) -> Rows:
    """Measures are left behind, since they follow from the counts."""
    rows = Rows()
    for name, empty in no_rows.items():
        column = batch.column(name)
        if isinstance(empty, Lists):
            rows[name] = _labels(name, column, items)
        else:
            rows[name] = _stored(column.cast(pa.int64()) if name in NO_RULES else column)
    return rows


def _labels(name: str, column: pa.Array, items: Items) -> Lists:
    if not (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
        raise TypeError(f"{name} is not a column of lists")
    labels = items.labels_of(Texts.from_arrow(column.flatten()))
    if (labels == NO_ITEM).any():
        raise ValueError("a row has an item that the metadata lacks")
    return Lists(offsets_of(to_numpy(column.value_lengths())), labels)


def _stored(column: pa.Array) -> Any:
    if pa.types.is_integer(column.type):
        return to_numpy(column.cast(pa.int64())) if len(column) else np.empty(0, np.int64)
    if column.type in (pa.string(), pa.large_string()):
        return TextColumn(*Texts.from_arrow(column).numbered())
    numbers = column.cast(pa.float64())
    if numbers.null_count:  # only then, since filling imports pandas
        numbers = numbers.fill_null(np.nan)
    return to_numpy(numbers) if len(numbers) else np.empty(0)
