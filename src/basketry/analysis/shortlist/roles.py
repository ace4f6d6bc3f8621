"""`Roles`: where in a rule each item may stand, and which items a rule must hold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from basketry.analysis.shortlist.separation import Across, Nesting
from basketry.model.arrays import NO_ITEM, Flags, Int32s, Int64s
from basketry.model.items import Items


class Roles(NamedTuple):
    """Flags by rarity code. Rules are matrices, with the consequent in the first column."""

    is_antecedent: Flags
    is_consequent: Flags
    is_required: Flags
    is_context: Flags
    separations: Sequence[Across | Nesting]

    @classmethod
    def of(
        cls,
        items: Items,
        is_context: Flags,
        separations: Sequence[Across | Nesting],
        containing: list[int],
        antecedent: list[int],
        consequent: list[int],
        antecedent_in: list[int],
        consequent_in: list[int],
    ) -> "Roles":
        """Takes the labels that each option names, among which may be NO_ITEM."""
        labels = items.label_of_rank[::-1]

        def among(named: list[int]) -> Flags:
            return np.isin(labels, named) if named else np.ones(len(labels), bool)

        required = [*containing, *antecedent, *consequent]
        is_consequent = among(consequent_in) & among(consequent) & ~np.isin(labels, antecedent)
        is_consequent &= NO_ITEM not in required
        is_consequent &= ~is_context[labels] | np.isin(labels, [*consequent, *consequent_in])
        is_required = np.isin(labels, required)
        return cls(
            among(antecedent_in), is_consequent, is_required, is_context[labels], separations
        )

    @property
    def judges_whole_rules(self) -> bool:
        """Whether a rule can be unwanted although each of its items may stand where it does."""
        return bool(self.separations or self.is_required.any() or self.is_context.any())

    def missing(self, rules: Int32s) -> Int64s:
        """How many of the required items each rule lacks."""
        if not (required := int(self.is_required.sum())):
            return np.zeros(len(rules), np.int64)
        missing: Int64s = required - self.is_required[rules].sum(axis=1)
        return missing

    def allow(self, rules: Int32s) -> Flags:
        is_placed = self.is_consequent[rules[:, 0]] & self.is_antecedent[rules[:, 1:]].all(axis=1)
        allowed: Flags = is_placed & self.are_whole(rules) & self.are_separate(rules)
        return allowed

    def are_whole(self, rules: Int32s) -> Flags:
        """Which rules hold every required item, and not only items of context."""
        whole: Flags = self.missing(rules) == 0
        return whole & ~self.is_context[rules].all(axis=1) if self.is_context.any() else whole

    def are_separate(self, rules: Int32s) -> Flags:
        """Which rules hold no two items that are to be kept apart. No added item mends that."""
        allowed = np.ones(len(rules), bool)
        for separation in self.separations:
            allowed &= separation.allow(rules)
        return allowed

    def can_lead(self, rules: Int32s, max_length: int) -> Flags:
        """Which rules can come to hold every required item, when those are always added first."""
        missing = self.missing(rules)
        if not missing.any():
            return np.ones(len(rules), bool)
        is_on_its_way = self.is_required[rules[:, 1:]].all(axis=1)
        leads: Flags = (missing == 0) | is_on_its_way & (missing <= max_length - rules.shape[1])
        return leads
