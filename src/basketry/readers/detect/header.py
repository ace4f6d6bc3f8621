"""Finds the header of a text among its first rows. The rows above it are titles."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from basketry.model.names import is_placeholder
from basketry.readers.detect.exports import is_result, shop_columns
from basketry.readers.detect.sample import Row, Sample, cells_at, is_unique
from basketry.readers.detect.words import (
    is_flag,
    is_number,
    is_number_or_date,
    is_present,
    may_name_lists,
    numbered_name,
    role_of,
)
from basketry.readers.options import ReadOptions

MOST_TITLE_ROWS = 30
_LEAST_ROWS_FOR_DIGITS = 3
_LEAST_ROWS_FOR_REPEATS = 10
_NEARLY_ALL = 0.8
_ITEM_STEM = re.compile("item|product|article|sku|col|column|v|x|c|field|unnamed")
_UNIT = re.compile(r"[(\[].*|.*[%/°€$£].*|[kmc]?[gmls]|years?|yrs?|pcs|units?|eur|usd|gbp", re.I)


def find_header(sample: Sample, options: ReadOptions) -> int | None:
    rows = sample.rows
    if options.header is False:
        return None
    if (named := row_with_names(rows, options.named_columns)) is not None:
        return named
    widest = _first_full_row(rows)
    searched = rows[: 1 if sample.spaced and not options.layout else MOST_TITLE_ROWS]
    if len(rows[0]) == 1 and _names_baskets(rows[0][0], rows[1:]):
        later = find_header(replace(sample, rows=rows[1:]), ReadOptions()) if rows[1:] else None
        return 0 if later is None else later + 1  # or else it is a title, such as Sales
    for at, row in enumerate(searched):
        below = [other for other in rows[at + 1 :] if other != row]
        if _has_known_names(row, below) or numbered_columns(row, below):
            return at
    row, below = rows[widest], [other for other in rows[widest + 1 :] if other != rows[widest]]
    if _heads_flags(row, below) or (has_units(row, below) and not sample.spaced):
        return widest
    if options.header:
        return widest if options.layout in ("table", "onehot") or _is_table(row, below) else 0
    if options.layout in ("table", "onehot"):
        return None if _resembles_its_columns(row, below) else widest
    may_be_table = options.layout == "lines" or not (sample.spaced or options.layout)
    is_unlike = may_be_table and (
        _differs_from_its_columns(row, below) or _heads_most_flags(row, below)
    )
    return widest if is_unlike else None


def row_with_names(rows: Sequence[Row], names: Sequence[str]) -> int | None:
    """The first row that has all the names. Numbers are taken as positions, not looked for."""
    wanted = {name.casefold() for name in names if not name.isdecimal()}
    for at, row in enumerate(rows[:MOST_TITLE_ROWS] if wanted else ()):
        if wanted <= {cell.casefold() for cell in row}:
            return at
    return None


def has_units(header: Row, rows: Sequence[Row]) -> bool:
    """Whether the first of the rows has words such as kg, where all the others have numbers."""
    if len(rows) <= _LEAST_ROWS_FOR_DIGITS or any(map(is_number_or_date, [*rows[0], *header])):
        return False
    units, *below = rows
    if len(units) > len(header) or not is_unique(header):
        return False
    # Without either sign, it could as well be the header, under a title that is as wide.
    looks_like_units = not is_unique(units) or "" in units or any(map(_UNIT.fullmatch, units))
    is_under_known_names = "item" in map(role_of, header) and not any(map(_has_digit, units))
    if not (looks_like_units or is_under_known_names):
        return False
    words = [at for at, unit in enumerate(units) if not (is_flag(unit) or is_placeholder(unit))]
    columns = [cells_at(below, at) for at in words]
    over_numbers = sum(
        len(cells) >= _LEAST_ROWS_FOR_DIGITS
        and all(is_number_or_date(cell) or is_flag(cell) or is_placeholder(cell) for cell in cells)
        for cells in columns
    )
    is_new = not any(units[at] in cells for at, cells in zip(words, columns, strict=True))
    least = 1 if is_under_known_names or len(words) == 1 else 2
    return is_new and over_numbers >= least and _is_table(header, below, or_sparse=True)


def numbered_columns(row: Row, below: Sequence[Row]) -> list[int]:
    """The columns named `Item 1`, `Item 2` and so on, unless items have such names too."""
    words = ((at, name) for at, name in enumerate(row) if not name.isdecimal())
    named = {at: found for at, name in words if (found := numbered_name(name))}
    named = {at: found for at, found in named.items() if found != ("unnamed", 0)}
    named = dict(sorted(named.items(), key=lambda column: column[1]))
    numbered = {at: found for at, found in named.items() if _ITEM_STEM.fullmatch(found[0])}
    if len(numbered) < 2 and len(named) > 1:
        [(commonest, _)] = Counter(stem for stem, _ in named.values()).most_common(1)
        alike = {at: found for at, found in named.items() if found[0] == commonest}
        is_lines = "item" in map(role_of, row) and len(alike) < len(row) / 2
        numbered = alike if not is_lines and _hold_baskets(below, list(alike)) else {}
    if len(numbered) < 2:
        return _counting_columns(row, below)
    stem, first = next(iter(numbered.values()))
    if first > 1 or any(b != (stem, a[1] + 1) for a, b in pairwise(numbered.values())):
        return []
    if any(len(other) > len(row) for other in below):
        return []
    names_below = (numbered_name(cell) for other in below for cell in other)
    if any(name and name[0] == stem for name in names_below):
        return []
    # pandas calls columns of one name Item, Item.1 and Item.2.
    before = min(numbered) - 1
    is_first = before >= 0 and row[before + 1] == f"{row[before]}.1"
    return [before] * is_first + list(numbered)


def _hold_baskets(rows: Sequence[Row], columns: Sequence[int]) -> bool:
    """Whether the columns are filled from the left, with the same names, each once in a row.

    The answers to Q1 and Q2 repeat in a row, and Address 1 has nothing in common with Address 2.
    """
    baskets = [[row[at] for at in columns if at < len(row) and row[at]] for row in rows]
    regular = sum(
        is_unique(basket) and all(at < len(row) and row[at] for at in columns[: len(basket)])
        for row, basket in zip(rows, baskets, strict=True)
    )
    later = {item for basket in baskets for item in basket[1:]}
    is_shared = not later.isdisjoint(basket[0] for basket in baskets if basket)
    is_ragged = len(set(map(len, baskets))) > 1
    is_words = not all(is_number(item) or is_flag(item) for item in later)
    return is_shared and (is_ragged or is_words) and regular >= _NEARLY_ALL * len(rows)


def _counting_columns(row: Row, below: Sequence[Row]) -> list[int]:
    """As pandas names bare columns: 0, 1, 2, perhaps after the blank name of its index."""
    start = int(bool(row) and not row[0])
    if len(row) < start + 2 or any(name != str(n) for n, name in enumerate(row[start:])):
        return []
    is_plain = start or any(not is_number(cell) for other in below for cell in other if cell)
    return list(range(start, len(row))) if is_plain else []


def _has_known_names(row: Row, below: Sequence[Row]) -> bool:
    if row[0].isdecimal():
        return False
    roles = [role_of(name) for name in row]
    if is_result(row) or (any(roles) and shop_columns(row)):
        return True
    if "item" not in roles or not any(role in ("key", "person", "id") for role in roles):
        return False
    known = {name for name, role in zip(row, roles, strict=True) if role and name}
    return all(known.isdisjoint(other) for other in below)


def _names_baskets(name: str, below: Sequence[Row]) -> bool:
    """Whether it is a word such as `items` or `transactions`, and no item."""
    return may_name_lists(name) and not any(name in row and len(row) > 1 for row in below)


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


def _heads_most_flags(row: Row, below: Sequence[Row]) -> bool:
    """Whether words stand over flags, in spite of a column of remarks or a row of totals."""
    if len(below) < _LEAST_ROWS_FOR_REPEATS or any(map(is_number_or_date, row)):
        return False
    columns = (cells_at(below, at) for at, name in enumerate(row) if not is_flag(name))
    least = _NEARLY_ALL * len(below)
    of_flags = sum(len(cells) > least and sum(map(is_flag, cells)) > least for cells in columns)
    return 2 * of_flags > len(row) > 2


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
