"""Rules that say no more than a simpler rule does."""

from __future__ import annotations

import numpy as np

from basketry import _kernel
from basketry.core.arrays import Flags, RuleCounts
from basketry.core.resources import interruptibly


def redundant(rules: RuleCounts) -> Flags:
    """Where another rule has the same consequent, a smaller antecedent and as much confidence."""
    order = np.argsort(rules.antecedents.lists.lengths, kind="stable")
    antecedents, consequents = rules.antecedents.take(order), rules.consequents.lists

    def find() -> Flags:
        numbers = _kernel.ItemsetIndex(consequents).find(consequents)[order].astype(np.int32)
        return _kernel.find_redundant(
            antecedents.lists, numbers, rules.counts[order], antecedents.counts
        ).view(np.bool_)

    flags = np.empty(rules.size, bool)
    flags[order] = interruptibly(find)
    return flags
