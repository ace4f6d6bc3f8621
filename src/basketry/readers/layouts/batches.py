"""What the layouts share: the last step to a `Batch`, and the scan of a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from basketry.core.arrays import NO_ITEM, Int32s, Int64s, Lists, Texts
from basketry.core.baskets import Batch, Skipped
from basketry.core.resources import Resources
from basketry.readers.cells import Coded, renumber, tidy
from basketry.readers.options import ReadOptions
from basketry.readers.table import Piece, Table

Output = TypeVar("Output")

_MOST_NAMES_TO_COMPARE = 100_000
_MOST_RESPELLED = 100


def item_codes(names: Texts, options: ReadOptions) -> tuple[Int32s, Texts]:
    """Tidies and merges names. Those that are blank or excluded get NO_ITEM."""
    tidied, changes = tidy(names, ignore_case=options.ignore_case), options.changes
    if (
        tidied is not names
        and names.size <= _MOST_NAMES_TO_COMPARE
        and len(changes.respelled) < _MOST_RESPELLED
    ):
        pairs = zip(names.to_strings(), tidied.to_strings(), strict=True)
        changes.respelled.update(written for written, name in pairs if name and name != written)
    codes, kept = renumber(tidied, options.exclude)
    if options.exclude:
        changes.excluded.update(tidied.take(np.flatnonzero(codes == NO_ITEM)).to_strings())
    return codes, kept


def make_batch(offsets: Int64s, items: Coded, options: ReadOptions) -> Batch:
    codes, names = item_codes(items.names, options)
    return Batch(Lists(offsets, items.codes).recode(codes), names, items.integers)


def side_by_side(columns: Sequence[Coded], options: ReadOptions) -> Batch:
    """A basket for each row, of its cell in each column."""
    cells = Coded.join(columns)
    by_row = np.ascontiguousarray(cells.codes.reshape(len(columns), -1).T)
    lists = Lists.of_equal_length(by_row)
    return make_batch(lists.offsets, cells._replace(codes=lists.items), options)


def scan_table(
    table: Table,
    wanted: Sequence[int],
    convert: Callable[[Piece], Output],
    resources: Resources,
    skipped: Skipped,
) -> Iterator[Output]:
    def work(load: Callable[[], Piece]) -> tuple[Output, Skipped]:
        piece = load()
        return convert(piece), piece.skipped

    for output, counts in resources.map(work, table(wanted, resources)):
        skipped.update(counts)
        yield output
