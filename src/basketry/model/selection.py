"""Finds the nth greatest of more 64-bit integers than one machine holds."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from basketry.model.arrays import Int64s
from basketry.model.survey import Survey

_BINS = 1 << 16


class Extent(NamedTuple):
    size: int
    least: int
    most: int


def extent_of(numbers: Survey[Int64s], start: int) -> Extent:
    """The count and the bounds of the numbers from `start` on."""

    def total(parts: Iterable[Extent]) -> Extent:
        sizes, leasts, mosts = zip(Extent(0, 2**63, -(2**63)), *parts, strict=True)
        return Extent(sum(sizes), min(leasts), max(mosts))

    def of_partition(parts: Iterable[Int64s]) -> Extent:
        kept = filter(len, (own[own >= start] for own in parts))
        return total(Extent(len(own), int(own.min()), int(own.max())) for own in kept)

    return total(numbers.ask(of_partition))


def nth_greatest(numbers: Survey[Int64s], extent: Extent, n: int) -> int:
    """Counts from 1, among the numbers of that extent. Up to four histograms narrow it down."""
    _, least, most = extent
    while least < most:
        width = (most - least) // _BINS + 1
        counts = np.sum(numbers.ask(partial(_histogram, least, most, width)), axis=0)
        from_here_on = np.cumsum(counts[::-1])[::-1]
        found = int(np.flatnonzero(from_here_on >= n)[-1])
        n -= int(from_here_on[found] - counts[found])
        least += found * width
        most = min(most, least + width - 1)
    return least


def _histogram(least: int, most: int, width: int, parts: Iterable[Int64s]) -> Int64s:
    counts = np.zeros(_BINS, np.int64)
    for numbers in parts:
        np.add.at(counts, (numbers[(numbers >= least) & (numbers <= most)] - least) // width, 1)
    return counts
