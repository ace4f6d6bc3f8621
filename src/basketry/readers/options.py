"""The options of `read` that say how a source is laid out. Transforms declare the others."""

import codecs
from dataclasses import dataclass

from basketry.model.errors import OptionError, quoted
from basketry.model.names import option_names
from basketry.model.options import COUNT_FROM_ZERO, ITEMS, SWITCH, Kind, choice, option, unchecked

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


def _item_separator(name: str, given: object) -> str:
    if not isinstance(given, str) or not given:
        raise OptionError(f"`{name}` is some text, or the word tab or space, not {given!r}.")
    return _SEPARATOR_WORDS.get(given.lower(), given)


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
    item: tuple[str, ...] = option(
        COLUMNS,
        "The column, or columns, that hold the items. Without `basket`, one column holds lists.",
    )
    drop: tuple[str, ...] = option(COLUMNS, "The columns to ignore.")
    quantity: str | None = option(COLUMN, "Drop the order lines where this column is not above 0.")
    sep: str | None = option(
        Kind("str", _separator, "CHAR"),
        "The character between cells, or the word tab or space. A space stands for any run of "
        "spaces and tabs.",
    )
    item_sep: str | None = option(
        Kind("str", _item_separator, "TEXT"),
        "What separates the items in a cell that holds a list.",
    )
    quote: str | None = option(
        choice("double", "backslash", "none"),
        "How text has a quote within a quoted cell: doubled (double, the default) or after a "
        "backslash (backslash). With none, a quote is a character like any other.",
    )
    header: bool | None = option(Kind("bool", _flag), "Whether a row names the columns.")
    skip: int | None = option(COUNT_FROM_ZERO, "How many lines at the top to pass over.")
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
    carried_if_there: tuple[tuple[str, str], ...] = ()
    """As `carried`, for columns that the source may lack. A name may be PLAIN."""

    @property
    def named_columns(self) -> list[str]:
        carried = (name for _, name in self.carried)
        named = (*self.basket, *self.item, *self.drop, self.quantity, *carried)
        return [name for name in named if name is not None]
