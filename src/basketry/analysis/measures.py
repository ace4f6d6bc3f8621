"""The measures of a rule, from its three counts and N. docs/rules.md has their formulas.

Most are one division of products of integers, so rules that tie on paper tie here too. A measure
that is undefined for a rule is NaN.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from basketry import _kernel
from basketry.core.arrays import Floats, RuleCounts
from basketry.core.errors import check_choice
from basketry.core.interval import wilson
from basketry.core.resources import interruptibly


class Counts(NamedTuple):
    both: Floats
    left: Floats
    right: Floats
    total: float

    @property
    def excess(self) -> Floats:
        """N times the number of baskets beyond those that chance would give."""
        return self.both * self.total - self.left * self.right


def _conviction(c: Counts) -> Floats:
    conviction = (c.total - c.right) * c.left / ((c.left - c.both) * c.total)
    conviction[np.isnan(conviction)] = np.inf  # a rule that never fails, though it never could
    return conviction


def _p_value(counts: Counts) -> Floats:
    both, left, right = (column.astype(np.int64) for column in counts[:3])
    return interruptibly(lambda: _kernel.fisher_p(both, left, right, int(counts.total)))


_WITHOUT_TOTAL: dict[str, Callable[[Counts], Floats]] = {
    "confidence": lambda c: c.both / c.left,
    "jaccard": lambda c: c.both / (c.left + c.right - c.both),
    "cosine": lambda c: c.both / np.sqrt(c.left * c.right),
    "kulczynski": lambda c: c.both * (c.left + c.right) / (2 * c.left * c.right),
    "imbalance": lambda c: abs(c.left - c.right) / (c.left + c.right - c.both),
    "confidence_low": lambda c: wilson(c.both, c.left, -1),
    "confidence_high": lambda c: wilson(c.both, c.left, 1),
}
_WITH_TOTAL: dict[str, Callable[[Counts], Floats]] = {
    "support": lambda c: c.both / c.total,
    "lift": lambda c: c.both * c.total / (c.left * c.right),
    "leverage": lambda c: c.excess / (c.total * c.total),
    "conviction": _conviction,
    "certainty": lambda c: c.excess / (c.left * (c.total - c.right)),
    "zhang": lambda c: (
        c.excess / np.maximum(c.both * (c.total - c.left), c.left * (c.right - c.both))
    ),
    "odds_ratio": lambda c: (
        c.both * (c.total - c.left - c.right + c.both) / ((c.left - c.both) * (c.right - c.both))
    ),
    "chi_squared": lambda c: (
        c.total * c.excess**2 / (c.left * (c.total - c.left) * (c.right * (c.total - c.right)))
    ),
    "p_value": _p_value,
}

MEASURES = ("support", "confidence", "lift", "leverage", "conviction")
"""Those that every rule shows."""
ON_REQUEST = (
    *("jaccard", "cosine", "kulczynski", "imbalance", "certainty", "zhang", "odds_ratio"),
    *("chi_squared", "p_value", "confidence_low", "confidence_high"),
)


def measurer(rules: RuleCounts, total: int | None) -> Callable[[str], Floats | None]:
    """Gives a measure by its name, or None where it needs N and that is not known."""

    @cache
    def counts() -> Counts:
        columns = (rules.counts, rules.antecedents.counts, rules.consequents.counts)
        both, left, right = (column.astype(np.float64) for column in columns)
        return Counts(both, left, right, float(total or 0))

    def measure(name: str) -> Floats | None:
        if total is None and name in _WITH_TOTAL:
            return None
        with np.errstate(divide="ignore", invalid="ignore"):
            return (_WITH_TOTAL | _WITHOUT_TOTAL)[name](counts())

    return measure


def requested(measures: str | Iterable[str] | None) -> tuple[str, ...]:
    """The measures that add a column, in the order given."""
    names = [measures] if isinstance(measures, str) else list(measures or ())
    for name in names:
        check_choice("measures", name, (*ON_REQUEST, *MEASURES, "all"))
    wanted = ON_REQUEST if "all" in names else dict.fromkeys(names)
    return tuple(name for name in wanted if name not in MEASURES)
