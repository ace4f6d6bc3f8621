"""A result that is still being found."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, TypeVar

from basketry.results.base import Chunk, Origin, Result

Found = TypeVar("Found", bound=Result[Any])
WhyEmpty = Callable[[], str] | None

_ROWS_BETWEEN_CUTS = 1_000_000


@dataclass
class Stream(Generic[Found, Chunk]):
    empty: Found
    """Everything about the result but its rows."""
    chunks: Iterator[Chunk]
    why_empty: WhyEmpty

    is_held: ClassVar[bool] = False
    """Whether `gathered` leaves the rows on a cluster."""

    @staticmethod
    def of(result: Found) -> Stream[Found, Any]:
        return Stream(
            type(result)(result._origin, [], result._sorted_by), iter(result._chunks), None
        )

    def gathered(self) -> Found:
        return self.holding(list(self.chunks))

    def holding(self, chunks: list[Chunk]) -> Found:
        origin: Origin = self.empty._origin
        if self.why_empty and not any(chunk.size for chunk in chunks):
            origin = replace(origin, notes=(*origin.notes, self.why_empty()))
        return type(self.empty)(origin, chunks, self.empty._sorted_by)

    def first(self, k: int, by: str | None = None) -> tuple[Found, int]:
        """The first k in sorted order, without holding the others, and the number of all."""
        by = by or self.empty._sorted_by
        self.empty.top(k, by)  # refuses a bad option before any work
        if self.is_held:
            with self.gathered() as held:
                return held.top(k, by), len(held)
        kept: list[Chunk] = []
        rows = rows_at_cut = 0
        for chunk in self.chunks:
            kept.append(chunk)
            rows += chunk.size
            if rows > rows_at_cut + max(k, _ROWS_BETWEEN_CUTS):
                kept, rows_at_cut = self.holding(kept).top(k, by)._chunks, rows
        return self.holding(kept).top(k, by), rows
