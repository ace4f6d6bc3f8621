"""`Itemsets` and `Rules` whose rows are held by Spark.

`len`, `repr`, `top`, `filter`, `to_spark` and `write` leave the rows where they are. Every other
method is inherited, and reaches the rows through `_chunks`, which fetches them once.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import cached_property, partial
from operator import methodcaller
from typing import Any, ClassVar

from basketry.core.arrays import Block
from basketry.core.errors import BasketryError, LimitError
from basketry.core.figures import RoundFigures
from basketry.core.resources import Resources, format_size
from basketry.core.settings import Selection
from basketry.engines.rounds import Round, Task
from basketry.engines.spark import SparkEngine
from basketry.engines.spark.datasets import OnDriver, collect
from basketry.results import spark_output
from basketry.results.base import Origin, Result
from basketry.results.holding import BEST_ROWS, Held, hold_round, holding, to_block, to_chunk
from basketry.results.itemsets import Itemsets
from basketry.results.rules import Rules
from basketry.results.stream import WhyEmpty
from basketry.writers import choose_format

Method = Callable[[Any], Any]
"""From a result to another."""


class HeldResult(Result[Any]):
    _PLAIN: ClassVar[type[Result[Any]]]
    _held: Held

    def __new__(cls, *arguments: Any) -> Any:
        """What an inherited method makes of fetched rows is a plain result."""
        return cls._PLAIN(*arguments)

    def __len__(self) -> int:
        return self._held.census.total()

    def __reduce__(self) -> tuple[Any, ...]:
        return self._PLAIN, (self._origin, self._chunks)

    def close(self) -> None:
        self._held.is_closed = True
        self._held.data.free()

    def top(self, k: int, by: str | None = None) -> Any:
        first = methodcaller("top", k, by)
        first(self._empty)  # refuses a bad option before any job
        if k >= len(self) or self._is_here:
            return super().top(k, by)
        chunks = self._held.best
        if k > BEST_ROWS or by not in (None, self._RANKED_BY):
            with closing(self._open().engine._start(Resources.of())) as cluster:
                mapper = partial(_first_of_partition, self._empty, first)
                blocks = cluster.stream(Round(RoundFigures("top"), mapper), self._held.data)
                chunks = [to_chunk(self, block) for block in blocks]
        found = first(holding(self._empty, chunks))
        origin = self._origin.with_settings(top=k, top_by=found._sorted_by)
        return self._PLAIN(origin, found._chunks, found._sorted_by)

    def filter(self, **options: Any) -> Any:
        return self._each_chunk(methodcaller("filter", **options))

    def to_spark(self, session: Any = None) -> Any:
        held = self._open()
        if isinstance(held.data, OnDriver) or session not in (None, held.engine.session):
            return super().to_spark(session or held.engine.session)
        return spark_output.frame_of_cells(self._empty, held.data.frame)

    def write(
        self, path: str | os.PathLike[str], *, format: str | None = None, overwrite: bool = False
    ) -> None:
        """A folder of parts, from the executors. A format for people is one file, as ever."""
        chosen = choose_format(format, os.fspath(path))
        if chosen.for_people:
            super().write(path, format=format)
        else:
            spark_output.write_folder(self._empty, self._open(), os.fspath(path), chosen, overwrite)

    @cached_property
    def _chunks(self) -> list[Any]:  # type: ignore[override]
        held = self._open()
        if isinstance(held.data, OnDriver):
            blocks = [block for partition in held.data.partitions for block in partition()]
        elif held.nbytes <= (limit := held.engine._bytes("fetch_limit")):
            blocks = [block for _, blocks in collect(held.data.frame) for block in blocks]
        else:
            raise LimitError(
                f"These {len(self):,} {self._KIND} take {format_size(held.nbytes)}, and the "
                f"`fetch_limit` for the driver is {format_size(limit)}. Use filter or top first, "
                "work on to_spark(), write them, or raise that limit in SparkEngine."
            )
        return [to_chunk(self, block) for block in blocks] or self._empty._chunks

    @property
    def _spark(self) -> SparkEngine:
        return self._held.engine

    @property
    def _empty(self) -> Any:
        return self._PLAIN(self._origin, [])

    @property
    def _is_here(self) -> bool:
        return "_chunks" in vars(self)

    def _open(self) -> Held:
        if self._held.is_closed:
            raise BasketryError(f"These {self._KIND} were closed, so Spark no longer holds them.")
        return self._held

    def _each_chunk(self, method: Method) -> Any:
        empty = method(self._empty)
        with closing(self._open().engine._start(Resources.of())) as cluster:
            round_ = Round(RoundFigures("select"), partial(_of_each_block, self._empty, method))
            return held_result(empty, hold_round(cluster, empty, round_, self._held.data))


class HeldItemsets(HeldResult, Itemsets):
    _PLAIN = Itemsets

    def _narrowed(self, wanted: Selection) -> Any:
        empty = self._empty
        if empty._narrowed(wanted) is empty:
            return self
        return self._each_chunk(methodcaller("_narrowed", wanted))


class HeldRules(HeldResult, Rules):
    _PLAIN = Rules


def held_result(empty: Result[Any], held: Held, why_empty: WhyEmpty = None) -> Any:
    origin: Origin = empty._origin
    if why_empty and not held.census.total():
        origin = replace(origin, notes=(*origin.notes, why_empty()))
    result = object.__new__(HeldRules if isinstance(empty, Rules) else HeldItemsets)
    result._origin, result._held, result._sorted_by = origin, held, None
    return result


def _of_each_block(
    empty: Result[Any], method: Method, task: Task, blocks: Iterator[Block]
) -> Iterator[tuple[int, Block]]:
    for block in blocks:
        yield 0, to_block(method(holding(empty, [to_chunk(empty, block)]))._whole())


def _first_of_partition(
    empty: Result[Any], first: Method, task: Task, blocks: Iterator[Block]
) -> Iterator[tuple[int, Block]]:
    best = empty._whole()
    for block in blocks:
        best = first(holding(empty, [best, to_chunk(empty, block)]))._whole()
    yield 0, to_block(best)
