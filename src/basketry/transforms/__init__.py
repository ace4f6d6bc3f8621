"""Steps from baskets to baskets. Each module here holds a `Transform`, with its own options.

They import the readers of amounts and times only when they run, since Arrow's compute functions
take a tenth of a second to load.
"""

import importlib
import pkgutil
from collections.abc import Mapping
from functools import reduce
from typing import Any

from basketry.model.options import checked
from basketry.model.transform import Needs, Transform


def _find_transforms() -> list[type[Transform]]:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    own = (kind for kind in Transform.__subclasses__() if kind.__module__.startswith(__name__))
    return sorted(own, key=lambda kind: kind.order)


TRANSFORMS = _find_transforms()


def requested_transforms(given: Mapping[str, Any], needs: Needs) -> list[Transform]:
    """The transforms that the options or the job call for, in the order in which they run."""
    asked = [checked(kind, given) for kind in TRANSFORMS]
    needs = reduce(Needs.joined, (transform.needs() for transform in asked), needs)
    serving = (transform.serving(needs, given) for transform in asked)
    return [transform for transform in serving if transform != type(transform)()]
