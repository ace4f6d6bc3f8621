"""What every algorithm is given, and what it gives back."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from basketry.engines.rounds import Dataset, Engine, Mapper, Reducer, Round, Task
from basketry.mining.encoded import EncodedBaskets
from basketry.mining.kept_rounds import KeptRounds
from basketry.mining.sampling import SAMPLE_BASKETS, SAMPLE_ENTRIES, NamedLists
from basketry.model.arrays import Block, Blocks, Int32s, KeyedBlocks, Lists
from basketry.model.baskets import Batch
from basketry.model.errors import plural
from basketry.model.figures import Figures, add_round
from basketry.model.items import Items
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.notes import Note
from basketry.model.rows import LengthCounts, Rows
from basketry.model.run_options import MethodOptions
from basketry.system.resources import Resources

_LEAST_TASK_ROOM = 4 << 20  # cutting the work any finer would only slow it down
_USUAL_DRIVER_ROOM = 256 << 20
_KEPT_WIDE_ONE_IN = 16  # baskets that take more of a task's memory are kept in narrow integers


class LazyRows(ABC):
    """Itemsets or rules that can be listed, or only counted, as often as needed."""

    @abstractmethod
    def chunks(self) -> Generator[Rows, None, None]:
        """Lists the rows, with items as labels."""

    @abstractmethod
    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        """Counts the rows. It may stop early, once it has counted more than `stop_above`."""

    def upper_bound(self) -> LengthCounts | None:
        """Counts that are surely not too low, where those cost next to nothing."""
        return None

    def last_round(self) -> tuple[Round, Dataset] | None:
        """The round whose blocks are the rows, for a cluster that can keep them where they are."""
        return None


@dataclass
class Job:
    """One search: the baskets on their engine, their frequent items, and what is wanted."""

    engine: Engine
    source: Dataset
    resources: Resources
    """The driver's threads and memory."""
    items: Items
    """The frequent items."""
    total: int
    min_count: int
    selection: ItemsetOptions
    method: MethodOptions
    figures: Figures
    notes: tuple[Note, ...] = ()
    kept_rounds: KeptRounds = field(default_factory=KeptRounds)
    candidates: NamedLists | None = None
    """SON's candidates, if they were found while the items were counted."""
    drawn: NamedLists | None = None
    """A sample of the source, if one was drawn then."""

    def round(
        self, name: str, mapper: Mapper, reducer: Reducer | None = None, keys: int = 1
    ) -> Round:
        return Round(add_round(self.figures, name), mapper, reducer, keys)

    def use_partitions(self, used: int, if_fewer: str) -> None:
        """Records the number of partitions, with a note if it is not what was asked for."""
        self.figures.partitions, asked = used, self.method.partitions
        if asked not in (None, used):
            why = if_fewer if asked and used < asked else "to fit the memory"
            self.notes += (
                Note(
                    "partitions_changed",
                    f"Used {plural(used, 'partition')} instead of {asked:,}: {why}.",
                ),
            )

    @property
    def task_room(self) -> int:
        """The bytes that a task's whole input may take up."""
        return max(self.engine.task_memory, _LEAST_TASK_ROOM)

    @property
    def driver_room(self) -> int:
        """The bytes of candidates or rows that the driver may hold at once.

        Most of the memory is the engine's. On a cluster this goes by a task's memory, and not by
        the size of the driver's machine.
        """
        return min(self.resources.memory // 8, max(self.engine.task_memory, _USUAL_DRIVER_ROOM))

    @property
    def entries(self) -> int:
        """The size of the baskets once they hold only frequent items."""
        return int(self.items.counts.sum())

    @property
    def is_large(self) -> bool:
        """Whether encoded baskets are worth keeping in narrow integers."""
        return self.entries * _KEPT_WIDE_ONE_IN > self.task_room

    @cached_property
    def ranked(self) -> Dataset:
        """The baskets as `EncodedBaskets` of ranks."""
        return self.encoded(self.items.rank_of_label)

    @cached_property
    def sample(self) -> Lists:
        """A few thousand of the ranked baskets, drawn at random but always the same."""
        if self.drawn:
            return self.recoded(self.drawn, self.items.rank_of_label)
        share = min(SAMPLE_BASKETS / self.total, SAMPLE_ENTRIES / self.entries)
        data = self.ranked
        round_ = self.round("sample", partial(_draw, share))
        return Lists.join(
            [EncodedBaskets(*block).lists for block in self.engine.stream(round_, data)]
        )

    def recoded(self, named: NamedLists, code_of_label: Int32s) -> Lists:
        """The lists in those codes, without the items that are not frequent."""
        return self.items.encode(Batch(named.lists, named.names, integers=False), code_of_label)

    def encoded(self, code_of_label: Int32s) -> Dataset:
        round_ = self.round("drop rare items", self.encoder(code_of_label))
        return self.engine.keep(round_, self.source)

    def encoder(self, code_of_label: Int32s) -> Mapper:
        return partial(_encode, self.items, code_of_label, self.is_large)


def _encode(
    items: Items, code_of_label: Int32s, packs: bool, task: Task, batches: Iterator[Batch | Block]
) -> KeyedBlocks:
    def encode(batch: Batch | Block) -> tuple[int, Block]:
        baskets = items.encode(Batch.of(batch), code_of_label)
        return 0, EncodedBaskets.packed(baskets) if packs else EncodedBaskets(*baskets)

    return task.resources.map(encode, batches)


def _draw(share: float, task: Task, blocks: Blocks) -> KeyedBlocks:
    random = np.random.default_rng(task.number)
    for block in blocks:
        baskets = EncodedBaskets(*block).lists
        yield (
            0,
            EncodedBaskets.packed(
                baskets.take(np.flatnonzero(random.random(baskets.size) < share))
            ),
        )
