"""Exact, fast frequent itemsets and association rules.

The names in `__all__` and the command line are public. Everything else may change.
"""

from basketry.api import count, explain, generate, inspect, load, mine, read, rules
from basketry.core.baskets import Baskets
from basketry.core.errors import BasketryError
from basketry.engines.hadoop import HadoopEngine
from basketry.engines.spark import SparkEngine
from basketry.results.itemsets import Itemsets
from basketry.results.rules import Rules

__version__ = "0.1.0"

__all__ = [
    "BasketryError",
    "Baskets",
    "HadoopEngine",
    "Itemsets",
    "Rules",
    "SparkEngine",
    "count",
    "explain",
    "generate",
    "inspect",
    "load",
    "mine",
    "read",
    "rules",
]
