"""`Rules`: association rules with their measures."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from basketry.analysis.recommending import CartOptions, Recommendation
from basketry.analysis.rule_options import RuleOptions
from basketry.analysis.significance import SignificanceOptions
from basketry.api.front import inner_of
from basketry.api.result import Result
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.names import Item
from basketry.model.options import checked, documented
from basketry.model.thresholds import Number, whole_number
from basketry.pipeline import checks
from basketry.pipeline.run import Run
from basketry.report import plot_rules
from basketry.results.filtering import filtered

if TYPE_CHECKING:
    from basketry.report.charts.picture import Picture


@dataclass(frozen=True, slots=True)
class Rule:
    """One row of `Rules`. A measure is None where it was not asked for or is undefined."""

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
    baseline: float | None = field(default=None, repr=False)
    gain: float | None = field(default=None, repr=False)
    gain_p_value: float | None = field(default=None, repr=False)
    gain_value: float | None = field(default=None, repr=False)
    customers: int | None = field(default=None, repr=False)
    validation_gain: float | None = field(default=None, repr=False)
    verdict: str | None = field(default=None, repr=False)


class Rules(Result):
    """Rules as `best`, `rules` or `load` gives them. Iterating gives each `Rule`."""

    def __iter__(self) -> Iterator[Rule]:
        return self._inner.records(Rule, [member.name for member in fields(Rule)])

    @documented(ItemsetOptions, RuleOptions)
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
        antecedent_in: Item | Iterable[Item] | None = None,
        consequent_in: Item | Iterable[Item] | None = None,
    ) -> Rules:
        """Selects among these rules.

        Args:

        Returns:
            The rules that meet all the options that are given.

        Example:
            >>> len(bk.rules([["tea", "milk"]], min_count=1).filter(consequent="tea"))
            1
        """
        return Rules(filtered(self._inner, locals()))

    def prune(self) -> Rules:
        """Drops each rule for which another has the same consequent, a smaller antecedent and at
        least as much confidence, and gives the rest."""
        return Rules(checks.prune(self._inner))

    @documented(SignificanceOptions)
    def significant(self, alpha: Number = 0.05, correction: str | None = "bh") -> Rules:
        """Tests each rule against the independence of its two sides.

        Args:

        Returns:
            The rules that pass.

        Example:
            >>> len(bk.rules([["tea", "milk"]] * 9 + [["jam"]] * 9).significant())
            2
        """
        return Rules(checks.keep_significant(self._inner, checked(SignificanceOptions, locals())))

    def validate(self, baskets: object) -> Rules:
        """Counts these rules again in other baskets.

        Args:
            baskets: `Baskets`, or anything that `read` takes with no options.

        Returns:
            The same rules, with their count, confidence and lift there as further columns. A
            short list also gets its gain there, and a `verdict`: holds, fails or unclear.

        Example:
            >>> found = bk.rules([["tea", "milk"]], min_count=1, antecedent="tea")
            >>> [rule.validation_confidence for rule in found.validate([["tea", "milk"], ["tea"]])]
            [0.5]
        """
        with Run(vars(self._inner.origin.machine)) as run:
            return Rules(checks.validate(run, self._inner, inner_of(baskets)))

    @documented(CartOptions)
    def recommend(self, cart: Item | Iterable[Item], top: int = 5) -> list[Recommendation]:
        """Offers items for one cart.

        Args:

        Returns:
            The offers by falling confidence, and then best-sellers to fill up.

        Example:
            >>> [offer.item for offer in bk.rules([["tea", "milk"]], min_count=1).recommend("tea")]
            ['milk']
        """
        table = self._inner
        return table.recommender.recommend(table.origin.names(cart), whole_number("top", top))

    def plot(self, kind: str = "scatter") -> Picture:
        """Draws these rules.

        Args:
            kind: `scatter` shows support against confidence, `graph` joins the items, and `top`
                shows the first rules in sorted order, with intervals for their confidence.

        Returns:
            A picture that a notebook shows, and that `save` writes as PNG or SVG.

        Example:
            >>> bk.rules([["tea", "milk"]], min_count=1).plot("top").save("top.svg")
        """
        return plot_rules(self._inner.for_people(), kind, self._inner.origin.files)
