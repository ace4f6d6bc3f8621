"""What every algorithm is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from basketry.algorithms.kept_rounds import KeptRounds
from basketry.algorithms.rows import Rows
from basketry.core.arrays import Block, Counted, Int32s, Lists
from basketry.core.baskets import Batch
from basketry.core.errors import plural
from basketry.core.figures import Figures, RoundFigures
from basketry.core.items import Items
from basketry.core.resources import Resources
from basketry.core.settings import Method, Selection
from basketry.engines.rounds import Dataset, Engine, Mapper, Reducer, Round, Task

_LEAST_TASK_ROOM = 4 << 20  # cutting the work any finer would only slow it down
_KEPT_WIDE_ONE_IN = 16  # baskets that take more of a task's memory are kept in narrow integers
_SAMPLE_BASKETS = 1 << 13
_SAMPLE_ENTRIES = 1 << 19

Census = dict[int, int]
"""The number of itemsets of each length."""


class Finds(Protocol):
    """An algorithm's answer, which can be listed or only counted, as often as needed."""

    def chunks(self) -> Generator[Counted, None, None]:
        """The itemsets, in labels."""

    def census(self, stop_above: int | None = None) -> Census:
        """May stop, with too low a census, once its sum is above `stop_above`."""


@dataclass
class Job:
    engine: Engine
    source: Dataset
    resources: Resources
    """Those of the driver."""
    items: Items
    """The frequent ones."""
    total: int
    min_count: int
    selection: Selection
    method: Method
    figures: Figures
    notes: tuple[str, ...] = ()
    kept_rounds: KeptRounds = field(default_factory=KeptRounds)

    def round(
        self, name: str, mapper: Mapper, reducer: Reducer | None = None, keys: int = 1
    ) -> Round:
        self.figures.rounds.append(RoundFigures(name))
        return Round(self.figures.rounds[-1], mapper, reducer, keys)

    def use_partitions(self, used: int, if_fewer: str) -> None:
        """Records their number, with a note if it is not what was asked for."""
        self.figures.partitions, asked = used, self.method.partitions
        if asked not in (None, used):
            why = if_fewer if asked and used < asked else "to fit the memory"
            self.notes += (f"Used {plural(used, 'partition')} instead of {asked:,}: {why}.",)

    @property
    def task_room(self) -> int:
        """The bytes that a task's whole input may take up."""
        return max(self.engine.task_memory, _LEAST_TASK_ROOM)

    @property
    def entries(self) -> int:
        """The size of the baskets once they hold only frequent items."""
        return int(self.items.counts.sum())

    @cached_property
    def ranked(self) -> Dataset:
        """The baskets as `Rows` of ranks."""
        return self.encoded(self.items.rank_of_label)

    @cached_property
    def sample(self) -> Lists:
        """A few thousand of the ranked baskets, drawn at random but always the same."""
        share = min(_SAMPLE_BASKETS / self.total, _SAMPLE_ENTRIES / self.entries)
        data = self.ranked
        round_ = self.round("sample", partial(_draw, share))
        return Lists.join([Rows(*block).lists for block in self.engine.stream(round_, data)])

    def encoded(self, code_of_label: Int32s) -> Dataset:
        is_large = self.entries * _KEPT_WIDE_ONE_IN > self.task_room
        mapper = partial(_encode, self.items, code_of_label, Rows.packed if is_large else Rows.of)
        return self.engine.keep(self.round("drop rare items", mapper), self.source)


def _encode(
    items: Items,
    code_of_label: Int32s,
    to_rows: Callable[[Lists], Rows],
    task: Task,
    batches: Iterator[Batch | Block],
) -> Iterator[tuple[int, Block]]:
    return task.resources.map(
        lambda batch: (0, to_rows(items.encode(Batch.of(batch), code_of_label))), batches
    )


def _draw(share: float, task: Task, blocks: Iterator[Block]) -> Iterator[tuple[int, Block]]:
    random = np.random.default_rng(task.number)
    for block in blocks:
        baskets = Rows(*block).lists
        yield 0, Rows.packed(baskets.take(np.flatnonzero(random.random(baskets.size) < share)))
