"""Delimited text as columns. Arrow parses a block whose rows are all of one width."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa

from basketry import _kernel
from basketry.model.arrays import NO_ITEM, Flags, Lists, Texts, text_scalar, to_arrow, to_numpy
from basketry.model.errors import InputError
from basketry.model.names import BLANKS, tidy_name
from basketry.model.scan_report import Skipped
from basketry.readers.cell_matrix import CellMatrix
from basketry.readers.cells import tidy
from basketry.readers.detect.plan import Plan
from basketry.readers.formats.asides import without_asides
from basketry.readers.formats.quotes import mended
from basketry.readers.formats.text import Dialect, TextBlock, TextFile
from basketry.readers.table import Piece, positions_in
from basketry.system.resources import Resources

_JOINED_ROWS = "Quoted cells whose lines look like rows: {}. `quote='none'` reads them as rows."


_MOST_PLACES = 10


@dataclass(frozen=True)
class CsvPart:
    file: TextFile
    offset: int
    """Where the first row of data starts."""
    columns: list[str]


def scan_csv(
    parts: Sequence[CsvPart],
    dialect: Dialect,
    plan: Plan,
    wanted: Sequence[int],
    resources: Resources,
) -> Iterator[Callable[[], Piece]]:
    for part in parts:
        positions = positions_in(part.file.name, part.columns, plan, wanted)
        for block in part.file.blocks(part.offset, dialect, part.file.block_size(resources)):
            yield partial(_parse, block, dialect, plan, part.columns, positions)


def _parse(
    block: TextBlock, dialect: Dialect, plan: Plan, names: list[str], wanted: list[int]
) -> Piece:
    # A line with no key is skipped anyway. In other layouts, a blank row shows only in all cells.
    read = sorted(set(wanted)) if plan.layout == "lines" else list(range(len(names)))
    skipped = Skipped()
    block, doubtful = mended(block, dialect)
    for cell in (cell for cell in doubtful if cell.is_likely):
        if cell.column in wanted or dialect.separator == "\t":
            raise cell.error(block)
        skipped[_JOINED_ROWS] += 1
    if dialect.comments:
        block = without_asides(block, dialect, skipped)
    places_of = partial(_places_of, block, dialect, wanted)
    if plan.layout == "onehot" and (cells := _parse_matrix(block, dialect, plan, names, wanted)):
        return Piece(block.file.name, cells, skipped, places_of=places_of)
    arrays = _parse_even(block, dialect, len(names), read)
    if arrays is None:
        is_ragged = plan.layout == "baskets" and plan.item is None and 0 in plan.item_columns
        rows = list(_even_rows(block, dialect, len(names), skipped, is_ragged))
        arrays = [Texts.of(row[at] for row in rows).to_arrow() for at in read]
    dropped = np.zeros(len(arrays[0]), bool)
    if plan.header_row is not None:  # files that were joined end to end repeat their header
        dropped |= _rows_of(arrays, [names[at] for at in read])
    if plan.layout != "lines":
        dropped |= _rows_of(arrays, [""] * len(read))
    if dropped.any():
        kept = to_arrow(~dropped)
        arrays = [array.filter(kept) for array in arrays]
    array_at = dict(zip(read, arrays, strict=True))
    return Piece(block.file.name, [array_at[at] for at in wanted], skipped, places_of=places_of)


def _places_of(
    block: TextBlock, dialect: Dialect, wanted: list[int], column: int, cell: str
) -> list[str]:
    at = wanted[column]
    found = (
        number
        for number, cells in block.rows(dialect)
        if cell in map(tidy_name, cells[at : at + 1])
    )
    return list(map(block.place, islice(found, _MOST_PLACES)))


def _parse_matrix(
    block: TextBlock, dialect: Dialect, plan: Plan, names: list[str], wanted: list[int]
) -> CellMatrix | None:
    """For a block with no quotes, whose rows are all as wide as the header."""
    if block.has_quotes or dialect.escape or dialect.separator == " ":
        return None
    lists, texts = _kernel.parse_cells(block.checked(), dialect.separator)
    rows, found = Lists(*lists), Texts(*texts)
    if (rows.lengths != len(names)).any() or tidy(found) is not found:
        return None
    codes, header = rows.flat.reshape(-1, len(names)), Texts.of(names).places_in(found)
    if plan.header_row is not None and (header != NO_ITEM).all():
        codes = codes[(codes != header).any(axis=1)]
    return CellMatrix(codes if wanted == list(range(len(names))) else codes[:, wanted], found)


def _parse_even(
    block: TextBlock, dialect: Dialect, width: int, read: list[int]
) -> list[pa.Array] | None:
    from pyarrow import csv

    data = block.checked()
    if dialect.separator == " " or block.has_padded_quotes:
        return None
    first_line = data[: 1 << 16].tobytes().lstrip(b"\r\n").splitlines()[:1]
    # Rows often end with separators that the header lacks or that were trimmed from it.
    padding = (
        0
        if block.has_quotes
        else max(0, b"".join(first_line).count(dialect.separator.encode()) + 1 - width)
    )
    names = [str(at) for at in range(width + padding)]
    included = [names[at] for at in read] + names[width:]
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote != "none" and '"',
                escape_char=dialect.escape or False,
                newlines_in_values=block.has_quotes,
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(included, pa.large_string()),
                include_columns=included,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    arrays = [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for column in table.columns
    ]
    is_padding_blank = all(len(Texts.from_arrow(array).flat) == 0 for array in arrays[len(read) :])
    return arrays[: len(read)] if is_padding_blank else None


def _even_rows(
    block: TextBlock, dialect: Dialect, width: int, skipped: Skipped, is_ragged: bool
) -> Iterator[list[str]]:
    for number, cells in block.rows(dialect):
        if len(cells) == width:
            yield cells
        elif len(cells) > width:
            if any(map(tidy_name, cells[width:])):
                raise InputError(
                    f"{block.place(number)}, has {len(cells)} cells, but there are {width} "
                    f"columns. Put quotes around a cell that holds {dialect.separator!r}, or "
                    "check `sep`, `quote` and `layout`."
                )
            yield cells
        elif not any(map(tidy_name, cells)):
            continue
        elif is_ragged:
            yield cells + [""] * (width - len(cells))
        elif len(cells) == 1:
            skipped["Rows of a single cell, such as footers, which were skipped: {}."] += 1
        else:
            skipped["Rows with too few cells, whose last cells were taken as blank: {}."] += 1
            yield cells + [""] * (width - len(cells))


def _rows_of(arrays: Sequence[pa.Array], values: Sequence[str]) -> Flags:
    """Where the cells are those values, but for padding."""
    import pyarrow.compute as pc

    flags = np.zeros(len(arrays[0]), bool)
    lengths = np.diff(Texts.from_arrow(arrays[0]).offsets)
    rows = np.flatnonzero(lengths >= len(values[0].encode()))
    for array, value in zip(arrays, values, strict=True):
        if not len(rows):
            break
        cells = array if len(rows) == len(array) else array.take(to_arrow(rows))
        rows = rows[to_numpy(pc.equal(pc.utf8_trim(cells, BLANKS), text_scalar(value)))]
    flags[rows] = True
    return flags
