"""The notes on a threshold that was chosen, and on what would fill an empty result."""

import math
from dataclasses import replace

import numpy as np

from basketry.model.baskets import Reading
from basketry.model.errors import listed
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.notes import Note
from basketry.results.origin import Origin
from basketry.values.charges import are_charges

SPLITS_DO_NOT_SUIT_SON = Note(
    "splits_do_not_suit_son",
    "The input's own splits do not suit `algorithm='son'`, so it took three more jobs to deal the "
    "baskets into chunks. docs/hadoop.md says which splits do.",
)


def chosen(min_count: int, total: int, unit: str = "baskets") -> Note:
    return Note(
        "threshold_chosen",
        f"No threshold was given, so `min_count={min_count}` was chosen "
        f"({100 * min_count / total:.3g}% of the {unit}).",
    )


def nothing_is_frequent(best_count: int, total: int) -> str:
    if best_count == 0:
        return "There are no items in the input."
    return (
        f"Nothing is frequent: the best support is {best_count / total:.4g}. "
        f"`min_count={best_count}` gives something."
    )


def lower_the_threshold(best_count: int | None, total: int, wanted: ItemsetOptions) -> str:
    """`best_count` is the highest among itemsets of the wanted items and length, if known."""
    if best_count == 0 and wanted.min_length == 2 and not wanted.containing:
        return "No basket has two items, so no threshold gives one."
    if best_count == 0:
        return "No basket holds such an itemset, so no threshold gives one."
    if best_count is None or (best_count >= wanted.least_count(total) and wanted.has_threshold):
        return "Change the threshold, the `target`, `min_length` or `max_length`."
    return (
        f"The best support is {best_count / total:.4g}: `min_count={best_count}` gives something."
    )


def no_rule_is_strong(confidence: float, lift: float) -> str:
    best_lift = f", and the best lift `min_lift={math.floor(100 * lift) / 100}`" if lift else ""
    return (
        "No rule meets the thresholds. At this support, the best confidence would pass "
        f"`min_confidence={math.floor(1000 * confidence) / 1000}`{best_lift}."
    )


def saying_what_is_left_out(origin: Origin) -> Origin:
    """For the jobs that put baskets in order."""
    codes = ("baskets_without_customer", "baskets_without_date")
    notes = (
        Note(n.code, f"{n} They are left out.") if n.code in codes else n for n in origin.notes
    )
    return replace(origin, notes=tuple(notes))


def with_charges_aside(origin: Origin, reading: Reading) -> Origin:
    """Only order lines with money have charges. Elsewhere, `shipping` may be a page."""
    if reading.layout != "lines" or reading.roles.keys().isdisjoint(("price", "value")):
        return origin
    names = origin.items.names
    if not (charges := names.take(np.flatnonzero(are_charges(names))).to_strings()):
        return origin
    text = (
        f"Taken for charges and not products: {listed(charges)}. They are counted, but left out "
        "of offers and of the short list."
    )
    return origin.with_settings(charges=charges).with_notes([Note("charges", text)])
