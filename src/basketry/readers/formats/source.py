"""What a format gives for a source."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from basketry.core.baskets import Scanner
from basketry.readers.detect.plan import Plan
from basketry.readers.table import Table


@dataclass(frozen=True)
class Source:
    plan: Plan
    size: int
    """Roughly, in bytes of text."""
    table: Table | None = None
    scanner: Scanner | None = None
    """In place of a table, from a format that has a shorter way to baskets."""
    choices: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    one_shot: bool = False
    make_recipe: Callable[[], object] | None = None
    """Of how a cluster's tasks read it, as in readers/recipe.py."""
