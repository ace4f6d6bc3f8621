"""The figures of rules in other baskets than those that they came from."""

from collections.abc import Callable

import numpy as np

from basketry.model.arrays import Int64s, Lists
from basketry.model.errors import InputError
from basketry.model.rows import ColumnFormat, Rows
from basketry.readers.basket_source import BasketSource

VALIDATION_COLUMNS = {
    "validation_count": ColumnFormat(
        heading="Baskets, checked", meaning="The count in other baskets, used as a check."
    ),
    "validation_confidence": ColumnFormat(
        "percent", "Confidence, checked", "The confidence in those other baskets."
    ),
    "validation_lift": ColumnFormat("number", "Lift, checked", "The lift in those other baskets."),
}


def validated(rules: Rows, count: Callable[[Lists], Int64s], baskets: BasketSource) -> Rows:
    """Adds the columns of validation. `count` counts any itemsets in those baskets."""
    itemsets = Lists.join([rules.itemsets, *rules.sides])
    distinct, first_copies = itemsets.distinct_rows()
    counts = np.zeros(itemsets.size, np.int64)
    counts[distinct] = count(itemsets.take(distinct))
    if rules.size and not counts.any():
        raise InputError(
            f"No basket of {baskets.reading.name} holds either side of any rule. Check that it "
            "is read with the same columns and options."
        )
    both, left, right = counts[first_copies].astype(np.float64).reshape(3, -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = both.astype(np.int64), both / left, both * len(baskets) / (left * right)
    return Rows(rules | dict(zip(VALIDATION_COLUMNS, figures, strict=True)))
