"""`BasketSource`: baskets that can be scanned again and again, a batch at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, Self

import pyarrow as pa

from basketry.model.arrays import block_bytes
from basketry.model.baskets import Batch, Reading
from basketry.model.columns import Columns
from basketry.model.errors import CellError, InputError, quoted
from basketry.model.items import Items
from basketry.model.names import Item
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.model.transform import Needs, Transform, fit_all, transformed
from basketry.system.resources import Resources
from basketry.system.spill import BlockStore

Scanner = Callable[[Resources, ScanReport], Iterable[Batch]]


@dataclass(eq=False)
class BasketSource:
    """What stands behind `Baskets`. Batches that fit in memory are cached by the first scan."""

    reading: Reading
    scanner: Scanner
    make_task_reader: Callable[[], object] | None = None
    """Describes how a cluster's tasks can read the source themselves; see formats/*_tasks.py."""
    transforms: tuple[Transform, ...] = ()
    engine: Any = None
    """The options of the engine that holds these baskets, if one does."""
    check_unchanged: Callable[[], None] | None = None
    """Raises if a file is no longer as it was when the source was opened."""
    locate: Callable[[str, str, int], str] | None = None
    """Finds a cell for a message; see `place_of_cell`."""
    needs: Needs = field(default_factory=Needs)
    """What the source was opened to give."""
    reopen: Callable[[Needs, Resources], BasketSource] | None = None
    """Reads the source again for a job that needs more of it. A stream has no way to."""
    is_spooled: bool = False

    def __post_init__(self) -> None:
        self.report: ScanReport | None = None
        """From the last whole scan, here or on a cluster."""
        self.is_shared = False
        """Whether a user holds this, and so may scan it again."""
        self._cache: list[Batch] | None = None
        self._may_fit = True
        self._is_on_last_scan = False
        self._shape: tuple[int, int] | None = None  # baskets and lines, once scanned here
        self._integers = False

    def __getstate__(self) -> dict[str, Any]:
        """A frame stays behind, since its baskets have been copied."""
        dropped = ("_cache", "locate", "reopen") if self.is_spooled else ("_cache",)
        return vars(self) | dict.fromkeys(dropped)

    def __len__(self) -> int:
        if self.report is None:
            self._scan_once()
        assert self.report
        return self.report.baskets

    def __iter__(self) -> Iterator[tuple[Item, ...]]:
        self._scan_once()  # only a whole scan tells whether the items are integers
        for batch in self.scan(Resources.of()):
            names = batch.names.to_arrow()
            items = (names.cast(pa.int64()) if self._integers else names).to_pylist()
            for basket in batch.baskets.to_lists():
                yield tuple(items[item] for item in dict.fromkeys(basket))

    @property
    def notes(self) -> tuple[str, ...]:
        if self.report is None:
            return self.reading.notes
        added = (note for transform in self.transforms for note in transform.notes(self.report))
        return (*self.reading.notes, *self.report.notes(), *added)

    def with_transform(self, transform: Transform) -> Self:
        """The same source with a further step. Its options join those of the reading."""
        if (prepared := transform.prepared(self.reading)) is None:
            return self
        reading = replace(self.reading, choices=self.reading.choices | prepared.choices())
        return replace(self, reading=reading, transforms=(*self.transforms, prepared))

    def rebuilt(
        self, change: Callable[[BasketSource], BasketSource], resources: Resources
    ) -> BasketSource:
        """Applies a change to the source that was read. One side of a split is split again."""
        return change(self)

    def fit(self, resources: Resources) -> None:
        """Scans here if a transform must see all the baskets before a cluster can run it."""
        if not all(transform.is_fitted for transform in self.transforms):
            deque(self.scan(resources), 0)

    def with_item_columns(self, items: Items) -> Items:
        found = (transform.item_columns(items.names).items() for transform in self.transforms)
        return replace(items, columns=Columns(chain.from_iterable(found)))

    def expect_last_scan(self) -> None:
        """Lets the next scan free each cached batch. A later one reads the source again."""
        self._is_on_last_scan = not self.is_shared

    def scan(self, resources: Resources) -> Iterator[Batch]:
        if self._cache is None:
            yield from self._scan_and_cache(resources)
        elif self._is_on_last_scan:
            left, self._cache, self._is_on_last_scan = deque(self._cache), None, False
            while left:
                yield left.popleft()
        else:
            yield from self._cache

    def check(self) -> None:
        """Whoever has read the files calls this before trusting what they gave."""
        if self.check_unchanged:
            self.check_unchanged()

    def _read(self, resources: Resources, report: ScanReport) -> Iterable[Batch]:
        """Keeps the batches aside for each transform that must see them all first."""
        batches, applied = self.scanner(resources, report), 0

        def survey_after(earlier: Sequence[Transform]) -> Survey[Batch]:
            nonlocal batches, applied
            spool = BlockStore(resources.memory // 4)
            for batch in _applied(batches, earlier[applied:], resources, report):
                spool.put(0, batch.to_block())
            batches, applied = map(Batch.of, spool.drain(0)), len(earlier)
            return Survey.of(lambda: map(Batch.of, spool.read(0)))

        self.transforms = fit_all(self.transforms, survey_after)
        later = self.transforms[applied:]
        return transformed(_applied(batches, later, resources, report), (), report)

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Adds the file and the line to the error of a cell."""
        try:
            yield
        except CellError as error:
            spelled = {name.casefold(): name for name in self.reading.columns}
            column = self.reading.carried.get(error.column) or spelled.get(
                error.column.casefold(), error.column
            )
            place = self.locate(column, error.cell, 0) if self.locate else self.reading.name
            raise InputError(
                f"{place}: the column {quoted(column)} holds {quoted(error.cell)}, {error.fault}"
            ) from None

    def _read_placing_errors(self, resources: Resources, report: ScanReport) -> Iterator[Batch]:
        with self.placing_errors():
            yield from self._read(resources, report)

    def _scan_once(self) -> None:
        if self._shape is None:
            deque(self.scan(Resources.of()), 0)

    def _scan_and_cache(self, resources: Resources) -> Iterator[Batch]:
        cache: list[Batch] | None = [] if self._may_fit else None
        room, report = resources.memory // 8, ScanReport()
        room_for_names = room // 4  # where few names recur, each batch repeats many
        lines, integers = 0, True
        self.check()
        for batch in self._read_placing_errors(resources, report):
            lines += len(batch.baskets.flat)
            integers &= batch.integers or batch.names.size == 0
            room -= block_bytes(batch.to_block())
            room_for_names -= block_bytes(batch.names)
            if min(room, room_for_names) < 0:
                cache = None
            if cache is not None:
                cache.append(batch)
            resources.progress.advance(batch.baskets.size)
            yield batch
        self.check()
        if self._shape not in (None, shape := (report.baskets, lines)):
            raise InputError(f"{self.reading.name} changed while in use. Read it again.")
        self.report, self._shape, self._integers = report, shape, integers
        self._cache, self._may_fit = cache, cache is not None


def _applied(
    batches: Iterable[Batch],
    transforms: Sequence[Transform],
    resources: Resources,
    report: ScanReport,
) -> Iterator[Batch]:
    """Applies the transforms to several batches at once, each with a report of its own."""

    def apply(batch: Batch) -> tuple[Batch, ScanReport]:
        own = ScanReport()
        for transform in transforms:
            batch = transform.apply(batch, own)
        return batch, own

    if not transforms:
        yield from batches
        return
    for batch, own in resources.for_batches().map(apply, batches):
        report.add(own)
        yield batch
