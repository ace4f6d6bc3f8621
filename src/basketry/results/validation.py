"""Recounts rules in other baskets."""

from __future__ import annotations

from contextlib import closing
from dataclasses import replace

import numpy as np

from basketry import _kernel
from basketry.algorithms.counting import recount
from basketry.core.arrays import Lists, RuleCounts, offsets_of
from basketry.core.baskets import Baskets
from basketry.core.errors import InputError
from basketry.core.figures import Figures
from basketry.core.resources import Resources
from basketry.engines import choose_engine, open_engine, read_anywhere
from basketry.readers.options import ReadOptions
from basketry.results.base import Origin

VALIDATION = ("validation_count", "validation_confidence", "validation_lift")


def validated(origin: Origin, rules: RuleCounts, source: object) -> tuple[Origin, RuleCounts]:
    ignore_case = bool(origin.settings.get("ignore_case")) and not isinstance(source, Baskets)
    baskets = read_anywhere(source, ReadOptions(ignore_case=ignore_case))
    itemsets = Lists.join([_both_sides(rules), rules.antecedents.lists, rules.consequents.lists])
    first_rows = _kernel.ItemsetIndex(itemsets).find(itemsets)
    distinct = np.flatnonzero(first_rows == np.arange(itemsets.size))
    counts = np.zeros(itemsets.size, np.int64)
    resources = Resources.of(progress=None)
    with (
        resources.progress,
        closing(open_engine(choose_engine(None, baskets), resources)) as engine,
    ):
        counts[distinct] = recount(
            itemsets.take(distinct), origin.items, baskets, engine, resources, Figures("auto")
        )
    if rules.size and not counts.any():
        raise InputError(
            f"No basket of {baskets._reading.name} holds either side of any rule. Check that it "
            "is read with the same columns and options."
        )
    both, left, right = counts[first_rows].astype(np.float64).reshape(3, -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        figures = np.column_stack([both, both / left, both * len(baskets) / (left * right)])
    origin = replace(origin, files=(*origin.files, *baskets._reading.files))
    return origin.with_settings(validation_baskets=len(baskets)), rules._replace(validation=figures)


def _both_sides(rules: RuleCounts) -> Lists:
    sides = Lists.join([rules.antecedents.lists, rules.consequents.lists])
    items = sides.take(np.arange(2 * rules.size).reshape(2, -1).T.ravel()).items
    labels = np.arange(items.max(initial=-1) + 1, dtype=np.int32)
    return Lists(offsets_of(rules.lengths), items).recode_as_sets(labels, len(labels))
