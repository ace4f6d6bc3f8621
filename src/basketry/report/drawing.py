"""Gives each chart its rows."""

from collections.abc import Iterator

from basketry.report.charts.bars import MOST_BARS, bars
from basketry.report.charts.graph import graph
from basketry.report.charts.scatter import scatter
from basketry.report.charts.style import Chart
from basketry.report.charts.top import top
from basketry.report.digest import Digest


def draw_rules(digest: Digest, kind: str) -> Chart:
    if kind == "top":
        return top(digest.first_rules(), digest.size, digest.total, digest.order)
    if kind == "graph":
        return graph(digest.short_rules(), digest.size)
    return scatter(digest.spread_rules(), digest.size)


def draw_all(digest: Digest) -> Iterator[Chart]:
    if digest.kind == "rules":
        is_apart = digest.is_short_list and not digest.positive
        kinds = ("top",) if is_apart else ("top", "graph", "scatter")
        yield from (draw_rules(digest, kind) for kind in kinds if digest.size)
        return
    if combinations := digest.frequent(MOST_BARS, single=False):
        caption = "Sets of two or more items, by the baskets that hold them all."
        yield bars(combinations, "The most frequent combinations", caption)
    if items := digest.frequent(MOST_BARS, single=True):
        yield bars(items, "The most frequent items", "Single items, by the baskets that hold them.")
