"""Engines run rounds of map and reduce. They know no algorithm."""

from __future__ import annotations

import importlib
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

from basketry.core.baskets import Baskets
from basketry.core.errors import check_choice
from basketry.core.resources import Resources
from basketry.engines.local import LocalEngine
from basketry.engines.rounds import Engine
from basketry.engines.spark import SparkEngine
from basketry.readers import read_source
from basketry.readers.options import ReadOptions

_CLUSTERS = {"spark": "SparkEngine", "hadoop": "HadoopEngine"}
"""Each is the package of that name, which is imported when it is first used."""

ENGINE_NAMES = ("local", *_CLUSTERS)


@runtime_checkable
class EngineOptions(Protocol):
    """What a user gives as `engine` in place of a name. It can serve any number of jobs."""

    def _start(self, resources: Resources) -> Engine: ...


def is_of_spark(source: object) -> bool:
    return type(source).__module__.startswith("pyspark.")


def read_anywhere(source: object, options: ReadOptions) -> Baskets:
    """A source that Spark holds stays there."""
    if is_of_spark(source):
        from basketry.engines.spark.frames import read_spark

        return read_spark(source, options)
    return read_source(source, options)


def choose_engine(given: str | EngineOptions | None, *sources: Any) -> str | EngineOptions:
    """Spark is implied by a source that it holds, and runs in that source's session."""
    own = next(filter(None, map(_engine_of, sources)), None)
    if own is None:
        return given or "local"
    if isinstance(given, SparkEngine):
        return replace(given, session=given.session or own.session)
    return own if given in (None, "spark") else given


def _engine_of(source: Any) -> SparkEngine | None:
    if is_of_spark(source):
        return SparkEngine(source.sparkSession if hasattr(type(source), "sparkSession") else None)
    # Asking the class, since a frame answers to the names of its columns.
    return source._spark if hasattr(type(source), "_spark") else None


def open_engine(engine: str | EngineOptions, resources: Resources) -> Engine:
    if isinstance(engine, EngineOptions):
        return engine._start(resources)
    check_choice("engine", engine, ENGINE_NAMES)
    if engine == "local":
        return LocalEngine(resources)
    defaults: EngineOptions = getattr(
        importlib.import_module(f"{__name__}.{engine}"), _CLUSTERS[engine]
    )()
    return defaults._start(resources)
