"""What the name of a column, or the text of a cell, plainly is."""

import re
from functools import lru_cache

_ID = "(id|no|nr|num|number|nummer|code|key|ref|reference|uuid)?"
_ROLES = {
    "key": (
        "(order|salesorder|invoice|transaction|trans|txn|tx|basket|receipt|bill|ticket|cart|session"
        "|sale|purchase|visit|bestell|bestellung|rechnungs?|beleg|bon|commande|facture|pedido"
        f"|factura){_ID}|tid"
    ),
    "person": f"(customer|member|user|client|visitor|shopper|household|kunden?){_ID}",
    "id": "|id|index|row|no|nr|unnamed0|indexlevel0",
    "item": (
        "(line)?(items?|products?|articles?|goods|sku|artikel|produkte?|produits?|productos?)"
        f"({_ID}|ids|names?|title|desc|description|list|purchased|bought)|stockcode|description"
    ),
    "quantity": (
        "(line)?(item|order)?(quantity|qty)(ordered|sold|purchased)?|units|menge|anzahl|cantidad"
    ),
    "size": "size|count|length|n|(n|num|numberof)items|(item|basket)(count|size)",
    "time": ".*(date|time|timestamp)",
}
_NO_LETTER = re.compile(r"[\W_]")
_NUMBERED = re.compile(r"(\D+)(\d+)")
_TOTALS = {"all", "total", "totals", "grandtotal", "sum", "summe", "gesamt", "gesamtergebnis"}
_NUMBER = re.compile(r"([-+\u2212(]?)\s*([\d.,' \xa0]*\d[.,]?)(e[-+]?\d+)?([-)]?)", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b.*|\d\d?:\d\d\b.*")
_YES = {"true", "t", "yes", "y", "x", "wahr", "vrai", "\u2713"}
_NO = {"false", "f", "no", "n", "falsch", "faux", "", "?", "-", "na", "nan", "null"}


def letters_of(name: str) -> str:
    return name if name.isdecimal() else _NO_LETTER.sub("", name.casefold())


@lru_cache(maxsize=4096)
def role_of(name: str) -> str | None:
    if name.isdecimal():
        return None
    letters = letters_of(name)
    if name and not letters and name != "#":
        return None
    return next((role for role, words in _ROLES.items() if re.fullmatch(words, letters)), None)


@lru_cache(maxsize=4096)
def numbered_name(name: str) -> tuple[str, int] | None:
    """`Item 3` as its stem and number."""
    match = (
        _NUMBERED.fullmatch(letters_of(name)) if name[-1:].isdecimal() and len(name) < 30 else None
    )
    return (match[1], int(match[2])) if match else None


def may_name_lists(name: str) -> bool:
    """Whether it is a word such as `items`, `basket` or `transactions`."""
    singular = re.sub(r"(?i)sets?$|\(?s\)?$", "", name)
    return not {role_of(name), role_of(singular)}.isdisjoint(("item", "key"))


def is_total(name: str) -> bool:
    return letters_of(name) in _TOTALS


def is_number(cell: str) -> bool:
    return cell.isdecimal() or _NUMBER.fullmatch(cell) is not None


def is_number_or_date(cell: str) -> bool:
    return is_number(cell) or _DATE.fullmatch(cell) is not None


def is_above_zero(cell: str) -> bool | None:
    """Gives None for what is no number. Only the sign matters, so a decimal comma does no harm."""
    match = _NUMBER.fullmatch(cell)
    if not match:
        return None
    is_zero = not any(int(digit) for digit in match[2] if digit.isdecimal())
    return match[1] in ("", "+") and not (match[4] or is_zero)


def is_flag(cell: str) -> bool:
    return cell in ("0", "1", "0.0", "1.0") or cell.casefold() in _YES or cell.casefold() in _NO


@lru_cache(maxsize=4096)
def is_present(cell: str) -> bool | None:
    """What a cell of a one-hot table says, or None if it is neither a flag nor a quantity."""
    word = cell.casefold()
    return word in _YES if word in _YES or word in _NO else is_above_zero(cell)
