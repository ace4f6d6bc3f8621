"""What the readers of amounts and of times share."""

from collections.abc import Callable, Iterable

import pyarrow as pa
import pyarrow.compute as pc

from basketry.model.arrays import Flags, Floats, Texts, to_numpy
from basketry.model.columns import TextColumn
from basketry.model.survey import Survey

_MISSING = (
    "",
    "-",
    "?",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "NULL",
    "null",
    "None",
    "NaN",
    "nan",
    "NaT",
    "\\N",
)


def is_missing(cells: Texts) -> Flags:
    return cells.is_among(_MISSING)


def matching(cells: pa.Array, pattern: str) -> Flags:
    return to_numpy(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def parts_of(cells: pa.Array, pattern: str) -> tuple[Flags, dict[str, pa.Array]]:
    """Which cells match, and the named groups of those that do."""
    found = pc.extract_regex(cells, f"^(?:{pattern})$")
    groups = found.drop_null().flatten()
    return to_numpy(found.is_valid()), dict(zip(found.type.names, groups, strict=True))


def numbers_in(cells: pa.Array) -> Floats:
    """Reads plain numbers. An empty cell is 0."""
    return to_numpy(pc.utf8_lpad(cells, 1, "0").cast(pa.float64()))


Vote = tuple[int, str | None]
"""How many more cells are written in one way than in another, and a cell that could be either."""


def poll(column: Survey[TextColumn], vote_of: Callable[[TextColumn], Vote]) -> Vote:
    def total(votes: Iterable[Vote]) -> Vote:
        leads, doubts = zip((0, None), *votes, strict=True)
        return sum(leads), next(filter(None, doubts), None)

    return total(column.ask(lambda parts: total(map(vote_of, parts))))
