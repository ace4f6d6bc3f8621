"""What was decided about a source: its layout, and the role of each column."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

BRACKETS = "["
"""Stands for a separator where lists are printed in brackets."""


@dataclass(frozen=True)
class Plan:
    layout: str
    columns: list[str]
    header_row: int | None = None
    """The position of the header among the rows of the sample."""
    keys: tuple[int, ...] = ()
    """The columns that are not items: a basket's key in order lines, ids and sizes elsewhere."""
    dropped: tuple[int, ...] = ()
    """The columns that are ignored."""
    item: int | None = None
    """The one column of items or of lists. Without it, all the other columns hold items."""
    has_named_items: bool = False
    list_separator: str | None = None
    """What splits a cell of text into items."""
    quantity: int | None = None
    drops_refunds: bool = False
    label: int | None = None
    """The column that tells a one-hot table's row of totals from its baskets."""
    total: str | None = None
    """The name of its column of totals, which is that row's too."""
    has_only_flags: bool = False
    """Whether its first rows have no quantities, so that a row of large ones must be totals."""
    units: tuple[str, ...] = ()
    """The row under the header that says what the columns measure."""
    integer_names: bool = False
    """Whether the columns are labelled by integers, which one-hot items then are."""
    notes: tuple[str, ...] = ()
    carried: dict[str, int] = field(default_factory=dict)
    """The positions of the columns that transforms asked for, by the names that they used."""
    plain: dict[str, str] = field(default_factory=dict)
    """The column that is plainly the one for an option such as `date`."""
    key_names: tuple[str, ...] = ()
    """The columns whose values tell one basket from another."""

    @property
    def item_columns(self) -> list[int]:
        if self.item is not None:
            return [self.item]
        left_out = {*self.keys, *self.dropped}
        return [at for at in range(len(self.columns)) if at not in left_out]

    @property
    def needed_columns(self) -> list[int]:
        """The columns that the layout turns into baskets, in the order in which it takes them."""
        keys = self.keys if self.layout == "lines" else ()
        last = (at for at in (self.quantity, self.label) if at is not None)
        return [*keys, *self.item_columns, *last]

    @property
    def needs_grouping(self) -> bool:
        """Whether the rows are order lines, which must be grouped into baskets."""
        return self.layout == "lines"

    @property
    def read_columns(self) -> list[int]:
        return [*self.needed_columns, *self.carried.values()]

    def choices(self) -> dict[str, Any]:
        def named(positions: Sequence[int]) -> str | list[str] | None:
            names = [self.columns[at] for at in positions]
            return names[0] if len(names) == 1 else names or None

        is_named = self.item is not None or self.has_named_items
        chosen = {
            "basket": named(self.keys),
            "item": named(self.item_columns) if is_named else None,
            "drop": None if self.has_named_items else named(self.dropped),
            "item_sep": None if self.list_separator == BRACKETS else self.list_separator,
            "quantity": self.columns[self.quantity or 0] if self.drops_refunds else None,
        }
        return {option: value for option, value in chosen.items() if value is not None}

    def among(self, columns: list[str], positions: Sequence[int]) -> Self:
        """The plan for all of a source's columns, of which this one saw those at the positions."""

        def moved(at: int | None) -> int | None:
            return None if at is None else positions[at]

        unseen = set(range(len(columns))).difference(positions)
        return replace(
            self,
            columns=columns,
            keys=tuple(positions[at] for at in self.keys),
            dropped=tuple(sorted(unseen.union(positions[at] for at in self.dropped))),
            item=moved(self.item),
            quantity=moved(self.quantity),
            label=moved(self.label),
        )
