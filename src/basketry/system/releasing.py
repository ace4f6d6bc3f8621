"""Hands freed memory back to the system. While there is room, keeping it is faster."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

import pyarrow as pa

from basketry import _kernel
from basketry.system.machine import process_size

Value = TypeVar("Value")

_SECONDS_BETWEEN_LOOKS = 0.02


class Releaser:
    """Releases only while the process is larger than `limit` bytes."""

    def __init__(self, limit: int) -> None:
        self._limit, self._last_look = limit, time.monotonic()

    def release(self) -> None:
        if time.monotonic() > self._last_look + _SECONDS_BETWEEN_LOOKS:
            if process_size().resident > self._limit:
                _kernel.release_freed_memory()
                pa.default_memory_pool().release_unused()
            self._last_look = time.monotonic()

    def between(self, values: Iterable[Value]) -> Iterator[Value]:
        for value in values:
            self.release()
            yield value
