"""Whether the cells of a column bear out its name, as the basket or the item of order lines."""

import re
from collections import defaultdict
from collections.abc import Sequence

from basketry.readers.detect.sample import Row, cells_at, count_runs

_MANY_ROWS = 10
_FEW_VALUES = 5
_LINES_OF_A_CATEGORY = 25
_MONEY = re.compile(r"\D{0,3}\d+[.,](0[1-9]|[1-9]\d?)\D{0,3}")
_DIGITS_OF_A_FLOAT = 15


def why_no_key(rows: Sequence[Row], at: int) -> str | None:
    cells = cells_at(rows, at)
    if rows and not cells:
        return "is blank at the start"
    if len(rows) < _MANY_ROWS:
        return None
    if 2 * len(cells) < len(rows):
        return "is blank on most lines, which would be skipped"
    if 2 * sum(_MONEY.fullmatch(cell) is not None for cell in cells) > len(cells):
        return "holds amounts"
    distinct = set(cells)
    is_few = len(distinct) <= min(_FEW_VALUES, len(cells) // _LINES_OF_A_CATEGORY)
    are_long_baskets = 1 < len(distinct) == count_runs(cells)
    if is_few and not are_long_baskets and not re.search(r"\d", "".join(distinct)):
        return "holds only a few words, as a category does"
    return None


def why_no_item(rows: Sequence[Row], keys: Sequence[int], at: int) -> str | None:
    cells = cells_at(rows, at)
    if len(rows) < _MANY_ROWS:
        return None
    if not cells:
        return "is blank at the start"
    if not keys or not all(map(str.isdecimal, cells)):
        return None
    baskets = defaultdict(list)
    for row in rows:
        if max(at, *keys) < len(row) and row[at]:
            baskets[tuple(row[key] for key in keys)].append(row[at])
    longest = max(baskets.values(), key=len, default=[])
    counts_up = all(basket == longest[: len(basket)] for basket in baskets.values())
    is_telling = len(baskets) >= _MANY_ROWS and len(set(map(len, baskets.values()))) > 2
    return "numbers the lines of each basket" if counts_up and is_telling else None


def may_be_rounded(cells: Sequence[str]) -> bool:
    """Whether numbers too long for a float all end as they would after being one."""
    long = {cell for cell in cells if cell.isdecimal() and _DIGITS_OF_A_FLOAT < len(cell) < 40}
    if len(long) > 2 and not any(cell[_DIGITS_OF_A_FLOAT:].strip("0") for cell in long):
        return True
    inexact = [int(cell) for cell in long if int(cell) > 2**53]
    return len(inexact) > 2 and all(number == float(number) for number in inexact)
