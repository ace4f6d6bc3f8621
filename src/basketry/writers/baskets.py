"""Baskets of integers, as `generate` makes them."""

from collections.abc import Iterable
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from basketry.model.arrays import Texts, text_scalar, to_arrow
from basketry.model.baskets import Batch

# What opens a line, stands between its items, and closes it.
_TEXT = {
    "table": ("", " ", "\n"),
    "fimi": ("", " ", "\n"),
    "spmf": ("", " ", "\n"),
    "csv": ("", ",", "\n"),
    "tsv": ("", "\t", "\n"),
    "jsonl": ("[", ", ", "]\n"),
}


def write_baskets(batches: Iterable[Batch], format_name: str, stream: BinaryIO) -> None:
    if format_name == "parquet":
        import pyarrow.parquet as pq

        schema = pa.schema([("items", pa.large_list(pa.int64()))])
        with pq.ParquetWriter(stream, schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_table(pa.Table.from_arrays([_lists(batch)], ["items"]).cast(schema))
        return
    opening, between, closing = map(text_scalar, _TEXT[format_name])
    for batch in batches:
        items = pc.binary_join(_lists(batch), between)
        lines = pc.binary_join_element_wise(opening, items, closing, text_scalar(""))
        stream.write(Texts.from_arrow(lines).flat.data)


def _lists(batch: Batch) -> pa.Array:
    offsets, items = batch.baskets.trimmed()
    return pa.LargeListArray.from_arrays(
        to_arrow(offsets), batch.names.to_arrow().take(to_arrow(items))
    )
