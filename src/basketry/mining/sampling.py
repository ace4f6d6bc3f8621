"""A sample of the baskets, drawn within the round that counts the items so that it takes no job.

Each basket gets a random key, and those with the lowest keys are kept. So the partitions' samples
merge into a fair one, although no mapper knows how many baskets there are.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from basketry.engines.rounds import Mapper, Reducer, Round, Task
from basketry.model.arrays import Block, Blocks, Floats, KeyedBlocks, Lists, Texts
from basketry.model.baskets import Batch
from basketry.model.columns import without_unused

SAMPLE_BASKETS = 1 << 13
SAMPLE_ENTRIES = 1 << 19


class NamedLists(NamedTuple):
    """Baskets or itemsets whose items are positions among some names."""

    names: Texts
    lists: Lists


class _Sample(NamedTuple):
    names: Texts
    baskets: Lists
    keys: Floats

    def lowest(self) -> "_Sample":
        most = min(SAMPLE_BASKETS, len(self.keys))
        kept = np.argpartition(self.keys, most - 1)[:most] if most else np.empty(0, np.intp)
        kept = kept[np.argsort(self.keys[kept])]
        kept = kept[: 1 + np.searchsorted(np.cumsum(self.baskets.lengths[kept]), SAMPLE_ENTRIES)]
        offsets, items = self.baskets.take(kept)
        items, names = without_unused(items, self.names)
        return _Sample(names, Lists(offsets, items), self.keys[kept])

    def merged(self, other: "_Sample") -> "_Sample":
        codes, names = Texts.join([self.names, other.names]).numbered()
        both = self.baskets.recode(codes), other.baskets.recode(codes[self.names.size :])
        return _Sample(names, Lists.join(both), np.append(self.keys, other.keys)).lowest()

    def to_block(self) -> Block:
        return (*self.names, *self.baskets, self.keys)


_NO_SAMPLE = _Sample(Texts.of([]), Lists.of([]), np.empty(0))


def also_sampling(round_: Round) -> Round:
    """The round must take the source, and have no other blocks of the length of a sample's."""
    assert round_.reducer
    mapper, reducer = partial(_draw, round_.mapper), partial(_merge, round_.reducer)
    return replace(round_, mapper=mapper, reducer=reducer)


def sample_in(block: Block) -> NamedLists | None:
    is_sample = len(block) == len(_NO_SAMPLE.to_block())
    return NamedLists(Texts(*block[:2]), Lists(*block[2:4])) if is_sample else None


def _draw(mapper: Mapper, task: Task, given: Iterator[Batch | Block]) -> KeyedBlocks:
    sample, random = _NO_SAMPLE, np.random.default_rng(task.number)

    def batches() -> Iterator[Batch]:
        nonlocal sample
        for batch in map(Batch.of, given):
            own = _Sample(batch.names, batch.baskets, random.random(batch.baskets.size))
            sample = sample.merged(own.lowest())
            yield batch

    yield from mapper(task, batches())
    yield 0, sample.to_block()


def _merge(reducer: Reducer, task: Task, blocks: Blocks) -> Blocks:
    sample = _NO_SAMPLE

    def others() -> Blocks:
        nonlocal sample
        for block in blocks:
            if own := sample_in(block):
                sample = sample.merged(_Sample(*own, block[-1]))
            else:
                yield block

    yield from reducer(task, others())
    if task.number == 0:
        yield sample.to_block()
