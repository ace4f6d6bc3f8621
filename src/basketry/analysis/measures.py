"""The measures of a rule, from its three counts and N.

Each is one division of products of integers, so rules that tie on paper tie here too.
"""

from __future__ import annotations

import numpy as np

from basketry.core.arrays import Floats, RuleCounts

MEASURES = ("support", "confidence", "lift", "leverage", "conviction")


def measure(name: str, rules: RuleCounts, total: int | None) -> Floats | None:
    """None where the measure needs N and that is not known."""
    both, antecedent, consequent = rules.counts, rules.antecedents.counts, rules.consequents.counts
    if name == "confidence":
        return both / antecedent
    if total is None:
        return None
    baskets = float(total)
    if name == "support":
        return both / baskets
    if name == "conviction":
        misses = (antecedent - both) * baskets
        endless = np.full(rules.size, np.inf)
        np.divide((baskets - consequent) * antecedent, misses, out=endless, where=misses > 0)
        return endless
    by_chance = antecedent.astype(np.float64) * consequent
    if name == "lift":
        return both * baskets / by_chance
    return (both * baskets - by_chance) / (baskets * baskets)
