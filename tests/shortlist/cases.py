"""What the tests of the short list share."""

import random

import pytest

import basketry as bk
from tests.helpers import SHOP, counts_of
from tests.shortlist import oracle


def patterned_baskets(seed):
    """From dense to sparse, with rules of each length, and with twins and copies that make ties."""
    dice = random.Random(seed)
    width, density, total = dice.choice(
        [(4, 0.5, 12), (6, 0.6, 60), (7, 0.45, 250), (10, 0.2, 150), (24, 0.05, 200)]
    )
    chances = [min(density * dice.choice([0.5, 1, 1.4]), 0.9) for _ in range(width)]
    baskets = [{i for i in range(width) if dice.random() < chances[i]} for _ in range(total)]
    for _ in range(dice.randint(1, 3)):
        y, *causes = dice.sample(range(width), dice.randint(2, 4))
        acts = dice.choice([all, lambda held: sum(held) % 2, lambda held: not any(held)])
        for basket in baskets:
            if dice.random() < 0.9:
                (basket.add if acts([x in basket for x in causes]) else basket.discard)(y)
    if dice.random() < 0.5:
        twin = dice.randrange(width)
        baskets = [basket | {width} if twin in basket else basket for basket in baskets]
    if dice.random() < 0.2:
        baskets = [basket | {width + 1} for basket in baskets]
    return [sorted(basket) for basket in baskets * dice.choice([1, 1, 3])]


def check(baskets, running=None, source=None, **options):
    """Holds `best` against the oracle, and gives its result."""
    found = bk.best(baskets if source is None else source, **options, **running or {})
    return compare(found, oracle.best(baskets, **options), options)


def compare(found, expected, options):
    assert [(r.antecedent, r.consequent, r.count, r.antecedent_count) for r in found] == [
        row[:4] for row in expected
    ], options
    for rule, row in zip(found, expected, strict=True):
        assert (rule.baseline, rule.gain) == pytest.approx((row.baseline, row.gain), abs=1e-8)
        assert rule.gain_p_value == pytest.approx(row.gain_p_value, rel=1e-8, abs=1e-300)
    return found


EXPORT = {
    "products": SHOP.with_name("products.csv"),
    "level": "Category",
    "where": "Price>=1",
    "context": "Country",
    "customer": "Customer",
    "price": "Price",
    "date": "Date",
}


def check_export(source, running):
    """Holds an engine against this machine, on the example shop read with all its columns."""

    def found(source, running):
        earlier, later = bk.read(source, **EXPORT).split("25%")
        asked = {"by": "value", "across": "Department", "top": 5, "max_length": 2}
        itemsets = bk.mine(bk.read(source, **EXPORT), min_count=60, **running)
        return list(bk.best(earlier, **asked, **running).validate(later)), counts_of(itemsets)

    expected = found(SHOP, {})
    assert found(source, running) == expected
    assert all(expected)
