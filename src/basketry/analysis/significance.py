"""Which of many tests are significant, allowing for their number."""

from dataclasses import dataclass

import numpy as np

from basketry.model.arrays import Flags, Floats
from basketry.model.options import SHARE, choice, option
from basketry.model.thresholds import Threshold


@dataclass(frozen=True)
class SignificanceOptions:
    alpha: Threshold = option(SHARE, "The level of Fisher's one-sided test.", default=0.05)
    correction: str | None = option(
        choice("bh", "holm", "bonferroni")._replace(spelled_none="none"),
        "How to allow for the number of rules tested: bh (Benjamini-Hochberg), holm, bonferroni "
        "or None (none on the command line).",
        default="bh",
    )


def significant(p_values: Floats, alpha: float, correction: str | None) -> Flags:
    tests = len(p_values)
    if correction in (None, "bonferroni"):
        return p_values * (tests if correction else 1) <= alpha
    rising = np.sort(p_values)
    ranks = np.arange(1, tests + 1)
    if correction == "bh":  # up to the last that passes
        passed = rising[rising * tests <= alpha * ranks]
    else:  # up to the first that fails
        passed = rising[np.logical_and.accumulate(rising * (tests + 1 - ranks) <= alpha)]
    flags: Flags = p_values <= passed.max(initial=-1)
    return flags
