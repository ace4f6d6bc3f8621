"""What `evaluate` says, and its command. test_recommending.py holds its figures to brute force."""

import json
import random
import warnings

import pytest

import basketry as bk
from tests.helpers import SHOP, run
from tests.offers import oracle


@pytest.fixture(scope="module")
def halves():
    return bk.read(SHOP).split("25%")


def test_the_baskets_that_the_rules_came_from_get_a_warning(halves, tmp_path):
    earlier, later = halves
    bk.related(earlier).write(tmp_path / "related.parquet")
    rules = bk.load(tmp_path / "related.parquet")
    for same in (earlier, list(earlier)[::-1], SHOP):
        with pytest.warns(UserWarning, match="very baskets"):
            assert "very baskets" in repr(rules.evaluate(same))
    with warnings.catch_warnings(action="error"):
        assert rules.evaluate(later).notes == ()


def test_rules_that_are_no_better_are_called_so():
    rules = bk.related([["a", "b"]] * 2 + [["c"]] * 4 + [["d"]] * 3)
    worse = rules.evaluate([["a", "c"]] * 30, top=1)
    assert (worse.hit_rate, worse.best_seller_hit_rate, worse.coverage) == (0, 0.5, 0.5)
    assert "are no better" in worse.notes[0]
    assert "chance" in rules.evaluate([["a", "b"], ["a", "c"], ["c", "d"]] * 10, top=1).notes[0]


def test_a_handful_of_baskets_gets_a_wide_interval_and_no_verdict():
    rules = bk.related([["a", "b"]] * 2 + [["c"]] * 4 + [["d"]] * 3)
    for basket in (["a", "b"], ["a", "c"]):
        found = rules.evaluate([basket] * 3, top=1)
        (note,) = found.notes
        assert ("30 baskets or more" in note, "better" in note, found.is_lead_sure) == (
            True,
            False,
            False,
        )
        assert found.hit_rate_high - found.hit_rate_low > 0.5
    assert rules.evaluate([["a", "b"]] * 30, top=1).is_lead_sure


def test_the_intervals_cover_the_truth(halves):
    earlier, later = halves
    rules, baskets, dice = bk.related(earlier), list(later), random.Random(0)
    truth = rules.evaluate(baskets)
    draws = [rules.evaluate(dice.choices(baskets, k=60)) for _ in range(200)]
    lead = truth.hit_rate - truth.best_seller_hit_rate
    assert (
        184 <= sum(own.hit_rate_low <= truth.hit_rate <= own.hit_rate_high for own in draws) < 200
    )
    assert 184 <= sum(own.lead_low <= lead <= own.lead_high for own in draws) < 200


@pytest.mark.filterwarnings("ignore:The rules do not know")
def test_context_is_never_hidden():
    earlier, later = bk.read(SHOP, context=["Country", "month"]).split("10%")
    rules = bk.related(earlier)
    found = rules.evaluate(later)
    expected = oracle.evaluation(
        lambda cart: [(offer.item, offer.antecedent) for offer in rules.recommend(cart, 3)],
        later,
        lambda item: "=" in item,
    )
    assert (found.baskets, found.hit_rate, found.coverage) == expected


@pytest.mark.parametrize(
    ("baskets", "cause"), [([["Gin"], ["Gin", "Gin"]], "two items"), ([["x", "y"]], "rules know")]
)
def test_baskets_that_can_show_nothing_are_refused(baskets, cause):
    with pytest.raises(bk.BasketryError, match=cause):
        bk.related(SHOP).evaluate(baskets)


@pytest.mark.slow
def test_the_command(halves, tmp_path):
    earlier, later = halves
    expected = bk.related(earlier).evaluate(later, top=2).to_dict()
    done = run("evaluate", SHOP, "--top", 2, "--format", "jsonl")
    assert json.loads(done.stdout) == expected | {"notes": []}

    bk.rules(SHOP).write(path := tmp_path / "rules.parquet")
    shown = run("evaluate", SHOP, "--rules", path).stdout
    assert all(words in shown for words in ("hit rate", "best-sellers", "very baskets"))
    assert "--holdout" in run("evaluate", SHOP, "--rules", path, "--holdout", 0.1, status=2).stderr


def test_the_bakery_beats_its_best_sellers(data):
    baskets = list(bk.read(data / "files/BreadBasket_DMS.csv", exclude="NONE"))
    cut = len(baskets) * 3 // 4
    found = bk.related(baskets[:cut]).evaluate(baskets[cut:])
    assert found.hit_rate > found.best_seller_hit_rate
    found = bk.related(baskets[:cut], top=10).evaluate(baskets[cut:], by="confidence")
    assert (found.hit_rate, found.best_seller_hit_rate) == pytest.approx((0.513, 0.506), abs=0.01)
