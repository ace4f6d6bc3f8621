"""CSV and TSV. A list of items is a JSON array in one cell: lossless, and never a formula."""

from __future__ import annotations

from typing import BinaryIO

import pyarrow as pa

from basketry.writers.document import Document
from basketry.writers.escaping import json_string
from basketry.writers.lines import ItemJoiner, Piece, is_items, number_text, write_lines


def write_csv(document: Document, stream: BinaryIO) -> None:
    _write(document, stream, ",", quote='"')


def write_tsv(document: Document, stream: BinaryIO) -> None:
    """JSON has no raw tab or line break, so nothing needs quoting."""
    _write(document, stream, "\t", quote="")


def _write(document: Document, stream: BinaryIO, separator: str, quote: str) -> None:
    def spell(name: str) -> str:
        return json_string(name).replace('"', '"' + quote)

    join_items = ItemJoiner(document, spell, ",")

    def pieces_of(batch: pa.RecordBatch) -> list[Piece]:
        pieces: list[Piece] = []
        for column in batch.columns:
            if is_items(column):
                pieces += [separator, quote + "[", join_items(column), "]" + quote]
            else:
                pieces += [separator, number_text(column, "")]
        return pieces[1:]

    stream.write(f"{separator.join(document.schema.names)}\n".encode())
    write_lines(document, stream, pieces_of)
