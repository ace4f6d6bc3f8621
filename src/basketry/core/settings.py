"""What a user asked for, checked once."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from basketry.core.arrays import Flags, Int64s
from basketry.core.errors import OptionError, check_choice, listed
from basketry.core.names import option_names
from basketry.core.thresholds import Number, Threshold, optional_number, whole_number

TARGETS = ("all", "closed", "maximal", "largest")
DEFAULT_MAX_RESULTS = 100_000_000
UNBOUNDED = 2**31 - 1
"""Stands for no limit on a length, in the kernel's integers."""


@dataclass(frozen=True)
class Selection:
    """Which itemsets are wanted."""

    min_support: Threshold | None = None
    min_count: int | None = None
    target: str = "all"
    min_length: int = 1
    max_length: int = UNBOUNDED
    containing: tuple[str, ...] = ()
    top: int | None = None

    @classmethod
    def of(
        cls,
        *,
        min_support: Number | None = None,
        min_count: int | None = None,
        target: str = "all",
        min_length: int | None = None,
        max_length: int | None = None,
        containing: object = None,
        top: int | None = None,
    ) -> Selection:
        if min_support is not None and min_count is not None:
            raise OptionError("Give `min_support` or `min_count`, not both.")
        check_choice("target", target, TARGETS)
        shortest = min(optional_number("min_length", min_length) or 1, UNBOUNDED)
        longest = min(optional_number("max_length", max_length) or UNBOUNDED, UNBOUNDED)
        if shortest > longest:
            raise OptionError(f"`min_length` ({shortest}) is above `max_length` ({longest}).")
        support = None
        if min_support is not None:
            support = Threshold.share("min_support", min_support, may_be_zero=False)
        return cls(
            support,
            optional_number("min_count", min_count),
            target,
            shortest,
            longest,
            option_names(containing),
            optional_number("top", top),
        )

    @property
    def has_threshold(self) -> bool:
        return self.min_support is not None or self.min_count is not None

    @property
    def top_sets_threshold(self) -> bool:
        """What is maximal or largest changes with the threshold, so `top` cannot set it there."""
        return bool(self.top) and not self.has_threshold and self.target in ("all", "closed")

    def least_count(self, total: int) -> int:
        return self.min_support.least_count(total) if self.min_support else self.min_count or 1

    @property
    def keeps_subsets(self) -> bool:
        """Whether every subset of a selected itemset is selected too."""
        return self.target == "all" and self.min_length == 1 and not self.containing

    def describe(self, total: int) -> dict[str, Any]:
        return {
            "min_support": float(self.min_support.given) if self.min_support else None,
            "min_count": self.least_count(total),
            "target": self.target,
            "min_length": self.min_length,
            "max_length": None if self.max_length == UNBOUNDED else self.max_length,
            **_given(containing=list(self.containing), top=self.top),
        }


@dataclass(frozen=True)
class RuleSelection:
    """Which rules of some itemsets are wanted."""

    min_confidence: Threshold
    min_lift: Threshold | None
    max_consequent: int
    antecedent: tuple[str, ...] = ()
    consequent: tuple[str, ...] = ()
    measures: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        *,
        min_confidence: Number | None = None,
        min_lift: Number | None = None,
        max_consequent: int | None = None,
        antecedent: object = None,
        consequent: object = None,
        measures: tuple[str, ...] = (),
    ) -> RuleSelection:
        lift = None if min_lift is None else Threshold.parse("min_lift", min_lift)
        if lift and not 0 <= lift.least <= 2**63:
            raise OptionError(f"`min_lift` is a ratio of 0 or more, such as 1.5, not {min_lift}.")
        before, after = option_names(antecedent), option_names(consequent)
        if both := sorted(set(before) & set(after)):
            raise OptionError(f"`antecedent` and `consequent` both name {listed(both)}.")
        most = min(optional_number("max_consequent", max_consequent) or UNBOUNDED, UNBOUNDED)
        if len(set(after)) > most:
            raise OptionError(
                f"`consequent` names {len(set(after))} items. Raise `max_consequent` to that."
            )
        return cls(
            Threshold.share(
                "min_confidence", 0 if min_confidence is None else min_confidence, may_be_zero=True
            ),
            lift,
            most,
            before,
            after,
            measures,
        )

    def met_by(
        self,
        counts: Int64s,
        antecedent_counts: Int64s,
        consequent_counts: Int64s,
        total: int | None,
    ) -> Flags:
        met = self.min_confidence.met_by(counts, antecedent_counts)
        if self.min_lift:
            if total is None:
                raise OptionError(
                    "`min_lift` needs the number of baskets: give from_counts a total."
                )
            met &= self.min_lift.met_by(
                counts, antecedent_counts, times=total, over=consequent_counts
            )
        return met

    def describe(self) -> dict[str, Any]:
        return {
            "min_confidence": float(self.min_confidence.given),
            "min_lift": float(self.min_lift.given) if self.min_lift else None,
            "max_consequent": None if self.max_consequent == UNBOUNDED else self.max_consequent,
            **_given(
                antecedent=list(self.antecedent),
                consequent=list(self.consequent),
                measures=list(self.measures),
            ),
        }


@dataclass(frozen=True)
class Method:
    """How the itemsets are to be found. None of this changes the rows."""

    algorithm: str = "auto"
    partitions: int | None = None
    max_results: int | None = DEFAULT_MAX_RESULTS
    keep_rounds: Path | None = None

    def __post_init__(self) -> None:
        optional_number("partitions", self.partitions)
        if self.max_results is not None:
            whole_number("max_results", self.max_results)


def _given(**settings: object) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value}
