"""Finds the columns that are plainly the date, customer, price, value or quantity."""

import re
from collections.abc import Sequence
from dataclasses import replace

from basketry.model.baskets import PLAIN
from basketry.readers.detect.plan import Plan
from basketry.readers.detect.sample import Sample, cells_at
from basketry.readers.detect.shapes import holds_sizes
from basketry.readers.detect.words import letters_of, role_of
from basketry.readers.options import ReadOptions

_WIDEST_TO_LOOK_AT = 500
_DATE = re.compile(
    r"\d{1,4}([-/.]) ?\d\d?\1 ?\d{1,4}(\D.*)?|\d{8}|.*[A-Za-z]{3}.*\d{4}.*|\d\d?-[A-Za-z]{3}-\d\d"
)
_AMOUNT = re.compile(r"\D{0,5}\d[\d.,' \xa0\u202f]*([eE][-+]?\d+)?\D{0,5}")
_ANY = re.compile(".*", re.DOTALL)
_SALE = "(order|invoice|transaction|trans|purchase|sales?|receipt|bill|bestell|rechnungs|beleg)"
_LINE = "(line|lineitem|item|net|gross)"
# For each option, the form of its cells, and the names of its column from the surest down.
_CLUES: dict[str, tuple[re.Pattern[str], *tuple[str, ...]]] = {
    "date": (
        _DATE,
        f"{_SALE}?(date|datetime|timestamp|time|datum|fecha)|createdat|orderedat",
        ".*(date|time|timestamp)",
    ),
    "customer": (
        _ANY,
        "(customer|member|user|client|shopper|household|kunden?|buyer)(id|no|nr|number|nummer|code|key)",
        "(customer|member|user|client|shopper|household|kunde|buyer)(name|email)?|email|emailbilling",
    ),
    "price": (
        _AMOUNT,
        "(unit|lineitem|selling)price|priceperunit|einzelpreis",
        "(item|product|sales?)?price|itemcost|preis|prix|precio",
    ),
    "value": (
        _AMOUNT,
        f"{_LINE}(total|amount|value|sales|subtotal)|sales(value|amount)?|revenue|totalprice|umsatz",
    ),
}


def plain_columns(sample: Sample, plan: Plan) -> dict[str, str]:
    """A column is plain if it is the only one with such a name and such cells."""
    if sample.bare or len(plan.columns) > _WIDEST_TO_LOOK_AT:
        return {}
    found = {} if plan.quantity is None else {"quantity": plan.columns[plan.quantity]}
    letters = list(map(letters_of, plan.columns))
    for option, (form, *names) in _CLUES.items():
        if option in ("price", "value") and (plan.list_separator or not plan.needs_grouping):
            continue
        for words in names:
            named = [at for at, name in enumerate(letters) if re.fullmatch(words, name)]
            # Many exports have a customer for only some orders, and none at the start.
            named = [
                at
                for at in named
                if at != plan.item and (form is _ANY or _fit(form, cells_at(sample.rows, at)))
            ]
            if option == "customer" and plan.layout == "table":  # a survey may ask for "Household"
                named = [at for at in named if at not in plan.item_columns]
            if len(named) == 1:
                found[option] = plan.columns[named[0]]
            if named:
                break
    return found


def with_carried_if_there(plan: Plan, sample: Sample, options: ReadOptions) -> Plan:
    """Adds the columns that a job would use if the source has them. They change no layout."""
    plain, carried = plain_columns(sample, plan), dict(plan.carried)
    keys = _key_names(plan, sample, options)
    position_of = {name.casefold(): at for at, name in enumerate(plan.columns)}
    for option, name in options.carried_if_there:
        names = [] if sample.bare else [plain.get(option) if name == PLAIN else name]
        is_split_by_key = plan.needs_grouping and "date" not in plain and not sample.bare
        if option == "key" or (option == "basket" and is_split_by_key):
            names = [*keys]
        if option != "value" or "price" not in plain:
            carried |= {
                own: position_of[own.casefold()]
                for own in names
                if own and own.casefold() in position_of
            }
    return replace(plan, carried=carried, plain=plain, key_names=keys)


def _key_names(plan: Plan, sample: Sample, options: ReadOptions) -> tuple[str, ...]:
    """Beside its key, a row may have other ids and its number of items."""
    names = [plan.columns[at] for at in plan.keys]
    if plan.needs_grouping or options.basket:
        return tuple(names)
    if plan.keys[:1] == (0,) and role_of(names[0]) != "key" and holds_sizes(sample.rows, 0):
        del names[0]
    if plan.item is not None:  # beside a column of lists, no other is an item
        names += [name for name in plan.columns if role_of(name) in ("key", "id")]
        names = [name for name in names if name != plan.columns[plan.item]]
    keys = [name for name in names if role_of(name) == "key"]
    return tuple(keys or [name for name in names if role_of(name) != "size"])[:1]


def _fit(form: re.Pattern[str], cells: Sequence[str]) -> bool:
    return 2 * sum(form.fullmatch(cell) is not None for cell in cells) > len(cells)
