"""Finds the rules that say no more than a simpler rule does."""

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Flags
from basketry.model.rows import Rows
from basketry.system.resources import interruptibly


def pruned(rules: Rows) -> Rows:
    return rules.where(~redundant(rules))


def redundant(rules: Rows) -> Flags:
    """Where another rule has the same consequent, a smaller antecedent and as much confidence."""
    order = np.argsort(rules["antecedent"].lengths, kind="stable")

    def find() -> Flags:
        consequents = rules["consequent"].distinct_rows()[1][order].astype(np.int32)
        counts = rules.counts[order], rules["antecedent_count"][order]
        found = _kernel.find_redundant(rules["antecedent"].take(order), consequents, *counts)
        return found.view(np.bool_)

    flags = np.empty(rules.size, bool)
    flags[order] = interruptibly(find)
    return flags
