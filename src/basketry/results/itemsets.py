"""`Itemsets`: frequent itemsets with their counts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry import _kernel
from basketry.core.arrays import Counted, Lists, Texts
from basketry.core.errors import InputError, OptionError, quoted
from basketry.core.items import Items
from basketry.core.names import Item, as_item, option_names
from basketry.core.settings import UNBOUNDED, Selection
from basketry.core.thresholds import Number, optional_number, whole_number
from basketry.results.base import Origin, Result

_ITEMS_AT_ONCE = 1 << 16


@dataclass(frozen=True, slots=True)
class Itemset:
    itemset: tuple[Item, ...]
    count: int
    support: float | None


class Itemsets(Result[Counted]):
    """Itemsets as `mine`, `load` or `from_counts` gives them. Iterating gives each `Itemset`."""

    _KIND = "itemsets"
    _RANKED_BY = "count"
    _NUMBERS = ("count", "support")

    @classmethod
    def from_counts(
        cls,
        counts: Mapping[Any, int] | Iterable[tuple[Any, int]],
        *,
        total: int | None = None,
    ) -> Itemsets:
        """Itemsets counted elsewhere, as `{("a", "b"): 12}` or as such pairs.

        Without `total`, the number of baskets, the measures that need it are null.
        """
        pairs = list(counts.items() if isinstance(counts, Mapping) else counts)
        total = optional_number("total", total)
        given = [[key] if isinstance(key, str | int) else list(key) for key, _ in pairs]
        integers = all(isinstance(as_item(item), int) for itemset in given for item in itemset)
        named = [option_names(itemset) for itemset in given]
        numbers = np.array([whole_number("counts", count) for _, count in pairs], np.int64)

        single = {
            names[0]: int(n)
            for names, n in zip(named, numbers, strict=True)
            if len(set(names)) == 1
        }
        names = list({name for itemset in named for name in itemset})
        item_counts = np.array([single.get(name, 0) for name in names], np.int64)
        items = Items.in_natural_order(Texts.of(names), item_counts, integers, Texts.of([]))
        label = dict(zip(names, items.labels_of_strings(names), strict=True))
        found = Counted(*Lists.of(sorted({label[n] for n in names}) for names in named), numbers)
        holds_subsets = _check_counts(found, named, total)
        return cls(Origin(items, total, {}, holds_subsets), [found])

    def __iter__(self) -> Iterator[Itemset]:
        for chunk in self._chunks:
            for start, stop in chunk.lists.spans(_ITEMS_AT_ONCE):
                itemsets = self._origin.items.to_tuples(chunk.lists.slice(start, stop))
                for itemset, count in zip(itemsets, chunk.counts[start:stop].tolist(), strict=True):
                    yield Itemset(itemset, count, count / self.total if self.total else None)

    def filter(
        self,
        *,
        min_support: Number | None = None,
        min_count: int | None = None,
        min_length: int | None = None,
        max_length: int | None = None,
        containing: Item | Iterable[Item] | None = None,
    ) -> Itemsets:
        """The itemsets that meet all of these."""
        bounds: dict[str, Any] = {
            "min_support": min_support,
            "min_count": min_count,
            "min_length": min_length,
            "max_length": max_length,
        }
        wanted = Selection.of(**bounds)
        labels, notes = self._origin.items.named("containing", self._names(containing))
        origin = self._filtered_origin(
            [*notes, *self._notes_on_looser(wanted)],
            **bounds,
            containing=list(option_names(containing)) or None,
        )
        if labels or not wanted.keeps_subsets:
            origin = replace(origin, holds_subsets=False)
        flags = (self._frequent_enough(c, wanted) & c.lists.hold_all(labels) for c in self._chunks)
        return self._select(flags, origin)

    def _narrowed(self, wanted: Selection) -> Itemsets:
        """Those whose rules `wanted` asks for, but for its `min_length`."""
        if wanted.target != "all":
            raise OptionError("`target` is for mining, and these itemsets have been mined already.")
        if not wanted.has_threshold and wanted.max_length == UNBOUNDED:
            return self
        wanted = replace(wanted, min_length=1)
        flags = [self._frequent_enough(chunk, wanted) for chunk in self._chunks]
        least, mined_at = wanted.least_count(self.total or 0), self.settings.get("min_count", 1)
        if wanted.has_threshold and least < mined_at:
            raise OptionError(
                f"These itemsets were mined at a count of {mined_at:,}, so they cannot give all "
                f"the rules at {least:,}. Make the rules from the baskets."
            )
        longest = min(wanted.max_length, self.settings.get("max_length") or UNBOUNDED)
        origin = self._origin.with_settings(
            min_count=max(least, mined_at), max_length=None if longest == UNBOUNDED else longest
        )
        return self._select(flags, origin)

    @staticmethod
    def _join(chunks: Sequence[Counted]) -> Counted:
        return Counted.join(chunks)

    @staticmethod
    def _lists(chunk: Counted) -> list[Lists]:
        return [chunk.lists]

    def _numbers(self, chunk: Counted, columns: Sequence[str]) -> Iterator[NDArray[Any] | None]:
        for column in columns:
            if column == "count":
                yield chunk.counts
            else:
                yield None if self.total is None else chunk.counts / self.total

    def _to_batch(self, chunk: Counted) -> pa.RecordBatch:
        return self._batch_of(chunk, ["itemset"])


def _check_counts(found: Counted, named: list[tuple[str, ...]], total: int | None) -> bool:
    """Refuses counts that no baskets could give. Returns whether every subset is there."""

    def refuse(flags: NDArray[Any] | list[bool], fault: str) -> None:
        if np.any(flags):
            raise InputError(f"The itemset {quoted(list(named[np.argmax(flags)]))} {fault}.")

    refuse([not names or "" in names for names in named], "is empty or has a blank item")
    index = _kernel.ItemsetIndex(found.lists)
    refuse(index.find(found.lists) != np.arange(found.size), "is given twice")
    refuse(found.counts > (total or np.inf), "is in more baskets than the total")

    lengths = found.lists.lengths
    rows = index.find(Lists(*_kernel.rule_sides(found.lists, 1)))
    owners = np.repeat(np.arange(found.size), np.where(lengths > 1, 2 * lengths, 0))
    too_common = owners[(rows >= 0) & (found.counts[rows] < found.counts[owners])]
    refuse(np.bincount(too_common, minlength=found.size) > 0, "has a higher count than a subset")
    sides = np.where(rows >= 0, found.counts[rows], 0).reshape(-1, 2).sum(axis=1)
    too_rare = owners[::2][sides - found.counts[owners[::2]] > (total or np.inf)]
    refuse(
        np.bincount(too_rare, minlength=found.size) > 0, "is too rare for its subsets and the total"
    )
    return bool((rows >= 0).all())
