"""What `Itemsets` and `Rules` have in common."""

from __future__ import annotations

import importlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry.core.arrays import Counted, Flags, Lists, RuleCounts, to_arrow
from basketry.core.errors import BasketryError, OptionError, check_choice, plural
from basketry.core.figures import Figures
from basketry.core.items import Items
from basketry.core.names import option_names
from basketry.core.resources import Resources, interruptibly
from basketry.core.settings import RuleSelection, Selection
from basketry.core.thresholds import whole_number
from basketry.writers import choose_format, write_document
from basketry.writers.document import Document

if TYPE_CHECKING:
    import pandas
    import polars

Chunk = TypeVar("Chunk", Counted, RuleCounts)

_ROWS_IN_A_REPR = 10
_ROWS_IN_A_BATCH = 1 << 16


@dataclass(frozen=True)
class Origin:
    """Where a result came from."""

    items: Items
    total: int | None
    settings: Mapping[str, Any]
    holds_subsets: bool = False
    """Whether every subset of an itemset is in the result too."""
    notes: tuple[str, ...] = ()
    figures: Figures | None = None
    files: tuple[str, ...] = ()
    """The input, which no output may replace."""
    threads: int | None = None
    """Those that the run was allowed."""

    def with_settings(self, **settings: Any) -> Origin:
        return replace(self, settings={**self.settings, **settings})


class Result(ABC, Generic[Chunk]):
    """Rows of labels, in the chunks in which they were found. A result never changes."""

    _KIND: ClassVar[str]
    _RANKED_BY: ClassVar[str]
    _NUMBERS: ClassVar[tuple[str, ...]]

    def __init__(self, origin: Origin, chunks: Sequence[Chunk], sorted_by: str | None = None):
        self._origin = origin
        self._chunks: list[Chunk] = [chunk for chunk in chunks if chunk.size] or [self._join([])]
        self._sorted_by = sorted_by

    @property
    def total(self) -> int | None:
        """N, the number of baskets, if it is known."""
        return self._origin.total

    @property
    def settings(self) -> Mapping[str, Any]:
        """The thresholds and selections that made this."""
        return MappingProxyType(dict(self._origin.settings))

    @property
    def notes(self) -> tuple[str, ...]:
        """What was doubtful in the input, a threshold that was chosen, or why there are no rows."""
        return self._origin.notes

    @property
    def figures(self) -> Figures | None:
        """The time and size of each round of the run that made this."""
        return self._origin.figures

    def __len__(self) -> int:
        return sum(chunk.size for chunk in self._chunks)

    def __eq__(self, other: object) -> bool:
        """The same rows in any order, from the same number of baskets."""
        if not isinstance(other, type(self)):
            return NotImplemented
        if (len(self), self.total) != (len(other), other.total):
            return False
        ours, theirs = (_decoded(result.sort().to_arrow()) for result in (self, other))
        return len(self) == 0 or bool(ours.equals(theirs))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Frees what an engine holds for this result. On one machine that is nothing."""

    def sort(self, by: str | None = None) -> Self:
        """By a falling column (a rising one for `p_value`), then by length and items."""
        return self._first(len(self), by)

    def top(self, k: int, by: str | None = None) -> Self:
        """The first `k` rows of `sort(by)`."""
        return self._first(whole_number("k", k, least=0), by)

    def to_arrow(self) -> pa.Table:
        threads = Resources.of(threads=self._origin.threads)
        return pa.Table.from_batches(list(threads.map(self._to_batch, self._chunks)))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def to_pandas(self) -> pandas.DataFrame:
        """Lists of items become tuples, which can be grouped by and joined on."""
        _require("pandas")
        table = self.to_arrow()
        frame = table.select(self._columns).to_pandas()
        for place, lists in enumerate(self._lists(self._whole())):
            frame.insert(place, table.column_names[place], self._origin.items.to_tuples(lists))
        return frame

    def to_polars(self) -> polars.DataFrame:
        return _require("polars").from_arrow(_decoded(self.to_arrow()))

    def to_spark(self, session: Any = None) -> Any:
        """A Spark DataFrame, by default in the active session."""
        from basketry.results.spark_output import frame_of_rows

        return frame_of_rows(self, session)

    def write(
        self, path: str | os.PathLike[str], *, format: str | None = None, overwrite: bool = False
    ) -> None:
        """Writes a file whole or not at all, in the format that its extension names.

        A file is always replaced. `overwrite` is for the folder of parts that a cluster writes.
        """
        chosen = choose_format(format, os.fspath(path))
        result = self.sort(self._sorted_by) if chosen.for_people else self
        write_document(result._document(), chosen, os.fspath(path), self._origin.files)

    def __repr__(self) -> str:
        from basketry.writers.table import as_text

        return "\n".join([self._headline(), as_text(self._preview(_ROWS_IN_A_REPR)), *self.notes])

    def _repr_html_(self) -> str:
        from basketry.writers.table import as_html

        return as_html(self._preview(_ROWS_IN_A_REPR), self._headline(), self.notes)

    @staticmethod
    @abstractmethod
    def _join(chunks: Sequence[Chunk]) -> Chunk: ...

    @staticmethod
    @abstractmethod
    def _lists(chunk: Chunk) -> list[Lists]:
        """The columns of items."""

    @abstractmethod
    def _numbers(self, chunk: Chunk, columns: Sequence[str]) -> Iterator[NDArray[Any] | None]:
        """Those columns of `_sortable`, with None for one that is null."""

    @abstractmethod
    def _to_batch(self, chunk: Chunk) -> pa.RecordBatch: ...

    @property
    def _columns(self) -> tuple[str, ...]:
        """The columns of numbers."""
        return self._NUMBERS

    @property
    def _sortable(self) -> tuple[str, ...]:
        return self._NUMBERS

    def _batch_of(self, chunk: Chunk, list_columns: Sequence[str]) -> pa.RecordBatch:
        arrays = [self._origin.items.to_arrow(lists) for lists in self._lists(chunk)]
        for values in self._numbers(chunk, self._columns):
            arrays.append(
                pa.nulls(chunk.size, pa.float64()) if values is None else to_arrow(values)
            )
        return pa.RecordBatch.from_arrays(arrays, names=[*list_columns, *self._columns])

    def _whole(self) -> Chunk:
        whole = self._join(self._chunks)
        self._chunks = [whole]
        return whole

    def _first(self, k: int, by: str | None) -> Self:
        by = by or (self._RANKED_BY if self.total is not None else self._ranked_without_total())
        check_choice("by", by, self._sortable)
        if by == self._sorted_by and k >= len(self):
            return self
        chunk = self._join([self._contenders(chunk, k, by) for chunk in self._chunks])
        chunk = self._contenders(chunk, k, by)
        order = interruptibly(lambda: self._order(chunk, by))
        # A subset is as frequent and shorter, and so comes first: the top k hold their subsets.
        origin = self._origin if k >= len(self) else self._origin.with_settings(top=k, top_by=by)
        return type(self)(origin, [chunk.take(order[:k])], by)

    def _ranked_without_total(self) -> str:
        return self._RANKED_BY

    def _key(self, chunk: Chunk, by: str) -> NDArray[Any]:
        (values,) = self._numbers(chunk, [by])
        if values is None:
            raise OptionError(f"{by} needs the number of baskets: give from_counts a total.")
        keys = values if by == "p_value" else -values
        return np.where(np.isnan(keys), np.inf, keys) if keys.dtype.kind == "f" else keys

    def _contenders(self, chunk: Chunk, k: int, by: str) -> Chunk:
        """The rows that can be among the first k, so that only those are sorted."""
        if k >= chunk.size:
            return chunk
        keys = self._key(chunk, by)
        return chunk.take(np.flatnonzero(keys <= np.partition(keys, k)[k]))

    def _order(self, chunk: Chunk, by: str) -> NDArray[np.intp]:
        sides = self._lists(chunk)
        lengths = sum((side.lengths for side in sides[1:]), sides[0].lengths)
        ranks: list[NDArray[Any]] = [side.ranks() for side in reversed(sides)]
        return np.lexsort([*ranks, lengths, self._key(chunk, by)])

    def _select(self, wanted: Iterable[Flags], origin: Origin) -> Self:
        chunks = [
            c.take(np.flatnonzero(flags)) for c, flags in zip(self._chunks, wanted, strict=True)
        ]
        return type(self)(origin, chunks, self._sorted_by)

    def _frequent_enough(self, chunk: Chunk, wanted: Selection) -> Flags:
        if wanted.min_support and self.total is None:
            raise OptionError(
                "`min_support` needs the number of baskets: give from_counts a total."
            )
        lengths = sum(side.lengths for side in self._lists(chunk))
        in_range = (lengths >= wanted.min_length) & (lengths <= wanted.max_length)
        return (chunk.counts >= wanted.least_count(self.total or 0)) & in_range

    def _notes_on_looser(self, wanted: Selection, rules: RuleSelection | None = None) -> list[str]:
        """A filter only drops rows, which is easily forgotten."""
        asked = {"min_count": wanted.least_count(self.total or 0)} if wanted.has_threshold else {}
        asked |= {
            name: value for name, value in (rules.describe() if rules else {}).items() if value
        }
        return [
            f"These were found with `{name}={before}`, so a lower one adds no rows. Mine again."
            for name in ("min_count", "min_confidence", "min_lift")
            if name in asked and asked[name] < (before := self.settings.get(name) or 0)
        ]

    def _names(self, value: object) -> tuple[str, ...]:
        return option_names(value, ignore_case=bool(self._origin.settings.get("ignore_case")))

    def _filtered_origin(self, notes: Sequence[str] = (), **given: object) -> Origin:
        described = {
            name: value if type(value) in (bool, int, float, list) else str(value)
            for name, value in given.items()
            if value is not None
        }
        origin: Origin = replace(self._origin, notes=(*self._origin.notes, *notes))
        return origin.with_settings(filters=[*origin.settings.get("filters", []), described])

    def _headline(self) -> str:
        baskets = "" if self.total is None else f" in {plural(self.total, 'basket')}"
        return plural(len(self), self._KIND.removesuffix("s")) + baskets

    def _preview(self, rows: int) -> Document:
        return replace(self.top(rows, self._sorted_by)._document(), rows=len(self))

    def _document(self, more: Iterable[Chunk] | None = None) -> Document:
        """These rows for a writer, followed by any `more` that are still being found."""

        def batches() -> Iterator[pa.RecordBatch]:
            for chunks in (self._chunks, more or ()):
                for chunk in chunks:
                    batch = self._to_batch(chunk)
                    for start in range(0, chunk.size, _ROWS_IN_A_BATCH):
                        yield batch.slice(start, _ROWS_IN_A_BATCH)

        origin = self._origin
        return Document(
            kind=self._KIND,
            schema=self._to_batch(self._join([])).schema,
            batches=batches(),
            rows=len(self) if more is None else None,
            total=origin.total,
            settings=origin.settings,
            items=origin.items,
            holds_subsets=origin.holds_subsets,
            threads=origin.threads,
        )


def _decoded(table: pa.Table) -> pa.Table:
    """With plain strings in place of dictionary-encoded ones."""
    for place, column in enumerate(table.schema):
        if pa.types.is_large_list(column.type) and pa.types.is_dictionary(column.type.value_type):
            plain = [
                pa.LargeListArray.from_arrays(
                    chunk.offsets,
                    chunk.values.dictionary.cast(pa.large_string()).take(chunk.values.indices),
                )
                for chunk in table.column(place).chunks
            ]
            table = table.set_column(place, column.name, pa.chunked_array(plain))
    return table


def _require(package: str) -> Any:
    try:
        return importlib.import_module(package)
    except ImportError:
        raise BasketryError(f"This needs {package}: pip install 'basketry[{package}]'") from None
