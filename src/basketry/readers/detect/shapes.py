"""What the values in a sample say about its columns."""

from collections import Counter
from collections.abc import Sequence

from basketry.model.errors import InputError
from basketry.readers.detect.sample import Row, Sample, cells_at, count_runs, is_unique
from basketry.readers.detect.words import is_flag, is_number, is_number_or_date, is_present

_FEW_ROWS = 3
_MANY_ROWS = 10
_LEAST_SHARE_ABSENT = 0.2
_NEARLY_ALL = 0.9
_MOST_ID_COLUMNS = 3
_MOST_COLUMNS_OF_LINES = 5

Roles = Sequence[str | None]


def is_key(cells: Sequence[str]) -> bool:
    """Whether the cells look like order numbers: they have digits, and some repeat."""
    return not is_unique(cells) and all(any(map(str.isdigit, cell)) for cell in cells)


def is_onehot(rows: Sequence[Row], columns: Sequence[int], roles: Roles) -> bool:
    """Flags, or quantities of which a fair share are 0 or blank."""
    if not rows or not columns or any(len(row) > len(roles) for row in rows):
        return False
    cells = [row[at] if at < len(row) else "" for row in rows for at in columns]
    distinct = set(cells)
    if distinct == {""} or any(is_present(cell) is None for cell in distinct):
        return False
    if any(roles[at] in ("item", "quantity") for at in columns) and len(columns) < _FEW_ROWS:
        return False
    if all(map(is_flag, distinct)):
        return True
    absent = [cell for cell in cells if not is_present(cell)]
    # Baskets of numbered items also have blanks, but only at the ends of their rows.
    has_gaps = any(absent) or any("" in row for row in rows)
    has_roles = any(roles[at] in ("item", "quantity") for at in columns)
    return has_gaps and not has_roles and len(absent) >= _LEAST_SHARE_ABSENT * len(cells)


def is_bare_onehot(sample: Sample) -> bool:
    """Only 0 and 1, or true and false. In text, two columns of them could be two items."""
    flags = {"0", "1", "0.0", "1.0", "true", "false"}
    if not all(cell.lower() in flags for row in sample.rows for cell in row):
        return False
    widths = set(map(len, sample.rows))
    return len(widths) == 1 and widths.pop() >= (_FEW_ROWS if sample.is_text else 1)


def id_columns(layout: str, rows: Sequence[Row], roles: Roles, names: Sequence[str]) -> list[int]:
    """The named columns that identify or measure a row, and so hold no items."""

    def is_id(at: int) -> bool:
        cells, role = cells_at(rows, at), roles[at]
        if not names[at]:
            return at == 0 or not cells
        if layout == "table":
            return role in ("id", "key") and is_unique(cells)
        if layout == "baskets":
            is_leading = all(roles[:at]) and role != "item" and (len(names) > 1 or role == "id")
            return (is_leading and role is not None) or (at == 0 and holds_sizes(rows, 0))
        is_label = role in ("id", "key", "person", "time", "size") or (
            at == 0 and _are_labels(cells)
        )
        is_plain_id = role in ("id", "key") and is_unique(cells)
        return is_label and (is_plain_id or not all(map(is_flag, cells)))

    return [at for at in range(len(names)) if is_id(at)]


def leading_ids(sample: Sample) -> int:
    """How many columns of ids, dates or sizes stand before the items of bare baskets."""
    rows = sample.rows
    if len(rows) < 2:
        return 0
    count = 0
    while count < _MOST_ID_COLUMNS and all(
        len(r) > count and is_number_or_date(r[count]) for r in rows
    ):
        count += 1
    later = (cell for row in rows for cell in row[count:] if cell)
    first_later = next(later, None)
    if count and first_later and not is_number_or_date(first_later):
        is_ragged = len(set(map(len, rows))) > 1
        first = cells_at(rows, 0)
        is_id = is_unique(first) or holds_sizes(rows, 0) or (is_ragged and len(set(first)) > 1)
        cells = list(later)
        if is_id and 2 * sum(map(is_number, cells)) <= len(cells):
            return count
    if len(rows) >= _MANY_ROWS // 2 and holds_sizes(rows, 0) and len(set(map(len, rows))) > 1:
        raise InputError(
            f"In {sample.name}, each row starts with the number of cells that follow. If that is "
            "the basket's size, give `basket='1'`; if it is an item, `layout='baskets'`."
        )
    return 0


def why_not_baskets(sample: Sample, skipped: int) -> str | None:
    """What makes bare rows of one width look like records."""
    if not sample.rows:
        return None
    [(width, _)] = Counter(map(len, sample.rows)).most_common(1)
    rows = [row[skipped:] for row in sample.rows if len(row) == width]
    is_even = len(rows) >= _NEARLY_ALL * len(sample.rows)
    if len(rows) < _FEW_ROWS or not is_even or width - skipped < 2:
        return None
    if len(rows[0]) == 2 and _is_key_and_item(rows) and not sample.spaced:
        return "its two columns look like order lines"
    if _are_numbered_lines(rows, sample.spaced):
        return "its rows look like order lines"
    if sample.spaced and rows[0][0].isdecimal() and rows[0][-1].isdecimal():
        return None
    columns = [cells_at(rows, at) for at in range(len(rows[0]))]
    shares = [sum(map(is_number_or_date, cells)) / len(cells) for cells in columns if cells]
    if max(shares) == 1 and min(shares) < 0.5 and not sample.spaced:
        return "some of its columns are numbers or dates while others are text"
    repeating = sum(not is_unique([cell for cell in row if cell]) for row in rows)
    is_telling = len(rows) >= _MANY_ROWS or any(row.count("0") > 1 for row in rows)
    if is_telling and repeating > _NEARLY_ALL * len(rows) and not sample.spaced:
        return "the same value stands in several of its columns"
    return None


def notes_on_bare_baskets(sample: Sample, skipped: int) -> tuple[str, ...]:
    rows = sample.rows
    if skipped:
        columns = "column is" if skipped == 1 else f"{skipped} columns are"
        return (
            f"The first {columns} taken as ids or sizes. `layout='baskets'` reads them as items.",
        )
    if len(rows) < _MANY_ROWS // 2:
        return ()
    if all(len(row) == 2 for row in rows) and _is_key_and_item(rows):
        return (
            "Every row has two items. If they are an order and its item, give `layout='lines'`.",
        )
    first = cells_at(rows, 0)
    if _are_labels(first) and all(any(map(str.isdigit, cell)) for cell in first):
        return ("No first item repeats. If the first column holds ids, give `basket='1'`.",)
    return ()


def _are_numbered_lines(rows: Sequence[Row], is_spaced: bool) -> bool:
    """Whether an early column has many keys, each in one run, or a column is far narrower.

    Sorted baskets look like that too, but their rows ascend or their columns share their values.
    """
    width = len(rows[0])
    if len(rows) < _MANY_ROWS or width < _FEW_ROWS:
        return False
    if all(map(_ascends, rows)):
        return False
    columns = [cells_at(rows, at) for at in range(min(width, _MOST_COLUMNS_OF_LINES))]
    uses = Counter(cell for cells in columns for cell in set(cells))
    are_shared = all(
        3 * sum(uses[c] > 1 for c in set(cells)) >= len(set(cells)) for cells in columns
    )
    if are_shared and all(map(is_unique, rows)):
        return False
    for cells in columns[:_MOST_ID_COLUMNS]:
        runs = count_runs(cells)
        if _MANY_ROWS // 2 <= runs == len(set(cells)) <= 0.8 * len(cells) and is_key(cells):
            return True
    sizes = [len(set(cells)) for cells in columns]
    are_numbers = all(is_number_or_date(cell) for cells in columns for cell in cells)
    is_narrow = width <= _MOST_COLUMNS_OF_LINES and 1 < min(sizes) <= max(sizes) / 4
    return are_numbers and is_narrow and not is_spaced


def _ascends(row: Row) -> bool:
    if not (all(map(str.isdecimal, row)) and max(map(len, row)) < 20):
        return False
    numbers = list(map(int, row))
    return numbers == sorted(set(numbers))


def _is_key_and_item(rows: Sequence[Row]) -> bool:
    """Whether the first column repeats, with a vocabulary of its own or in runs."""
    keys, items = cells_at(rows, 0), cells_at(rows, 1)
    distinct = set(keys)
    if len(distinct) < 2 or not is_key(keys):
        return False
    in_runs = count_runs(keys) == len(distinct) and len(distinct) >= _FEW_ROWS
    return in_runs or (distinct.isdisjoint(items) and len(rows) >= _MANY_ROWS)


def _are_labels(cells: Sequence[str]) -> bool:
    """Whether no cell repeats, and that cannot be chance among a few small quantities."""
    is_text = any(is_present(cell) is None for cell in cells)
    return is_unique(cells) and (len(cells) >= _MANY_ROWS // 2 or is_text) and len(cells) > 1


def holds_sizes(rows: Sequence[Row], at: int) -> bool:
    return all(row[at : at + 1] == [str(sum(map(bool, row[at + 1 :])))] for row in rows)
