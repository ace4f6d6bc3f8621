"""Exact, fast frequent itemsets and association rules.

The names in `__all__` and the command line are public. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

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

_HOMES = {
    "BasketryError": "model.errors",
    "HadoopEngine": "engines.hadoop.options",
    "SparkEngine": "engines.spark.options",
    "Itemsets": "api.itemsets",
    "Rules": "api.ruleset",
    **dict.fromkeys(("Baskets", "generate", "read"), "api.baskets"),
}

if TYPE_CHECKING:
    from basketry.api.baskets import Baskets, generate, read
    from basketry.api.functions import best, count, explain, inspect, load, mine, related, rules
    from basketry.api.itemsets import Itemsets
    from basketry.api.ruleset import Rules
    from basketry.engines.hadoop.options import HadoopEngine
    from basketry.engines.spark.options import SparkEngine
    from basketry.model.errors import BasketryError
else:
    # The names load on first use, so that the command can answer Ctrl-C while NumPy loads.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'basketry' has no attribute {name!r}")
        home = import_module(f"basketry.{_HOMES.get(name, 'api.functions')}")
        return globals().setdefault(name, getattr(home, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
