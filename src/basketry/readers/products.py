"""`ProductTable`: a table with a row for each product."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NoReturn

import numpy as np

from basketry.model.arrays import Int32s, Int64s, Texts
from basketry.model.columns import Columns, TextColumn
from basketry.model.errors import InputError, quoted
from basketry.readers.cells import text_column, tidy
from basketry.readers.options import ReadOptions
from basketry.readers.sources import open_source, paths_in
from basketry.readers.table import Locate, Piece, place_of_cell
from basketry.system.resources import Resources


@dataclass(frozen=True, eq=False)
class ProductTable:
    name: str
    path: str | None
    columns: Columns
    """All are text. Once `keyed`, they have a row for each of `keys`, and then a blank one."""
    keys: Texts | None = None
    locate: Locate | None = None

    @classmethod
    def read(cls, given: object, encoding: str | None) -> ProductTable:
        """Takes any source that has columns. A file is in the `encoding` of the baskets."""
        is_file = bool(paths_in(given))
        header = True if is_file or isinstance(given, list) else None
        options = ReadOptions("table", header=header, encoding=encoding if is_file else None)
        name, files, source = open_source(given, options)
        names, resources = source.plan.columns, Resources.of()

        def as_text(load: Callable[[], Piece]) -> list[TextColumn]:
            return list(map(text_column, load().columns))

        pieces = (
            list(resources.map(as_text, source.table(range(len(names)), resources)))
            if source.table
            else []
        )
        if not pieces or len(names) < 2:
            raise InputError(
                f"`products` is a table of items and other columns, but {name} is not."
            )
        columns = Columns(zip(names, map(TextColumn.join, zip(*pieces, strict=True)), strict=True))
        path = files[0] if len(files) == 1 else None
        return cls(name, path, columns, None, partial(place_of_cell, name, source))

    def find(self, column: str) -> str | None:
        """The table's own spelling of a column's name."""
        return (
            column
            if column in self.columns
            else next((name for name in self.columns if name.casefold() == column.casefold()), None)
        )

    def keyed(
        self, item_columns: Sequence[str], used: Sequence[str], ignore_case: bool
    ) -> ProductTable:
        """Finds the key. A product may be listed twice, unless that is with other `used` values."""
        key = next(filter(None, map(self.find, item_columns)), next(iter(self.columns)))
        codes, keys = tidy(self.columns[key].names, ignore_case=ignore_case).numbered()
        products = TextColumn(codes[self.columns[key].codes], keys)
        first_rows = np.unique(products.codes, return_index=True)[1]
        columns = Columns()
        for name, cells in self.columns.items():
            is_other = (
                cells.codes != cells.codes[first_rows][products.codes]
            ) & ~products.is_blank[products.codes]
            if not is_other.any():
                columns[name] = TextColumn.join([cells.take(first_rows), TextColumn.of([""])])
            elif name in used:
                self._refuse(
                    key, name, np.flatnonzero(products.codes == products.codes[is_other.argmax()])
                )
        return ProductTable(self.name, self.path, columns, keys)

    def rows_of(self, products: Texts) -> Int32s:
        """The row of each product. One that is missing gets NO_ITEM, which is the blank row."""
        assert self.keys
        return products.places_in(self.keys)

    def columns_for(self, products: TextColumn, wanted: Iterable[str] | None = None) -> Columns:
        rows = self.rows_of(products.names)
        own = (
            (name, self.columns[name]) for name in wanted or self.columns if name in self.columns
        )
        return Columns(
            {
                name: TextColumn(cells.codes[rows][products.codes], cells.names)
                for name, cells in own
            }
        )

    def _refuse(self, key: str, column: str, rows: Int64s) -> NoReturn:
        assert self.locate
        (product, *_), values = (
            self.columns[name].take(rows).to_strings() for name in (key, column)
        )
        again = next(at for at, value in enumerate(values) if value != values[0])
        raise InputError(
            f"{self.locate(key, product, again)}: the product {quoted(product)} is listed again, "
            f"with {quoted(values[again])} in place of {quoted(values[0])} in the column "
            f"{quoted(column)}. Keep one."
        )
