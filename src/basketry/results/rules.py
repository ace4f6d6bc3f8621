"""`Rules`: association rules with their measures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry.analysis.measures import MEASURES, measure
from basketry.core.arrays import Flags, Lists, RuleCounts
from basketry.core.names import Item, option_names
from basketry.core.settings import RuleSelection, Selection
from basketry.core.thresholds import Number
from basketry.results.base import Result

_ITEMS_AT_ONCE = 1 << 16


@dataclass(frozen=True, slots=True)
class Rule:
    antecedent: tuple[Item, ...]
    consequent: tuple[Item, ...]
    count: int
    antecedent_count: int
    consequent_count: int
    support: float | None
    confidence: float
    lift: float | None
    leverage: float | None
    conviction: float | None


class Rules(Result[RuleCounts]):
    """Rules as `rules` or `load` gives them. Iterating gives each `Rule`."""

    _KIND = "rules"
    _RANKED_BY = "lift"
    _NUMBERS = ("count", "antecedent_count", "consequent_count", *MEASURES)

    def __iter__(self) -> Iterator[Rule]:
        for chunk in self._chunks:
            for span in chunk.antecedents.lists.spans(_ITEMS_AT_ONCE):
                part = chunk.take(np.arange(*span))
                sides = map(self._origin.items.to_tuples, self._lists(part))
                numbers = (column.to_pylist() for column in self._to_batch(part).columns[2:])
                yield from map(Rule, *sides, *numbers)

    def filter(
        self,
        *,
        min_support: Number | None = None,
        min_count: int | None = None,
        min_length: int | None = None,
        max_length: int | None = None,
        min_confidence: Number | None = None,
        min_lift: Number | None = None,
        max_consequent: int | None = None,
        containing: Item | Iterable[Item] | None = None,
        antecedent: Item | Iterable[Item] | None = None,
        consequent: Item | Iterable[Item] | None = None,
    ) -> Rules:
        """The rules that meet all of these."""
        bounds: dict[str, Any] = {
            "min_support": min_support,
            "min_count": min_count,
            "min_length": min_length,
            "max_length": max_length,
        }
        rule_bounds: dict[str, Any] = {
            "min_confidence": min_confidence,
            "min_lift": min_lift,
            "max_consequent": max_consequent,
        }
        named = {"containing": containing, "antecedent": antecedent, "consequent": consequent}
        names = {option: option_names(value) or None for option, value in named.items()}
        wanted, wanted_rules = Selection.of(**bounds), RuleSelection.of(**rule_bounds)
        anywhere, before, after = (self._labels(option, value) for option, value in names.items())

        def flags(chunk: RuleCounts) -> Flags:
            left, right = chunk.antecedents, chunk.consequents
            kept = self._frequent_enough(chunk, wanted)
            kept &= wanted_rules.met_by(chunk.counts, left.counts, right.counts, self.total)
            kept &= right.lists.lengths <= wanted_rules.max_consequent
            kept &= left.lists.hold_all(before) & right.lists.hold_all(after)
            for label in anywhere:
                kept &= left.lists.hold_all([label]) | right.lists.hold_all([label])
            return kept

        origin = self._filtered_origin(**bounds, **rule_bounds, **names)
        return self._select(map(flags, self._chunks), origin)

    @staticmethod
    def _join(chunks: Sequence[RuleCounts]) -> RuleCounts:
        return RuleCounts.join(chunks)

    @staticmethod
    def _lists(chunk: RuleCounts) -> list[Lists]:
        return [chunk.antecedents.lists, chunk.consequents.lists]

    def _number(self, chunk: RuleCounts, column: str) -> NDArray[Any] | None:
        counts = {
            "count": chunk.counts,
            "antecedent_count": chunk.antecedents.counts,
            "consequent_count": chunk.consequents.counts,
        }
        return counts[column] if column in counts else measure(column, chunk, self.total)

    def _to_batch(self, chunk: RuleCounts) -> pa.RecordBatch:
        return self._batch_of(chunk, ["antecedent", "consequent"])

    def _ranked_without_total(self) -> str:
        return "confidence"
