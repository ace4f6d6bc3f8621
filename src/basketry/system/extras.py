"""Imports the packages that only an extra installs."""

import importlib
from typing import Any

from basketry.model.errors import BasketryError


def require(package: str, extra: str | None = None, subject: str = "This") -> Any:
    try:
        return importlib.import_module(package)
    except ModuleNotFoundError:
        advice = f"pip install 'basketry[{extra or package}]'"
        raise BasketryError(f"{subject} needs {package}: {advice}") from None
