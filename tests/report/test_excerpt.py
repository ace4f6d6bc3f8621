"""Which rows a page keeps, when it has no room for all."""

from dataclasses import replace

import numpy as np
import pytest

import basketry as bk
from basketry.api.front import inner_of
from basketry.reporting import excerpt
from basketry.reporting.words import Words
from basketry.results.store import StreamStore
from tests.helpers import SHOP


@pytest.fixture(scope="module")
def rules():
    return bk.rules(SHOP, min_count=2)


def kept_of(rules, room):
    table = inner_of(rules)
    rows = table.joined()
    chunks = (rows.slice(at, min(at + 999, rows.size)) for at in range(0, rows.size, 999))
    found = excerpt.excerpt_of(replace(table, store=StreamStore(chunks)), "lift", room, 3)
    return found, table.origin.to_batch(found.rows).to_pydict()


@pytest.mark.slow
def test_a_result_that_fits_is_whole(rules):
    found, kept = kept_of(rules, 10**8)
    assert not found.is_cut
    assert kept == rules.sort().to_arrow().to_pydict()


def test_the_first_the_commonest_and_each_items_best_are_kept(rules, monkeypatch):
    monkeypatch.setattr(excerpt, "_ROWS_IN_A_TIER", 50)
    found, kept = kept_of(rules, 20_000)
    assert found.size == len(rules) > 50 * found.rows.size
    assert kept["lift"] == sorted(kept["lift"], reverse=True)
    assert kept["lift"][:50] == [rule.lift for rule in rules.top(50)]
    assert sorted(kept["count"], reverse=True)[:50] == [r.count for r in rules.top(50, "count")]
    items = {item for rule in rules for item in rule.antecedent + rule.consequent}
    assert set(np.concatenate(kept["antecedent"] + kept["consequent"])) == items
    assert (found.items, found.lost_items) == (len(items), 0)


def test_the_items_that_find_no_room_are_counted(rules):
    found, kept = kept_of(rules, 200)
    shown = set(np.concatenate(kept["antecedent"] + kept["consequent"]))
    assert found.lost_items == found.items - len(shown) > 0


def test_other_words_leave_the_users_names_alone():
    note = "An item's baskets: 'gift basket' of data/baskets.csv. `item='Item'` names an item."
    assert Words("record", "product", "products").adapted(note) == (
        "A product's records: 'gift basket' of data/baskets.csv. `item='Item'` names a product."
    )
