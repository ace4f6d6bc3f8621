"""What a format gives for a source, and what the layouts take from it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from basketry.model.baskets import Batch
from basketry.model.columns import Columns
from basketry.model.errors import InputError, listed
from basketry.model.scan_report import ScanReport, Skipped
from basketry.readers.cells import Column
from basketry.readers.detect.plan import Plan
from basketry.readers.options import ReadOptions
from basketry.system.resources import Resources


@dataclass
class Piece:
    """Some rows of the columns that were asked for."""

    source: str
    columns: list[Column]
    skipped: Skipped = field(default_factory=Skipped)
    carried: Columns = field(default_factory=Columns)
    """The columns that travel with the baskets or lines."""


@dataclass(frozen=True)
class Scan:
    """One pass over a source: how to read it, and where to report what it meets."""

    plan: Plan
    options: ReadOptions
    resources: Resources
    report: ScanReport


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
