"""The options of `read`, checked once."""

from __future__ import annotations

import codecs
from dataclasses import dataclass, field

from basketry.core.errors import OptionError, check_choice, quoted
from basketry.core.names import NameChanges, option_names

LAYOUTS = ("baskets", "lines", "onehot", "table")
_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadOptions:
    layout: str | None = None
    basket: tuple[str, ...] = ()
    item: str | None = None
    quantity: str | None = None
    sep: str | None = None
    header: bool | None = None
    encoding: str | None = None
    """None for UTF-8."""
    sheet: str | int | None = None
    exclude: tuple[str, ...] = ()
    ignore_case: bool = False
    changes: NameChanges = field(default_factory=NameChanges, compare=False)

    @classmethod
    def of(
        cls,
        *,
        layout: str | None = None,
        basket: object = None,
        item: object = None,
        quantity: object = None,
        sep: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        sheet: str | int | None = None,
        exclude: object = None,
        ignore_case: bool = False,
    ) -> ReadOptions:
        if layout is not None:
            check_choice("layout", layout, LAYOUTS)
        if not isinstance(header, bool | None):
            raise OptionError(f"`header` is True, False or None, not {header!r}.")
        return cls(
            layout,
            option_names(basket),
            _one_column("item", item),
            _one_column("quantity", quantity),
            _separator(sep),
            header,
            _encoding(encoding),
            sheet,
            option_names(exclude, ignore_case=ignore_case),
            bool(ignore_case),
        )

    @property
    def named_columns(self) -> list[str]:
        return [*self.basket, *(name for name in (self.item, self.quantity) if name is not None)]


def _one_column(option: str, value: object) -> str | None:
    names = option_names(value)
    if len(names) > 1:
        raise OptionError(f"`{option}` names one column, not {len(names)}.")
    return names[0] if names else None


def _separator(given: str | None) -> str | None:
    if given is None:
        return None
    separator = _SEPARATOR_WORDS.get(str(given).lower(), str(given))
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise OptionError(
            f"`sep` is one ASCII character, or the word tab or space, not {quoted(given)}."
        )
    return separator


def _encoding(given: str | None) -> str | None:
    if given is None:
        return None
    try:
        "a".encode(given)
    except (LookupError, ValueError, TypeError):
        raise OptionError(
            f"`encoding` is a name such as cp1252, utf-16 or gbk, not {quoted(given)}."
        ) from None
    name = codecs.lookup(given).name
    return None if name in ("utf-8", "utf-8-sig") else name
