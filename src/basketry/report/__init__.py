"""The report, one page that needs no network, and the charts that it and `plot` draw.

Its other modules need the extra `charts`, so they are imported only once that has been checked.
"""

from __future__ import annotations

import importlib.util
from collections.abc import Sequence
from typing import TYPE_CHECKING, BinaryIO

from basketry.model.errors import BasketryError, check_choice
from basketry.writers.document import Document

if TYPE_CHECKING:
    from basketry.report.charts.picture import Picture


def require_charts() -> None:
    if not all(map(importlib.util.find_spec, ("altair", "jinja2", "vl_convert"))):
        raise BasketryError("Charts and reports need an extra: pip install 'basketry[charts]'")


def write_html(document: Document, stream: BinaryIO, title: str | None = None) -> None:
    require_charts()
    from basketry.report.page import render

    stream.write(render(document, title).encode())


def plot_rules(document: Document, kind: str, inputs: Sequence[str]) -> Picture:
    """Draws ranked rules. The picture may not be saved over one of the `inputs`."""
    check_choice("kind", kind, ("scatter", "graph", "top"))
    require_charts()
    from basketry.report.charts.picture import Picture
    from basketry.report.digest import Digest
    from basketry.report.drawing import draw_rules

    return Picture(draw_rules(Digest(document), kind), inputs)
