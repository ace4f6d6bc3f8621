"""What every algorithm is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, Protocol

import numpy as np

from basketry.core.arrays import Block, Counted, Int32s, Int64s, Lists
from basketry.core.baskets import Batch
from basketry.core.figures import Figures, RoundFigures
from basketry.core.items import Items
from basketry.core.resources import Resources
from basketry.core.settings import Method, Selection
from basketry.engines.rounds import Dataset, Engine, Mapper, Reducer, Round, Task

Census = dict[int, int]
"""The number of itemsets of each length."""


class Finds(Protocol):
    """An algorithm's answer, which can be listed or only counted, as often as needed."""

    def chunks(self) -> Generator[Counted, None, None]:
        """The itemsets, in labels."""

    def census(self, stop_above: int | None = None) -> Census:
        """May stop, with too low a census, once its sum is above `stop_above`."""


class Rows(NamedTuple):
    """Encoded baskets. With no weights, each row is one basket."""

    offsets: Int64s
    items: Int32s
    weights: Int32s

    @classmethod
    def unweighted(cls, lists: Lists) -> Rows:
        return cls(*lists, np.empty(0, np.int32))

    @property
    def lists(self) -> Lists:
        return Lists(self.offsets, self.items)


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

    def round(
        self, name: str, mapper: Mapper, reducer: Reducer | None = None, keys: int = 1
    ) -> Round:
        self.figures.rounds.append(RoundFigures(name))
        return Round(self.figures.rounds[-1], mapper, reducer, keys)

    @property
    def entries(self) -> int:
        """The size of the baskets once they hold only frequent items."""
        return int(self.items.counts.sum())

    @cached_property
    def ranked(self) -> Dataset:
        """The baskets as `Rows` of ranks."""
        return self.encoded(self.items.rank_of_label)

    def encoded(self, code_of_label: Int32s) -> Dataset:
        mapper = partial(_encode, self.items, code_of_label)
        return self.engine.keep(self.round("drop rare items", mapper), self.source)


def _encode(
    items: Items, code_of_label: Int32s, task: Task, batches: Iterator[Batch]
) -> Iterator[tuple[int, Block]]:
    for lists in task.resources.map(lambda batch: items.encode(batch, code_of_label), batches):
        yield 0, Rows.unweighted(lists)
