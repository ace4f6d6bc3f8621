"""The threads and memory that a job may use."""

from __future__ import annotations

import os
import re
import resource
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from basketry import _kernel
from basketry.core.errors import LimitError, OptionError, quoted
from basketry.core.progress import Progress
from basketry.core.thresholds import optional_number

Input = TypeVar("Input")
Output = TypeVar("Output")

MOST_THREADS = 1024
# glibc reserves 72 MB of address space for a thread's stack and heap, and jobs have two sets of
# threads, Python's and the kernel's. Half of a cap stays for the data.
_ADDRESS_SPACE_PER_THREAD = 300 * 2**20
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass(frozen=True)
class Resources:
    threads: int
    memory: int
    """Bytes for the work itself. What does not fit is spilled."""
    progress: Progress = field(default_factory=Progress)
    _pool: ThreadPoolExecutor | None = field(default=None, repr=False, compare=False)
    """Shared by the copies that `replace` makes. Its threads end when the last copy goes."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "_pool", self._pool or ThreadPoolExecutor(self.threads))

    @classmethod
    def of(
        cls,
        *,
        threads: int | None = None,
        memory: int | str | None = None,
        progress: bool | None = False,
    ) -> Resources:
        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        return cls(
            min(optional_number("threads", threads) or _usable_cores(), _most_threads_under(cap)),
            available_memory() // 2 if memory is None else parse_size("memory", memory),
            Progress(progress),
        )

    def map(
        self, function: Callable[[Input], Output], inputs: Iterable[Input]
    ) -> Generator[Output, None, None]:
        """Like the built-in, on all threads, reading only a little ahead.

        The function must not call `map` itself, or it could wait for its own thread.
        """
        inputs = iter(inputs)
        first = list(islice(inputs, 2 if self.threads > 1 else 0))
        if len(first) < 2:
            yield from map(function, chain(first, inputs))
            return
        assert self._pool
        pending: deque[Future[Output]] = deque(_submit(self._pool, function, v) for v in first)
        del first
        try:
            for value in inputs:
                pending.append(_submit(self._pool, function, value))
                if len(pending) > self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()

    def piece(self, parts: int, least: int, most: int) -> int:
        """How many bytes a thread takes at once, if each thread may hold that many such parts."""
        return max(least, min(most, self.memory // (parts * self.threads)))


def interruptibly(function: Callable[[], Output]) -> Output:
    """Runs a long native call on another thread, so that this one can answer Ctrl-C."""
    pool = ThreadPoolExecutor(1)
    try:
        return _submit(pool, function).result()
    finally:
        pool.shutdown(wait=False)


def _submit(
    pool: ThreadPoolExecutor, function: Callable[..., Output], *values: object
) -> Future[Output]:
    try:
        return pool.submit(function, *values)
    except RuntimeError as error:
        raise LimitError(
            f"No further thread can be started ({error}); use fewer `threads`."
        ) from error


@cache
def _most_threads_under(cap: int) -> int:
    """glibc and Arrow abort, rather than raise, if they are the ones to find address space used up.

    Worked out once, since later jobs use again what the first has reserved.
    """
    left = _address_space_left(cap)
    if left is None:
        return MOST_THREADS
    if left < _ADDRESS_SPACE_PER_THREAD:
        raise LimitError(
            f"The cap on memory (ulimit -v) leaves {format_size(left)}, and a job needs "
            f"{format_size(_ADDRESS_SPACE_PER_THREAD)} or more. Raise the cap."
        )
    return min(left // _ADDRESS_SPACE_PER_THREAD, MOST_THREADS)


def _address_space_left(cap: int) -> int | None:
    with suppress(OSError):
        if cap != resource.RLIM_INFINITY:
            pages = int(Path("/proc/self/statm").read_text().split()[0])
            return max(cap - pages * os.sysconf("SC_PAGE_SIZE"), 2**20)
    return None


def instruction_set() -> str:
    usable = _kernel.instruction_sets()
    wanted = os.environ.get("BASKETRY_SIMD", "").lower() or usable[0]
    if wanted not in usable:
        raise OptionError(
            f"BASKETRY_SIMD is {quoted(wanted)}, but this processor runs only {', '.join(usable)}."
        )
    return wanted


def available_memory() -> int:
    """The least of what the machine has free, and what its container and process are allowed."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if left := _address_space_left(resource.getrlimit(resource.RLIMIT_AS)[0]):
        limits.append(left)
    with suppress(OSError):
        if free := re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text()):
            limits.append(int(free[1]) * 1024)
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # absent, or the word "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)


def format_size(size: float) -> str:
    for unit in ("bytes", "KB", "MB", "GB"):
        if size < 1024:
            return f"{size:.0f} {unit}" if size >= 10 or unit == "bytes" else f"{size:.1f} {unit}"
        size /= 1024
    return f"{size:,.1f} TB"


def parse_size(option: str, size: int | str) -> int:
    match = re.fullmatch(r"(\d+\.?\d*)\s*([kmgt]?)i?b?", str(size).strip().lower())
    if not match or (size_bytes := int(float(match[1]) * _UNITS[match[2]])) < 1024:
        raise OptionError(f"`{option}` is a size such as 512MB or 2GB, not {quoted(size)}.")
    return size_bytes


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
