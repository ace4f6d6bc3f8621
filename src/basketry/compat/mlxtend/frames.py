"""One-hot frames as baskets of column positions, and lists of positions as frozensets."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basketry import _kernel
from basketry.compat.mlxtend.errors import BadValueError
from basketry.model.arrays import Array, Lists, Texts, to_arrow
from basketry.model.baskets import Batch, Reading
from basketry.model.errors import quoted
from basketry.readers.basket_source import BasketSource

Positions = NDArray[np.integer[Any]]


def check_frame(df: object, wanted: str) -> None:
    if not isinstance(df, pd.DataFrame):
        raise BadValueError(f"`df` is a pandas DataFrame {wanted}, not a {type(df).__name__}.")


def baskets_of(df: pd.DataFrame) -> BasketSource:
    """Positions stand for the items, so that any label survives: a tuple, or " a" beside "a"."""
    rows, columns = (cells.astype(np.int32) for cells in _present_cells(df))
    lists = Lists(*_kernel.group_lines(rows, columns, len(df)))
    batch = Batch(lists, Texts.from_arrow(to_arrow(np.arange(df.shape[1]))), integers=True)
    return BasketSource(Reading("a DataFrame", "onehot"), lambda *_: [batch])


def frozensets(lists: Lists, labels: NDArray[np.object_]) -> NDArray[np.object_]:
    """The lists of one length are a matrix, whose rows become sets with no loop in Python."""
    sets, lengths = np.empty(lists.size, object), lists.lengths
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        columns = labels[lists.take(rows).flat].reshape(-1, length).T.tolist()
        sets[rows] = np.fromiter(map(frozenset, zip(*columns, strict=True)), object, len(rows))
    return sets


def _present_cells(df: pd.DataFrame) -> tuple[Positions, Positions]:
    if set(df.dtypes) <= {np.dtype(bool)}:
        # In the order of memory, whichever that is.
        cells = df.to_numpy(bool)
        if cells.flags.f_contiguous:
            columns, rows = np.divmod(np.flatnonzero(cells.T), len(df))
        else:
            rows, columns = np.divmod(np.flatnonzero(cells), df.shape[1])
        return rows, columns
    found = [_present_rows(label, column) for label, column in df.items()]
    return np.concatenate(found), np.repeat(np.arange(len(found)), list(map(len, found)))


def _present_rows(label: object, column: pd.Series) -> Positions:
    cells = column.array
    if isinstance(column.dtype, pd.SparseDtype) and _is_zero(column.dtype.fill_value):
        rows: Positions = cells.sp_index.to_int_index().indices
        return rows[_ones(label, cells.sp_values)]
    return _ones(label, column.to_numpy())


def _is_zero(value: object) -> bool:
    return not pd.isna(value) and value == 0


def _ones(label: object, cells: Array) -> Positions:
    if pd.isna(cells).any():
        raise BadValueError(
            f"The column {quoted(label)} has missing values. To take them as absent, pass "
            "df.fillna(False).astype(bool)."
        )
    rows = np.flatnonzero(cells != 0)
    if len(others := cells[rows][cells[rows] != 1]):
        raise BadValueError(
            f"The column {quoted(label)} holds {quoted(others[0])}, but a cell is True, False, 0 "
            "or 1. For quantities pass df > 0; basketry.mine reads other layouts as they are."
        )
    return rows
