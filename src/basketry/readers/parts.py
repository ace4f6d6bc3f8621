"""Finds what says that a folder of Parquet parts is a result that Spark wrote."""

from __future__ import annotations

from basketry.core.errors import InputError
from basketry.core.paths import PARTS_DESCRIPTION
from basketry.readers.files import InputFile, find_files


def description_of_parts(part: InputFile) -> bytes | None:
    """Spark's writer cannot put it in the parts' own metadata, so it stands beside them."""
    folder, _, name = (part.path or "").rpartition("/")
    if not name.startswith("part-"):
        return None
    try:
        file, *_ = find_files(f"{folder}/{PARTS_DESCRIPTION}")
    except InputError:
        return None
    with file.open() as stream:
        text: bytes = stream.read()
    return text
