"""What a path or a URI says about a file."""

import posixpath
import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

Locator = Callable[[str], tuple[Any, str]]

PARTS_DESCRIPTION = "_basketry"
"""In a folder of parts that a cluster wrote, the folder that says what they are."""

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}
_LOCATORS: dict[str, Locator] = {}


def split_compression(path: str) -> tuple[str, str | None]:
    """The path without an extension such as `.gz`, and pyarrow's name for that compression."""
    extension = PurePath(path).suffix
    compression = _COMPRESSIONS.get(extension.lower())
    return (path.removesuffix(extension) if compression else path), compression


def is_uri(path: str) -> bool:
    return re.match(r"[a-z][a-z0-9]+://", path) is not None


def register_file_system(scheme: str, locate: Locator) -> None:
    """Lets an engine serve the URIs of its own file system."""
    _LOCATORS[scheme] = locate


def locate_uri(uri: str) -> tuple[Any, str]:
    """The pyarrow file system of a URI, and the path within it."""
    from pyarrow.fs import FileSystem

    locate: Locator = _LOCATORS.get(uri.partition(":")[0], FileSystem.from_uri)
    return locate(uri)


def without_secrets(path: str) -> str:
    """Drops the keys that a URI may carry before its host or in its query, for a message."""
    return re.sub(r"(?<=://)[^/]*@", "", path).split("?")[0] if is_uri(path) else path


def place_of(uri: str, *, is_encoded: bool = False) -> str:
    """The path within a file system, whose own name a cluster may spell in another way."""
    path = re.sub(r"^[a-z][a-z0-9]*:(//[^/]*)?", "", uri)
    return posixpath.normpath(unquote(path) if is_encoded else path).rstrip("/")
