"""Finds the header of a text among its first rows. The rows above it are titles."""

import re
from collections.abc import Sequence
from itertools import pairwise

from basketry.readers.detect.sample import Row, Sample, cells_at, is_unique
from basketry.readers.detect.words import (
    is_flag,
    is_number,
    is_number_or_date,
    is_present,
    numbered_name,
    role_of,
)
from basketry.readers.options import ReadOptions

MOST_TITLE_ROWS = 30
_LEAST_ROWS_FOR_DIGITS = 3
_LEAST_ROWS_FOR_REPEATS = 10
_NEARLY_ALL = 0.8


def find_header(sample: Sample, options: ReadOptions) -> int | None:
    rows = sample.rows
    if options.header is False:
        return None
    if (named := row_with_names(rows, options.named_columns)) is not None:
        return named
    widest = _first_full_row(rows)
    searched = rows[: 1 if sample.spaced and not options.layout else MOST_TITLE_ROWS]
    for at, row in enumerate(searched):
        below = [other for other in rows[at + 1 :] if other != row]
        if _has_known_names(row, below, at == 0) or numbered_columns(row, below):
            return at
    row, below = rows[widest], [other for other in rows[widest + 1 :] if other != rows[widest]]
    if _heads_flags(row, below):
        return widest
    if options.header:
        return widest if options.layout in ("table", "onehot") or _is_table(row, below) else 0
    if options.layout in ("table", "onehot"):
        return None if _resembles_its_columns(row, below) else widest
    may_be_table = options.layout == "lines" or not (sample.spaced or options.layout)
    return widest if may_be_table and _differs_from_its_columns(row, below) else None


def row_with_names(rows: Sequence[Row], names: Sequence[str]) -> int | None:
    """The first row that has all the names. Numbers are taken as positions, not looked for."""
    wanted = {name.casefold() for name in names if not name.isdecimal()}
    for at, row in enumerate(rows[:MOST_TITLE_ROWS] if wanted else ()):
        if wanted <= {cell.casefold() for cell in row}:
            return at
    return None


def numbered_columns(row: Row, below: Sequence[Row]) -> list[int]:
    """The columns named `Item 1`, `Item 2` and so on, unless items have such names too."""
    numbered = {at: found for at, name in enumerate(row) if (found := numbered_name(name))}
    numbered = {at: found for at, found in numbered.items() if found != ("unnamed", 0)}
    if len(numbered) < 2:
        return _counting_columns(row, below)
    stem, first = next(iter(numbered.values()))
    if first > 1 or any(b != (stem, a[1] + 1) for a, b in pairwise(numbered.values())):
        return []
    if any(len(other) > len(row) for other in below):
        return []
    names_below = (numbered_name(cell) for other in below for cell in other)
    return [] if any(name and name[0] == stem for name in names_below) else list(numbered)


def _counting_columns(row: Row, below: Sequence[Row]) -> list[int]:
    """As pandas names bare columns: 0, 1, 2, perhaps after the blank name of its index."""
    start = int(bool(row) and not row[0])
    if len(row) < start + 2 or any(name != str(n) for n, name in enumerate(row[start:])):
        return []
    is_plain = start or any(not is_number(cell) for other in below for cell in other if cell)
    return list(range(start, len(row))) if is_plain else []


def _has_known_names(row: Row, below: Sequence[Row], is_first: bool) -> bool:
    if row[0].isdecimal():
        return False
    roles = [role_of(name) for name in row]
    has_key = any(role in ("key", "person", "id") for role in roles)
    is_alone = is_first and len(row) == 1 and roles[0] in ("item", "key")
    if not (is_alone or (has_key and "item" in roles)):
        return False
    known = {name for name, role in zip(row, roles, strict=True) if role and name}
    return all(known.isdisjoint(other) for other in below)


def _first_full_row(rows: Sequence[Row]) -> int:
    """The first row that is as wide as a header must be."""
    widths = sorted(map(len, rows))
    usual = widths[int(_NEARLY_ALL * len(widths))]
    return next((at for at, row in enumerate(rows[:MOST_TITLE_ROWS]) if len(row) >= usual), 0)


def _heads_flags(row: Row, below: Sequence[Row]) -> bool:
    """Whether names stand over flags, or over quantities of which some are 0 or blank."""
    if len(row) < 2 or not below or any(len(other) > len(row) for other in below):
        return False
    start = next((at for at, name in enumerate(row) if not role_of(name)), 0) or int(len(row) > 2)
    distinct = set[str]().union(*(other[start:] for other in below)) - {""}
    if any(is_present(cell) is None for cell in distinct):
        return False
    if not distinct or any(name in distinct for name in row[start:] if not name.isdecimal()):
        return False
    if all(map(is_flag, distinct)) and not all(map(is_flag, row[start:])):
        if all(map(is_number, row)):
            return _is_table(row, below) and len(distinct) > 1
        # Letters such as x and y may be items.
        has_repeats = any(not is_unique(other) for other in below)
        return has_repeats or (
            len(row[start:]) > 1 and _is_table(row, below) and _are_marks(row, distinct)
        )
    is_named = bool(role_of(row[0])) or 2 * sum(map(is_number, row)) < len(row)
    return is_named and all(map(is_number, distinct)) and _is_table(row, below, or_sparse=True)


def _are_marks(row: Row, cells: set[str]) -> bool:
    return all(len(cell) > 1 or cell in "01TF" for cell in cells) and not any(map(is_number, row))


def _is_table(row: Row, below: Sequence[Row], *, or_sparse: bool = False) -> bool:
    if or_sparse and any("" in other for other in below):
        return True
    full = sum(len(other) == len(row) for other in below)
    return len(row) > 1 and full >= _NEARLY_ALL * len(below)


def _resembles_its_columns(row: Row, below: Sequence[Row]) -> bool:
    recurring = sum(name in cells_at(below, at) for at, name in enumerate(row))
    return 2 * recurring >= len(row) or all(map(is_number_or_date, row))


def _differs_from_its_columns(row: Row, below: Sequence[Row]) -> bool:
    """Whether words stand over a column with digits, or new words over columns that repeat."""
    if any(map(is_number_or_date, row)) or not below:
        return False
    if any(name in other for other in below for name in row if name):
        return False
    if not _is_table(row, below, or_sparse=any(map(role_of, row))):
        return False
    columns = [cells_at(below, at) for at in range(len(row))]
    with_digits = [at for at, cells in enumerate(columns) if cells and all(map(_has_digit, cells))]
    if with_digits and len(below) >= _LEAST_ROWS_FOR_DIGITS:
        return any(
            not _has_digit(row[at]) or all(map(is_number, columns[at])) for at in with_digits
        )
    repeats = all(1 < len(set(cells)) <= len(cells) / 2 for cells in columns)
    return (repeats and len(below) >= _LEAST_ROWS_FOR_REPEATS) or sum(
        map(bool, map(role_of, row))
    ) > 1


def _has_digit(cell: str) -> bool:
    return re.search(r"\d", cell) is not None
