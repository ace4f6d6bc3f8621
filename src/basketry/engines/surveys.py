"""Rounds that ask something of a source's baskets, or that number them."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np

from basketry.engines.rounds import Dataset, Engine, Round, Task
from basketry.model.arrays import Block, KeyedBlocks
from basketry.model.baskets import POSITION, Batch
from basketry.model.figures import RoundFigures
from basketry.model.survey import Survey

_Question = Callable[[Iterable[Batch]], Any]


def survey_of(engine: Engine, source: Dataset) -> Survey[Batch]:
    """A question may be any closure, so this is for an engine that pickles its functions."""

    def run(question: _Question) -> list[Any]:
        blocks = engine.stream(Round(RoundFigures("read"), partial(_answer, question)), source)
        return [pickle.loads(answer.tobytes()) for (answer,) in blocks]

    return Survey(run)


def with_positions(engine: Engine, source: Dataset) -> Dataset:
    """Gives each basket its `POSITION`, going through the partitions in turn."""
    sizes = survey_of(engine, source).ask(lambda own: sum(batch.baskets.size for batch in own))
    mapper = partial(_number, [0, *accumulate(sizes)])
    return engine.keep(Round(RoundFigures("number baskets"), mapper), source)


def _answer(question: _Question, task: Task, batches: Iterator[Batch | Block]) -> KeyedBlocks:
    yield 0, (np.frombuffer(pickle.dumps(question(map(Batch.of, batches))), np.uint8),)


def _number(starts: list[int], task: Task, batches: Iterator[Batch | Block]) -> KeyedBlocks:
    start = starts[task.number]
    for batch in map(Batch.of, batches):
        positions = np.arange(start, start := start + batch.baskets.size)
        yield 0, batch.with_basket_column(POSITION, positions).to_block()
