"""Gives each chart its rows."""

from basketry.report.charts.digest import Digest
from basketry.report.charts.graph import graph
from basketry.report.charts.scatter import scatter
from basketry.report.charts.style import Chart
from basketry.report.charts.top import top
from basketry.writers.document import Document


def draw_rules(document: Document, kind: str) -> Chart:
    digest = Digest(document)
    if kind == "top":
        by = str(document.ranked_by)
        return top(digest.first_rules(), digest.size, document.total, by, document.format_of(by))
    if kind == "graph":
        return graph(digest.short_rules(), digest.size)
    return scatter(digest.spread_rules(), digest.size)
