"""Counts itemsets in a one-hot frame around its missing cells."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basketry import _kernel
from basketry.compat.mlxtend.errors import MissingKeyError
from basketry.compat.mlxtend.frames import ones
from basketry.model.arrays import Int64s, Lists
from basketry.model.errors import quoted
from basketry.model.rows import Rows
from basketry.model.thresholds import Threshold
from basketry.system.resources import instruction_set, interruptibly


class CellsWithNulls:
    """Of w columns, item i says that column i is true, and item w + i that it is not missing."""

    def __init__(self, df: pd.DataFrame) -> None:
        self.size, self._width = df.shape
        self._cells = np.zeros((self.size, 2 * self._width), bool, order="F")
        self._is_true, self._is_known = np.split(self._cells, 2, axis=1)
        for at, (label, column) in enumerate(df.items()):
            known = np.flatnonzero(column.notna())
            self._is_known[known, at] = True
            self._is_true[known[ones(label, column.to_numpy()[known])], at] = True

    @classmethod
    def for_items(cls, df: pd.DataFrame, items: NDArray[np.object_]) -> CellsWithNulls:
        """The columns of these items in turn. As in mlxtend, integers are positions."""
        if all(isinstance(item, int | np.integer) and 0 <= item < df.shape[1] for item in items):
            return cls(df.iloc[:, items.tolist()])
        if lacking := [item for item in items if item not in df.columns]:
            raise MissingKeyError(f"`df_orig` has no column {quoted(lacking[0])}.")
        return cls(df[items.tolist()])

    def possible_columns(self, min_support: Threshold) -> Lists:
        """For each row, the frequent columns that are true or missing."""
        totals = np.maximum(self._is_known.sum(axis=0), 1)
        is_frequent = min_support.met_by(self._is_true.sum(axis=0), totals)
        return Lists.of_flags((self._is_true | ~self._is_known) & is_frequent)

    def count(self, itemsets: Lists) -> tuple[Int64s, Int64s]:
        """How many rows hold each itemset, and how many miss none of its cells."""
        return self._count(itemsets), self._count(self._known(itemsets))

    def count_where_known(self, itemsets: Lists, known: Lists) -> Int64s:
        """How many rows hold each itemset, and miss no cell of the one beside it."""
        pairs = Rows(antecedent=itemsets, consequent=self._known(known), count=itemsets.lengths)
        return self._count(pairs.itemsets)

    def _known(self, itemsets: Lists) -> Lists:
        return Lists(itemsets.offsets, itemsets.items + np.int32(self._width))

    def _count(self, itemsets: Lists) -> Int64s:
        return interruptibly(lambda: self._counter.count(itemsets))

    @cached_property
    def _counter(self) -> _kernel.Counter:
        return _kernel.Counter([Lists.of_flags(self._cells)], 2 * self._width, instruction_set())
