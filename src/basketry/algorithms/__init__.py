"""The algorithms, each written once as rounds on an engine."""

from collections.abc import Callable

from basketry.algorithms.apriori import apriori
from basketry.algorithms.auto import auto
from basketry.algorithms.fpgrowth import fpgrowth
from basketry.algorithms.job import Finds, Job
from basketry.algorithms.nlist import nlist
from basketry.algorithms.son import son

ALGORITHMS: dict[str, Callable[[Job], Finds]] = {
    "auto": auto,
    "apriori": apriori,
    "son": son,
    "fpgrowth": fpgrowth,
    "nlist": nlist,
}
