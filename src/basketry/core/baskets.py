"""`Baskets`: a source that can be scanned again and again, a batch at a time."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.core.arrays import Block, Lists, Texts, block_bytes
from basketry.core.errors import InputError, listed
from basketry.core.names import Item, NameChanges
from basketry.core.resources import Resources
from basketry.core.scan_report import ScanReport


@dataclass(frozen=True)
class Batch:
    """Some baskets, numbered by a dictionary of their own, so that batches are independent.

    A basket may repeat an item. Names are distinct and always text: `integers` says whether they
    all came from integers, and a source's items are integers only if that is so in every batch.
    """

    baskets: Lists
    names: Texts
    integers: bool = False

    def to_block(self) -> Block:
        return (*self.baskets, *self.names, np.array([self.integers]))

    @classmethod
    def of(cls, given: Batch | Block) -> Batch:
        """A source gives batches, and a round that made a smaller source gives their blocks."""
        return given if isinstance(given, Batch) else cls.from_block(given)

    @classmethod
    def from_block(cls, block: Block) -> Batch:
        return cls(Lists(*block[:2]), Texts(*block[2:4]), bool(block[4][0]))


@dataclass(frozen=True)
class Reading:
    """How a source was understood."""

    name: str
    layout: str
    choices: dict[str, Any] = field(default_factory=dict)
    """The options of `read` that spell out what was given or worked out."""
    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    size: int = 0
    """Roughly, in bytes of text."""
    ignore_case: bool = False
    changes: NameChanges = field(default_factory=NameChanges)

    def describe(self) -> str:
        choices = ", ".join(f"`{name}={value!r}`" for name, value in self.choices.items())
        return f"{self.name} as {self.layout}" + (f" ({choices})" if choices else "")


Skipped = Counter[str]
"""How many lines a scan passed over or wondered at, by a sentence with {} for the number."""

Scanner = Callable[[Resources, Skipped], Iterable[Batch]]


class Baskets:
    """Baskets as `read` or `generate` gives them.

    `len()` is the number of baskets, and iterating gives each as a tuple of its distinct items.
    What fits in memory is kept after the first scan.
    """

    def __init__(
        self, reading: Reading, scanner: Scanner, make_recipe: Callable[[], object] | None = None
    ) -> None:
        self._reading = reading
        self._scanner = scanner
        self._make_recipe = make_recipe
        self._size: int | None = None  # once scanned, here or on a cluster
        self._kept: list[Batch] | None = None
        self._may_fit = True
        self._is_shared = False  # whether a user holds this, and so may use it again
        self._is_on_last_scan = False
        self._shape: tuple[int, int] | None = None  # baskets and entries, once scanned
        self._integers = False
        self._skipped: Skipped = Counter()

    @property
    def layout(self) -> str:
        return self._reading.layout

    @property
    def notes(self) -> tuple[str, ...]:
        """What was doubtful or passed over, as far as the source has been read."""
        found = (text.replace("{}", f"{n:,}", 1) for text, n in sorted(self._skipped.items()) if n)
        unused = set(self._reading.choices.get("exclude", ())) - self._reading.changes.excluded
        warning = f"`exclude` names {listed(sorted(unused))}, which no basket holds."
        is_scanned = self._size is not None
        return (*self._reading.notes, *found, *([warning] if unused and is_scanned else []))

    def __len__(self) -> int:
        if self._size is None:
            self._scan_once()
        assert self._size is not None
        return self._size

    def __iter__(self) -> Iterator[tuple[Item, ...]]:
        self._scan_once()  # only a whole scan tells whether the items are integers
        for batch in self._scan(Resources.of()):
            names = batch.names.to_arrow()
            items = (names.cast(pa.int64()) if self._integers else names).to_pylist()
            for basket in batch.baskets.to_lists():
                yield tuple(items[item] for item in dict.fromkeys(basket))

    def __repr__(self) -> str:
        size = "from" if self._size is None else f"{self._size:,} from"
        return f"<Baskets: {size} {self._reading.describe().replace('`', '')}>"

    def _learn(self, report: ScanReport) -> None:
        """From a cluster's whole scan, so that `len` and `notes` need none on this machine."""
        self._size, self._skipped = report.baskets, report.skipped
        self._reading.changes.excluded.update(report.excluded)

    def _scan_once(self) -> None:
        if self._shape is None:
            for _ in self._scan(Resources.of()):
                pass

    def _expect_one_more_scan(self) -> None:
        """That scan frees each batch as it goes. Any after it reads the source again."""
        self._is_on_last_scan = not self._is_shared

    def _scan(self, resources: Resources) -> Iterator[Batch]:
        if self._kept is None:
            yield from self._scan_source(resources)
        elif self._is_on_last_scan:
            left, self._kept, self._is_on_last_scan = deque(self._kept), None, False
            while left:
                yield left.popleft()
        else:
            yield from self._kept

    def _scan_source(self, resources: Resources) -> Iterator[Batch]:
        kept: list[Batch] | None = [] if self._may_fit else None
        room = resources.memory // 4
        skipped: Skipped = Counter()
        baskets = entries = 0
        integers = True
        for batch in self._scanner(resources, skipped):
            baskets += batch.baskets.size
            entries += len(batch.baskets.flat)
            integers &= batch.integers or batch.names.size == 0
            room -= block_bytes(batch.to_block())
            if room < 0:
                kept = None
            if kept is not None:
                kept.append(batch)
            resources.progress.advance(batch.baskets.size)
            yield batch
        if self._shape not in (None, (baskets, entries)):
            raise InputError(f"{self._reading.name} changed while in use. Read it again.")
        self._kept, self._skipped, self._size = kept, skipped, baskets
        self._shape, self._integers, self._may_fit = (baskets, entries), integers, kept is not None
