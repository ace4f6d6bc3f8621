"""`products`, `name` and `level`: calls items by their names, or mines their categories."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from basketry.model.arrays import NO_ITEM, Texts, to_arrow, to_numpy
from basketry.model.attributes import CODE, LEVEL, of_columns, value_sets
from basketry.model.baskets import Batch, NamedColumn, Reading
from basketry.model.columns import Columns, TextColumn
from basketry.model.errors import ColumnError, OptionError, listed, quoted
from basketry.model.names import option_names, tidy_name
from basketry.model.options import Kind, checked, option, unchecked
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey
from basketry.model.transform import Needs, Transform
from basketry.readers.cells import tidy
from basketry.readers.options import COLUMN, COLUMNS, ReadOptions
from basketry.readers.products import ProductTable

_PRODUCT = "\0product"
_LINES = "\0lines"
_MOST_VALUES_PER_ITEM = 4  # a column with more is kept with the items only if a job asks for it


class ProductNames(NamedTuple):
    """Each product's code, and the name that it is called by."""

    codes: Texts
    names: Texts


@dataclass(frozen=True)
class Catalogue(Transform):
    order = 30

    products: object = option(
        Kind("object", unchecked, "PATH"),
        "A table with a row for each item, whose columns `name` and `level` may name. Its key is "
        "the column named like `item`, or else its first.",
    )
    name: str | None = option(
        COLUMN, "Call each item by the commonest value of this column, such as its description."
    )
    level: tuple[str, ...] = option(
        COLUMNS, "Mine this column, such as the category, in place of the item."
    )
    attributes: tuple[NamedColumn, ...] = ()
    table: ProductTable | None = None
    own: dict[str, str] = field(default_factory=dict)
    """The key in a batch of each column that the source has itself, by its name."""
    exclude: tuple[str, ...] = ()
    ignore_case: bool = False
    sold: Columns | None = field(default=None, compare=False)
    """Each distinct product with its values of `own`, and its number of lines."""
    names: ProductNames | None = field(default=None, compare=False)

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Catalogue:
        if self.products is None:
            return replace(self, attributes=needs.attributes)
        table = ProductTable.read(self.products, checked(ReadOptions, given).encoding)
        return replace(self, products=table.name, attributes=needs.attributes, table=table)

    def source_columns(self) -> list[NamedColumn]:
        return [
            column for column in self._wanted() if not (self.table and self.table.find(column.name))
        ]

    def way_out(self, error: ColumnError) -> str:
        if error.option not in ("name", "level", "across"):
            return ""
        if self.table:
            return f"Those of {self.table.name} are {listed(list(self.table.columns), 30)}."
        return "If a table of products has it, name that as `products`."

    def prepared(self, reading: Reading) -> Catalogue | None:
        item, own, spelled = option_names(reading.choices.get("item")), {}, {}
        for column in self._wanted():
            if found := self.table and self.table.find(column.name):
                spelled[column.name] = found
            elif (key := reading.key_of(column)) and reading.layout == "lines":
                spelled[column.name], own[reading.carried[key]] = reading.carried[key], key
            elif not column.is_optional:
                raise OptionError(
                    f"`{column.option}` needs order lines or `products`, but {reading.name} is "
                    f"read as {reading.layout}."
                )
        if not (spelled or self.table):
            return None
        return replace(
            self,
            name=self.name and spelled[self.name],
            level=tuple(dict.fromkeys(spelled[level] for level in self.level)),
            attributes=tuple(
                c._replace(name=spelled[c.name]) for c in self.attributes if c.name in spelled
            ),
            table=self.table
            and self.table.keyed(item, list(spelled.values()), reading.ignore_case),
            own=own,
            exclude=option_names(reading.given.get("exclude"), ignore_case=reading.ignore_case),
            ignore_case=reading.ignore_case,
        )

    @property
    def is_fitted(self) -> bool:
        """One level from the source's own column is a plain change of column."""
        return self.sold is not None or not (
            self.table or self.name or self.attributes or self.level[1:]
        )

    def fitted(self, survey: Survey[Batch]) -> Catalogue:
        first, *others = survey.ask(partial(_sold_in, self.own))
        sold = _distinct(Columns.join([first, *others])) if others else first
        if not self.name:
            return replace(self, sold=sold)
        names = _names(self._with_table(sold), self.name, self.ignore_case)
        return replace(self, sold=sold, names=names)

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        if self.exclude:  # a product may be named by its code or its name, whatever is mined
            unwanted = np.zeros(batch.names.size, bool)
            for names in (batch.names, self.called(batch.names)):
                unwanted |= (is_named := names.is_among(self.exclude))
                report.names["excluded"].update(names.take(np.flatnonzero(is_named)).to_strings())
            batch = batch.without(batch.names.take(np.flatnonzero(unwanted)).to_strings())
        if self.level:
            return self._at_levels(batch, report)
        if self.names:
            return replace(batch.renamed(*self.called(batch.names).numbered()), integers=False)
        return batch

    def _at_levels(self, batch: Batch, report: ScanReport) -> Batch:
        products = TextColumn(batch.baskets.flat, batch.names)
        columns = Columns({name: batch.cells(key) for name, key in self.own.items()})
        levels = self._items(self._with_table(Columns(columns | {_PRODUCT: products}), self.level))
        for level, cells in zip(self.level, levels, strict=True):
            left_out = products.codes[cells.is_blank.take(cells.codes)]
            report.skipped[f"Lines with no {quoted(level)}, which were left out: {{}}."] += int(
                np.count_nonzero(~products.is_blank[left_out])
            )
        # If the lines have columns, `DropSourceColumns` drops the blank ones at less cost.
        batch = batch.with_items(levels)
        return batch if batch.line_columns else batch.without([""])

    def item_columns(self, names: Texts) -> Columns:
        """Each item's values of the other columns, and its code if it is called by a name."""
        if self.sold is None:
            return Columns()
        sold = self._with_table(self.sold)
        items = self._items(sold)
        labels = np.concatenate([own.names.places_in(names)[own.codes] for own in items])
        asked = {*self.level, *(column.name for column in self.attributes)}
        columns = Columns()
        for name, cells in sold.items():
            if name in asked or name not in (_LINES, _PRODUCT, self.name):
                most = None if name in asked else _MOST_VALUES_PER_ITEM * names.size
                repeated = cells.take(np.tile(np.arange(len(cells.codes)), len(items)))
                if values := value_sets(labels, self._folded(repeated), names.size, most):
                    columns[name] = values
        if len(self.level) > 1:
            columns[LEVEL] = _levels_of(names, self.level)
        if self.names and not self.level:
            codes = Texts.join([self.names.codes, Texts.of([""])])
            places = names.places_in(self.names.names) % codes.size
            columns[CODE] = TextColumn(places, codes).take(np.arange(names.size))
        return columns

    def notes(self, report: ScanReport) -> list[str]:
        if not (self.table and self.sold):
            return []
        products = self.sold[_PRODUCT].names
        unlisted = products.take(np.flatnonzero(self.table.rows_of(products) == NO_ITEM))
        if not (missing := sorted(set(unlisted.to_strings()) - {""})):
            return []
        some = listed(missing[:3])
        return [f"Products that are not in {self.table.name}: {len(missing):,}, such as {some}."]

    def _wanted(self) -> list[NamedColumn]:
        named = [NamedColumn("name", self.name)] if self.name else []
        return [*named, *(NamedColumn("level", level) for level in self.level), *self.attributes]

    def called(self, codes: Texts) -> Texts:
        """What these products are called. One that has no name keeps its code."""
        if not self.names:
            return codes
        places = codes.places_in(self.names.codes)
        known = self.names.names
        return Texts.join([known, codes]).take(
            np.where(places == NO_ITEM, known.size + np.arange(codes.size), places)
        )

    def _with_table(self, columns: Columns, wanted: Sequence[str] | None = None) -> Columns:
        """Rows of products with the table's columns too."""
        if not self.table:
            return columns
        return Columns(columns | self.table.columns_for(columns[_PRODUCT], wanted) | columns)

    def _items(self, columns: Columns) -> list[TextColumn]:
        """The items that each row of products and their columns gives, one for each level."""
        products = TextColumn(columns[_PRODUCT].codes, self.called(columns[_PRODUCT].names))
        if len(self.level) <= 1:
            return [self._folded(columns[self.level[0]]) if self.level else products]
        return [self._folded(columns[level].renamed(f"{level}=".__add__)) for level in self.level]

    def _folded(self, cells: TextColumn) -> TextColumn:
        return TextColumn(cells.codes, tidy(cells.names, ignore_case=self.ignore_case))


def _levels_of(names: Texts, levels: Sequence[str]) -> TextColumn:
    codes = np.full(names.size, len(levels), np.int32)
    for code, level in enumerate(levels):
        codes[of_columns(names, [level])] = code
    return TextColumn(codes, Texts.of([*levels, ""]))


def _sold_in(own: Mapping[str, str], batches: Iterable[Batch]) -> Columns:
    empty = {name: TextColumn.of([]) for name in (_PRODUCT, *own)}
    parts = [Columns(empty | {_LINES: np.empty(0, np.int64)})]
    for batch in batches:
        cells = {name: batch.cells(key) for name, key in own.items()}
        products = TextColumn(batch.baskets.flat, batch.names)
        parts.append(_distinct(Columns({_PRODUCT: products} | cells)))
    return _distinct(Columns.join(parts))


def _distinct(columns: Columns) -> Columns:
    """The distinct rows of some columns of text, with the number of lines that each stands for."""
    first, *others = (cells for name, cells in columns.items() if name != _LINES)
    groups = first.codes
    for cells in others:
        pairs = groups.astype(np.int64) * cells.names.size + cells.codes
        groups = to_numpy(to_arrow(pairs).dictionary_encode().indices) if len(pairs) else groups
    lines = np.bincount(groups, columns.get(_LINES)).astype(np.int64)
    if not others:  # each group is one name, so no row need be looked for
        used = np.flatnonzero(lines)
        products = TextColumn(np.arange(len(used), dtype=np.int32), first.names.take(used))
        return Columns({_PRODUCT: products, _LINES: lines[used]})
    rows = np.zeros(len(lines), np.int64)
    rows[groups] = np.arange(len(groups))
    return Columns(columns.take(rows[lines > 0]) | {_LINES: lines[lines > 0]})


def _names(sold: Columns, column: str, ignore_case: bool) -> ProductNames:
    """Each product's commonest name, with its code where that is shared or blank."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    rows = zip(
        sold[_PRODUCT].to_strings(), sold[column].to_strings(), sold[_LINES].tolist(), strict=True
    )
    for code, name, lines in rows:
        counts[code][tidy_name(name, ignore_case=ignore_case)] += lines if name else 0
    counts.pop("", None)
    commonest = {
        code: min(own, key=lambda name: (-own[name], name)) for code, own in counts.items()
    }
    uses = Counter(name or code for code, name in commonest.items())
    names = (
        code if not name else f"{name} ({code})" if uses[name] > 1 else name
        for code, name in commonest.items()
    )
    return ProductNames(Texts.of(commonest), Texts.of(names))
