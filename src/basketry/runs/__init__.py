"""A run joins an algorithm, an engine and a result, for one call or command."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager

from basketry.algorithms import ALGORITHMS
from basketry.core.errors import check_choice
from basketry.core.resources import Resources, instruction_set
from basketry.core.settings import Method
from basketry.engines import EngineOptions, open_engine
from basketry.engines.spark import SparkEngine
from basketry.results.limits import Limits
from basketry.runs.run import Run


@contextmanager
def open_run(
    method: Method,
    *,
    engine: str | EngineOptions = "local",
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool | None = False,
    in_memory: bool = True,
) -> Iterator[Run]:
    check_choice("algorithm", method.algorithm, ALGORITHMS)
    instruction_set()
    resources = Resources.of(threads=threads, memory=memory, progress=progress)
    limits = Limits(method.max_results, None if memory is None else resources.memory, in_memory)
    with resources.progress, closing(open_engine(engine, resources)) as opened:
        yield _run_class(engine)(opened, method, resources, limits)


def _run_class(engine: str | EngineOptions) -> type[Run]:
    if engine == "spark" or isinstance(engine, SparkEngine):
        from basketry.runs.spark import SparkRun

        return SparkRun
    return Run
