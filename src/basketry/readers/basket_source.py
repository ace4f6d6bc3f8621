"""`BasketSource`: baskets that can be scanned again and again, a batch at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

import pyarrow as pa

from basketry.model.arrays import block_bytes
from basketry.model.baskets import Batch, Reading, Transform, transformed
from basketry.model.columns import Columns
from basketry.model.errors import InputError
from basketry.model.items import Items
from basketry.model.names import Item
from basketry.model.options import settings_of
from basketry.model.scan_report import ScanReport
from basketry.system.resources import Resources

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
        return vars(self) | {"_cache": None}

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
        transform = transform.prepared(self.reading)
        given = {name: value for name, value in settings_of(transform).items() if value}
        reading = replace(self.reading, choices=self.reading.choices | given)
        return replace(self, reading=reading, transforms=(*self.transforms, transform))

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
        return transformed(self.scanner(resources, report), self.transforms, report)

    def _scan_once(self) -> None:
        if self._shape is None:
            deque(self.scan(Resources.of()), 0)

    def _scan_and_cache(self, resources: Resources) -> Iterator[Batch]:
        cache: list[Batch] | None = [] if self._may_fit else None
        room, report = resources.memory // 4, ScanReport()
        lines, integers = 0, True
        self.check()
        for batch in self._read(resources, report):
            lines += len(batch.baskets.flat)
            integers &= batch.integers or batch.names.size == 0
            room -= block_bytes(batch.to_block())
            if room < 0:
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
