"""`BasketSource`: baskets that can be scanned again and again, a batch at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import pyarrow as pa

from basketry.baskets.layouts import Parser
from basketry.baskets.steps.exclude import Exclude
from basketry.baskets.steps.reused_keys import SeparateOrders
from basketry.baskets.steps.step import Step, fit_all, transformed
from basketry.model.baskets import KEY, Batch, Reading
from basketry.model.columns import Columns
from basketry.model.errors import CellError, InputError, OptionError, quoted
from basketry.model.items import Items
from basketry.model.names import Item
from basketry.model.needs import Needs
from basketry.model.notes import Note
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.system.resources import Resources
from basketry.system.spill import BlockStore

Scanner = Callable[[Resources, ScanReport], Iterable[Batch]]


@dataclass(eq=False)
class BasketSource:
    """What stands behind `Baskets`. The first scan caches the batches, on disk beyond its room."""

    reading: Reading
    scanner: Scanner
    split: Callable[[], object] | None = None
    """Describes how a cluster's tasks can read the source's columns themselves, or gives None."""
    parser: Parser | None = None
    """What such a task then makes of those columns."""
    steps: tuple[Step, ...] = ()
    engine: Any = None
    """The options of the engine that holds these baskets, if one does."""
    reader: Any = None
    """The `Reader` that these are from, which can give them again with other columns."""
    needs: Needs = field(default_factory=Needs)
    is_a_group: bool = False
    """Whether these are one group's baskets, which may lack items that the source has."""

    def __post_init__(self) -> None:
        self.report: ScanReport | None = None
        """From the last whole scan, here or on a cluster."""
        self.is_shared = False
        """Whether a user holds this, and so may scan it again."""
        self._cache: BlockStore | None = None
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
    def notes(self) -> tuple[Note, ...]:
        if self.report is None:
            return self.reading.notes
        added = (note for step in self.steps for note in step.notes(self.report))
        return (*self.reading.notes, *self.report.notes(), *added)

    def notes_with(self, items: Items) -> tuple[Note, ...]:
        """The same notes, which can suggest names now that the items are known."""
        own = next((step for step in self.steps if isinstance(step, Exclude)), None)
        if not (own and self.report and own.notes(self.report)):
            return self.notes
        (better,) = own.notes(self.report, items.all_names())
        return tuple(better if note.code == better.code else note for note in self.notes)

    def key_columns(self) -> list[str]:
        """The columns of the key, with those that it was joined with. The steps must be fitted."""
        joined = (step.joined or () for step in self.steps if isinstance(step, SeparateOrders))
        return list(dict.fromkeys([*chain.from_iterable(joined), *self.reading.keys]))

    def key_type(self, column: str) -> str | None:
        """The Arrow type that a column of the key has in all of the source, unless it is text."""
        types = self.report.names[KEY + column] if self.report else set()
        if len(types) > 1 and all("int" in name or name == "double" for name in types):
            return "int64"
        return next(iter(types)) if len(types) == 1 else None

    def serving(self, needs: Needs, resources: Resources) -> BasketSource:
        """These baskets, or the same again with the further columns that a job needs."""
        if self.reader is None:
            if (needs.columns or needs.order) and not (self.is_a_group or self.engine):
                lacking = f"column {quoted(needs.columns[0])}" if needs.columns else "order in time"
                raise OptionError(f"There is no {lacking} in {self.reading.name}.")
            return self
        served: BasketSource = self.reader.baskets(self.needs.joined(needs), resources, self)
        return served

    def fitted_with(self, steps: tuple[Step, ...]) -> None:
        """Takes the steps once they have seen all the baskets, which may have changed the key."""
        choices = (step.choices() for step in steps)
        key = next((own for own in choices if "basket" in own), {})
        self.steps, self.reading = steps, replace(self.reading, choices=self.reading.choices | key)

    def rebuilt(
        self, change: Callable[[BasketSource], BasketSource], resources: Resources
    ) -> BasketSource:
        """Applies a change to the source that was read. One side of a split is split again."""
        return change(self)

    def fit(self, resources: Resources) -> None:
        """Scans here if a step must see all the baskets before a cluster can run it."""
        if not all(step.is_fitted for step in self.steps):
            deque(self.scan(resources), 0)

    def with_item_columns(self, items: Items) -> Items:
        found = (step.item_columns(items.names).items() for step in self.steps)
        return replace(items, columns=Columns(chain.from_iterable(found)))

    def expect_last_scan(self) -> None:
        """Lets the next scan free each cached batch. A later one reads the source again."""
        self._is_on_last_scan = not self.is_shared

    def scan(self, resources: Resources) -> Iterator[Batch]:
        if self._cache is None:
            yield from self._scan_and_cache(resources)
        elif self._is_on_last_scan:
            cache, self._cache, self._is_on_last_scan = self._cache, None, False
            yield from map(Batch.of, cache.drain(0))
        else:
            yield from map(Batch.of, self._cache.read(0))

    def check(self) -> None:
        """Whoever has read the files calls this before trusting what they gave."""
        if self.reader and self.reader.table.check_unchanged:
            self.reader.table.check_unchanged()

    def _read(self, resources: Resources, report: ScanReport) -> Iterable[Batch]:
        """Keeps the batches aside for each step that must see them all first."""
        batches, applied = self.scanner(resources, report), 0

        def survey_after(earlier: Sequence[Step]) -> Survey[Batch]:
            nonlocal batches, applied
            spool = BlockStore(resources.memory // 4)
            for batch in _applied(batches, earlier[applied:], resources, report):
                spool.put(0, batch.to_block())
            batches, applied = map(Batch.of, spool.drain(0)), len(earlier)
            return Survey.of(lambda: map(Batch.of, spool.read(0)))

        self.fitted_with(fit_all(self.steps, survey_after))
        later = self.steps[applied:]
        return transformed(_applied(batches, later, resources, report), (), report)

    @contextmanager
    def placing_errors(self) -> Iterator[None]:
        """Adds the file and the line to the error of a cell."""
        try:
            yield
        except CellError as error:
            column, labels = error.column, self.reading.columns
            place = self.reading.name
            if column in labels and self.reader and not self.engine:
                place = self.reader.table.place_of(labels.index(column), error.cell)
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
        cache, report = BlockStore(resources.memory // 8), ScanReport()
        lines, integers = 0, True
        self.check()
        for batch in self._read_placing_errors(resources, report):
            lines += len(batch.baskets.flat)
            integers &= batch.integers or batch.names.size == 0
            cache.put(0, batch.to_block())
            resources.progress.advance(batch.baskets.size)
            yield batch
        self.check()
        if self._shape not in (None, shape := (report.baskets, lines)):
            raise InputError(f"{self.reading.name} changed while in use. Read it again.")
        self.report, self._shape, self._integers = report, shape, integers
        self._cache = cache


def _applied(
    batches: Iterable[Batch],
    steps: Sequence[Step],
    resources: Resources,
    report: ScanReport,
) -> Iterator[Batch]:
    """Applies the steps to several batches at once, each with a report of its own."""

    def apply(batch: Batch) -> tuple[Batch, ScanReport]:
        own = ScanReport()
        for step in steps:
            batch = step.apply(batch, own)
        return batch, own

    if not steps:
        yield from batches
        return
    for batch, own in resources.for_batches().map(apply, batches):
        report.add(own)
        yield batch
