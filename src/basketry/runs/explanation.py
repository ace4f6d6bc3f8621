"""`explain`: the counts behind one rule, mined or not, and some of its baskets."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from basketry.analysis.measures import MEASURES, ON_REQUEST, measurer
from basketry.core.arrays import Counted, Lists, RuleCounts
from basketry.core.baskets import Baskets
from basketry.core.errors import OptionError, listed
from basketry.core.names import Item, option_names
from basketry.core.settings import Selection
from basketry.runs.run import Run

Basket = tuple[Item, ...]


@dataclass(frozen=True, repr=False)
class Explanation:
    antecedent: Basket
    consequent: Basket
    baskets: int
    count: int
    antecedent_count: int
    consequent_count: int
    measures: Mapping[str, float | None]
    examples: tuple[Basket, ...]
    """The first baskets that hold both sides."""
    counterexamples: tuple[Basket, ...]
    """The first that hold the antecedent without the consequent."""

    def to_dict(self) -> dict[str, Any]:
        """With each measure as a key of its own."""
        found = asdict(self)
        return {**found.pop("measures"), **found}

    def __repr__(self) -> str:
        from basketry.writers.explanation import as_text

        return as_text(self)


def explain_rule(
    run: Run, baskets: Baskets, antecedent: object, consequent: object, examples: int
) -> Explanation:
    items = run.start(baskets, Selection(min_count=1))[0].items
    sides = []
    for option, value in (("antecedent", antecedent), ("consequent", consequent)):
        names = option_names(value, ignore_case=baskets._reading.ignore_case)
        if not names:
            raise OptionError(f"Give the rule's `{option}`: one item, or several.")
        sides.append(sorted(set(items.named(option, names)[0])))
    if both := set(sides[0]) & set(sides[1]):
        raise OptionError(f"Both sides name {listed([items.python_values[at] for at in both])}.")

    labels = np.arange(len(items), dtype=np.int32)
    counts = np.zeros(3, np.int64)
    shown: tuple[list[Basket], list[Basket]] = ([], [])
    for batch in baskets._scan(run.resources):
        lists = items.encode(batch, labels)
        left, right = (lists.hold_all(side) for side in sides)
        counts += [np.count_nonzero(flags) for flags in (left & right, left, right)]
        for found, flags in zip(shown, (left & right, left & ~right), strict=True):
            found += items.to_tuples(lists.take(np.flatnonzero(flags)[: examples - len(found)]))

    rule = RuleCounts(
        Counted(*Lists.of(sides[:1]), counts[1:2]),
        Counted(*Lists.of(sides[1:]), counts[2:]),
        counts[:1],
    )
    measures = {}
    measure = measurer(rule, len(baskets))
    for name in (*MEASURES, *ON_REQUEST):
        values = measure(name)
        measures[name] = None if values is None or math.isnan(values[0]) else float(values[0])
    before, after = items.to_tuples(Lists.of(sides))
    count, left_count, right_count = counts.tolist()
    return Explanation(
        before,
        after,
        len(baskets),
        count,
        left_count,
        right_count,
        measures,
        tuple(shown[0]),
        tuple(shown[1]),
    )
