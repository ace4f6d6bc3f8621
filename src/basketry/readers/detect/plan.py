"""Decides the layout and the role of each column, or says what stands in the way."""

from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

from basketry.model.errors import InputError, OptionError, listed, quoted
from basketry.readers.detect import shapes
from basketry.readers.detect.header import find_header, numbered_columns
from basketry.readers.detect.sample import Sample, cells_at, is_unique
from basketry.readers.detect.separator import find_list_separator
from basketry.readers.detect.words import role_of
from basketry.readers.options import ReadOptions


@dataclass(frozen=True)
class Plan:
    layout: str
    columns: list[str]
    header_row: int | None = None
    """The position of the header among the rows of the sample."""
    keys: tuple[int, ...] = ()
    """The columns that are not items: a basket's key in order lines, ids and sizes elsewhere."""
    item: int | None = None
    list_separator: str | None = None
    """What splits an item column of text."""
    quantity: int | None = None
    drops_refunds: bool = False
    integer_names: bool = False
    """Whether the columns are labelled by integers, which one-hot items then are."""
    notes: tuple[str, ...] = ()
    carried: dict[str, int] = field(default_factory=dict)
    """The positions of the columns that transforms asked for, by the names that they used."""

    @property
    def needed_columns(self) -> list[int]:
        """The columns that the layout turns into baskets, in the order in which it takes them."""
        if self.item is None:
            return [at for at in range(len(self.columns)) if at not in self.keys]
        if self.layout != "lines":
            return [self.item]
        return [*self.keys, self.item, *([] if self.quantity is None else [self.quantity])]

    @property
    def needs_grouping(self) -> bool:
        """Whether the rows are order lines, which must be grouped into baskets."""
        return self.layout == "lines"

    @property
    def read_columns(self) -> list[int]:
        return [*self.needed_columns, *self.carried.values()]

    def choices(self) -> dict[str, Any]:
        keys = [self.columns[at] for at in self.keys]
        chosen = {
            "basket": keys[0] if len(keys) == 1 else keys or None,
            "item": None if self.item is None else self.columns[self.item],
            "quantity": self.columns[self.quantity or 0] if self.drops_refunds else None,
        }
        return {option: value for option, value in chosen.items() if value is not None}


def make_plan(sample: Sample, options: ReadOptions) -> Plan:
    header_row = None
    if sample.columns is None:
        header_row = find_header(sample, options)
        if header_row is None:
            numbers = [str(n + 1) for n in range(max(map(len, sample.rows)))]
            sample = replace(sample, columns=numbers, bare=True)
        else:
            header = sample.rows[header_row]
            below = [row for row in sample.rows[header_row + 1 :] if row != header]
            sample = replace(sample, columns=header, rows=below)
    planner = _Planner(sample, options)
    plan = planner.plan()
    if options.quantity is not None and plan.layout != "lines":
        raise OptionError(
            f"`quantity` is for order lines, but {sample.name} is read as {plan.layout}. "
            "Name `basket` and `item` too."
        )
    if options.item is not None and plan.item is None:
        raise OptionError(f"`item` has no meaning with `layout={plan.layout!r}`.")
    carried = {name: planner.find(option, name) for option, name in options.carried}
    return replace(plan, header_row=header_row, carried=carried)


class _Planner:
    def __init__(self, sample: Sample, options: ReadOptions) -> None:
        assert sample.columns is not None
        self._sample = sample
        self._options = options
        self._rows = sample.rows
        self._columns = sample.columns
        self._roles = [None if sample.bare else role_of(name) for name in sample.columns]
        self._keys = tuple(dict.fromkeys(self.find("basket", name) for name in options.basket))
        self._item = None if options.item is None else self.find("item", options.item)
        if self._item in self._keys:
            raise OptionError("`basket` and `item` name the same column.")

    def plan(self) -> Plan:
        layout = self._options.layout
        if layout in ("onehot", "table"):
            return self._without_ids(layout)
        if layout == "lines" or (self._keys and self._item is not None and not layout):
            return self._lines()
        if self._item is not None:
            return self._named_item(self._item)
        if self._sample.list_columns:
            return self._list_column(self._only_list_column())
        if self._sample.bare:
            return self._bare()
        return self._by_names()

    def _by_names(self) -> Plan:
        layout, items = self._options.layout, self._with_role("item")
        if not layout and shapes.is_onehot(self._rows, self._flag_columns(), self._roles):
            return self._without_ids("onehot")
        if numbered := numbered_columns(self._columns, self._rows):
            others = tuple(at for at in range(len(self._columns)) if at not in numbered)
            return Plan("baskets", self._columns, keys=others)
        if len(items) == 1 and not self._has_repeating_key():
            is_ragged = any(len(row) > len(self._columns) for row in self._rows)
            if is_ragged and items[0] == len(self._columns) - 1:
                return Plan("baskets", self._columns, keys=tuple(range(items[0])))
            if find_list_separator(cells_at(self._rows, items[0])):
                return self._list_column(items[0])
        is_one_column = len(self._columns) == 1 and self._sample.is_text
        if layout or is_one_column or (self._options.header and self._is_ragged()):
            return self._without_ids("baskets")
        return self._lines()

    def _bare(self) -> Plan:
        if len(self._columns) == 1 and find_list_separator(cells_at(self._rows, 0)):
            return self._list_column(0)
        if self._keys or self._options.layout:
            return Plan("baskets", self._columns, keys=self._keys)
        if shapes.is_bare_onehot(self._sample):
            return Plan("onehot", self._columns)
        skipped = shapes.leading_ids(self._sample)
        if len(self._columns) == skipped + 1 and find_list_separator(cells_at(self._rows, skipped)):
            return self._list_column(skipped)
        if doubt := shapes.why_not_baskets(self._sample, skipped):
            self._refuse(
                f"{self._sample.name} has no header that is plain to see, and {doubt}. Its first "
                f"row is {listed(self._rows[0])}",
                "1",
                "2",
            )
        notes = shapes.notes_on_bare_baskets(self._sample, skipped)
        return Plan("baskets", self._columns, keys=tuple(range(skipped)), notes=notes)

    def _named_item(self, item: int) -> Plan:
        """A column of lists, unless its cells are single items beside a key that repeats."""
        is_list = item in self._sample.list_columns or find_list_separator(
            cells_at(self._rows, item)
        )
        if is_list or self._options.layout:
            return self._list_column(item)
        has_key = bool(self._key_candidates())
        return (
            self._lines()
            if self._has_repeating_key() or (has_key and not self._is_plural(item))
            else self._list_column(item)
        )

    def _list_column(self, item: int) -> Plan:
        separator = None
        if item not in self._sample.list_columns:
            cells = cells_at(self._rows, item)
            given = None if self._sample.is_text else self._options.sep
            separator = given or find_list_separator(cells)
            if not separator and not (self._options.layout or self._is_plural(item)):
                self._refuse(f"The column {quoted(self._columns[item])} does not hold lists")
        return Plan("baskets", self._columns, item=item, list_separator=separator or " ")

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
        items = [self._item] if self._item is not None else self._with_role("item")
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
        given = self._options.quantity
        quantities = (
            self._with_role("quantity") if given is None else [self.find("quantity", given)]
        )
        return Plan(
            "lines",
            self._columns,
            keys=tuple(keys),
            item=items[0],
            quantity=quantities[0] if quantities else None,
            drops_refunds=given is not None,
            notes=self._doubt_about_lines(keys, items[0]),
        )

    def _doubt_about_lines(self, keys: list[int], item: int) -> tuple[str, ...]:
        has_spaces = any(" " in cell for cell in cells_at(self._rows, item))
        is_guessed = not self._keys and has_spaces and self._is_plural(item)
        if not (is_guessed and is_unique(cells_at(self._rows, keys[0]))):
            return ()
        name = self._columns[item]
        return (f"No basket repeats at the start. If {name} holds lists, give `item={name!r}`.",)

    def _without_ids(self, layout: str) -> Plan:
        """All the columns but those that name or measure the row."""
        labels = [*self._columns, *(row[0] for row in self._rows if row)]
        if layout == "onehot" and "Grand Total" in labels:
            raise InputError(
                f"{self._sample.name} is a pivot table with totals, which would count as an item "
                "or a basket. Turn off its grand totals, or give the rows that it was made from."
            )
        keys = {*self._keys, *self._sample.index_columns}
        if not self._sample.bare:
            keys |= set(shapes.id_columns(layout, self._rows, self._roles, self._columns))
        if len(keys) == len(self._columns) and layout != "baskets":
            raise InputError(f"{self._sample.name} has no columns but those that name the basket.")
        return Plan(layout, self._columns, keys=tuple(sorted(keys)))

    def _flag_columns(self) -> list[int]:
        ids = shapes.id_columns("onehot", self._rows, self._roles, self._columns)
        left_out = {*ids, *self._keys, *self._sample.index_columns}
        return [at for at in range(len(self._columns)) if at not in left_out]

    def _with_role(self, role: str) -> list[int]:
        return [at for at, found in enumerate(self._roles) if found == role]

    def _key_candidates(self) -> list[int]:
        """A customer is a basket only where no time could divide their purchases."""
        ids = [at for at in self._with_role("id") if not is_unique(cells_at(self._rows, at))]
        people = [] if self._with_role("time") else self._with_role("person")
        return self._with_role("key") or ids or people

    def _has_repeating_key(self) -> bool:
        return any(
            not is_unique(cells_at(self._rows, at)) for at in self._keys or self._key_candidates()
        )

    def _has_id_and_repeats(self, at: int) -> bool:
        return self._roles[at] == "id" or shapes.is_key(cells_at(self._rows, at))

    def _is_plural(self, at: int) -> bool:
        return self._columns[at].casefold().endswith(("s", "list", "basket"))

    def _is_ragged(self) -> bool:
        return len({len(row) for row in self._rows}) > 1 and not any(
            "" in row for row in self._rows
        )

    def find(self, option: str, name: str) -> int:
        exact = [at for at, column in enumerate(self._columns) if column == name]
        found = exact or [
            at for at, c in enumerate(self._columns) if c.casefold() == name.casefold()
        ]
        if len(found) == 1:
            return found[0]
        if (
            not found
            and name.isdecimal()
            and 1 <= int(name) <= len(self._columns)
            and not self._sample.bare
        ):
            return int(name) - 1
        shown = f"Its columns are {listed(self._columns, 30)}"
        if self._sample.bare and self._rows:
            shown = f"No header has that name. Its first row is {listed(self._rows[0], 30)}"
        fault = "more than one column" if found else "no column"
        raise InputError(f"{self._sample.name} has {fault} {quoted(name)} for `{option}`. {shown}.")

    def _refuse_lines(self, keys: list[int], items: list[int]) -> NoReturn:
        likely = keys[:1] or self._with_role("person")[:1] + self._with_role("time")[:1]
        key_names = [self._columns[at] for at in self._keys or likely]
        self._refuse(
            f"It is not plain which columns of {self._sample.name} are the basket and the item",
            (key_names[0] if len(key_names) == 1 else key_names) or "COLUMN",
            self._columns[items[-1]] if items else "COLUMN",
        )

    def _refuse(self, cause: str, basket: object = "COLUMN", item: str = "COLUMN") -> NoReturn:
        columns = "" if self._sample.bare else f" The columns are {listed(self._columns, 30)}."
        raise InputError(
            f"{cause}.{columns} For order lines, name them, as in `basket={basket!r}` and "
            f"`item={item!r}`. Or say what a row is: `layout='baskets'` (its cells are items), "
            "`layout='onehot'` (a column for each item) or `layout='table'` (attributes)."
        )
