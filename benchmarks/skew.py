"""The slowest group's time over the mean, on skewed synthetic data, by how items are grouped.

Each group is searched on one thread of the local engine, whose reducers are those of the clusters.
"""

import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

import basketry as bk
from basketry.api.front import inner_of
from basketry.mining.pfp import grouping, pfp, variants
from basketry.pipeline import jobs
from basketry.pipeline.run import Run
from benchmarks.harness import machine, print_table

_WAYS = ("round robin", "HP-FIMBN's loads", "sampled loads", "sampled and split")
_REPEATS = 3


def cases() -> Iterator[tuple[str, bk.Baskets, int]]:
    random = np.random.default_rng(0)
    plain = list(map(list, bk.generate(baskets=300_000, items=2000)))
    has_bag = random.random(len(plain)) < 0.98
    with_bag = [
        [*basket, -1] if has else basket for basket, has in zip(plain, has_bag, strict=True)
    ]
    yield "an item in 98% of baskets", bk.read(with_bag), 300
    # A wholesaler's orders: few, long and alike, so that the rarest items have the most itemsets.
    orders = [(-2 - np.flatnonzero(random.random(40) < 0.7)).tolist() for _ in range(3000)]
    yield "and 1% of long, alike baskets", bk.read(with_bag + orders), 300


def imbalance(baskets: bk.Baskets, min_count: int, groups: int, way: str) -> float:
    def regrouped(job: Any, search: str, _: Any, bytes_per_entry: int) -> Any:
        groupers = (
            partial(grouping.round_robin, len(job.items)),
            partial(grouping.greedy, grouping.n_list_loads(job.items.counts_by_rank)),
            variants.balanced_groups(job, split=False),
            variants.balanced_groups(job),
        )
        return pfp.pfp(job, search, groupers[_WAYS.index(way)], bytes_per_entry)

    times = []
    with patch.object(variants, "pfp", regrouped):
        for _ in range(_REPEATS):
            given = {"partitions": groups, "min_count": min_count, "target": "closed"}
            with Run(given | {"threads": 1, "progress": False}) as run:
                jobs.count(run, inner_of(baskets))
            times.append([group.seconds for group in run.figures.rounds[-1].groups])
    seconds = [min(of_group) for of_group in zip(*times, strict=True)]
    return max(seconds) / statistics.mean(seconds)


def main() -> None:
    print(machine(), end="\n\n")
    rows = (
        [name, groups, *(f"{imbalance(baskets, least, groups, way):.2f}" for way in _WAYS)]
        for name, baskets, least in cases()
        for groups in (16, 64)
    )
    print_table(["closed itemsets", "groups", *_WAYS], rows)


if __name__ == "__main__":
    main()
