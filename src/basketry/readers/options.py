"""The options of `read` that say how a source is laid out. Transforms declare the others."""

import codecs
from dataclasses import dataclass

from basketry.model.errors import OptionError, quoted
from basketry.model.names import option_names
from basketry.model.options import ITEMS, SWITCH, Kind, choice, option, unchecked

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _one_column(name: str, value: object) -> str | None:
    names = option_names(value)
    if len(names) > 1:
        raise OptionError(f"`{name}` names one column, not {len(names)}.")
    return names[0] if names else None


def _separator(name: str, given: object) -> str:
    separator = _SEPARATOR_WORDS.get(str(given).lower(), str(given))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise OptionError(
            f"`{name}` is one ASCII character, or the word tab or space, not {quoted(given)}."
        )
    return separator


def _flag(name: str, given: object) -> bool:
    if not isinstance(given, bool):
        raise OptionError(f"`{name}` is True, False or None, not {given!r}.")
    return given


def _encoding(name: str, given: str) -> str | None:
    """Gives None for UTF-8."""
    try:
        "a".encode(given)
    except (LookupError, ValueError, TypeError):
        raise OptionError(
            f"`{name}` is a name such as cp1252, utf-16 or gbk, not {quoted(given)}."
        ) from None
    codec = codecs.lookup(given).name
    return None if codec in ("utf-8", "utf-8-sig") else codec


COLUMN = Kind("str | int", _one_column, "COLUMN")
COLUMNS = ITEMS._replace(annotation="str | int | Sequence[str | int]", metavar="COLUMN")


@dataclass(frozen=True)
class ReadOptions:
    layout: str | None = option(
        choice("baskets", "lines", "onehot", "table"),
        "What a row is: a basket (baskets), an order line (lines), a flag for each item (onehot) "
        "or a record of attributes (table).",
    )
    basket: tuple[str, ...] = option(COLUMNS, "The column, or columns, that identify a basket.")
    item: str | None = option(
        COLUMN, "The column that holds the item. Without `basket`, it holds lists of items."
    )
    quantity: str | None = option(COLUMN, "Drop the order lines where this column is not above 0.")
    sep: str | None = option(
        Kind("str", _separator, "CHAR"),
        "The character between cells, or the word tab or space. A space stands for any run of "
        "spaces and tabs.",
    )
    header: bool | None = option(Kind("bool", _flag), "Whether a row names the columns.")
    encoding: str | None = option(
        Kind("str", _encoding, "NAME"), "The encoding of text that is not UTF-8, such as cp1252."
    )
    sheet: str | int | None = option(
        Kind("str | int", unchecked, "NAME"),
        "The Excel sheet to read, by name or by position from 0. By default, the first with data.",
    )
    ignore_case: bool = option(SWITCH, "Merge the names that differ only by case.", default=False)
    carried: tuple[tuple[str, str], ...] = ()
    """The columns that transforms need, each after the option that names it."""

    @property
    def named_columns(self) -> list[str]:
        named = (*self.basket, self.item, self.quantity, *(name for _, name in self.carried))
        return [name for name in named if name is not None]
