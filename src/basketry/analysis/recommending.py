"""What to offer with a cart: the consequents of the most confident rules that it matches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Flags, Int64s, Lists
from basketry.model.attributes import CODE
from basketry.model.items import Items
from basketry.model.names import Item
from basketry.model.options import COUNT, ITEMS, option
from basketry.model.rows import Rows

_MOST_REMEMBERED = 1 << 16  # the same few rules win in most carts


@dataclass(frozen=True)
class CartOptions:
    cart: tuple[str, ...] = option(ITEMS, "The items that are in the cart.")
    top: int = option(COUNT, "How many items to offer.", default=5)


@dataclass(frozen=True, slots=True)
class Recommendation:
    """An item to offer with a cart, and the reason for it."""

    item: Item
    confidence: float | None
    """The confidence of the rule behind it. A best-seller has no rule, confidence or lift."""
    lift: float | None
    count: int
    """The count of the rule, or of a best-seller itself."""
    antecedent: tuple[Item, ...]
    best_seller: bool


class Recommender:
    """Rules are ranked by confidence, then by count, and then as the simpler one."""

    def __init__(
        self, rules: Rows, items: Items, total: int | None, is_context: Flags, asked: Sequence[int]
    ) -> None:
        """An item of context is offered only if `asked` for, and never for context alone."""
        if is_context.any():
            context, (left, right) = np.flatnonzero(is_context).tolist(), rules.sides
            is_alone = left.hits(context) + right.hits(context) == rules.lengths
            rules = rules.where(~is_alone & (right.hits(list(set(context) - set(asked))) == 0))
        keys = [*(side.ranks() for side in rules.sides), rules.lengths, -rules.counts]
        self._rules = rules.take(np.lexsort([*keys, -rules.counts / rules["antecedent_count"]]))
        self._items = items
        self._total = total
        self._index = _kernel.Recommender(
            self._rules["antecedent"], self._rules["consequent"], len(items)
        )
        self._label_of = {name: label for label, name in enumerate(items.names.to_strings())}
        if codes := items.columns.get(CODE):
            self._label_of = {
                code: at for at, code in enumerate(codes.to_strings()) if code
            } | self._label_of
        is_sold = (items.counts_by_rank > 0) & ~is_context[items.label_of_rank]
        self._best_sellers: list[int] = items.label_of_rank[is_sold].tolist()
        self._recommendation = lru_cache(_MOST_REMEMBERED)(self._by_rule)

    def offers(self, carts: Lists, top: int) -> tuple[Lists, Int64s]:
        """Takes carts of rising labels. Gives the labels to offer, best first, and their rules."""
        labels, rules = self._index.recommend(carts, max(1, min(top, len(self._items))))
        return Lists(*labels), rules

    def recommend(self, names: tuple[str, ...], top: int) -> list[Recommendation]:
        cart = {self._label_of[name] for name in names if name in self._label_of}
        carts = Lists(np.array([0, len(cart)]), np.array(sorted(cart), np.int32))
        labels, rules = self.offers(carts, top)
        offered = labels.items.tolist()
        found = list(map(self._recommendation, offered, rules.tolist()))
        return found + list(
            islice(self._fill(cart.union(offered)), min(top, len(self._items)) - len(found))
        )

    def _by_rule(self, label: int, rule: int) -> Recommendation:
        left, values = self._rules["antecedent"], self._items.python_values
        count, left_count = (
            int(self._rules.counts[rule]),
            int(self._rules["antecedent_count"][rule]),
        )
        by_chance = left_count * int(self._rules["consequent_count"][rule])
        lift = None if self._total is None else count * self._total / by_chance
        antecedent = left.items[left.offsets[rule] : left.offsets[rule + 1]].tolist()
        reason = tuple(values[at] for at in antecedent)
        return Recommendation(values[label], count / left_count, lift, count, reason, False)

    def _fill(self, taken: set[int]) -> Iterator[Recommendation]:
        for label in self._best_sellers:
            if label not in taken:
                count = int(self._items.counts[label])
                yield Recommendation(self._items.python_values[label], None, None, count, (), True)
