"""Finds the columns that options name."""

from collections.abc import Sequence
from typing import NamedTuple

from basketry.model.errors import OptionError
from basketry.readers.detect.sample import Sample
from basketry.readers.options import ReadOptions


class Named(NamedTuple):
    seen: list[int]
    """The columns that are not dropped. The other fields are places among these."""
    keys: tuple[int, ...]
    items: tuple[int, ...]
    quantity: tuple[int, ...]
    carried: tuple[int, ...]


def find_named(sample: Sample, options: ReadOptions, carried: Sequence[int]) -> Named:
    given = {"basket": options.basket, "item": options.item, "drop": options.drop}
    given["quantity"] = () if options.quantity is None else (options.quantity,)
    found = {
        option: list(dict.fromkeys(sample.find(option, name) for name in names))
        for option, names in given.items()
    }
    for one, other in (("basket", "item"), *((o, "drop") for o in ("basket", "item", "quantity"))):
        if set(found[one]) & set(found[other]):
            raise OptionError(f"`{one}` and `{other}` name the same column.")
    seen = [at for at in range(len(sample.names)) if at not in found["drop"]]
    if not seen:
        raise OptionError(f"`drop` leaves no column of {sample.name}.")
    groups = (found["basket"], found["item"], found["quantity"], carried)
    return Named(seen, *(tuple(seen.index(at) for at in own if at in seen) for own in groups))
