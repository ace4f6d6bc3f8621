"""Holds a plan against the baskets that it makes of the sample, and asks if they are implausible.

Each doubt names the option that settles it, and is not raised once that option is given.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, compress, takewhile

from basketry.model.errors import InputError, listed, quoted
from basketry.readers.detect.amounts import amount_columns, ends_with_totals
from basketry.readers.detect.keys import may_be_rounded, why_no_item, why_no_key
from basketry.readers.detect.plan import Plan
from basketry.readers.detect.questions import beside_flags
from basketry.readers.detect.sample import Row, Sample, cells_at, is_unique
from basketry.readers.detect.separator import ANY_MARKS, LIST_MARKS, separator_within
from basketry.readers.detect.words import is_flag, is_number_or_date, is_total
from basketry.readers.options import ReadOptions

_UNLIKELY = 0.02
_MANY_ROWS = 10


def check_plan(sample: Sample, plan: Plan, options: ReadOptions) -> tuple[str, ...]:
    """Raises what is implausible, and gives notes on what is only doubtful."""
    checks = {"lines": _of_lines, "onehot": _of_flags, "baskets": _of_baskets}
    return tuple(checks[plan.layout](sample, plan, options)) if plan.layout in checks else ()


def _of_lines(sample: Sample, plan: Plan, options: ReadOptions) -> Iterator[str]:
    assert plan.item is not None
    rows, key, item = sample.rows, plan.keys[0], plan.item
    faults = {
        "basket": (key, not options.basket and why_no_key(rows, key)),
        "item": (item, not options.item and why_no_item(rows, plan.keys, item)),
    }
    for option, (at, fault) in faults.items():
        if fault:
            raise InputError(
                f"In {sample.name}, {quoted(sample.names[at])} is named like the {option}, but it "
                f"{fault}. The columns are {listed(sample.names, 30)}. Name the right one as "
                f"`{option}`."
            )
    for at in plan.keys:
        if may_be_rounded(cells_at(rows, at)):
            yield (
                f"The numbers in {quoted(sample.names[at])} look rounded by a spreadsheet or a "
                "float, which merges baskets. Export or load that column as text."
            )
    if options.layout or plan.list_separator:
        return
    cells, name = cells_at(rows, item), sample.names[item]
    are_single = is_unique(cells_at(rows, key))
    if mark := separator_within(cells, ANY_MARKS if are_single else LIST_MARKS):
        raise InputError(
            f"In {sample.name}, the cells of {quoted(name)} look like lists. If they are, give "
            f"`item_sep={mark!r}`; if each is one item, `layout='lines'`."
        )
    has_spaces = any(" " in cell for cell in cells)
    if are_single and has_spaces and sample.is_plural(item) and not options.basket:
        yield f"No basket repeats at the start. If {name} holds lists, give `item={name!r}`."


def _of_flags(sample: Sample, plan: Plan, options: ReadOptions) -> Iterator[str]:
    rows, columns = sample.rows, plan.item_columns
    if any(sample.names[at] == "Grand Total" for at in columns):
        raise InputError(
            f"{sample.name} is a pivot table with totals, which would count as an item. Turn off "
            "its grand totals, or give `drop='Grand Total'`."
        )
    labels = [] if plan.label is None else cells_at(rows[-1:], plan.label)
    is_labelled = any(is_total(label) or label == plan.total for label in labels)
    if not is_labelled and ends_with_totals(rows, columns):
        raise InputError(
            f"The last row of {sample.name} adds up the others, and would count as a basket. "
            "Remove it, or call it Total in a column of ids."
        )
    if plan.total is not None and plan.label is None and not plan.has_only_flags:
        yield "No column names the rows, so a row of totals would count as a basket."
    if not options.item and (amounts := amount_columns(rows, columns)):
        advice = beside_flags(sample, amounts, () if options.basket else plan.keys)
        if not options.layout:
            raise InputError(f"{advice} If they are quantities of items, give `layout='onehot'`.")
        yield advice


def _of_baskets(sample: Sample, plan: Plan, options: ReadOptions) -> Iterator[str]:
    baskets = _baskets(sample, plan)
    if options.layout or not baskets:
        return
    cells = list(chain.from_iterable(baskets))
    is_mostly_unique = not plan.list_separator and 3 * len(set(cells)) > len(cells)
    marks = ANY_MARKS if len(cells) <= 2 * len(baskets) else LIST_MARKS
    if is_mostly_unique and (mark := separator_within(cells, marks)):
        raise InputError(
            f"In {sample.name}, few cells recur, but their parts do. If the cells are lists, give "
            f"`item_sep={mark!r}`; if each is one item, `layout='baskets'`."
        )
    repeating = sum(not is_unique(basket) for basket in baskets)
    if len(options.item) > 1 and 2 * repeating > len(baskets) >= _MANY_ROWS:
        raise InputError(
            f"In {sample.name}, the same value stands in several of the `item` columns. Give "
            "`layout='table'` if the column is part of the item, and else `layout='baskets'`."
        )
    is_first_guessed = sample.is_text and sample.bare and options.header is None
    if is_first_guessed and options.skip is None and _never_recurs(baskets):
        first = sample.rows[0]
        cause = f"Nothing in the first row of {sample.name} comes again soon: {listed(first)}."
        is_wide = len(first) == max(map(len, sample.rows)) and not sample.spaced
        is_lone_plural = len(first) == 1 and re.fullmatch(r"\w{3,}s", first[0])
        if not (is_wide or is_lone_plural) or len(cells) == len(baskets):
            yield f"{cause} If it is a title, `skip` passes over lines at the top."
        else:
            raise InputError(
                f"{cause} If it names the columns, give `header=True` and `layout='baskets'`, or "
                "name the `item` columns. If it is a title, give `skip`; if a basket, "
                "`header=False`."
            )


def _baskets(sample: Sample, plan: Plan) -> list[Row]:
    left_out = {*plan.keys, *plan.dropped}
    if plan.item is None:
        is_kept = [at not in left_out for at in range(max(map(len, sample.rows), default=0))]
        rows = [list(filter(None, compress(row, is_kept))) for row in sample.rows]
    else:
        rows = [[cell] for cell in cells_at(sample.rows, plan.item)]
    if mark := plan.list_separator:
        split = "," if mark == "[" else mark
        return [[part.strip() for cell in row for part in cell.split(split)] for row in rows]
    return rows


def _never_recurs(baskets: list[Row]) -> bool:
    """Whether the first baskets are all new words, which the others show to be unlikely."""
    first = set(baskets[0])
    if all(is_number_or_date(cell) or is_flag(cell) for cell in first):
        return False
    counts = Counter(chain.from_iterable(map(set, baskets)))
    once = {cell for cell, count in counts.items() if count == 1}
    top = list(takewhile(once.issuperset, baskets))
    others = baskets[len(top) :]
    if not top or len(others) < _MANY_ROWS:
        return False
    if any(len(other) >= len(first) and once.issuperset(other) for other in others):
        return False
    new = len(once.difference(*top))
    return bool(((new + 1) / sum(map(len, others), 1)) ** len(first) < _UNLIKELY)
