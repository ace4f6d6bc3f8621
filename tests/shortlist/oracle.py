"""The short list by brute force, in exact fractions. It shares nothing with the package."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import NamedTuple


class Row(NamedTuple):
    antecedent: tuple
    consequent: tuple
    count: int
    antecedent_count: int
    baseline: Fraction
    gain: Fraction
    gain_p_value: Fraction


class Stratum(NamedTuple):
    """Stands in a basket beside its items, where `within` is a column."""

    value: str


def stratum_of(basket, antecedent, within):
    if within == "size":
        return len(basket - antecedent)
    return next((held for held in basket if isinstance(held, Stratum)), None)


def tables(baskets, antecedent, simpler, y, within, apart):
    """For each stratum, [with both, with only the antecedent, with only y, with neither], among
    the baskets that hold the simpler antecedent."""
    found = defaultdict(lambda: [0, 0, 0, 0])
    for basket, copies in baskets.items():
        if simpler <= basket:
            stratum = stratum_of(basket, antecedent, within)
            found[stratum][2 * (not antecedent <= basket) + (y not in basket)] += copies
    compared = {stratum for stratum, table in found.items() if table[2] or table[3]}
    for stratum in set(found) - compared if within == "size" and not apart else ():
        for near in (stratum + 1, stratum - 1):
            if near in compared:
                found[near] = [a + b for a, b in zip(found[near], found.pop(stratum), strict=True)]
                break
    return list(found.values())


def tail(tables, apart):
    """The chance of a sum of the first cells that is at least (or at most) the one observed."""
    ways, all_ways = {0: 1}, 1
    for a, b, c, d in tables:
        sums = Counter()
        for k in range(min(a + b, a + c) + 1):
            if own := comb(a + b, k) * comb(c + d, a + c - k):
                sums.update({total + k: n * own for total, n in ways.items()})
        ways, all_ways = sums, all_ways * comb(a + b + c + d, a + c)
    observed = sum(table[0] for table in tables)
    extreme = (n for k, n in ways.items() if (k <= observed if apart else k >= observed))
    return Fraction(sum(extreme), all_ways)


def gain_of(baskets, antecedent, y, within=None, apart=False):
    """The count, the antecedent's count and the expected count."""
    expected = 0
    for size in range(len(antecedent)):
        for simpler in map(frozenset, combinations(antecedent, size)):
            own = tables(baskets, antecedent, simpler, y, within, apart)
            sums = sum(Fraction((a + b) * (a + c), a + b + c + d) for a, b, c, d in own)
            expected = max(expected, sums)
    return sum(table[0] for table in own), sum(table[0] + table[1] for table in own), expected


def p_value_of(baskets, antecedent, y, within=None, apart=False):
    return max(
        tail(tables(baskets, antecedent, antecedent - {x}, y, within, apart), apart)
        for x in antecedent
    )


def as_counter(baskets):
    return Counter(map(frozenset, baskets))


def best(
    baskets,
    top=20,
    max_length=4,
    min_count=0,
    alpha=0.05,
    apart=False,
    within=None,
    containing=(),
    antecedent=(),
    consequent=(),
    antecedent_in=None,
    consequent_in=None,
    allows=lambda left, y: True,
    worth=lambda y: 1,
):
    baskets = as_counter(baskets)
    plain = [[i for i in basket if not isinstance(i, Stratum)] for basket in baskets.elements()]
    counts = Counter(item for basket in plain for item in basket)
    items, sign = sorted(counts), -1 if apart else 1

    def is_allowed(left, y):
        return (
            set(containing) <= left | {y}
            and set(antecedent) <= left
            and set(consequent) <= {y}
            and left <= set(antecedent_in or items)
            and y in (consequent_in or items)
            and allows(left, y)
        )

    def rows_of(itemset):
        choices = [y for y in itemset if is_allowed(frozenset(itemset) - {y}, y)]
        if apart:  # the rarer item is the antecedent, if it may be
            choices = sorted(choices, key=lambda y: (counts[y], y))[-1:]
        for y in choices:
            left = frozenset(itemset) - {y}
            count, left_count, expected = gain_of(baskets, left, y, within, apart)
            if count >= min_count and sign * (count - expected) > 0:
                p_value = p_value_of(baskets, left, y, within, apart)
                tests = 2 ** (len(itemset) - 1) * len(itemset) * comb(len(items), len(itemset))
                if alpha is None or p_value <= Fraction(str(alpha)) / tests:
                    figures = count, left_count, expected / left_count, count - expected, p_value
                    yield Row(tuple(sorted(left)), (y,), *figures)

    def order(row):
        confidence = Fraction(row.count, row.antecedent_count)
        gain = sign * row.gain * worth(*row.consequent)
        return -gain, len(row.antecedent), -confidence, row.antecedent, row.consequent

    itemsets = set(combinations(items, 2))
    for length in range(3, 3 if apart else min(max_length or len(items), len(items)) + 1):
        itemsets |= {
            s for basket in set(map(frozenset, plain)) for s in combinations(sorted(basket), length)
        }
    firsts = (min(rows_of(itemset), key=order, default=None) for itemset in itemsets)
    return sorted(filter(None, firsts), key=order)[:top]


def verdict(row, baskets, within=None, apart=False):
    """The gain of a row in other baskets, and the verdict."""
    baskets, left, (y,) = as_counter(baskets), frozenset(row.antecedent), row.consequent
    count, left_count, expected = gain_of(baskets, left, y, within, apart)
    gain = count - expected
    if (-gain if apart else gain) > 0:
        is_clear = p_value_of(baskets, left, y, within, apart) <= Fraction(1, 20)
        return gain, "holds" if is_clear else "unclear"
    return gain, "fails" if abs(row.gain) / row.antecedent_count * left_count >= 5 else "unclear"
