"""The start of a source, as text, which is all that detection sees."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Self

from basketry.model.errors import ColumnError, listed, quoted
from basketry.model.names import tidy_name

SAMPLE_ROWS = 200
_FEWEST_ROWS, _MOST_CELLS = 25, 500_000

Row = list[str]


@dataclass(frozen=True)
class Sample:
    name: str
    rows: list[Row]
    """The rows, without blank cells at their ends."""
    columns: list[str] | None = None
    """The columns' names, or None where a header may be among the rows."""
    bare: bool = False
    """Whether `columns` are only numbers, as in an array."""
    list_columns: tuple[int, ...] = ()
    index_columns: tuple[int, ...] = ()
    """The columns that held a frame's index."""
    is_text: bool = False
    spaced: bool = False
    """Whether the cells were separated by spaces. Such text is baskets unless it says otherwise."""

    @property
    def names(self) -> list[str]:
        """The columns' names, once the header has been looked for."""
        assert self.columns is not None
        return self.columns

    def shortened(self) -> Self:
        """Of very wide rows, fewer say as much."""
        enough = bisect(list(accumulate(map(len, self.rows))), _MOST_CELLS)
        return replace(self, rows=self.rows[: max(enough, _FEWEST_ROWS)])

    def is_plural(self, at: int) -> bool:
        return self.names[at].casefold().endswith(("s", "list", "basket"))

    def find(self, option: str, name: str) -> int:
        """The column that an option names."""
        exact = [at for at, column in enumerate(self.names) if column == name]
        found = exact or [at for at, c in enumerate(self.names) if c.casefold() == name.casefold()]
        if len(found) == 1:
            return found[0]
        if not (found or self.bare) and name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        shown = f"Its columns are {listed(self.names, 30)}"
        if self.bare and self.rows:
            shown = f"No header has that name. Its first row is {listed(self.rows[0], 30)}"
        fault = "more than one column" if found else "no column"
        raise ColumnError(
            f"{self.name} has {fault} {quoted(name)} for `{option}`. {shown}.", option, name
        )

    def only(self, positions: Sequence[int]) -> Self:
        """The sample without its other columns. Cells past the last column stay."""
        others = set(range(len(self.names))).difference(positions)
        if not others:
            return self
        rows = (tidy_row(c for at, c in enumerate(row) if at not in others) for row in self.rows)
        return replace(
            self,
            rows=[row for row in rows if row],
            columns=[self.names[at] for at in positions],
            list_columns=tuple(n for n, at in enumerate(positions) if at in self.list_columns),
            index_columns=tuple(n for n, at in enumerate(positions) if at in self.index_columns),
        )


def tidy_row(cells: Iterable[str]) -> Row:
    row = list(cells)
    if not ((text := "".join(row)).isascii() and text.isalnum()):
        row = list(map(tidy_name, row))
    while row and not row[-1]:
        row.pop()
    return row


def cells_at(rows: Sequence[Row], position: int) -> list[str]:
    """The cells of a column that are not blank."""
    return [row[position] for row in rows if position < len(row) and row[position]]


def count_runs(cells: Sequence[str]) -> int:
    return 1 + sum(map(str.__ne__, cells, cells[1:]))


def is_unique(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)
