"""Exact, fast frequent itemsets and association rules.

The names in `__all__` and the command line are public. Everything else may change.
"""

from basketry.api.baskets import Baskets, generate, read
from basketry.api.functions import best, count, explain, inspect, load, mine, related, rules
from basketry.api.itemsets import Itemsets
from basketry.api.ruleset import Rules
from basketry.engines.hadoop.options import HadoopEngine
from basketry.engines.spark.options import SparkEngine
from basketry.model.errors import BasketryError

__version__ = "0.1.0"

__all__ = [
    "BasketryError",
    "Baskets",
    "HadoopEngine",
    "Itemsets",
    "Rules",
    "SparkEngine",
    "best",
    "count",
    "explain",
    "generate",
    "inspect",
    "load",
    "mine",
    "read",
    "related",
    "rules",
]
