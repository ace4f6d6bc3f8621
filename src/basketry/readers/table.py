"""What a format gives for a source, and what the layouts take from it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from basketry.model.arrays import Array
from basketry.model.baskets import NOTE, Batch
from basketry.model.columns import Columns
from basketry.model.errors import InputError, listed
from basketry.model.scan_report import ScanReport, Skipped
from basketry.readers.cells import Column, text_column
from basketry.readers.detect.plan import Plan
from basketry.readers.options import ReadOptions
from basketry.system.resources import Resources


@dataclass
class Piece:
    """Some rows of the columns that were asked for."""

    source: str
    columns: Sequence[Column]
    skipped: Skipped = field(default_factory=Skipped)
    carried: Columns = field(default_factory=Columns)
    """The columns that travel with the baskets or lines."""
    places_of: Callable[[int, str], list[str]] | None = None
    """For text: the file and line of each row that has a given cell in one of `columns`."""


@dataclass(frozen=True)
class Scan:
    """One pass over a source: how to read it, and where to report what it meets."""

    plan: Plan
    options: ReadOptions
    resources: Resources
    report: ScanReport

    @property
    def has_conditions(self) -> bool:
        """Whether `where` may yet remove a row, which is then as if never there."""
        return any(option == "where" for option, _ in self.options.carried)

    def count(self, piece: Piece, note: str, numbers: Array) -> None:
        """Adds a flag or a number for each row to a note. With `where`, that must wait for it."""
        if self.has_conditions:
            piece.carried[NOTE + note] = numbers
        else:
            piece.skipped[note] += int(numbers.sum())


class Table(Protocol):
    def __call__(
        self, wanted: Sequence[int], resources: Resources, /
    ) -> Iterator[Callable[[], Piece]]:
        """Scans the columns at those positions. The calls that it gives may run on any thread."""


@dataclass(frozen=True)
class OpenedSource:
    plan: Plan
    size: int
    """Roughly how many bytes the source would take as text."""
    table: Table | None = None
    scanner: Callable[[Scan], Iterable[Batch]] | None = None
    """A format that has a shorter way to baskets gives this in place of a table."""
    choices: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    one_shot: bool = False
    """Whether the source can be scanned only once."""
    make_task_reader: Callable[[], object] | None = None
    check_unchanged: Callable[[], None] | None = None


Locate = Callable[[str, str, int], str]
"""Takes a column, a cell and how many such cells to pass over, and says where the next is."""


def place_of_cell(name: str, source: OpenedSource, column: str, cell: str, passed: int = 0) -> str:
    """Reads the source again for a message, which keeps every other scan free of line numbers."""
    if source.table is None or column not in source.plan.columns:
        return name
    rows_before: Counter[str] = Counter()
    for load in source.table([source.plan.columns.index(column)], Resources.of()):
        piece = load()
        cells = text_column(piece.columns[0])
        rows = np.flatnonzero(cells.names.is_among([cell])[cells.codes])
        if len(rows) > passed:
            places = piece.places_of(0, cell)[passed:] if piece.places_of else []
            return (
                places[0]
                if places
                else f"{piece.source}, row {rows_before[piece.source] + rows[passed] + 1:,}"
            )
        passed -= len(rows)
        rows_before[piece.source] += len(cells.codes)
    return name


def positions_in(
    source: str, columns: Sequence[str], plan: Plan, wanted: Sequence[int]
) -> list[int]:
    """Where one of several files has the columns that were chosen in the first."""
    # The plan may end with the columns that folders give.
    if list(columns) == plan.columns[: len(columns)] and max(wanted, default=0) < len(columns):
        return list(wanted)
    position_of = {name.casefold(): at for at, name in enumerate(columns)}
    missing = [plan.columns[at] for at in wanted if plan.columns[at].casefold() not in position_of]
    known = {name.casefold() for name in plan.columns}
    extra = [name for name in columns if name.casefold() not in known and plan.item is None]
    if missing or extra:
        fault = (
            f"lacks the columns {listed(missing)}"
            if missing
            else f"has more columns: {listed(extra)}"
        )
        raise InputError(
            f"Unlike the first file, {source} {fault}. Read only files of one kind together."
        )
    return [position_of[plan.columns[at].casefold()] for at in wanted]
