"""The start of a source, as text, which is all that detection sees."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from basketry.model.names import tidy_name

SAMPLE_ROWS = 200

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


def is_unique(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)
