"""The algorithms, each written once as rounds on an engine."""

from collections.abc import Callable

from basketry.algorithms import apriori, auto, fpgrowth, nlist, son
from basketry.algorithms.job import Finds, Job

ALGORITHMS: dict[str, Callable[[Job], Finds]] = {
    "auto": auto.auto,
    "apriori": apriori.apriori,
    "son": son.son,
    "fpgrowth": fpgrowth.fpgrowth,
    "nlist": nlist.nlist,
}
