"""Decides the layout and the role of each column, or says what stands in the way."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from basketry.model.errors import InputError, OptionError, listed, quoted
from basketry.readers.detect import shapes
from basketry.readers.detect.amounts import amount_columns, total_columns
from basketry.readers.detect.exports import shop_columns
from basketry.readers.detect.header import numbered_columns
from basketry.readers.detect.keys import why_no_item, why_no_key
from basketry.readers.detect.named import Named
from basketry.readers.detect.plan import BRACKETS, Plan
from basketry.readers.detect.questions import beside_flags, which_layout, which_lists
from basketry.readers.detect.sample import Sample, cells_at, is_unique
from basketry.readers.detect.separator import (
    LIST_MARKS,
    are_printed_lists,
    find_list_separator,
    separator_within,
)
from basketry.readers.detect.words import is_flag, may_name_lists, role_of
from basketry.readers.options import ReadOptions

_MANY_ROWS = 50
_MOST_COLUMNS_TO_GUESS = 4


class LayoutFinder:
    """Works on the rows under the header, without the columns that are dropped or carried."""

    def __init__(self, sample: Sample, options: ReadOptions, named: Named) -> None:
        self._sample = sample
        self._options = options
        self._named = named
        self._rows = sample.rows
        self._columns = sample.names
        self._roles = [None if sample.bare else role_of(name) for name in sample.names]
        self._keys = named.keys
        self._item = named.items[0] if named.items else None
        self._shop = shop_columns(sample.names)

    def plan(self) -> Plan:
        layout = self._options.layout
        if len(self._named.items) > (layout not in ("onehot", "table")):
            return self._named_items()
        if layout in ("onehot", "table"):
            return self._without_ids(layout)
        if (
            self._item in self._sample.list_columns
            and layout != "lines"
            and not self._has_repeating_key()
        ):
            return self._named_item(self._item)
        if layout == "lines" or (self._keys and self._item is not None and not layout):
            return self._lines()
        if self._item is not None:
            return self._named_item(self._item)
        if self._sample.list_columns:
            if self._are_lines_beside_lists():
                return self._lines()
            return self._list_column(self._only_list_column())
        if self._sample.bare:
            return self._bare()
        return self._by_names()

    def _by_names(self) -> Plan:
        layout, items = self._options.layout, self._with_role("item")
        if self._shop and not layout:
            return self._lines()
        if not layout and self._is_onehot():
            return self._without_ids("onehot")
        if numbered := set(numbered_columns(self._columns, self._rows)):
            others = tuple(at for at in range(len(self._columns)) if at not in numbered)
            return Plan("baskets", self._columns, keys=others)
        if len(self._columns) == 1 or (self._options.item_sep and not items):
            items = self._columns_of_lists()
        elif not items and len(lists := self._named_lists()) == 1:
            return self._list_column(lists[0])
        if len(items) == 1 and not self._has_repeating_key():
            if self._runs_on(items[0]):
                return Plan("baskets", self._columns, keys=tuple(range(items[0])))
            if self._list_separator(items[0]):
                return self._list_column(items[0])
        is_one_column = len(self._columns) == 1 and self._sample.is_text
        if layout or is_one_column or (self._options.header and self._is_ragged()):
            return self._without_ids("baskets")
        return self._lines()

    def _bare(self) -> Plan:
        if len(self._columns) == 1 and self._list_separator(0):
            return self._list_column(0)
        if self._keys or self._options.layout:
            return Plan("baskets", self._columns, keys=self._keys)
        if shapes.is_bare_onehot(self._sample):
            return Plan("onehot", self._columns)
        skipped = shapes.leading_ids(self._sample)
        if len(self._columns) == skipped + 1 and self._list_separator(skipped):
            return self._list_column(skipped)
        is_table = 2 * len(cells_at(self._rows, len(self._columns) - 1)) > len(self._rows)
        lists = self._columns_of_lists() if is_table and not self._sample.spaced else []
        if 0 < len(lists) < len(self._columns):
            raise which_lists(self._sample, lists)
        if doubt := shapes.why_not_baskets(self._sample, skipped):
            is_narrow = len(self._columns) <= _MOST_COLUMNS_TO_GUESS
            raise which_layout(
                self._sample,
                f"{self._sample.name} has no header that is plain to see, and {doubt}. Its first "
                f"row is {listed(self._rows[0])}",
                *((self._columns[0], self._columns[-1]) if is_narrow else ()),
            )
        notes = shapes.notes_on_bare_baskets(self._sample, skipped)
        return Plan("baskets", self._columns, keys=tuple(range(skipped)), notes=notes)

    def _named_item(self, item: int) -> Plan:
        """A column of lists, unless its cells are single items beside a key that repeats."""
        if self._runs_on(item) and not self._has_repeating_key():
            return Plan("baskets", self._columns, keys=tuple(range(item)))
        is_list = item in self._sample.list_columns or self._list_separator(item)
        if self._options.layout or (is_list and not self._shop):
            return self._list_column(item)
        has_key = bool(self._key_candidates())
        return (
            self._lines()
            if self._has_repeating_key() or (has_key and not self._sample.is_plural(item))
            else self._list_column(item)
        )

    def _named_items(self) -> Plan:
        layout, items = self._options.layout, self._named.items
        if layout == "lines" or (not layout and self._keys and self._has_repeating_key()):
            raise OptionError(
                f"In order lines, `item` names one column, not {len(items)}. If each row is a "
                "basket, give `layout='baskets'`."
            )
        is_onehot = shapes.is_onehot(self._rows, items, [None] * len(self._columns))
        layout = layout or ("onehot" if is_onehot else "baskets")
        others = (at for at in range(len(self._columns)) if at not in (*items, *self._keys))
        plan = Plan(
            layout, self._columns, keys=self._keys, dropped=tuple(others), has_named_items=True
        )
        if layout == "onehot":
            ids = shapes.id_columns(layout, self._rows, self._roles, self._columns)
            return replace(plan, label=self._label([*self._keys, *ids], plan))
        cells = [cell for at in items for cell in cells_at(self._rows, at)]
        return replace(plan, list_separator=BRACKETS) if are_printed_lists(cells) else plan

    def _list_column(self, item: int) -> Plan:
        if item in self._sample.list_columns:
            return Plan("baskets", self._columns, keys=self._keys, item=item)
        given = None if self._sample.is_text else self._options.sep
        separator = given or self._list_separator(item)
        if not separator and not (self._options.layout or self._sample.is_plural(item)):
            cause = f"The column {quoted(self._columns[item])} does not hold lists"
            raise which_layout(self._sample, cause)
        return Plan("baskets", self._columns, item=item, list_separator=separator or " ")

    def _list_separator(self, at: int) -> str | None:
        return self._options.item_sep or find_list_separator(cells_at(self._rows, at))

    def _columns_of_lists(self) -> list[int]:
        def holds_lists(cells: list[str]) -> bool:
            if given := self._options.item_sep:
                return any(given in cell for cell in cells)
            if len(self._columns) == 1:
                return find_list_separator(cells) is not None
            are_printed = any("," in c for c in cells) and are_printed_lists(cells)
            return are_printed or separator_within(cells, LIST_MARKS) is not None

        return [at for at in range(len(self._columns)) if holds_lists(cells_at(self._rows, at))]

    def _named_lists(self) -> list[int]:
        """The columns of lists under a name such as `basket`, which is otherwise a key's."""
        lists = [at for at in self._columns_of_lists() if may_name_lists(self._columns[at])]
        keys = (at for at in self._keys or self._with_role("key") if at not in lists)
        return lists if all(is_unique(cells_at(self._rows, at)) for at in keys) else []

    def _runs_on(self, item: int) -> bool:
        """Whether this is the last column, and its items go on in cells that have no column."""
        is_ragged = any(len(row) > len(self._columns) for row in self._rows)
        return is_ragged and item == len(self._columns) - 1

    def _are_lines_beside_lists(self) -> bool:
        """Whether the rows are order lines, and the lists something else, such as their tags."""
        if self._options.layout or any(self._roles[at] for at in self._sample.list_columns):
            return False
        has_key = bool(self._keys or self._with_role("key"))
        return has_key and bool(self._with_role("item")) and self._has_repeating_key()

    def _only_list_column(self) -> int:
        lists = self._sample.list_columns
        named = [at for at in lists if len(lists) == 1 or self._roles[at] == "item"]
        if len(named) != 1:
            names = listed([self._columns[at] for at in lists])
            raise InputError(
                f"{self._sample.name} has several columns of lists: {names}. Name one as `item`."
            )
        return named[0]

    def _lines(self) -> Plan:
        keys = list(self._keys) or self._key_candidates()
        items = [self._item] if self._item is not None else self._item_candidates(keys)
        items = [at for at in items if at not in keys]
        pair = [
            at
            for at, name in enumerate(self._columns)
            if name and at not in self._sample.index_columns
        ]
        if len(pair) == 2 and (self._options.layout or keys or self._has_id_and_repeats(pair[0])):
            keys = keys or [next(at for at in pair if at not in items[-1:])]
            items = items or [at for at in pair if at not in keys]
        if len(items) != 1 or not (self._keys or len(keys) == 1):
            self._refuse_lines(keys, items)
        quantities = self._named.quantity or self._with_role("quantity")
        cells, separator = cells_at(self._rows, items[0]), None
        if not self._options.layout and is_unique(cells_at(self._rows, keys[0])):
            separator = (
                BRACKETS if are_printed_lists(cells) else separator_within(cells, LIST_MARKS)
            )
        return Plan(
            "lines",
            self._columns,
            keys=tuple(keys),
            item=items[0],
            list_separator=separator,
            quantity=quantities[0] if quantities else None,
            drops_refunds=bool(self._named.quantity),
        )

    def _without_ids(self, layout: str) -> Plan:
        """All the columns but those that name or measure the row."""
        keys = {*self._keys, *self._sample.index_columns}
        if not self._sample.bare:
            keys |= set(shapes.id_columns(layout, self._rows, self._roles, self._columns))
        if len(keys) == len(self._columns) and layout != "baskets":
            raise InputError(f"{self._sample.name} has no columns but those that name the basket.")
        plan = Plan(layout, self._columns, keys=tuple(sorted(keys)))
        if layout != "onehot":
            return replace(plan, dropped=tuple(at for at in self._named.carried if at not in keys))
        plan = replace(plan, dropped=tuple(at for at in self._carried_values() if at not in keys))
        if totals := total_columns(self._sample, plan.item_columns):
            names = [self._columns[at] for at in totals]
            note = f"Columns of totals, which were left out: {listed(names)}."
            plan = replace(plan, dropped=(*plan.dropped, *totals), total=names[0], notes=(note,))
        values = set[str]().union(*self._sample.only(plan.item_columns).rows)
        has_only_flags = len(self._rows) >= _MANY_ROWS and all(map(is_flag, values))
        return replace(plan, label=self._label(plan.keys, plan), has_only_flags=has_only_flags)

    def _label(self, ids: Sequence[int], plan: Plan) -> int | None:
        """In a typed source, a row of totals makes the ids text. Others are not worth reading."""
        may_have_totals = self._sample.is_text or self._sample.index_columns or plan.total
        return ids[0] if ids and may_have_totals and ids[0] not in plan.item_columns else None

    def _carried_values(self) -> list[int]:
        """The dates, prices and the like that other options name. They are no flags of items."""
        return [at for at in self._named.carried if not all(map(is_flag, cells_at(self._rows, at)))]

    def _is_onehot(self) -> bool:
        columns = self._flag_columns()
        if shapes.is_onehot(self._rows, columns, self._roles):
            return True
        totals = total_columns(self._sample, columns)
        items = [at for at in columns if at not in totals]
        return bool(totals) and shapes.is_onehot(self._rows, items, self._roles)

    def _flag_columns(self) -> list[int]:
        ids = shapes.id_columns("onehot", self._rows, self._roles, self._columns)
        left_out = {*ids, *self._keys, *self._sample.index_columns, *self._carried_values()}
        return [at for at in range(len(self._columns)) if at not in left_out]

    def _with_role(self, role: str) -> list[int]:
        return [at for at, found in enumerate(self._roles) if found == role]

    def _key_candidates(self) -> list[int]:
        """A customer is a basket only where no time could divide their purchases."""
        if self._shop:
            return [self._shop[0]]
        if keys := self._with_role("key"):
            return [at for at in keys if not why_no_key(self._rows, at)] or keys[:1]
        ids = [at for at in self._with_role("id") if not is_unique(cells_at(self._rows, at))]
        people = [] if self._with_role("time") else self._with_role("person")
        return ids or people

    def _item_candidates(self, keys: Sequence[int]) -> list[int]:
        named = self._with_role("item")
        items = [at for at in named if not why_no_item(self._rows, keys, at)]
        if self._shop and len(items) != 1 and cells_at(self._rows, self._shop[1]):
            return [self._shop[1]]
        return items or named

    def _has_repeating_key(self) -> bool:
        return any(
            not is_unique(cells_at(self._rows, at)) for at in self._keys or self._key_candidates()
        )

    def _has_id_and_repeats(self, at: int) -> bool:
        return self._roles[at] == "id" or shapes.is_key(cells_at(self._rows, at))

    def _is_ragged(self) -> bool:
        return len({len(row) for row in self._rows}) > 1 and not any(
            "" in row for row in self._rows
        )

    def _refuse_lines(self, keys: list[int], items: list[int]) -> NoReturn:
        sample, columns = self._sample, self._flag_columns()
        amounts = amount_columns(self._rows, columns)
        flags = [at for at in columns if at not in amounts]
        if (
            amounts
            and not items
            and len(flags) > 1
            and shapes.is_onehot(self._rows, flags, self._roles)
        ):
            ids = shapes.id_columns("onehot", self._rows, self._roles, self._columns)
            raise InputError(
                f"{beside_flags(sample, amounts, ids)} `layout='table'` makes an item of each "
                "column's value."
            )
        if not (items or self._has_repeating_key()) and (lists := self._columns_of_lists()):
            raise which_lists(sample, lists)
        likely = keys[:1] or self._with_role("person")[:1] + self._with_role("time")[:1]
        key_names = [self._columns[at] for at in self._keys or likely]
        raise which_layout(
            sample,
            f"It is not plain which columns of {sample.name} are the basket and the item",
            (key_names[0] if len(key_names) == 1 else key_names) or "COLUMN",
            self._columns[items[-1]] if items else "COLUMN",
        )
