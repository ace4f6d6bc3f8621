"""Makes rules from more itemsets than one machine holds.

Each itemset has a *home*, a key given by a hash of its items. In round 1 every itemset goes home,
and a question goes to the home of each side of its rules, which answers with the count. In round 2
the answers go to the homes that asked, where `RuleMaker` then has all the counts that it needs.
"""

from collections import Counter
from collections.abc import Generator, Iterator
from functools import partial

import numpy as np

from basketry import _kernel
from basketry.analysis.rule_bounds import count_splits
from basketry.analysis.rule_making import RuleMaker, RuleQuery, rule_sides
from basketry.engines.rounds import Dataset, Engine, Mapper, Reducer, Round, Task
from basketry.mining.job import LazyRows
from basketry.model.arrays import (
    Blocks,
    Int64s,
    KeyedBlocks,
    Lists,
)
from basketry.model.errors import InputError
from basketry.model.figures import Figures, add_round
from basketry.model.rows import NO_ITEMSETS, LengthCounts, Rows

_OWN, _QUESTION, _ANSWER = range(3)
_ITEMS_AT_ONCE = 1 << 16
_BYTES_PER_ITEM = 24  # of a side: in its block, joined, indexed and answered
_MOST_KEYS = 1 << 14


class DistributedRules(LazyRows):
    """The rules of a dataset of `Rows` that holds every subset of its itemsets."""

    def __init__(
        self,
        engine: Engine,
        itemsets: Dataset,
        by_length: LengthCounts,
        query: RuleQuery,
        figures: Figures,
    ) -> None:
        self._engine, self._query, self._figures = engine, query, figures
        max_consequent = query.options.max_consequent
        size = _BYTES_PER_ITEM * _items_in_sides(by_length, max_consequent)
        self._keys = min(max(engine.parallelism, -(-size // engine.task_memory)), _MOST_KEYS)
        mapper = partial(_ask, self._keys, max_consequent)
        self._answers = engine.keep(self._round("look up subsets", mapper, _answer), itemsets)

    def chunks(self) -> Generator[Rows, None, None]:
        yield from map(Rows.from_block, self._engine.stream(*self.last_round()))

    def last_round(self) -> tuple[Round, Dataset]:
        return self._at_home("make rules", partial(_make, self._query)), self._answers

    def count_by_length(self, stop_above: int | None = None) -> LengthCounts:
        round_ = self._at_home("count rules", partial(_count, self._query, stop_above))
        by_length: Counter[int] = Counter()
        for lengths, numbers in self._engine.stream(round_, self._answers):
            by_length.update(dict(zip(lengths.tolist(), numbers.tolist(), strict=True)))
        return by_length

    def _at_home(self, name: str, reducer: Reducer) -> Round:
        return self._round(name, _send_home, reducer)

    def _round(self, name: str, mapper: Mapper, reducer: Reducer) -> Round:
        return Round(add_round(self._figures, name), mapper, reducer, self._keys)


def _items_in_sides(by_length: LengthCounts, max_consequent: int) -> int:
    return sum(
        number * (1 + count_splits(length, max_consequent)) * (length + 2)
        for length, number in by_length.items()
    )


def _by_home(itemsets: Lists, keys: int) -> Iterator[tuple[int, Int64s]]:
    for home, positions in enumerate(itemsets.hash_partitions(keys)):
        if len(positions):
            yield home, positions


def _ask(keys: int, max_consequent: int, task: Task, blocks: Blocks) -> KeyedBlocks:
    """Each block starts with what it is, and the home that it is for."""
    for block in blocks:
        itemsets = Rows.from_block(block)
        for home, positions in _by_home(itemsets.itemsets, keys):
            own = itemsets.take(positions)
            yield home, (np.array([_OWN, home]), *own.to_block())
            for span in own.itemsets.spans(_ITEMS_AT_ONCE):
                sides = rule_sides(own.itemsets.slice(*span), max_consequent)
                for theirs, asked in _by_home(sides, keys):
                    if theirs != home:
                        yield theirs, (np.array([_QUESTION, home]), *sides.take(asked))


def _answer(task: Task, blocks: Blocks) -> Blocks:
    own, questions = [], []
    for (kind, home), *arrays in blocks:
        if kind == _OWN:
            own.append(Rows.from_block(arrays))
            yield (np.array([_OWN, home]), *arrays)
        else:
            questions.append((home, Lists(*arrays)))
    known = Rows.join([NO_ITEMSETS, *own])
    index = _kernel.ItemsetIndex(known.itemsets)
    for home, sides in questions:
        rows = index.find(sides)
        if (rows < 0).any():
            raise InputError("A subset of one of these itemsets is missing. Mine them again.")
        yield (np.array([_ANSWER, home]), *Rows.of_itemsets(sides, known.counts[rows]).to_block())


def _send_home(task: Task, blocks: Blocks) -> KeyedBlocks:
    return ((int(block[0][1]), block) for block in blocks)


def _maker(query: RuleQuery, task: Task, blocks: Blocks) -> RuleMaker:
    parts: dict[int, list[Rows]] = {_OWN: [], _ANSWER: []}
    for (kind, _), *arrays in blocks:
        parts[kind].append(Rows.from_block(arrays))
    sources = sum(part.size for part in parts[_OWN])
    return RuleMaker(Rows.join(parts[_OWN] + parts[_ANSWER]), sources, query, task.resources)


def _make(query: RuleQuery, task: Task, blocks: Blocks) -> Blocks:
    return map(Rows.to_block, _maker(query, task, blocks).chunks())


def _count(query: RuleQuery, stop_above: int | None, task: Task, blocks: Blocks) -> Blocks:
    by_length = _maker(query, task, blocks).count_by_length(stop_above)
    yield np.array(list(by_length), np.int64), np.array(list(by_length.values()), np.int64)
