"""`Rules`: association rules with their measures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from basketry import charts
from basketry.analysis.measures import MEASURES, ON_REQUEST, measurer
from basketry.analysis.pruning import redundant
from basketry.analysis.recommending import Recommendation, Recommender
from basketry.analysis.significance import CORRECTIONS, significant
from basketry.core.arrays import Flags, Lists, RuleCounts
from basketry.core.errors import OptionError, check_choice
from basketry.core.names import Item
from basketry.core.settings import RuleSelection, Selection
from basketry.core.thresholds import Number, Threshold, whole_number
from basketry.results.base import Result
from basketry.results.validation import VALIDATION, validated
from basketry.writers.destination import open_destination

if TYPE_CHECKING:
    from basketry.charts.picture import Picture

_ITEMS_AT_ONCE = 1 << 16


@dataclass(frozen=True, slots=True)
class Rule:
    """A measure that was not asked for is None, as is one that is undefined."""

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
    jaccard: float | None = field(default=None, repr=False)
    cosine: float | None = field(default=None, repr=False)
    kulczynski: float | None = field(default=None, repr=False)
    imbalance: float | None = field(default=None, repr=False)
    certainty: float | None = field(default=None, repr=False)
    zhang: float | None = field(default=None, repr=False)
    odds_ratio: float | None = field(default=None, repr=False)
    chi_squared: float | None = field(default=None, repr=False)
    p_value: float | None = field(default=None, repr=False)
    confidence_low: float | None = field(default=None, repr=False)
    confidence_high: float | None = field(default=None, repr=False)
    validation_count: int | None = field(default=None, repr=False)
    validation_confidence: float | None = field(default=None, repr=False)
    validation_lift: float | None = field(default=None, repr=False)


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
                found = self._to_batch(part).select(self._columns).to_pydict()
                numbers = (found.get(member.name, repeat(None)) for member in fields(Rule)[2:])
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
        names = {option: self._names(value) for option, value in named.items()}
        wanted, wanted_rules = Selection.of(**bounds), RuleSelection.of(**rule_bounds)
        found = [self._origin.items.named(option, given) for option, given in names.items()]
        anywhere, before, after = (labels for labels, _ in found)

        def flags(chunk: RuleCounts) -> Flags:
            left, right = chunk.antecedents, chunk.consequents
            kept = self._frequent_enough(chunk, wanted)
            kept &= wanted_rules.met_by(chunk.counts, left.counts, right.counts, self.total)
            kept &= right.lists.lengths <= wanted_rules.max_consequent
            kept &= left.lists.hold_all(before) & right.lists.hold_all(after)
            for label in anywhere:
                kept &= left.lists.hold_all([label]) | right.lists.hold_all([label])
            return kept

        notes = [note for _, its_notes in found for note in its_notes]
        notes += self._notes_on_looser(wanted, wanted_rules)
        given = {option: list(value) for option, value in names.items() if value}
        origin = self._filtered_origin(notes, **bounds, **rule_bounds, **given)
        return self._select(map(flags, self._chunks), origin)

    def prune(self) -> Rules:
        """Drops each rule for which another of these has the same consequent, a smaller
        antecedent and as much confidence."""
        return self._select([~redundant(self._whole())], self._filtered_origin(prune=True))

    def significant(self, alpha: Number = 0.05, correction: str | None = "bh") -> Rules:
        """Keeps the rules that pass Fisher's one-sided test, corrected for the number of these.

        `correction` is `bh` (Benjamini-Hochberg), `holm`, `bonferroni` or None.
        """
        level = float(Threshold.share("alpha", alpha, may_be_zero=False).given)
        if correction is not None:
            check_choice("correction", correction, CORRECTIONS)
        p_values = measurer(self._whole(), self.total)("p_value")
        if p_values is None:
            raise OptionError("The test needs the number of baskets: give from_counts a total.")
        origin = self._filtered_origin(alpha=level, correction=correction or "none")
        return self._select([significant(p_values, level, correction)], origin)

    def validate(self, baskets: object) -> Rules:
        """The same rules, with their count, confidence and lift in other baskets too."""
        origin, rules = validated(self._origin, self._whole(), baskets)
        return Rules(origin, [rules], None if self._sorted_by in VALIDATION else self._sorted_by)

    def recommend(self, cart: Item | Iterable[Item], top: int = 5) -> list[Recommendation]:
        """Items to offer with a cart, by falling confidence, and then best-sellers to fill up."""
        return self._recommender.recommend(self._names(cart), whole_number("top", top))

    def plot(self, kind: str = "scatter") -> Picture:
        """A picture for a notebook, or to `save` as PNG or SVG.

        `scatter` is support against confidence, `graph` joins the items, and `top` shows the first
        rules in sorted order, with intervals for their confidence.
        """
        check_choice("kind", kind, charts.KINDS)
        charts.require()
        from basketry.charts.picture import Picture
        from basketry.writers.html.digest import Digest
        from basketry.writers.html.drawing import draw_rules

        chart = draw_rules(Digest(self.sort(self._sorted_by)._document()), kind)
        return Picture(chart, partial(open_destination, inputs=self._origin.files))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_recommender"}

    @cached_property
    def _recommender(self) -> Recommender:
        return Recommender(self._whole(), self._origin.items, self.total)

    @property
    def _columns(self) -> tuple[str, ...]:
        settings = self._origin.settings
        validation = VALIDATION if "validation_baskets" in settings else ()
        return (*self._NUMBERS, *settings.get("measures", ()), *validation)

    @property
    def _sortable(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self._columns, *ON_REQUEST)))

    @staticmethod
    def _join(chunks: Sequence[RuleCounts]) -> RuleCounts:
        return RuleCounts.join(chunks)

    @staticmethod
    def _lists(chunk: RuleCounts) -> list[Lists]:
        return [chunk.antecedents.lists, chunk.consequents.lists]

    def _numbers(self, chunk: RuleCounts, columns: Sequence[str]) -> Iterator[NDArray[Any] | None]:
        stored: dict[str, NDArray[Any]] = {
            "count": chunk.counts,
            "antecedent_count": chunk.antecedents.counts,
            "consequent_count": chunk.consequents.counts,
        }
        figures = np.empty((0, 3)) if chunk.validation is None else chunk.validation
        stored |= dict(zip(VALIDATION, figures.T, strict=True))
        stored["validation_count"] = stored["validation_count"].astype(np.int64)
        measure = measurer(chunk, self.total)
        return (stored[column] if column in stored else measure(column) for column in columns)

    def _to_batch(self, chunk: RuleCounts) -> pa.RecordBatch:
        return self._batch_of(chunk, ["antecedent", "consequent"])

    def _ranked_without_total(self) -> str:
        return "confidence"
