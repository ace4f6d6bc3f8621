"""What every format with columns gives to every layout."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from basketry.core.baskets import Skipped
from basketry.core.errors import InputError, listed
from basketry.core.resources import Resources
from basketry.readers.cells import Column
from basketry.readers.detect.plan import Plan


@dataclass
class Piece:
    """Some rows of the columns that were asked for."""

    source: str
    columns: list[Column]
    skipped: Skipped = field(default_factory=Skipped)


class Table(Protocol):
    def __call__(
        self, wanted: Sequence[int], resources: Resources, /
    ) -> Iterator[Callable[[], Piece]]:
        """Scans the columns at those positions. The calls that it gives may run on any thread."""


def positions_in(
    source: str, columns: Sequence[str], plan: Plan, wanted: Sequence[int]
) -> list[int]:
    """Where one of several files has the columns that were chosen in the first."""
    if list(columns) == plan.columns:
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
