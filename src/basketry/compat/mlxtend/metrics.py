"""Rules from a frame of supports. It does not tell N, so the measures are computed on shares."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from basketry import _kernel
from basketry.analysis.rule_making import rule_sides
from basketry.compat.mlxtend.errors import BadValueError, MissingKeyError
from basketry.compat.mlxtend.frames import frozensets
from basketry.compat.mlxtend.nulls import CellsWithNulls
from basketry.model.arrays import Floats, Int64s, Lists, offsets_of
from basketry.model.errors import listed
from basketry.model.options import UNBOUNDED
from basketry.system.resources import interruptibly

_ROUNDING = 8 * np.finfo(float).eps
_AS_COUNTS = 2.0**62  # the kernel divides counts, and only their ratios matter
_RULES_IN_A_PIECE = 1 << 20


class Shares(NamedTuple):
    both: Floats
    left: Floats
    right: Floats
    confidence: Floats
    reverse_confidence: Floats
    complete: Floats
    """The share of the rows that miss no cell of the rule."""

    @classmethod
    def of(cls, known: Known, rows: Int64s, cells: CellsWithNulls | None) -> Shares:
        """`rows` has the rows of the rules' itemsets, antecedents and consequents."""
        both, left, right = known.supports[rows]
        if cells is None:
            return cls(both, left, right, both / left, both / right, np.ones(len(both)))
        whole, antecedents, consequents = map(known.lists.take, rows)
        counts, totals = cells.count(whole)
        with np.errstate(divide="ignore", invalid="ignore"):
            forward = counts / cells.count_where_known(antecedents, whole)
            backward = counts / cells.count_where_known(consequents, whole)
        return cls(both, left, right, forward, backward, totals / cells.size)

    @property
    def leverage(self) -> Floats:
        return self.both - self.left * self.right


def _ratio(above: Floats, below: Floats, *, otherwise: float) -> Floats:
    ratios: Floats = np.divide(above, below, out=np.full(len(above), otherwise), where=below != 0)
    return ratios


METRICS: dict[str, Callable[[Shares], Floats]] = {
    "antecedent support": lambda s: s.left,
    "consequent support": lambda s: s.right,
    "support": lambda s: s.both,
    "confidence": lambda s: s.confidence,
    "lift": lambda s: s.confidence / s.right,
    "representativity": lambda s: s.complete,
    "leverage": lambda s: s.leverage,
    "conviction": lambda s: _ratio(1 - s.right, 1 - s.confidence, otherwise=np.inf),
    "zhangs_metric": lambda s: _ratio(
        s.leverage, np.maximum(s.both * (1 - s.left), s.left * (s.right - s.both)), otherwise=0.0
    ),
    "jaccard": lambda s: s.both / (s.left + s.right - s.both),
    "certainty": lambda s: _ratio(s.confidence - s.right, 1 - s.right, otherwise=0.0),
    "kulczynski": lambda s: (s.confidence + s.reverse_confidence) / 2,
}


class Known(NamedTuple):
    """Distinct itemsets, as the user's sets and as lists of positions in `labels`."""

    sets: NDArray[np.object_]
    supports: Floats
    lists: Lists
    labels: NDArray[np.object_]

    @classmethod
    def of(cls, df: pd.DataFrame) -> Known:
        given = df["itemsets"].tolist()
        if not all(issubclass(t, frozenset | set | tuple | list) for t in set(map(type, given))):
            raise BadValueError(
                "The column 'itemsets' must hold sets of items. A CSV file turns them into text."
            )
        support_of = dict(zip(map(frozenset, given), df["support"].tolist(), strict=True))
        supports = np.array(list(support_of.values()), float)
        if not ((supports > 0) & (supports <= 1)).all():
            raise BadValueError("The column 'support' must hold shares above 0 and at most 1.")
        items = list(chain.from_iterable(support_of))
        code_of = {item: code for code, item in enumerate(dict.fromkeys(items))}
        lists = Lists(
            offsets_of(np.fromiter(map(len, support_of), np.int64)),
            np.fromiter(map(code_of.__getitem__, items), np.int32),
        ).recode_as_sets(np.arange(len(code_of), dtype=np.int32), len(code_of))
        return cls(np.fromiter(support_of, object), supports, lists, np.fromiter(code_of, object))


def measured_rules(
    known: Known,
    metric: str,
    threshold: float,
    columns: Sequence[str],
    cells: CellsWithNulls | None,
) -> pd.DataFrame:
    index = _kernel.ItemsetIndex(known.lists)
    _check_subsets(known, index)
    least = _least(threshold)
    counts = (known.supports * _AS_COUNTS).astype(np.int64)
    least_confidence = least - 1e-6 if metric == "confidence" and cells is None else 0.0

    def passing(span: tuple[int, int]) -> Int64s:
        piece = span[0], np.ones(span[1] - span[0], bool)
        rows = np.stack(
            interruptibly(lambda: index.rules(counts, *piece, least_confidence, UNBOUNDED))
        )
        return rows[:, METRICS[metric](Shares.of(known, rows, cells)) >= least]

    rows = np.hstack([np.empty((3, 0), np.int64), *map(passing, _spans(known.lists))])
    shares = Shares.of(known, rows, cells)
    sides = {"antecedents": known.sets[rows[1]], "consequents": known.sets[rows[2]]}
    return pd.DataFrame(sides | {name: METRICS[name](shares) for name in columns})


def bare_rules(known: Known, threshold: float, columns: Sequence[str]) -> pd.DataFrame:
    """Every split of the itemsets with enough support, whether or not its sides are known."""
    rows = np.flatnonzero(known.supports >= _least(threshold))
    itemsets = known.lists.take(rows)
    distinct = rule_sides(itemsets, UNBOUNDED)
    found = _kernel.ItemsetIndex(distinct).find(Lists(*_kernel.rule_sides(itemsets, UNBOUNDED)))
    sides = frozensets(distinct, known.labels)[found]
    frame = pd.DataFrame({"antecedents": sides[::2], "consequents": sides[1::2]})
    frame[list(columns)] = np.nan
    frame["support"] = np.repeat(known.supports[rows], np.maximum(2**itemsets.lengths - 2, 0))
    return frame


def _least(threshold: float) -> float:
    """Rounding must not lose a rule that lies exactly on the threshold."""
    return float(threshold * (1 - np.sign(threshold) * _ROUNDING))


def _spans(itemsets: Lists) -> Iterator[tuple[int, int]]:
    """Runs of itemsets, so that the rules which fail the threshold never pile up."""
    pieces = np.cumsum(2.0**itemsets.lengths) // _RULES_IN_A_PIECE
    return pairwise([*np.unique(pieces, return_index=True)[1].tolist(), itemsets.size])


def _check_subsets(known: Known, index: _kernel.ItemsetIndex) -> None:
    lengths = known.lists.lengths
    owners = np.repeat(np.arange(len(lengths)), lengths)
    lacking = np.flatnonzero((index.find_subsets(known.lists) < 0) & (lengths[owners] > 1))
    if len(lacking):
        subset = known.sets[owners[lacking[0]]] - {known.labels[known.lists.flat[lacking[0]]]}
        raise MissingKeyError(
            f"Rules need the support of every subset, and {{{listed(sorted(subset, key=str))}}} "
            "is not among these itemsets. Give all that apriori or fpgrowth found, or pass "
            "`support_only=True`."
        )
