"""Tables in memory: pandas, Polars, NumPy, SciPy, and whatever gives an Arrow stream."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.model.arrays import Array, Texts, to_arrow
from basketry.model.baskets import Batch
from basketry.model.errors import InputError, OptionError
from basketry.readers.cell_matrix import NumberMatrix
from basketry.readers.cells import Coded, Column, without_views
from basketry.readers.detect.plan import Plan
from basketry.readers.formats.columns import (
    BYTES_PER_CELL,
    first_cells,
    pandas_index,
    plan_columns,
    rows_in_a_piece,
    sample_rows,
)
from basketry.readers.layouts.batches import make_batch
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource, Piece, Scan
from basketry.system.resources import Resources

Matrix = Callable[[slice], Array]
"""Gives some rows of a matrix."""


def open_pandas(name: str, frame: Any, options: ReadOptions) -> OpenedSource:
    """The levels of a named index are columns too, but never items."""
    levels = [at for at, label in enumerate(frame.index.names) if label is not None]
    columns = [frame.index.get_level_values(at).array for at in levels]
    columns += [_cells_of(series) for _, series in frame.items()]
    labels = [*(frame.index.names[at] for at in levels), *frame.columns.tolist()]
    # Under several levels of names, `reset_index` leaves the lower ones blank.
    were_index = [
        at
        for at, label in enumerate(labels)
        if isinstance(label, tuple) and label[-1] == "" and options.layout != "table"
    ]
    index, types = [*range(len(levels)), *were_index], frame.dtypes.tolist()

    def matrix_at(positions: range) -> Matrix | None:
        own = slice(positions.start - len(levels), positions.stop - len(levels))
        if own.start < 0 or len(set(types[own])) > 1 or not _is_numeric(types[own.start]):
            return None
        return lambda rows: frame.iloc[rows, own].to_numpy()

    return open_columns(name, labels, columns, options, index, matrix_at)


def open_numpy(name: str, array: Array, options: ReadOptions) -> OpenedSource:
    def matrix_at(positions: range) -> Matrix | None:
        if type(array) is not np.ndarray or not _is_numeric(array.dtype):
            return None
        return lambda rows: array[rows, positions.start : positions.stop]

    return open_columns(name, list(range(array.shape[1])), list(array.T), options, (), matrix_at)


def open_columns(
    name: str,
    labels: list[Any],
    columns: list[Any],
    options: ReadOptions,
    index: Sequence[int] = (),
    matrix_at: Callable[[range], Matrix | None] = lambda _: None,
) -> OpenedSource:
    """Columns that can be sliced. Only those that the layout needs are ever converted whole.

    `matrix_at` gives neighbouring columns as one matrix, if they are numbers of one type.
    """
    if len(set(map(len, columns))) > 1:
        raise InputError(f"The columns of {name} differ in length.")
    first = [_converted(column[: sample_rows(len(columns))]) for column in columns]
    plan = plan_columns(name, labels, first, options, index)
    items = plan.item_columns if plan.layout == "onehot" else []
    span = range(items[0], items[-1] + 1) if items else range(0)
    matrix = matrix_at(span) if items and len(span) == len(items) else None

    def cells(wanted: Sequence[int], rows: slice) -> Sequence[Column]:
        if matrix and list(wanted[: len(items)]) == items:
            return NumberMatrix(matrix(rows), cells_of_each(wanted[len(items) :], rows))
        return cells_of_each(wanted, rows)

    def cells_of_each(wanted: Sequence[int], rows: slice) -> list[Column]:
        return [_converted(columns[at][rows]) for at in wanted]

    def scan(wanted: Sequence[int], resources: Resources) -> Iterator[Callable[[], Piece]]:
        step = rows_in_a_piece(len(wanted))
        for start in range(0, len(columns[0]), step):
            yield partial(Piece, name, cells(wanted, slice(start, start + step)))

    return OpenedSource(plan, BYTES_PER_CELL * len(columns[0]) * len(columns), scan, one_shot=True)


def open_arrow(name: str, source: Any, options: ReadOptions) -> OpenedSource:
    stream = pa.RecordBatchReader.from_stream(source)
    schema = stream.schema
    batches = (batch for batch in stream if batch.num_rows)
    first = list(islice(batches, 1))
    cells = first_cells(schema, first)
    plan = plan_columns(name, schema.names, cells, options, pandas_index(schema))

    def scan(wanted: Sequence[int], resources: Resources) -> Iterator[Callable[[], Piece]]:
        step = rows_in_a_piece(len(wanted))
        for batch in chain(first, batches):
            for start in range(0, batch.num_rows, step):
                yield partial(
                    Piece,
                    name,
                    [without_views(batch.column(at).slice(start, step)) for at in wanted],
                )

    return OpenedSource(plan, 0, scan, one_shot=True)


def open_sparse(matrix: Any, options: ReadOptions) -> OpenedSource:
    if options.layout not in (None, "onehot") or options.named_columns or matrix.ndim != 2:
        raise OptionError(
            "A sparse matrix is one-hot: a row for each basket, a column for each item."
        )

    def scanner(scan: Scan) -> Iterator[Batch]:
        present = (matrix.tocsr(copy=True) > 0).tocsr()
        step = rows_in_a_piece(1)
        for start in range(0, present.shape[0], step):
            rows = present[start : start + step]
            used, codes = np.unique(rows.indices, return_inverse=True)
            names = Texts.from_arrow(to_arrow(used))
            items = Coded(codes.astype(np.int32), names, integers=True)
            yield make_batch(rows.indptr.astype(np.int64), items, scan)

    return OpenedSource(Plan("onehot", []), 0, scanner=scanner, one_shot=True)


def _cells_of(series: Any) -> Any:
    """NumPy's own arrays convert much faster, but would not take NaN for a missing cell."""
    is_plain = _is_numeric(series.dtype) and series.dtype.kind != "f"
    return series.to_numpy() if is_plain else series.array


def _is_numeric(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf" and dtype.isnative


def _converted(cells: Any) -> Column:
    if isinstance(cells, np.ndarray) and _is_numeric(cells.dtype):
        return to_arrow(cells) if type(cells) is np.ndarray else cells.tolist()
    if isinstance(cells, pa.Array | list):
        return cells
    if type(cells).__module__.startswith("polars"):
        is_foreign = "Int128" in str(cells.dtype) or "Object" in str(cells.dtype)  # to Arrow
        return cells.to_list() if is_foreign else cells.to_arrow()
    if hasattr(cells, "to_dense"):
        return _converted(cells.to_dense())
    if not hasattr(cells, "dtype") or str(cells.dtype) == "object":
        return list(cells)
    try:
        array = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, TypeError):  # categories of mixed types, for one
        return list(cells)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array
