"""`Finder`: searches some baskets for short lists, and tells whether their sizes matter."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from basketry.analysis.shortlist.apart import search_apart
from basketry.analysis.shortlist.options import ShortListOptions
from basketry.analysis.shortlist.ranking import ShortList
from basketry.analysis.shortlist.roles import Roles
from basketry.analysis.shortlist.scoring import Scorer
from basketry.analysis.shortlist.search import RuleSearch
from basketry.analysis.shortlist.target import independently_productive
from basketry.model.options import UNBOUNDED
from basketry.model.rows import Rows

_PAIRS_THAT_DECIDE = 20
_ROUNDING = 1 + 1e-12


class Found(NamedTuple):
    rules: Rows
    length: int
    """The list is exact for the rules of up to this length."""
    candidates_left: int
    """If the next length was too much work: at least as many as it has."""


class SizeEffect(NamedTuple):
    """The share of the first pairs' gains that is owed to the sizes of the baskets."""

    share: float
    is_hidden: bool
    """Whether the sizes hide that share. If not, they explain it."""


class Finder:
    def __init__(self, scorer: Scorer, roles: Roles, item_count: int) -> None:
        self._scorer, self._roles, self.item_count = scorer, roles, item_count
        self._memory = scorer.counter.job.driver_room
        self._searches: dict[ShortListOptions, RuleSearch] = {}

    def find(self, wanted: ShortListOptions, has_target: bool) -> Found:
        """With a target, every rule that qualifies is needed, since it may explain another."""
        has_target &= wanted.longest > 2
        search = self.pairs(replace(wanted, top=UNBOUNDED) if has_target else wanted)
        self._searches.clear()
        if self._can_search and not wanted.apart:
            search.search_longer()
        short_list, scorer = search.short_list, search.short_list.scorer
        rules = independently_productive(short_list, wanted.top) if has_target else short_list.rows
        if scorer.values and "gain_value" not in rules:
            rules["gain_value"] = scorer.gain_values(rules)
        length = search.length if search.candidates_left else wanted.longest
        return Found(as_shown(rules, wanted.apart), length, search.candidates_left)

    def pairs(self, wanted: ShortListOptions) -> RuleSearch:
        """A search that has gone through the pairs."""
        if wanted not in self._searches:
            scorer = replace(self._scorer, within=wanted.within)
            short_list = ShortList(scorer, wanted, self._roles, self.item_count)
            self._searches[wanted] = search = RuleSearch(short_list, self._memory)
            if self._can_search:
                search_apart(short_list, self._memory) if wanted.apart else search.search_pairs()
        return self._searches[wanted]

    def size_effect(self, wanted: ShortListOptions) -> SizeEffect | None:
        """Gives the effect, if it calls for a list within sizes. It does not depend on `top`."""
        sizes = self._scorer.counter.strata.values
        if len(sizes) < 2 and not (wanted.apart and 1 in sizes):
            return None
        explained, raw = self._lost(wanted, None, "size")
        if 2 * explained > raw * _ROUNDING:
            return SizeEffect(explained / raw, is_hidden=False)
        if wanted.apart:
            return None
        hidden, within = self._lost(wanted, "size", None)
        # In few baskets the first pairs owe much to luck, so sizes seem to explain less of them.
        if not within and 4 * explained > raw * _ROUNDING:
            return SizeEffect(explained / raw, is_hidden=False)
        if hidden > max(within / 2, raw) * _ROUNDING:
            return SizeEffect(hidden / within, is_hidden=True)
        return None

    def _lost(
        self, wanted: ShortListOptions, own: str | None, other: str | None
    ) -> tuple[float, float]:
        """What the first pairs of one kind of list lose in the other, and what they have in all."""
        pairs = self.pairs(replace(wanted, top=_PAIRS_THAT_DECIDE, within=own)).short_list.rows
        gains = replace(self._scorer, within=other).scores(pairs, tests=False)["gain"]
        weights = pairs.get("gain_value", pairs["gain"]).clip(0)
        if other and not wanted.apart:  # 0 is where no basket of like size lacks the antecedent
            weights = weights * (gains != 0)
        lost = 1 - np.clip(gains / pairs["gain"], 0, 1)
        if own:  # a bundle enlarges its baskets, and so goes weakly with everything within sizes
            lost *= 4 * pairs["gain"] >= pairs.counts
        return lost @ weights, weights.sum()

    @property
    def _can_search(self) -> bool:
        return len(self._roles.is_consequent) > 1 and bool(self._roles.is_consequent.any())


def as_shown(rules: Rows, apart: bool) -> Rows:
    """The columns of a result, in their order. A shortfall is negative there."""
    shown = Rows(
        {name: own for name, own in rules.items() if name not in ("remainder", "customers")}
    )
    for name in shown.keys() & {"gain", "gain_value"} if apart else ():
        shown[name] = 0 - shown[name]
    return Rows(shown | {name: rules[name] for name in rules.keys() & {"customers"}})
