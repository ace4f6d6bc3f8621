"""Opens the Parquet files that writers/parquet.py saves."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from basketry.core.arrays import NO_ITEM, Counted, Lists, RuleCounts, Texts, offsets_of, to_numpy
from basketry.core.errors import InputError
from basketry.core.items import Items
from basketry.core.paths import without_secrets
from basketry.readers.files import InputFile, find_files
from basketry.readers.parts import description_of_parts
from basketry.results.base import Origin
from basketry.results.itemsets import Itemsets
from basketry.results.rules import Rules
from basketry.results.validation import VALIDATION
from basketry.writers.parquet import FORMAT_VERSION, METADATA_KEY


def load_saved(path: str) -> Itemsets | Rules:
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
                    described, origin = description, _origin(description)
                    whole_rows = int(description["rows"])
                chunks += [
                    _chunk(batch, described["kind"], origin.items) for batch in saved.iter_batches()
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
    result = Itemsets if described["kind"] == "itemsets" else Rules
    return result(origin, chunks)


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


def _origin(description: dict[str, Any]) -> Origin:
    names, counts = description["items"], description["item_counts"]
    if len(names) != len(counts):
        raise ValueError("items and their counts differ in number")
    integers = bool(names) and isinstance(names[0], int)
    items = Items(Texts.of(map(str, names)), np.array(counts, np.int64), integers)
    total = None if description["baskets"] is None else int(description["baskets"])
    return Origin(items, total, dict(description["settings"]), bool(description["holds_subsets"]))


def _chunk(batch: pa.RecordBatch, kind: str, items: Items) -> Any:
    def counts(name: str) -> Any:
        return to_numpy(batch.column(name).cast(pa.int64()))

    def counted(name: str, count_name: str) -> Counted:
        column = batch.column(name)
        if not (pa.types.is_list(column.type) or pa.types.is_large_list(column.type)):
            raise TypeError(f"{name} is not a column of lists")
        labels = items.labels_of(Texts.from_arrow(column.flatten()))
        if (labels == NO_ITEM).any():
            raise ValueError("a row has an item that the metadata lacks")
        return Counted(
            *Lists(offsets_of(to_numpy(column.value_lengths())), labels), counts(count_name)
        )

    if kind == "itemsets":
        return counted("itemset", "count")
    sides = counted("antecedent", "antecedent_count"), counted("consequent", "consequent_count")
    validation = None
    if VALIDATION[0] in batch.schema.names:
        columns = (batch.column(name).cast(pa.float64()).fill_null(np.nan) for name in VALIDATION)
        validation = np.column_stack([to_numpy(column) for column in columns])
    return RuleCounts(*sides, counts("count"), validation)
