"""What the benchmarks share: timing in a process of its own, and printing a table."""

from __future__ import annotations

import multiprocessing
import os
import platform
import re
import resource
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Setup = Callable[..., Callable[[], Any]]
"""Does what is not timed, and gives the call that is."""

_PEER_BYTES = 4 << 30
"""The memory of a call that may be given up. Some peers take all there is."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    """The median of the calls after the first, or the first if it was slow."""
    peak_megabytes: float
    """Of the whole process, up to the end of the first call."""
    answer: Any


def measure(
    setup: Setup,
    *arguments: Any,
    repeats: int = 5,
    summarise: Callable[[Any], Any] | None = None,
    patience: float = 0,
    slow_seconds: float = 5,
) -> Measurement:
    """In a new process, so that peak memory is this job's alone. `summarise` is not timed."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        job = (setup, arguments, repeats, summarise, patience, slow_seconds)
        return pool.submit(_measure, *job).result()


def measure_within(seconds: float, *arguments: Any, **options: Any) -> Measurement | None:
    """None if the first call takes longer than that, or needs more than 4 GB."""
    with suppress(BrokenProcessPool, MemoryError):
        return measure(*arguments, **options, patience=seconds)
    return None


def measure_command(command: Sequence[str | Path]) -> Measurement:
    """Runs a command once, from a small process so that its peak is its own. Gives its output."""
    return measure(_command, command, repeats=1, slow_seconds=0).answer


def _command(command: Sequence[str | Path]) -> Callable[[], Measurement]:
    def run() -> Measurement:
        seconds, output = _timed(lambda: subprocess.check_output(command, stderr=subprocess.PIPE))
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        return Measurement(seconds, peak, output)

    return run


def _measure(
    setup: Setup,
    arguments: Sequence[Any],
    repeats: int,
    summarise: Callable[[Any], Any] | None,
    patience: float,
    slow_seconds: float,
) -> Measurement:
    if patience:
        resource.setrlimit(resource.RLIMIT_DATA, (_PEER_BYTES, _PEER_BYTES))
    call = setup(*arguments)
    signal.setitimer(signal.ITIMER_REAL, patience)  # ends the process, even in native code
    first, result = _timed(call)
    signal.setitimer(signal.ITIMER_REAL, 0)
    peak = peak_megabytes()
    answer = summarise(result) if summarise else result
    del result
    if first > slow_seconds:
        return Measurement(first, peak, answer)
    return Measurement(statistics.median(_timed(call)[0] for _ in range(repeats)), peak, answer)


def _timed(call: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = call()
    return time.perf_counter() - started, result


def peak_megabytes() -> float:
    """From /proc, since getrusage starts a child at its parent's peak."""
    found = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) / 1024


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    processor = model[1] if model else platform.machine()
    return f"{processor}, {cores} cores, Python {platform.python_version()}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time."""
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |")
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
