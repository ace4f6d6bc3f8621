"""What the public classes share: each stands in front of one object of the package."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from basketry.pipeline.run import Run

Inner = TypeVar("Inner")
Outcome = TypeVar("Outcome")


class Front(Generic[Inner]):
    def __init__(self, inner: Inner) -> None:
        self._inner = inner


def inner_of(value: Any) -> Any:
    """The object behind a public one. Any other value is given back as it is."""
    return value._inner if isinstance(value, Front) else value  # noqa: SLF001


def run_job(job: Callable[[Run, Any], Outcome], arguments: Mapping[str, Any]) -> Outcome:
    """Runs a job of the pipeline with the arguments of a public function."""
    given = {name: inner_of(value) for name, value in arguments.items()}
    with Run(given) as run:
        return job(run, given["source"])
