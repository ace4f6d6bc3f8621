"""Engines run rounds of map and reduce. They know no algorithm."""

from __future__ import annotations

import importlib
from typing import Protocol, runtime_checkable

from basketry.core.errors import check_choice
from basketry.core.resources import Resources
from basketry.engines.local import LocalEngine
from basketry.engines.rounds import Engine

_CLUSTERS = {"spark": "SparkEngine", "hadoop": "HadoopEngine"}
"""Each is the package of that name, which is imported when it is first used."""

ENGINE_NAMES = ("local", *_CLUSTERS)


@runtime_checkable
class EngineOptions(Protocol):
    """What a user gives as `engine` in place of a name. It can serve any number of jobs."""

    def open(self, resources: Resources) -> Engine: ...


def open_engine(engine: str | EngineOptions, resources: Resources) -> Engine:
    if isinstance(engine, EngineOptions):
        return engine.open(resources)
    check_choice("engine", engine, ENGINE_NAMES)
    if engine == "local":
        return LocalEngine(resources)
    defaults: EngineOptions = getattr(
        importlib.import_module(f"{__name__}.{engine}"), _CLUSTERS[engine]
    )()
    return defaults.open(resources)
