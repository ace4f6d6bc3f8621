"""Charts, one file each, drawn from plain rows. Import them after `require`."""

from __future__ import annotations

import importlib.util

from basketry.core.errors import BasketryError

KINDS = ("scatter", "graph", "top")
"""The charts of rules."""


def require() -> None:
    if not all(map(importlib.util.find_spec, ("altair", "jinja2", "vl_convert"))):
        raise BasketryError("Charts and reports need an extra: pip install 'basketry[charts]'")
