"""Which character stands between the cells of a text, or between the items in a cell."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from basketry.model.errors import InputError, quoted
from basketry.readers.detect.plan import BRACKETS
from basketry.readers.detect.words import role_of

# The rarer a character is in names, the more its presence means.
_CANDIDATES = "\t;|,"
LIST_MARKS = "|;,"
ANY_MARKS = LIST_MARKS + "\t/+&: "
IN_BRACKETS = re.compile(
    r"(?:frozenset|set|list|tuple|array|c)\((?:([\[{(].*[\]})])(?:,\s*dtype=.*)?|(.*))\)"
    r"|(\[.*\]|\{.*\}|\(.*\))",
    re.DOTALL,
)
"""A printed list. Its groups are the brackets within a call, a call's items, and bare brackets."""
_QUOTED = re.compile(r'(?:^|(?<=[\t;|, ]))"[^"]*(?:""[^"]*)*"', re.MULTILINE)
_INTEGERS = re.compile(r"[\d \t]*")
_LEAST_SHARE_OF_LINES = 0.1
_LEAST_SHARE_OF_LISTS = 0.25
_LEAST_SHARE_OF_SHARED_PARTS = 0.3
_LEAST_LISTS = 5
_NEARLY_ALL = 0.9


def is_integers(line: str) -> bool:
    return _INTEGERS.fullmatch(line) is not None


def find_separator(name: str, text: str, item_separator: str | None = None) -> str:
    """A space stands for any run of spaces and tabs."""
    unquoted = _QUOTED.sub('""', text) if '"' in text else text
    lines = [line for line in map(str.strip, unquoted.replace("\r", "\n").split("\n")) if line]
    body = lines[len(lines) // 2 :]
    if all(map(is_integers, body)) and any(
        " " in line.replace(" \t", "").replace("\t ", "") for line in body
    ):
        return " "
    if "\t" not in text and len(lines) > 1 and all(map(IN_BRACKETS.fullmatch, lines[1:])):
        return "\t"  # any that is absent keeps each list whole
    if item_separator and item_separator != " ":
        apart = [line.replace(item_separator, "_") for line in lines]
        if _commonest(apart)[1] > _NEARLY_ALL:
            lines = apart
        elif not any(mark in item_separator for mark in _CANDIDATES) or len(item_separator) > 1:
            return _commonest(apart)[0] or "\t"
    lines = [re.sub(r"(?<=[;|,])\t+", "", line) for line in lines] if "\t" in text else lines
    separator, share = _commonest(lines)
    if separator is None:
        return "," if item_separator == " " or _is_one_quoted_column(lines, text) else " "
    if other := _separator_of_header(lines, separator) or _evener_separator(lines, separator):
        return other
    spaced = sum(" " in line for line in lines) / len(lines)
    if share < _LEAST_SHARE_OF_LINES and spaced > 0.5 and separator != "\t":
        raise InputError(
            f"In {name}, most lines have spaces and only a few have {quoted(separator)}. "
            f"Say which stands between items: `sep='space'` or `sep={separator!r}`."
        )
    return " " if separator == "\t" and share < _LEAST_SHARE_OF_LINES else separator


def find_list_separator(cells: Sequence[str]) -> str | None:
    """What splits these cells into items: a character, BRACKETS, or None."""
    filled = [cell for cell in cells if cell]
    if are_printed_lists(filled):
        return BRACKETS
    if mark := separator_within(filled, LIST_MARKS):
        return mark
    separator, share = _commonest(filled)
    if share >= _LEAST_SHARE_OF_LISTS:
        return separator
    return " " if all(map(is_integers, filled)) and any(" " in cell for cell in filled) else None


def are_printed_lists(cells: Sequence[str]) -> bool:
    """A few cells may be a bare item, or a word such as nan."""
    return sum(IN_BRACKETS.fullmatch(cell) is not None for cell in cells) > 0.75 * len(cells)


def separator_within(cells: Sequence[str], marks: str) -> str | None:
    """The mark at which cells fall into items: parts that stand first in one and later in another.

    The parts of names such as `Tea, green` or `Shirt | red | M` keep their places.
    """
    distinct = set(cells)
    for mark in filter("".join(distinct).__contains__, marks):
        split = ([part.strip() for part in cell.split(mark) if part.strip()] for cell in distinct)
        lists = [parts for parts in split if len(parts) > 1]
        if len(lists) < max(_LEAST_LISTS, len(distinct) / 4) or len(set(map(len, lists))) < 2:
            continue
        first, later = {parts[0] for parts in lists}, [p for parts in lists for p in parts[1:]]
        is_shared = sum(map(first.__contains__, later)) >= _LEAST_SHARE_OF_SHARED_PARTS * len(later)
        if is_shared and (mark in LIST_MARKS or len(first.union(later)) < len(distinct)):
            return mark
    return None


def _is_one_quoted_column(lines: Sequence[str], text: str) -> bool:
    others = [line for line in lines if line != '""']
    if len(others) == len(lines):
        return False
    holds_lists = any(mark in text for mark in _CANDIDATES) and '""' not in "".join(others)
    return holds_lists or not any(" " in line for line in others)


def _evener_separator(lines: Sequence[str], commonest: str) -> str | None:
    """Columns give each line the same number of one mark, and the lists in a cell do not."""
    lines = lines[next(at for at, line in enumerate(lines) if commonest in line) :]

    def is_even(mark: str) -> bool:
        [(count, times)] = Counter(line.count(mark) for line in lines).most_common(1)
        return 0 < count == lines[0].count(mark) and times >= _NEARLY_ALL * len(lines)

    if len(lines) < _LEAST_LISTS or is_even(commonest):
        return None
    return next(filter(is_even, _CANDIDATES), None)


def _separator_of_header(lines: Sequence[str], commonest: str) -> str | None:
    """Under `Order,Items`, a semicolon is part of a cell, however many lines have one."""
    for line in takewhile(lambda line: commonest not in line, lines):
        for mark in _CANDIDATES:
            names_items = mark in line and "item" in map(role_of, line.split(mark))
            if names_items and 2 * sum(mark in other for other in lines) > len(lines):
                return mark
    return None


def _commonest(lines: Sequence[str]) -> tuple[str | None, float]:
    """The first candidate that is in nearly as many lines as any other, and its share of them."""
    counts = {mark: sum(mark in line for line in lines) for mark in _CANDIDATES}
    most = max(counts.values())
    if not most:
        return None, 0.0
    separator = next(mark for mark, count in counts.items() if 2 * count > most)
    return separator, counts[separator] / len(lines)
