"""A file that can only be fetched from its start, as one that can be read anywhere."""

import io
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import IO

HEAD_BYTES = 160 << 10

Fetch = Callable[[], AbstractContextManager[IO[bytes]]]


class HdfsReader(io.RawIOBase):
    """Reads from the head that is at hand, and then from a stream. A jump downloads the file."""

    def __init__(self, fetch: Fetch, size: int, head: bytes) -> None:
        self._fetch, self._size, self._head = fetch, size, head
        self._position = 0
        self._open = ExitStack()
        self._stream: IO[bytes] | None = None
        self._streamed = len(head)
        self._copy: IO[bytes] | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        start = self._position
        stop = self._size if size is None or size < 0 else min(start + size, self._size)
        data = self._head[start:stop]
        if start + len(data) < stop:
            data += self._beyond_head(start + len(data), stop)
        self._position += len(data)
        return data

    def close(self) -> None:
        super().close()
        self._open.close()

    def _beyond_head(self, start: int, stop: int) -> bytes:
        if self._copy is None and start == self._streamed:
            self._stream = self._stream or self._past_head()
            data, self._streamed = self._stream.read(stop - start), stop
        else:
            self._copy = self._copy or self._download()
            self._copy.seek(start)
            data = self._copy.read(stop - start)
        if len(data) < stop - start:
            self._refuse()
        return data

    def _past_head(self) -> IO[bytes]:
        stream = self._open.enter_context(self._fetch())
        if stream.read(len(self._head)) != self._head:
            self._refuse()
        return stream

    def _download(self) -> IO[bytes]:
        copy = self._open.enter_context(tempfile.TemporaryFile(prefix="basketry-"))  # noqa: SIM115
        copy.write(self._head)
        shutil.copyfileobj(self._past_head(), copy)
        return copy

    def _refuse(self) -> None:
        self._open.close()  # which raises the command's own complaint, if it has one
        raise OSError("it changed while in use")
