"""A batch of baskets, how their source was read, and the base of the transforms that change one."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from basketry.model.arrays import NO_ITEM, Array, Block, Int32s, Lists, Texts
from basketry.model.columns import Columns, columns_from_block, columns_to_block
from basketry.model.errors import LimitError, format_size, quoted
from basketry.model.scan_report import ScanReport

_LONGEST_NAME = 64 << 10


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
        lines = self.line_columns and self.line_columns.where(codes[self.baskets.flat] != NO_ITEM)
        return replace(self, baskets=self.baskets.recode(codes), names=names, line_columns=lines)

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

    @property
    def ignore_case(self) -> bool:
        return bool(self.choices.get("ignore_case"))

    def describe(self) -> str:
        choices = ", ".join(f"`{name}={value!r}`" for name, value in self.choices.items())
        return f"{self.name} as {self.layout}" + (f" ({choices})" if choices else "")


class Transform(ABC):
    """A step from baskets to baskets. It is a dataclass whose fields are options of `read`.

    It sees one batch at a time, on this machine or in a cluster's task.
    """

    order: ClassVar[int]
    """Transforms run in rising order. docs/architecture.md lists those that are in use."""

    @abstractmethod
    def apply(self, batch: Batch, report: ScanReport) -> Batch: ...

    def prepared(self, reading: Reading) -> Self:
        """The transform to run, once the source has been opened and before it is scanned."""
        return self

    def source_columns(self) -> Sequence[tuple[str, str]]:
        """The source's columns that `apply` needs, as (option, column). The column is the key.

        Each comes as a `TextColumn`: with the lines for order lines, and else with the baskets.
        """
        return ()

    def item_columns(self, names: Texts) -> Columns:
        """Columns to keep with these frequent items, such as their category."""
        return Columns()

    def notes(self, report: ScanReport) -> Sequence[str]:
        """What to tell the user once all the baskets have been scanned."""
        return ()


def transformed(
    batches: Iterable[Batch], transforms: Sequence[Transform], report: ScanReport
) -> Iterator[Batch]:
    """Applies the transforms, and counts the baskets that come out in the report."""
    for batch in batches:
        for transform in transforms:
            batch = transform.apply(batch, report)
        _check_names(batch.names)
        report.baskets += batch.baskets.size
        yield batch


def _check_names(names: Texts) -> None:
    lengths = np.diff(names.offsets)
    if lengths.max(initial=0) > _LONGEST_NAME:
        (name,) = names.take(np.array([lengths.argmax()])).to_strings()
        raise LimitError(
            f"The item {quoted(name)} is longer than the limit of {format_size(_LONGEST_NAME)} for "
            "a name. Check `sep` and `item`."
        )
