"""Hands freed memory back to the system. While there is room, keeping it is faster."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from basketry import _kernel

Value = TypeVar("Value")

_SECONDS_BETWEEN_LOOKS = 0.02


class Releaser:
    """Releases only while the process is larger than `limit` bytes."""

    def __init__(self, limit: int) -> None:
        self._limit, self._last_look = limit, time.monotonic()

    def release(self) -> None:
        if time.monotonic() > self._last_look + _SECONDS_BETWEEN_LOOKS:
            if process_size()[1] > self._limit:
                _kernel.release_freed_memory()
                pa.default_memory_pool().release_unused()
            self._last_look = time.monotonic()

    def between(self, values: Iterable[Value]) -> Iterator[Value]:
        for value in values:
            self.release()
            yield value


def process_size() -> tuple[int, int]:
    """This process's address space and resident memory in bytes, or zeros if they are unknown."""
    try:
        virtual, resident = map(int, Path("/proc/self/statm").read_text().split()[:2])
    except OSError:
        return 0, 0
    return virtual * os.sysconf("SC_PAGE_SIZE"), resident * os.sysconf("SC_PAGE_SIZE")
