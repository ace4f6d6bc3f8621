"""How well some items sell in each period: their seasons, launches and withdrawals."""

from functools import partial
from typing import NamedTuple

import numpy as np

from basketry.analysis.predicting.shop import calendar_of
from basketry.engines.rounds import Dataset, Task
from basketry.mining.counting import sum_round
from basketry.mining.job import Job
from basketry.model.arrays import NO_ITEM, Blocks, Floats, Int32s, Int64s
from basketry.model.histories import Histories

_FEWEST_PERIODS, _MOST_PERIODS = 8, 52
_MOST_RATES = 1 << 23


class Seasons(NamedTuple):
    """As kernel/histories/follows.hpp has them."""

    ends: Int64s
    rates: Floats
    rows: Int32s


def seasons_of(job: Job, data: Dataset, labels: Int32s) -> Seasons:
    """Takes histories with some baskets. Periods hold equally many, so stray dates do no harm."""
    calendar = calendar_of(job, data)
    assert calendar
    periods = min(max(_MOST_RATES // len(labels), _FEWEST_PERIODS), _MOST_PERIODS)
    ends = np.unique([calendar.time_at(at / periods) for at in range(1, periods)])
    rows = np.full(len(job.items), NO_ITEM, np.int32)
    rows[labels] = np.arange(len(labels))
    counts = np.zeros((len(labels) + 1, len(ends) + 1))
    cells, sums = sum_round(job, "count by period", data, partial(_count, ends, rows), 1)
    counts.flat[cells] = sums
    return Seasons(ends, (counts[:-1] / np.maximum(counts[-1], 1)).ravel(), rows.clip(0))


def _count(ends: Int64s, rows: Int32s, task: Task, blocks: Blocks) -> Int64s:
    """The last row counts all the baskets."""
    counts = np.zeros((rows.max() + 2, len(ends) + 1), np.int64)
    for histories in map(Histories.of, blocks):
        periods, baskets = np.searchsorted(ends, histories.times), histories.baskets.recode(rows)
        np.add.at(counts, (baskets.flat, np.repeat(periods, baskets.lengths)), 1)
        counts[-1] += np.bincount(periods, minlength=len(ends) + 1)
    return counts.ravel()
