"""The algorithms, each written once as rounds on an engine."""

from collections.abc import Callable

from basketry.algorithms.auto import auto
from basketry.algorithms.job import Finds, Job

ALGORITHMS: dict[str, Callable[[Job], Finds]] = {"auto": auto}
