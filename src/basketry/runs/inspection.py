"""`inspect`: what is in a source, before a threshold is chosen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np

from basketry.algorithms.auto import auto
from basketry.algorithms.job import Job
from basketry.algorithms.ladder import rungs, trial_of
from basketry.core.baskets import Baskets
from basketry.core.names import Item, is_placeholder
from basketry.core.progress import Deadline
from basketry.core.resources import Resources
from basketry.core.settings import DEFAULT_MAX_RESULTS, Selection
from basketry.runs.run import Run

_LOWEST_SUPPORT = "1/100000"
_LADDER_SECONDS = 1.5
_COMMONEST = 10
_EXAMPLES = 10
_LEAST_LONG_BASKET = 50
_LONG_TIMES_MEDIAN = 10


@dataclass(frozen=True, repr=False)
class Inspection:
    """Its fields can be read as attributes or by key. docs/input.md describes them."""

    source: str
    layout: str
    options: Mapping[str, Any]
    baskets: int
    items: int
    basket_sizes: Mapping[str, float]
    empty_baskets: int
    long_baskets: Mapping[str, int]
    commonest: tuple[Mapping[str, Any], ...]
    placeholders: tuple[Mapping[str, Any], ...]
    repeats_merged: int
    respelled: tuple[str, ...]
    ladder: tuple[Mapping[str, Any], ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def keys(self) -> list[str]:
        return [field.name for field in fields(self)]

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __repr__(self) -> str:
        from basketry.writers.inspection import as_text

        return as_text(self.to_dict())


def inspect_baskets(run: Run, baskets: Baskets) -> Inspection:
    job, counts = run.start(baskets, Selection.of(min_support=_LOWEST_SUPPORT))
    sizes, repeats = _sizes(baskets, run.resources)
    summary = _size_summary(sizes)
    long_from = max(_LEAST_LONG_BASKET, _LONG_TIMES_MEDIAN * int(summary["median"]))
    items, reading = job.items, baskets._reading

    def described(label: int) -> dict[str, Item | float]:
        count = int(items.counts[label])
        return {"item": items.python_values[label], "count": count, "support": count / job.total}

    names = items.names.to_strings()
    by_count: list[int] = items.label_of_rank.tolist()
    placeholders = (label for label in by_count if is_placeholder(names[label]))
    return Inspection(
        source=reading.name,
        layout=reading.layout,
        options=reading.choices,
        baskets=job.total,
        items=counts.distinct,
        basket_sizes=summary,
        empty_baskets=sizes[0],
        long_baskets={
            "over": long_from,
            "baskets": sum(n for size, n in sizes.items() if size > long_from),
        },
        commonest=tuple(map(described, by_count[:_COMMONEST])),
        placeholders=tuple(map(described, placeholders)),
        repeats_merged=repeats,
        respelled=tuple(sorted(reading.changes.respelled)[:_EXAMPLES]),
        ladder=tuple(_ladder(job)),
        notes=(*baskets.notes, *counts.notes),
    )


def _sizes(baskets: Baskets, resources: Resources) -> tuple[Counter[int], int]:
    """How many baskets have each size, and how many items were repeats within a basket."""
    sizes: Counter[int] = Counter()
    repeats = 0
    for batch in baskets._scan(resources):
        sets = batch.baskets.recode_as_sets(
            np.arange(batch.names.size, dtype=np.int32), batch.names.size
        )
        repeats += len(batch.baskets.flat) - len(sets.flat)
        found, numbers = np.unique(sets.lengths, return_counts=True)
        sizes.update(dict(zip(found.tolist(), numbers.tolist(), strict=True)))
    return sizes, repeats


def _size_summary(sizes: Counter[int]) -> dict[str, float]:
    found = sorted(sizes) or [0]
    reached = np.cumsum([sizes[size] for size in found])
    total = int(reached[-1])
    return {
        "min": found[0],
        "median": found[np.searchsorted(reached, total / 2)],
        "mean": sum(size * n for size, n in sizes.items()) / max(total, 1),
        "p99": found[np.searchsorted(reached, total * 0.99)],
        "max": found[-1],
    }


def _ladder(job: Job) -> Iterator[dict[str, Any]]:
    """Down to the first rung that gives too many to list, or takes too long. That has no number."""
    if not len(job.items):
        return
    job = replace(job, resources=replace(job.resources, progress=Deadline(_LADDER_SECONDS)))
    for min_count in rungs(job.total, max(job.min_count, min(2, job.total))):
        rung = {"min_support": min_count / job.total, "min_count": min_count}
        try:
            itemsets = sum(
                auto(trial_of(job, min_count, Selection())).census(DEFAULT_MAX_RESULTS).values()
            )
        except TimeoutError:
            yield rung | {"itemsets": None, "stopped": "out of time"}
            return
        if itemsets > DEFAULT_MAX_RESULTS:
            yield rung | {"itemsets": None, "stopped": f"over {DEFAULT_MAX_RESULTS:,}"}
            return
        if itemsets:
            yield rung | {"itemsets": itemsets}
