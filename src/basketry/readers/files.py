"""Finds and opens the files that a path, a folder, a glob, a URI or a stream stands for."""

import fnmatch
import glob
import io
import re
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa

from basketry.model.errors import InputError, cannot
from basketry.system.paths import (
    PARTS_DESCRIPTION,
    is_uri,
    locate_uri,
    split_compression,
    without_secrets,
)
from basketry.system.spill import temporary_space

_USUAL_COMPRESSION_RATIO = 5
_COPIED_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class InputFile:
    name: str
    stored_size: int
    opener: Callable[[], pa.NativeFile]
    path: str | None = None
    """The absolute path or the URI. A stream has none."""

    @property
    def compression(self) -> str | None:
        return split_compression(self.name)[1]

    @property
    def extension(self) -> str:
        return PurePath(split_compression(self.name)[0]).suffix.lower()

    @property
    def size(self) -> int:
        """Roughly how many bytes it takes once decompressed."""
        return self.stored_size * (_USUAL_COMPRESSION_RATIO if self.compression else 1)

    @contextmanager
    def open(self) -> Iterator[pa.NativeFile]:
        with _explained(self.name), self.opener() as stream:
            yield pa.CompressedInputStream(stream, self.compression) if self.compression else stream

    @contextmanager
    def open_seekable(self) -> Iterator[pa.NativeFile]:
        with self.open() as stream:
            yield pa.BufferReader(stream.read()) if self.compression else stream


def find_files(path: str) -> list[InputFile]:
    if path == "-":
        if sys.stdin is None:
            raise InputError("Standard input is closed.")
        return [spool(sys.stdin.buffer, "standard input")]
    if not path:
        raise InputError("The path of the input is empty.")
    name = without_secrets(path)
    with _explained(name):
        if path.startswith("file://"):
            path = locate_uri(path)[1]
        files = _remote_files(path) if is_uri(path) else _local_files(Path(path).expanduser())
    if not files:
        raise InputError(f"There are no files to read in {name}.")
    return files


def description_of_parts(part: InputFile) -> bytes | None:
    """What says that these parts are a result. A cluster writes it beside them, not in them."""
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


def spool(stream: IO[Any], name: str) -> InputFile:
    """Copies a stream, so that it can be read more than once."""
    copy = _TemporaryCopy(stream)
    return InputFile(name, copy.size, copy.open)


class _TemporaryCopy:
    """A temporary file that has no name, and so cannot be left behind."""

    def __init__(self, stream: IO[Any]) -> None:
        with temporary_space():
            self._file = tempfile.TemporaryFile(prefix="basketry-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        while data := stream.read(_COPIED_AT_ONCE):
            with temporary_space():
                self._file.write(data.encode() if isinstance(data, str) else data)
                self._file.flush()
        self.size = self._file.tell()

    def __reduce__(self) -> tuple[Any, ...]:
        return _TemporaryCopy, (io.BytesIO(self.open().read()),)

    def open(self) -> pa.NativeFile:
        opened = pa.OSFile(f"/dev/fd/{self._file.fileno()}")
        opened.seek(0)
        return opened


def _is_data(relative: PurePath) -> bool:
    """False for a hidden file, a marker such as _SUCCESS, or the lock file of an open workbook."""
    return not any(part.startswith((".", "_", "~$")) for part in relative.parts)


def _local_files(path: Path) -> list[InputFile]:
    if path.is_dir():
        found = (file for file in path.rglob("*") if _is_data(file.relative_to(path)))
        return [_local_file(file) for file in sorted(found) if not file.is_dir()]
    if path.exists():
        return [_local_file(path)]
    if not glob.has_magic(str(path)):
        raise InputError(f"There is no file or folder {path}.")
    matches = [Path(match) for match in sorted(glob.glob(str(path), recursive=True))]  # noqa: PTH207
    files = (
        file for match in matches if _is_data(PurePath(match.name)) for file in _local_files(match)
    )
    return list({file.name: file for file in files}.values())


def _local_file(path: Path) -> InputFile:
    if not path.is_file():  # a pipe can be read only once
        with path.open("rb") as stream:
            return spool(stream, str(path))
    absolute = str(path.absolute())
    return InputFile(str(path), path.stat().st_size, partial(pa.OSFile, absolute), absolute)


def _remote_files(uri: str) -> list[InputFile]:
    from pyarrow.fs import FileSelector, FileType

    filesystem, path = locate_uri(uri)
    name = without_secrets(uri)
    fixed = re.sub(r"/[^/]*[*\[].*", "", path).rstrip("/")
    if glob.has_magic(path) and filesystem.get_file_info(path).type != FileType.NotFound:
        fixed = path.rstrip("/")  # a name with brackets, as on a local disk
    pattern = path[len(fixed) :].strip("/")
    name = name.rstrip("/").removesuffix(pattern).rstrip("/")
    found = [filesystem.get_file_info(fixed)]
    if not found[0].is_file:
        found = [
            info
            for info in filesystem.get_file_info(FileSelector(fixed, recursive=True))
            if info.is_file and _is_wanted(PurePath(info.path).relative_to(fixed), pattern)
        ]
    files = []
    for info in sorted(found, key=lambda info: info.path):
        shown = name + info.path[len(fixed) :]
        files.append(
            InputFile(shown, info.size, partial(filesystem.open_input_file, info.path), shown)
        )
    return files


def _is_wanted(relative: PurePath, pattern: str) -> bool:
    """Whether the file, or a folder that it is in, matches the pattern part by part."""
    patterns = PurePath(pattern).parts
    matches = all(map(fnmatch.fnmatchcase, relative.parts, patterns))
    return _is_data(relative) and matches and len(relative.parts) >= len(patterns)


def _explained(name: str) -> AbstractContextManager[None]:
    return cannot(f"read {name}", InputError, also=pa.ArrowException)
