"""Making rules from more itemsets than one machine holds.

Each itemset has a *home*, a key given by a hash of its items. In round 1 every itemset goes home,
and a question goes to the home of each side of its rules, which answers with the count. In round 2
the answers go to the homes that asked, where `RuleMaker` then has all the counts that it needs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from math import comb

import numpy as np

from basketry import _kernel
from basketry.algorithms.job import Census
from basketry.algorithms.rules import RuleMaker, rule_sides
from basketry.core.arrays import Block, Counted, Int64s, Lists, RuleCounts, positions_by_key
from basketry.core.errors import InputError
from basketry.core.figures import Figures, RoundFigures
from basketry.engines.rounds import Dataset, Engine, Mapper, Reducer, Round, Task

MakerOf = Callable[..., RuleMaker]
"""Takes itemsets, how many of them (from the first) are to be split, and `resources`."""

_OWN, _QUESTION, _ANSWER = range(3)
_ITEMS_AT_ONCE = 1 << 16
_BYTES_PER_ITEM = 24  # of a side: in its block, joined, indexed and answered
_MOST_KEYS = 1 << 14
_MIX = np.uint64(0x9E3779B97F4A7C15)


class SpreadRules:
    """The rules of a dataset of `Counted` that holds every subset of its itemsets."""

    def __init__(
        self,
        engine: Engine,
        itemsets: Dataset,
        census: Census,
        max_consequent: int,
        maker_of: MakerOf,
        figures: Figures,
    ) -> None:
        self._engine, self._maker_of, self._figures = engine, maker_of, figures
        size = _BYTES_PER_ITEM * _items_in_sides(census, max_consequent)
        self._keys = min(max(engine.parallelism, -(-size // engine.task_memory)), _MOST_KEYS)
        mapper = partial(_ask, self._keys, max_consequent)
        self._answers = engine.keep(self._round("look up subsets", mapper, _answer), itemsets)

    def listing(self) -> tuple[Round, Dataset]:
        """The round gives blocks of `RuleCounts`."""
        return self._at_home("make rules", partial(_make, self._maker_of)), self._answers

    def census(self, stop_above: int | None = None) -> Census:
        round_ = self._at_home("count rules", partial(_count, self._maker_of, stop_above))
        census: Census = {}
        for lengths, numbers in self._engine.stream(round_, self._answers):
            for length, number in zip(lengths.tolist(), numbers.tolist(), strict=True):
                census[length] = census.get(length, 0) + number
        return census

    def _at_home(self, name: str, reducer: Reducer) -> Round:
        return self._round(name, _send_home, reducer)

    def _round(self, name: str, mapper: Mapper, reducer: Reducer) -> Round:
        self._figures.rounds.append(RoundFigures(name))
        return Round(self._figures.rounds[-1], mapper, reducer, self._keys)


def _items_in_sides(census: Census, max_consequent: int) -> int:
    def splits(length: int) -> int:
        return sum(comb(length, size) for size in range(min(length - 1, max_consequent) + 1))

    return sum(number * splits(length) * (length + 2) for length, number in census.items())


def _by_home(itemsets: Lists, keys: int) -> Iterator[tuple[int, Int64s]]:
    offsets, items = itemsets.trimmed()
    hashes = (items.astype(np.uint64) + np.uint64(1)) * _MIX
    hashes = (hashes ^ (hashes >> np.uint64(32))) * _MIX
    homes = (np.add.reduceat(hashes, offsets[:-1]) >> np.uint64(32)) % np.uint64(keys)
    for home, positions in enumerate(positions_by_key(homes.astype(np.uint16), keys)):
        if len(positions):
            yield home, positions


def _ask(
    keys: int, max_consequent: int, task: Task, blocks: Iterator[Block]
) -> Iterator[tuple[int, Block]]:
    """Each block starts with what it is, and the home that it is for."""
    for block in blocks:
        itemsets = Counted(*block)
        for home, positions in _by_home(itemsets.lists, keys):
            own = itemsets.take(positions)
            yield home, (np.array([_OWN, home]), *own)
            for span in own.lists.spans(_ITEMS_AT_ONCE):
                sides = rule_sides(own.lists.slice(*span), max_consequent)
                for theirs, asked in _by_home(sides, keys):
                    if theirs != home:
                        yield theirs, (np.array([_QUESTION, home]), *sides.take(asked))


def _answer(task: Task, blocks: Iterator[Block]) -> Iterator[Block]:
    own, questions = [], []
    for (kind, home), *arrays in blocks:
        if kind == _OWN:
            own.append(Counted(*arrays))
            yield (np.array([_OWN, home]), *arrays)
        else:
            questions.append((home, Lists(*arrays)))
    known = Counted.join(own)
    index = _kernel.ItemsetIndex(known.lists)
    for home, sides in questions:
        rows = index.find(sides)
        if (rows < 0).any():
            raise InputError("A subset of one of these itemsets is missing. Mine them again.")
        yield (np.array([_ANSWER, home]), *sides, known.counts[rows])


def _send_home(task: Task, blocks: Iterator[Block]) -> Iterator[tuple[int, Block]]:
    return ((int(block[0][1]), block) for block in blocks)


def _maker(maker_of: MakerOf, task: Task, blocks: Iterator[Block]) -> RuleMaker:
    parts: dict[int, list[Counted]] = {_OWN: [], _ANSWER: []}
    for (kind, _), *arrays in blocks:
        parts[kind].append(Counted(*arrays))
    sources = sum(part.size for part in parts[_OWN])
    return maker_of(Counted.join(parts[_OWN] + parts[_ANSWER]), sources, resources=task.resources)


def _make(maker_of: MakerOf, task: Task, blocks: Iterator[Block]) -> Iterator[Block]:
    return map(RuleCounts.to_block, _maker(maker_of, task, blocks).chunks())


def _count(
    maker_of: MakerOf, stop_above: int | None, task: Task, blocks: Iterator[Block]
) -> Iterator[Block]:
    census = _maker(maker_of, task, blocks).census(stop_above)
    yield np.array(list(census), np.int64), np.array(list(census.values()), np.int64)
