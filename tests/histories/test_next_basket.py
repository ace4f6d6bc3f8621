from collections import Counter

import numpy as np
import pandas as pd
import pytest

import basketry as bk
from tests.helpers import run
from tests.histories.shops import ROLES, START, habits, lines_of

SPLIT = 150
HOLDOUT = str((START + pd.Timedelta(days=SPLIT)).date())


@pytest.fixture(scope="module")
def histories():
    return habits(0, customers=1000)


@pytest.fixture(scope="module")
def lines(histories):
    return lines_of(histories)


def offered(offers):
    return offers.to_pandas().groupby("customer").item.agg(set)


def recall(offers, histories):
    shares = [
        len(later[0] & offers[f"c{who}"]) / len(later[0])
        for who, history in enumerate(histories)
        if history[0][0] < SPLIT and (later := [own for day, own in history if day >= SPLIT])
    ]
    return len(shares), pytest.approx(np.mean(shares), abs=1e-8)


@pytest.mark.slow
def test_the_later_baskets_change_no_offer(histories, lines):
    """Whatever follows the split, the recall is that of the offers from the earlier file alone."""
    offers = offered(bk.next_basket(lines[lines.date < HOLDOUT], **ROLES, top=4))
    others = [
        [own for own in history if own[0] < SPLIT]
        + [(day + 30, {*basket, "i39", "novelty"}) for day, basket in other if day >= SPLIT]
        for history, other in zip(histories, habits(1, customers=1000), strict=True)
    ]
    for own in (histories, [history or [(400, {"novelty"})] for history in others]):
        found = bk.evaluate(lines_of(own), **ROLES, next_basket=True, holdout=HOLDOUT, top=4)
        assert (found.customers, found.recall) == recall(offers, own)
        assert found.recall_low < found.recall < found.recall_high


def test_the_offers_beat_the_favourites_where_tastes_move_on(histories):
    moved = [
        [own for own in old if own[0] < 100] + [own for own in new if own[0] >= 100]
        for old, new in zip(histories, habits(2, customers=1000), strict=True)
    ]
    found = bk.evaluate(lines_of(moved), **ROLES, next_basket=True, holdout=HOLDOUT, top=4)
    assert found.lead_low > 0.02
    assert found.own_favourites_recall > found.best_seller_recall


@pytest.mark.slow
def test_no_lead_is_claimed_over_best_sellers_where_customers_are_alike():
    dice = np.random.default_rng(0)
    alike = [
        [(day, {f"i{n}" for n in dice.zipf(1.5, 3) % 30}) for day in range(0, 200, 20)]
        for _ in range(500)
    ]
    found = bk.evaluate(lines_of(alike), **ROLES, next_basket=True, holdout=HOLDOUT, top=4)
    assert found.recall_low < found.best_seller_recall < found.recall_high + 0.01


@pytest.mark.slow
def test_probabilities_are_calibrated_on_later_baskets():
    lines = lines_of(habits(5, customers=6000, items=12))
    earlier = lines[lines.date < HOLDOUT]
    later = lines[(lines.date >= HOLDOUT) & (lines.date < START + pd.Timedelta(days=SPLIT + 14))]
    offers = bk.next_basket(earlier, **ROLES, days=14).to_pandas().set_index(["customer", "item"])
    offers["bought"] = offers.index.isin(pd.MultiIndex.from_frame(later[["customer", "product"]]))
    fifths = offers.groupby(pd.qcut(offers.score, 5))[["score", "bought"]].mean()
    assert fifths.score.iloc[-1] > 5 * fifths.score.iloc[0]
    assert (fifths.score - fifths.bought).abs().max() < 0.03


def test_each_reason_is_true(histories, lines):
    last = max(history[-1][0] for history in histories)
    kinds = Counter()
    for offer in bk.next_basket(lines, **ROLES)[:3000]:
        history = histories[int(offer.customer[1:])]
        days = [day for day, basket in history if offer.item in basket]
        assert offer.again == bool(days)
        kinds[offer.reason.split()[0]] += 1
        if len(days) > 1 and days[-1] < last - 1:
            assert offer.reason == f"bought {len(days)} times, last {last - days[-1]} days ago"
        elif offer.reason.startswith("goes with "):
            assert any(offer.reason.split()[-1] in basket for _, basket in history)
    assert kinds.keys() == {"bought", "goes", "sells"}


def test_the_options_that_bar_items(lines):
    def found(**options):
        return bk.next_basket(lines, **ROLES, **options).to_pandas()

    assert not found(new=True).again.any()
    assert found(new=False).again.all()
    assert set(found(only=["i01", "i02", "unknown"], exclude=["i02", "other"]).item) == {"i01"}
    assert "sells well now" not in set(found(new=True, best_sellers=False).reason)


def test_the_offers_do_not_depend_on_order_threads_or_memory(lines):
    found = bk.next_basket(lines, **ROLES)
    shuffled = lines.sample(frac=1, random_state=0)
    assert list(bk.next_basket(shuffled, **ROLES, threads=1, memory="2MB")) == list(found)


def test_too_short_a_past_for_the_days(lines):
    with pytest.raises(bk.OptionError, match="Lower `days`"):
        bk.next_basket(lines, **ROLES, days=190)


def test_histories_whose_microseconds_add_up_beyond_64_bits():
    """As those of 300,000 customers over a year do."""
    rows = [
        (f"{customer}-{year}", f"c{customer}", f"{year}-01-01", f"item {customer % 7}")
        for customer in range(6000)
        for year in (1970, 2000, 2015, 2025)
    ]
    lines = pd.DataFrame(rows, columns=["order", "customer", "date", "item"])
    found = bk.next_basket(lines, basket="order", item="item", customer="customer", date="date")
    first = found.to_pandas().groupby("customer")["item"].first()
    assert first.to_dict() == {f"c{customer}": f"item {customer % 7}" for customer in range(6000)}


def test_customers_who_never_come_back():
    found = bk.next_basket(lines_of(habits(0, customers=30, visits=(1, 1))), **ROLES)
    assert len(found) == 300
    assert "few_repeat_customers" in {note.code for note in found.notes}


def test_the_help_names_the_flag_that_turns_new_off():
    assert "With--no-new,offer" in "".join(run("next-basket", "--help").stdout.split())
