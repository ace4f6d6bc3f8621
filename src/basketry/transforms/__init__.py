"""Steps from baskets to baskets. Each module here holds a `Transform`, with its own options."""

import importlib
import pkgutil
from collections.abc import Mapping
from typing import Any

from basketry.model.baskets import Transform
from basketry.model.options import checked


def _find_transforms() -> list[type[Transform]]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    own = (kind for kind in Transform.__subclasses__() if kind.__module__.startswith(__name__))
    return sorted(own, key=lambda kind: kind.order)


TRANSFORMS = _find_transforms()


def requested_transforms(given: Mapping[str, Any]) -> list[Transform]:
    """The transforms for which any option was given, in the order in which they run."""
    return [transform for kind in TRANSFORMS if (transform := checked(kind, given)) != kind()]
