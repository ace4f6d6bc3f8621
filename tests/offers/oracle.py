"""Companions, offers and hit rates by brute force. It shares nothing with the package."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import permutations
from math import sqrt


def companions(baskets, top=10, min_count=2, allows=lambda x, y: True):
    """Rows of the item, its companion, their count and their gain, from the best-seller down."""
    counts = Counter(item for basket in baskets for item in set(basket))
    pairs = Counter(pair for basket in baskets for pair in permutations(set(basket), 2))
    found = defaultdict(list)
    for (x, y), count in pairs.items():
        gain = count - Fraction(counts[x] * counts[y], len(baskets))
        if gain > 0 and count >= min_count and allows(x, y):
            found[x].append((x, y, count, gain))
    return [
        row
        for x in sorted(found, key=lambda x: (-counts[x], x))
        for row in sorted(found[x], key=lambda row: (-row[3], row[1]))[:top]
    ]


def offers(rules, supports, cart, top):
    """Pairs of an item and the antecedent behind it, which for a best-seller is empty."""
    ranked = [((-support, 1, item), item, ()) for item, support in supports.items()]
    for rule in rules:
        if set(rule.antecedent) <= set(cart):
            left, right = rule.antecedent, rule.consequent
            key = (-Fraction(rule.count, rule.antecedent_count), 0, -rule.count)
            key += (len(left + right), len(right), right, left)
            ranked += [((*key, item), item, left) for item in right]
    first = {}
    for _, item, reason in sorted(ranked):
        if item not in cart:
            first.setdefault(item, reason)
    return list(first.items())[:top]


def evidence(rules, supports, cart):
    """The score of each item that is not in the cart, as the manual gives it."""
    weights = {(r.antecedent, *r.consequent): r.gain / (r.antecedent_count + 20) for r in rules}
    squares = defaultdict(lambda: 1.0)
    for (left, right), weight in weights.items():
        squares[left] += weight**2
        squares[right] += weight**2
    sums = {item: float(support) for item, support in supports.items()}
    for (left, right), weight in weights.items():
        sums[right] += weight / sqrt(squares[left]) * (set(left) <= set(cart))
    return {item: own / sqrt(squares[item]) for item, own in sums.items() if item not in cart}


def evaluation(recommend, baskets, is_context=lambda item: False):
    """The baskets, the hit rate and the coverage. `recommend` gives pairs as `offers` does."""
    shares, covered = [], []
    for basket in map(set, baskets):
        if len(hidden := [item for item in basket if not is_context(item)]) >= 2:
            trials = {item: dict(recommend(basket - {item})) for item in hidden}
            shares.append(Fraction(sum(item in trials[item] for item in hidden), len(hidden)))
            covered += [any(found.values()) for found in trials.values()]
    return len(shares), float(sum(shares) / len(shares)), sum(covered) / len(covered)
