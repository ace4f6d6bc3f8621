"""Opens an output so that it appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from basketry.model.errors import OutputError, cannot
from basketry.system.paths import is_uri, locate_uri, split_compression, without_secrets


def check_destination(path: str, inputs: Sequence[str]) -> None:
    """Finds the plain mistakes, so that they can be reported before any work is done."""
    if is_uri(path) and not path.startswith("file://"):
        if without_secrets(path) in inputs:
            raise OutputError(f"{without_secrets(path)} is the input. Choose another output.")
        return
    target = _local_path(path)
    with _explained(path):
        if target.is_dir():
            raise OutputError(f"{path} is a folder. Name a file.")
        if not target.parent.is_dir():
            raise OutputError(f"Cannot write {path}: there is no folder {target.parent}.")
        local_inputs = (Path(name) for name in inputs if not is_uri(name))
        if target.is_file() and any(
            name.exists() and target.samefile(name) for name in local_inputs
        ):
            raise OutputError(f"{path} is the input. Choose another output.")


@contextmanager
def open_destination(path: str, inputs: Sequence[str] = ()) -> Iterator[BinaryIO]:
    check_destination(path, inputs)
    remote = is_uri(path) and not path.startswith("file://")
    _, compression = split_compression(without_secrets(path))
    with _explained(path), _remote(path) if remote else _local(_local_path(path)) as stream:
        if compression is None:
            yield stream
        else:
            with pa.CompressedOutputStream(stream, compression) as compressed:
                yield compressed


def _local_path(path: str) -> Path:
    return Path(locate_uri(path)[1] if is_uri(path) else path).expanduser()


def _unfinished_name() -> str:
    return f".basketry-{os.urandom(16).hex()}.part"


@contextmanager
def _local(target: Path) -> Iterator[BinaryIO]:
    if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
        with target.open("wb") as stream:
            yield stream
        return
    target = target.resolve()
    unfinished = target.with_name(_unfinished_name())
    try:
        with unfinished.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, unfinished)
            yield stream
        with unfinished.open("rb") as written:
            os.fsync(written.fileno())
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def _remote(uri: str) -> Iterator[BinaryIO]:
    filesystem, path = locate_uri(uri)
    unfinished = f"{path.rpartition('/')[0]}/{_unfinished_name()}"
    try:
        with filesystem.open_output_stream(unfinished, compression=None) as stream:
            yield stream
        filesystem.move(unfinished, path)
    except BaseException:
        with suppress(OSError):
            filesystem.delete_file(unfinished)
        raise


def _explained(path: str) -> AbstractContextManager[None]:
    return cannot(f"write {without_secrets(path)}", OutputError, also=pa.ArrowInvalid)
