"""A batch of baskets, and how their source was read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from basketry.model.arrays import NO_ITEM, Array, Block, Flags, Int32s, Lists, Texts, offsets_of
from basketry.model.columns import Columns, TextColumn, columns_from_block, columns_to_block
from basketry.model.survey import Survey
from basketry.model.typed_columns import as_text

# The columns that transforms make. No column of a source has such a name.
TIME = "\0time"
"""Each basket's time in microseconds since 1970, or NO_TIME."""
CUSTOMER = "\0customer"
"""Whose each basket is, as text that is blank where that is unknown."""
STRATUM = "\0stratum"
"""A number for each basket, which is the same for baskets that are alike."""
KEY_HASH = "\0key"
"""A hash of each basket's key."""
KEY = "\0key text"
"""Each basket's key, as text."""
VALUE = "\0value"
"""Each line's value."""
IS_REFUND = "\0refund"
"""The lines that `quantity` drops. A reader that carries columns leaves that to a transform."""
NOTE = "\0note "
"""Before a note's text: what each row adds to its count, unless `where` removes the row."""
POSITION = "\0position"
"""Each basket's place in the source, from 0, where a cluster has worked that out."""
PLAIN = "\0plain"
"""Stands for the column that is plainly the one for an option, if there is one."""


@dataclass(frozen=True)
class Batch:
    """Some baskets, numbered by a dictionary of their own, so that batches are independent.

    Each entry of a basket is a *line*, and a basket may repeat an item. Names are distinct and
    always text. A source's items are integers only if `integers` is true in every batch.
    """

    baskets: Lists
    names: Texts
    integers: bool = False
    basket_columns: Columns = field(default_factory=Columns)
    """A value for each basket, such as its date."""
    line_columns: Columns = field(default_factory=Columns)
    """A value for each entry of `baskets.flat`, such as its price."""

    @property
    def owners(self) -> Int32s:
        """The basket of each line."""
        return np.repeat(np.arange(self.baskets.size, dtype=np.int32), self.baskets.lengths)

    def column(self, name: str) -> Array | TextColumn:
        """A source's column of the lines, or else of the baskets. It may be a typed one."""
        columns = self.line_columns if name in self.line_columns else self.basket_columns
        found: Array | TextColumn = columns[name]
        return found

    def cells(self, column: str) -> TextColumn:
        """The same column as text."""
        return as_text(self.column(column))

    def first_cells(self, column: str, is_blank: Flags | None = None) -> TextColumn:
        """A column of text with a cell for each basket: the first that is not blank.

        `is_blank` flags the names to pass over. A basket with no other has a new, last name.
        """
        cells = self.cells(column)
        is_blank = cells.is_blank if is_blank is None else is_blank
        is_of_lines = column in self.line_columns
        offsets = self.baskets.trimmed().offsets if is_of_lines else np.arange(len(cells.codes) + 1)
        first = offsets[:-1]
        if is_blank.any():
            filled = np.append(np.flatnonzero(~is_blank[cells.codes]), offsets[-1])
            first = filled[np.searchsorted(filled, first)]
        first = np.where(first < offsets[1:], first, offsets[-1])
        codes = np.append(cells.codes, np.int32(cells.names.size))
        return TextColumn(codes[first], Texts.join([cells.names, Texts.of([""])]))

    def with_basket_column(self, name: str, column: Any) -> Batch:
        return replace(self, basket_columns=Columns(self.basket_columns | {name: column}))

    def with_line_column(self, name: str, column: Any) -> Batch:
        return replace(self, line_columns=Columns(self.line_columns | {name: column}))

    def keep_lines(self, kept: Flags) -> Batch:
        """The other lines are as if never there, so a basket that has none left goes too."""
        if kept.all():
            return self
        offsets = offsets_of(kept)[self.baskets.trimmed().offsets]
        is_left = np.diff(offsets) > 0
        baskets = Lists(offsets[np.append(True, is_left)], self.baskets.flat[kept])
        columns = self.basket_columns.where(is_left), self.line_columns.where(kept)
        return Batch(baskets, self.names, self.integers, *columns)

    def with_items(self, items: Sequence[TextColumn]) -> Batch:
        """Puts these in place of each line's item, as a line each."""
        joined, times = TextColumn.join(items), len(items)
        codes = np.ascontiguousarray(joined.codes.reshape(times, -1).T).ravel()
        lines = self.line_columns
        if times > 1:
            lines = lines.take(np.arange(len(codes)) // times)
        baskets = Lists(self.baskets.trimmed().offsets * times, codes)
        return Batch(baskets, joined.names, False, self.basket_columns, lines)

    def without(self, names: Sequence[str]) -> Batch:
        """Drops the lines of those items. Their baskets stay."""
        is_kept = ~self.names.is_among(names)
        if is_kept.all():
            return self
        codes = np.where(is_kept, np.cumsum(is_kept) - 1, NO_ITEM).astype(np.int32)
        return self.renamed(codes, self.names.take(np.flatnonzero(is_kept)))

    def take(self, positions: Array) -> Batch:
        """The baskets at these positions, with their columns."""
        lines = self.line_columns
        if lines:
            offsets, items = self.baskets.trimmed()
            numbers = Lists(offsets, np.arange(len(items), dtype=np.int32))
            lines = lines.take(numbers.take(positions).items)
        baskets, columns = self.baskets.take(positions), self.basket_columns.take(positions)
        return Batch(baskets, self.names, self.integers, columns, lines)

    def renamed(self, codes: Int32s, names: Texts) -> Batch:
        """Item i becomes `codes[i]` of the new names. With NO_ITEM, its lines are dropped."""
        baskets, lines = self.baskets.recode(codes), self.line_columns
        if lines and len(baskets.flat) < len(self.baskets.flat):
            lines = lines.where((codes != NO_ITEM).take(self.baskets.flat))
        return replace(self, baskets=baskets, names=names, line_columns=lines)

    def to_block(self) -> Block:
        columns = columns_to_block(self.basket_columns, self.line_columns)
        return (*self.baskets, *self.names, np.array([self.integers]), *columns)

    @classmethod
    def of(cls, given: Batch | Block) -> Batch:
        """A source gives batches, and a round that made a smaller source gives their blocks."""
        if isinstance(given, Batch):
            return given
        baskets, names, integers = Lists(*given[:2]), Texts(*given[2:4]), bool(given[4][0])
        return cls(baskets, names, integers, *columns_from_block(given[5:]))


def cells_of(survey: Survey[Batch], column: str) -> Survey[TextColumn]:
    return survey.through(lambda batches: (batch.cells(column) for batch in batches))


def text_parts(survey: Survey[Batch], column: str) -> Survey[TextColumn]:
    """The parts of a column that are text, and so show how its dates or amounts are written."""
    return survey.through(
        lambda batches: (own for b in batches if isinstance(own := b.column(column), TextColumn))
    )


class NamedColumn(NamedTuple):
    option: str
    name: str
    """As the user gave it, or PLAIN."""
    is_optional: bool = False


@dataclass(frozen=True)
class Reading:
    """How a source was understood."""

    name: str
    layout: str
    choices: dict[str, Any] = field(default_factory=dict)
    """The options of `read` that spell out what was given or worked out."""
    notes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    size: int = 0
    """Roughly how many bytes the source would take as text."""
    columns: tuple[str, ...] = ()
    """The names of all the source's columns."""
    carried: Mapping[str, str] = field(default_factory=dict)
    """The source's own name for each column that travels with the baskets, by its key."""
    plain: Mapping[str, str] = field(default_factory=dict)
    """The column that is plainly the `date`, `customer`, `price`, `value` or `quantity`."""
    keys: tuple[str, ...] = ()
    """The columns whose values tell one basket from another."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """The options of `read` that the user gave."""

    @property
    def ignore_case(self) -> bool:
        return bool(self.choices.get("ignore_case"))

    @property
    def has_semicolons(self) -> bool:
        """Files of semicolons mostly write decimals with a comma."""
        return self.choices.get("sep") == ";"

    def key_of(self, column: NamedColumn) -> str | None:
        """The key in a batch of a column that was asked for, or None if the source lacks it."""
        key = self.plain.get(column.option) if column.name == PLAIN else column.name
        return key if key in self.carried else None

    def describe(self) -> str:
        choices = ", ".join(f"`{name}={value!r}`" for name, value in self.choices.items())
        return f"{self.name} as {self.layout}" + (f" ({choices})" if choices else "")
