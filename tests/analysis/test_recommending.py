import pickle
import random

import basketry as bk


def test_an_item_is_offered_once_and_never_from_the_cart():
    rules = bk.rules([list("abc")] * 2, min_count=2, max_length=2)
    assert [(offer.item, offer.best_seller) for offer in rules.recommend(["a", "b"])] == [
        ("c", False)
    ]
    assert pickle.loads(pickle.dumps(rules)) == rules


def test_best_sellers_fill_up():
    rules = bk.rules([["a", "b"], ["a", "b"], ["a"], *[["c"]] * 4, ["d"], ["d"]], min_count=2)
    first, second = rules.recommend("a", top=2)
    assert (first.item, first.confidence, first.lift, first.antecedent) == ("b", 2 / 3, 3, ("a",))
    assert (second.item, second.confidence, second.count, second.best_seller) == (
        "c",
        None,
        4,
        True,
    )
    assert [offer.item for offer in rules.recommend(["unheard of"])] == ["c", "a", "b", "d"]


def test_against_a_scan_of_all_the_rules():
    rules = bk.rules(
        bk.generate(baskets=300, items=25, mean_size=4, patterns=6), min_count=6, max_consequent=2
    )
    rows, dice = list(rules), random.Random(0)
    for _ in range(60):
        cart, top = set(dice.sample(range(1, 26), dice.randrange(9))), dice.choice([1, 3, 50])
        best = {}
        for rule in (rule for rule in rows if cart.issuperset(rule.antecedent)):
            for item in set(rule.consequent) - cart:
                best[item] = max(best.get(item, 0), rule.confidence)
        offers = [offer for offer in rules.recommend(cart, top) if not offer.best_seller]
        assert [offer.confidence for offer in offers] == sorted(best.values(), reverse=True)[:top]
        assert all(best[offer.item] == offer.confidence for offer in offers)
        assert len({offer.item for offer in offers}) == len(offers)
