"""The scores that add up when offers are ranked by evidence. docs/recommend.md has the formula."""

import numpy as np

from basketry.model.arrays import Floats
from basketry.model.rows import Rows

_SMOOTHING = 20  # baskets added to every antecedent, so that a rare one says little


def evidence(rules: Rows, supports: Floats) -> tuple[Floats, Floats]:
    """Gives the score of each rule, which has a gain and one consequent, and of each item.

    Items that go with many others would be counted many times over. So, as in a cosine, a rule's
    weight is divided by the norms of the weights at its antecedent and at its consequent.
    """
    weights = rules["gain"] / (rules["antecedent_count"] + _SMOOTHING)
    (_, antecedents), consequents = rules["antecedent"].distinct_rows(), rules["consequent"].flat
    left = np.sqrt(1 + np.bincount(antecedents, weights**2))
    right = np.sqrt(1 + np.bincount(consequents, weights**2, len(supports)))
    return weights / left[antecedents] / right[consequents], supports / right
