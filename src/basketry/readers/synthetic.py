"""Synthetic baskets, made a batch at a time on each scan."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from basketry import _kernel
from basketry.core.arrays import Floats, Int32s, Lists, Texts, to_arrow
from basketry.core.baskets import Baskets, Batch, Reading, Skipped
from basketry.core.errors import OptionError, check_choice
from basketry.core.resources import Resources
from basketry.core.thresholds import whole_number

KINDS = ("quest", "divisors")
_ITEMS_IN_A_BATCH = 1 << 19
_BYTES_PER_ITEM = 6
_MOST_NUMBER = 2**31 - 2
_MOST_PATTERN_ITEMS = 10_000_000


@dataclass(frozen=True)
class Quest:
    """Baskets filled with patterns, some more popular than others, each with items missing."""

    items: int
    mean_size: float
    patterns: int
    pattern_size: float
    correlation: float
    noise: float
    seed: int

    def __post_init__(self) -> None:
        for option, least in (("items", 1), ("patterns", 1), ("seed", 0)):
            object.__setattr__(self, option, whole_number(option, getattr(self, option), least))
        _check_range("items", self.items, 1, _MOST_NUMBER)
        _check_range("mean_size", self.mean_size, 1, _ITEMS_IN_A_BATCH)
        _check_range("pattern_size", self.pattern_size, 1, _ITEMS_IN_A_BATCH)
        _check_range("patterns", self.patterns, 1, int(_MOST_PATTERN_ITEMS / self.pattern_size))
        _check_range("correlation", self.correlation, 0, 1)
        _check_range("noise", self.noise, 0, 1)

    @cached_property
    def planted(self) -> tuple[Lists, Floats, Floats]:
        """The patterns, the chance of each, and the chance that each keeps one of its items."""
        random = np.random.default_rng([self.seed, 0])
        patterns: list[list[int]] = [[]]
        for size in 1 + random.poisson(self.pattern_size - 1, self.patterns):
            shared = min(round(size * min(1, random.exponential(self.correlation))), size - 1)
            inherited = random.permutation(patterns[-1])[:shared].tolist()
            new = random.integers(1, self.items + 1, size - len(inherited)).tolist()
            patterns.append(sorted({*inherited, *new}))
        weights = random.exponential(size=self.patterns)
        kept = np.clip(random.normal(0.8, 0.1, self.patterns), 0.3, 1)
        return Lists.of(patterns[1:]), weights / weights.sum(), kept

    def lines(self, start: int, stop: int) -> tuple[Int32s, Int32s]:
        random = np.random.default_rng([self.seed, 1 + start])
        patterns, chances, kept = self.planted
        rows = np.arange(stop - start, dtype=np.int32)
        # One single item in every basket, since text cannot hold an empty one.
        more = self.mean_size - 1
        singles = min(more, max(0.0, self.mean_size * self.noise - 1))
        items_per_pattern = float((patterns.lengths * kept * chances).sum())
        owners = np.repeat(rows, random.poisson((more - singles) / items_per_pattern, len(rows)))
        chosen = random.choice(self.patterns, len(owners), p=chances)
        planted = patterns.take(chosen)
        is_kept = random.random(len(planted.items)) < np.repeat(kept[chosen], planted.lengths)
        single_owners = np.repeat(rows, 1 + random.poisson(singles, len(rows)))
        # Item n is drawn in proportion to 1 / (n + offset), so that none is in every basket.
        offset = 2 * self.mean_size
        drawn = offset * ((1 + self.items / offset) ** random.random(len(single_owners)) - 1)
        return (
            np.concatenate([np.repeat(owners, planted.lengths)[is_kept], single_owners]),
            np.concatenate(
                [planted.items[is_kept], np.minimum(1 + drawn, self.items).astype(np.int32)]
            ),
        )


def generate(kind: str, total: int, shape: Quest) -> Baskets:
    check_choice("kind", kind, KINDS)
    total = whole_number("baskets", total)
    if kind == "divisors":
        _check_range("baskets", total, 1, _MOST_NUMBER)
    mean_size = shape.mean_size if kind == "quest" else 1 + math.log(total)
    step = max(1, int(_ITEMS_IN_A_BATCH / mean_size))
    lines = shape.lines if kind == "quest" else _divisor_lines

    def batch(start: int) -> Batch:
        stop = min(start + step, total)
        owners, items = lines(start, stop)
        names, codes = np.unique(items, return_inverse=True)
        lists = Lists(*_kernel.group_lines(owners, codes.astype(np.int32), stop - start))
        sets = lists.recode_as_sets(np.arange(len(names), dtype=np.int32), len(names))
        return Batch(sets, Texts.from_arrow(to_arrow(names)), integers=True)

    def scan(resources: Resources, skipped: Skipped) -> Iterator[Batch]:
        return resources.map(batch, range(0, total, step))

    size = int(total * mean_size * _BYTES_PER_ITEM)
    return Baskets(Reading(f"synthetic {kind} data", "baskets", size=size), scan)


def _divisor_lines(start: int, stop: int) -> tuple[Int32s, Int32s]:
    """Of the numbers above `start`, up to `stop`. Each small divisor brings its large partner."""
    owners, items = [], []
    for divisor in range(1, math.isqrt(stop) + 1):
        partners = np.arange(
            max(divisor, start // divisor + 1), stop // divisor + 1, dtype=np.int32
        )
        owners += [partners * divisor - (start + 1)] * 2
        items += [np.full_like(partners, divisor), partners]
    return np.concatenate(owners), np.concatenate(items)


def _check_range(option: str, value: object, least: float, most: float) -> None:
    if not isinstance(value, numbers.Real) or not least <= float(value) <= most:
        raise OptionError(f"`{option}` is a number from {least:,} to {most:,}, not {value!r}.")
