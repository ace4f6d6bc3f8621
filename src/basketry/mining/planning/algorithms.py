"""The algorithms by name. `MethodOptions` declares the same names."""

from __future__ import annotations

from collections.abc import Callable

from basketry.mining.job import Job, LazyRows
from basketry.mining.levelwise.apriori import apriori
from basketry.mining.levelwise.son import son
from basketry.mining.pfp.variants import auto, fpgrowth, nlist

ALGORITHMS: dict[str, Callable[[Job], LazyRows]] = {
    algorithm.__name__: algorithm for algorithm in (auto, apriori, son, fpgrowth, nlist)
}
