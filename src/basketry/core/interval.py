"""Wilson's 95% interval for a share."""

from __future__ import annotations

import numpy as np

from basketry.core.arrays import Floats

_Z_95 = 1.959963984540054


def wilson(hits: Floats, trials: Floats, side: int) -> Floats:
    """The lower end for a `side` of -1, and the upper end for 1."""
    z = side * _Z_95
    reach = z * np.sqrt(hits * (trials - hits) / trials + z * z / 4)
    is_at_the_edge = hits == (trials if side > 0 else 0)
    return np.where(is_at_the_edge, float(side > 0), (hits + z * z / 2 + reach) / (trials + z * z))
