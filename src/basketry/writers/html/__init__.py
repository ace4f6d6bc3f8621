"""The report: one page that needs no network, with a summary, charts and a table."""

from __future__ import annotations

from typing import BinaryIO

from basketry import charts
from basketry.writers.document import Document


def write_html(document: Document, stream: BinaryIO, title: str | None = None) -> None:
    charts.require()
    from basketry.writers.html.page import render

    stream.write(render(document, title).encode())
