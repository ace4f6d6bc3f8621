"""Rows as Python values, from an iterable or from JSON: lists, or dicts of columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from basketry.model.baskets import Batch
from basketry.model.errors import InputError, listed, quoted
from basketry.readers.cells import Column
from basketry.readers.detect.plan import Plan
from basketry.readers.formats.columns import plan_columns
from basketry.readers.layouts.baskets import batch_of_lists
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource, Piece, Scan
from basketry.system.resources import Resources

RowScanner = Callable[[], Iterable[Any]]
Parts = Mapping[str, RowScanner]
"""The rows of each file, by its name."""

_ROWS_IN_A_PIECE = 1 << 15
_LARGEST_TO_KEEP = 16 << 20


def open_records(
    name: str, first: list[Any], parts: Parts, size: int, options: ReadOptions
) -> OpenedSource:
    """`first` are the first rows, which `parts` give too."""
    filled = [row for row in first if row is not None]
    if filled and all(isinstance(row, Mapping) for row in filled):
        labels = list(dict.fromkeys(chain.from_iterable(filled)))
        plan = plan_columns(name, labels, _by_key(name, filled, labels), options)
        if plan.item is None:  # then every key is a column, and a late one must not be missed
            return _open_with_all_keys(name, first, parts, size, options)
        return OpenedSource(plan, size, partial(_scan, parts, labels, _by_key))
    if options.layout in (None, "baskets") and not options.named_columns and not _are_flags(filled):
        return OpenedSource(Plan("baskets", []), size, scanner=partial(_scan_baskets, parts))

    has_header = options.header or not all(column.isdecimal() for column in options.named_columns)
    lists = [_as_row(name, row) for row in filled]
    fields = getattr(filled[0], "_fields", None) if filled else None
    labels = list(range(max(map(len, lists), default=0)))
    names = list(fields or (lists.pop(0) if has_header and lists else labels))
    plan = plan_columns(name, names, _by_position(name, lists, labels[: len(names)]), options)
    if has_header and not fields:
        top = next(iter(parts))
        parts = {**parts, top: partial(_below_header, parts[top])}
    columns_of = partial(_by_position, width=len(names))
    return OpenedSource(plan, size, partial(_scan, parts, labels[: len(names)], columns_of))


def _open_with_all_keys(
    name: str, first: list[Any], parts: Parts, size: int, options: ReadOptions
) -> OpenedSource:
    """A large file is parsed twice. Other rows are kept, since an iterable gives them only once."""
    if size <= _LARGEST_TO_KEEP:
        parts = {part: partial(iter, list(rows())) for part, rows in parts.items()}
    every = (row for rows in parts.values() for row in rows() if isinstance(row, Mapping))
    labels = list(dict.fromkeys(chain.from_iterable(every)))
    cells = _by_key(name, [row for row in first if row is not None], labels)
    plan = plan_columns(name, labels, cells, options)
    return OpenedSource(plan, size, partial(_scan, parts, labels, _by_key))


def _below_header(rows: RowScanner) -> Iterable[Any]:
    return islice((row for row in rows() if row is not None), 1, None)


def _are_flags(rows: list[Any]) -> bool:
    are_lists = bool(rows) and all(isinstance(row, list | tuple) and row for row in rows)
    return are_lists and all(isinstance(cell, bool) for row in rows for cell in row)


def _runs(rows: Iterable[Any]) -> Iterator[list[Any]]:
    rows = iter(rows)
    while run := list(islice(rows, _ROWS_IN_A_PIECE)):
        yield run


def _scan_baskets(parts: Parts, scan: Scan) -> Iterator[Batch]:
    for run in _runs(chain.from_iterable(rows() for rows in parts.values())):
        yield batch_of_lists(scan, Piece("", [run], scan.report.skipped))


def _scan(
    parts: Parts,
    labels: list[Any],
    columns_of: Callable[[str, list[Any], list[Any]], list[Column]],
    wanted: Sequence[int],
    resources: Resources,
) -> Iterator[Callable[[], Piece]]:
    for name, rows in parts.items():
        for run in _runs(row for row in rows() if row is not None):
            yield partial(Piece, name, columns_of(name, run, [labels[at] for at in wanted]))


def _by_key(name: str, rows: list[Any], keys: list[Any]) -> list[Column]:
    for row in rows:
        if not isinstance(row, Mapping):
            raise InputError(f"In {name}, {quoted(row)} stands among rows with named columns.")
    return [[row.get(key) for row in rows] for key in keys]


def _by_position(
    name: str, rows: list[Any], positions: list[int], width: int | None = None
) -> list[Column]:
    lists = [_as_row(name, row) for row in rows]
    for row in lists:
        if width is not None and len(row) > width:
            raise InputError(f"In {name}, the row {listed(row)} has more than {width} cells.")
    return [[row[at] if at < len(row) else None for row in lists] for at in positions]


def _as_row(name: str, row: Any) -> list[Any]:
    if isinstance(row, str | bytes | Mapping) or not isinstance(row, Iterable):
        raise InputError(f"In {name}, {quoted(row)} stands where a row of cells should.")
    return list(row)
