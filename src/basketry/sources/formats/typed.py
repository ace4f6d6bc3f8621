"""What the formats with typed columns share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import pyarrow as pa

from basketry.model.errors import InputError
from basketry.model.names import as_item, tidy_name
from basketry.model.times import is_utc
from basketry.sources.cells import (
    Column,
    is_list_type,
    is_plain_numbers,
    python_values,
    text_column,
    without_views,
)
from basketry.sources.table import Piece, Pieces, Selection, Table, sample_rows, tidy_row
from basketry.system.resources import Resources

CELLS_IN_A_PIECE = 1 << 21
BYTES_PER_CELL = 8
_BYTES_IN_A_PIECE = 8 << 20
_SINGLE = (str, bytes, int, float)


def rows_in_a_piece(width: int) -> int:
    """Enough rows that the work on a column outweighs the calls that it takes."""
    return max(1 << 12, min(1 << 18, CELLS_IN_A_PIECE // max(width, 1)))


def typed_table(
    name: str,
    labels: Sequence[object],
    first: Sequence[Column],
    scan: Callable[[Selection, Resources], Pieces],
    **more: Any,
) -> Table:
    """`first` has the first cells of each column, and `more` any other fields of the table."""
    if not labels:
        raise InputError(f"{name} has no columns.")
    lists = (
        at
        for at, cells in enumerate(first)
        if (any(map(is_list, cells)) if isinstance(cells, list) else is_list_type(cells.type))
    )
    own = [label for at, label in enumerate(labels) if at not in more.get("index", ())]
    numbered = all(isinstance(label, int) for label in own)
    return Table(
        name,
        tuple(_names(labels)),
        list(map(tidy_row, zip(*map(_sampled_texts, first), strict=True))),
        scan,
        has_names=not numbered or list(labels) != list(range(len(labels))),
        has_integer_names=numbered,
        lists=tuple(lists),
        **more,
    )


def pandas_index(schema: pa.Schema) -> tuple[int, ...]:
    """The columns in which pandas saved an index."""
    names = (schema.pandas_metadata or {}).get("index_columns", [])
    return tuple(at for at, name in enumerate(schema.names) if name in names)


def first_cells(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> list[pa.Array]:
    """The sample of each column. It takes no more batches than it needs."""
    taken, room = [], sample_rows(len(schema))
    for batch in filter(len, batches):
        taken.append(batch.slice(0, room))
        if not (room := room - len(taken[-1])):
            break
    if not taken:
        return [pa.nulls(0, field.type) for field in schema]
    return list((pa.concat_batches(taken) if taken[1:] else taken[0]).columns)


def columns_in_pieces(batches: Iterable[pa.RecordBatch]) -> Iterator[list[Any]]:
    """Each piece gets a dictionary of its own, so small batches are joined."""
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in filter(len, batches):
        waiting.append(batch)
        # Older versions of Arrow have no `nbytes` for a view.
        if (size := size + batch.get_total_buffer_size()) >= _BYTES_IN_A_PIECE:
            yield list(map(without_views, pa.concat_batches(waiting).columns))
            waiting, size = [], 0
    if waiting:
        yield list(map(without_views, pa.concat_batches(waiting).columns))


def pieces_of(name: str, batches: Iterable[pa.RecordBatch]) -> Pieces:
    return (partial(Piece, name, columns) for columns in columns_in_pieces(batches))


def is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _sampled_texts(cells: Column) -> list[str]:
    if isinstance(cells, list):
        return list(map(_text, cells))
    if is_plain_numbers(cells):  # of which a wide table has many, and few that differ
        values = cells.to_pylist()
        return list(map({value: _text(value) for value in set(values)}.__getitem__, values))
    if pa.types.is_timestamp(cells.type):  # as objects, they would make Arrow import pandas
        suffix = "Z" if cells.type.tz and is_utc(cells.type.tz) else ""
        return text_column(cells).renamed(lambda time: time + suffix).to_strings()
    return list(map(_text, python_values(cells)))


def _names(labels: Sequence[object]) -> list[str]:
    """Of several levels, as a pivot table has, the last is the name if it tells columns apart."""
    levels = [
        [name for level in label if (name := tidy_name(str(as_item(level))))] or [""]
        if isinstance(label, tuple)
        else [tidy_name(str(as_item(label)))]
        for label in labels
    ]
    is_enough = len({own[-1] for own in levels}) == len(set(map(tuple, levels)))
    return [own[-1] if is_enough else " / ".join(own) for own in levels]


def _text(value: Any) -> str:
    is_single = isinstance(value, _SINGLE) or not isinstance(value, Iterable)
    return str(as_item(value)) if is_single else "[...]"
