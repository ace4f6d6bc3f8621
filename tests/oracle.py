"""The definitions, written as plainly as possible. It shares nothing with the package."""

from collections import Counter
from fractions import Fraction
from itertools import combinations


def frequent(baskets, min_count):
    """Each frequent itemset, found by intersecting the sets of baskets that hold its items."""
    holders = {}
    for number, basket in enumerate(baskets):
        for item in basket:
            holders[item] = holders.get(item, 0) | 1 << number
    found = {}

    def extend(itemset, choices):
        choices = [(item, rows) for item, rows in choices if rows.bit_count() >= min_count]
        for at, (item, rows) in enumerate(choices):
            found[itemset | {item}] = rows.bit_count()
            extend(itemset | {item}, [(other, rows & its) for other, its in choices[at + 1 :]])

    extend(frozenset(), list(holders.items()))
    return found


def select(found, target="all", min_length=None, max_length=None):
    if target == "largest":
        longest = max(map(len, found), default=0)
        found = {itemset: n for itemset, n in found.items() if len(itemset) == longest}
    elif target != "all":
        covered = {
            itemset - {item}
            for itemset, n in found.items()
            for item in itemset
            if target == "maximal" or found.get(itemset - {item}) == n
        }
        found = {itemset: n for itemset, n in found.items() if itemset not in covered}
    return {s: n for s, n in found.items() if (min_length or 1) <= len(s) <= (max_length or len(s))}


def itemsets(baskets, min_count, target="all", min_length=None, max_length=None):
    return select(frequent(baskets, min_count), target, min_length, max_length)


def census(found):
    return dict(Counter(map(len, found)))


def rules(baskets, min_count, min_confidence=0, min_lift=0, max_consequent=1, target="all"):
    """{(antecedent, consequent): (count, antecedent's count, consequent's count)}"""
    found = frequent(baskets, min_count)
    made = {}
    for itemset, n in select(found, target).items():
        for size in range(1, min(len(itemset) - 1, max_consequent or len(itemset)) + 1):
            for right in map(frozenset, combinations(itemset, size)):
                left = itemset - right
                confidence = Fraction(n, found[left])
                lift = confidence * len(baskets) / found[right]
                if confidence >= Fraction(min_confidence) and lift >= Fraction(min_lift):
                    made[left, right] = (n, found[left], found[right])
    return made
