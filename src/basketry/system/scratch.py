"""Temporary files that the system removes, however the process ends."""

import io
import os
import sys
import tempfile
import threading
import weakref
from contextlib import AbstractContextManager
from typing import Any

import pyarrow as pa

from basketry.model.errors import OutputError, cannot


def temporary_space() -> AbstractContextManager[None]:
    """Explains a failure to write a temporary file."""
    advice = "Free some space there, set TMPDIR to another folder, or raise `memory`."
    folder = tempfile.tempdir or "the temporary folder"
    return cannot(f"write temporary files in {folder}", OutputError, advice)


class ScratchFile:
    """Grows at its end, and may be read anywhere by several threads at once."""

    def __init__(self) -> None:
        with temporary_space():
            self._file = tempfile.TemporaryFile(prefix="basketry-", buffering=0)  # noqa: SIM115
        self.close = weakref.finalize(self, self._file.close)
        self._moving = threading.Lock()
        self.size = 0

    def __getstate__(self) -> dict[str, bytes]:
        """Another process cannot open the file, so a pickle holds its bytes."""
        return {"data": self.open().read()}

    def __setstate__(self, state: dict[str, bytes]) -> None:
        ScratchFile.__init__(self)
        self.append(state["data"])

    def append(self, data: bytes | memoryview) -> None:
        left = memoryview(data)
        with temporary_space(), self._moving:
            self._file.seek(self.size)
            while left:
                written = self._file.write(left)
                left, self.size = left[written:], self.size + written

    def fill(self, buffer: memoryview, position: int) -> None:
        """Fills a buffer of bytes with those from that position on."""
        while buffer:
            if sys.platform == "win32":
                with self._moving:
                    self._file.seek(position)
                    read = self._file.readinto(buffer)
            else:
                read = os.preadv(self._file.fileno(), [buffer], position)
            if not read:
                raise OutputError("A temporary file was cut short while it was in use.")
            buffer, position = buffer[read:], position + read

    def open(self) -> pa.NativeFile:
        """Gives a reader with a position of its own. Only Linux can open the file again."""
        if sys.platform == "linux":
            return pa.OSFile(f"/proc/self/fd/{self._file.fileno()}")
        return pa.PythonFile(_Reader(self), mode="r")


class _Reader(io.RawIOBase):
    def __init__(self, file: ScratchFile) -> None:
        self._file, self._position = file, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._file.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        wanted = memoryview(buffer)[: max(self._file.size - self._position, 0)]
        self._file.fill(wanted, self._position)
        self._position += len(wanted)
        return len(wanted)
