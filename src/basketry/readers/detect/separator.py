"""Which character stands between the cells of a text, or between the items in a cell."""

import re
from collections.abc import Sequence
from itertools import takewhile

from basketry.model.errors import InputError, quoted
from basketry.readers.detect.words import role_of

# The rarer a character is in names, the more its presence means.
_CANDIDATES = "\t;|,"
_QUOTED = re.compile(r'(?:^|(?<=[\t;|, ]))"[^"]*(?:""[^"]*)*"', re.MULTILINE)
_INTEGERS = re.compile(r"[\d \t]*")
_LEAST_SHARE_OF_LINES = 0.1
_LEAST_SHARE_OF_LISTS = 0.25


def is_integers(line: str) -> bool:
    return _INTEGERS.fullmatch(line) is not None


def find_separator(name: str, text: str) -> str:
    """A space stands for any run of spaces and tabs."""
    unquoted = _QUOTED.sub('""', text) if '"' in text else text
    lines = [line for line in map(str.strip, re.split("[\r\n]+", unquoted)) if line]
    body = lines[len(lines) // 2 :]
    if all(map(is_integers, body)) and any(
        " " in line.replace(" \t", "").replace("\t ", "") for line in body
    ):
        return " "
    lines = [re.sub(r"(?<=[;|,])\t+", "", line) for line in lines] if "\t" in text else lines
    separator, share = _commonest(lines)
    if separator is None:
        is_one_quoted_column = '""' in lines and not any(" " in line for line in lines)
        return "," if is_one_quoted_column else " "
    if by_header := _separator_of_header(lines, separator):
        return by_header
    spaced = sum(" " in line for line in lines) / len(lines)
    if share < _LEAST_SHARE_OF_LINES and spaced > 0.5 and separator != "\t":
        raise InputError(
            f"In {name}, most lines have spaces and only a few have {quoted(separator)}. "
            f"Say which stands between items: `sep='space'` or `sep={separator!r}`."
        )
    return " " if separator == "\t" and share < _LEAST_SHARE_OF_LINES else separator


def find_list_separator(cells: Sequence[str]) -> str | None:
    """What splits these cells into items: a character, "[" for bracketed lists, or None."""
    filled = [cell for cell in cells if cell]
    if filled and all(cell[0] + cell[-1] in ("[]", "{}", "()") for cell in filled):
        return "["
    separator, share = _commonest(filled)
    if share >= _LEAST_SHARE_OF_LISTS:
        return separator
    return " " if all(map(is_integers, filled)) and any(" " in cell for cell in filled) else None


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
