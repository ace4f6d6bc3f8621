"""What a path or a URI says about a file."""

from __future__ import annotations

import re
from pathlib import PurePath
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow.fs

PARTS_DESCRIPTION = "_basketry"
"""In a folder of parts that Spark wrote, the folder that says what they are."""

_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".zstd": "zstd"}


def split_compression(path: str) -> tuple[str, str | None]:
    """The path without an extension such as `.gz`, and pyarrow's name for that compression."""
    extension = PurePath(path).suffix
    compression = _COMPRESSIONS.get(extension.lower())
    return (path.removesuffix(extension) if compression else path), compression


def is_uri(path: str) -> bool:
    return re.match(r"[a-z][a-z0-9]+://", path) is not None


def locate_uri(uri: str) -> tuple[pyarrow.fs.FileSystem, str]:
    import pyarrow.fs

    if uri.startswith(("hdfs://", "viewfs://")):
        from basketry.core.hdfs import locate_hdfs

        return locate_hdfs(uri)
    filesystem, path = pyarrow.fs.FileSystem.from_uri(uri)
    return filesystem, path


def without_secrets(path: str) -> str:
    """For messages: a URI may carry keys before its host, or in its query."""
    return re.sub(r"(?<=://)[^/]*@", "", path).split("?")[0] if is_uri(path) else path
