"""The kernel trusts its input, so the bindings must refuse arrays that do not fit together.

A read out of bounds seldom crashes. tools/sanitize.sh runs these tests where it does.
"""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import basketry as bk
from basketry import _kernel
from basketry.analysis.predicting.fitting import FEATURES
from basketry.model.arrays import Lists, Texts

SETS = tuple(Lists.of([[0], [1], [2], [0, 1], [0, 2], [1, 2], [0, 1, 2]]))
NAMES = tuple(Texts.of(["a", "b10", "a name of over eight bytes"]))
CODES = np.array([2, 0, 1], np.int32)
COUNTS = np.array([4, 4, 4, 2, 2, 2, 1])
ROWS = [(SETS, np.arange(1, 8, dtype=np.int32))]
NUMBERS = (-1, 0, 1, 2, 3, 7, 8, 64, 1000)
REFUSALS = (ValueError, TypeError, MemoryError, bk.BasketryError)


def searcher(start, target):
    def search(rows, labels, min_count, min_length, max_length, threads, shares):
        lengths = {"min_length": min_length, "max_length": max_length, "longest_only": False}
        query = _kernel.Query(
            labels=labels, min_count=min_count, target=target, listing=True, **lengths
        )
        running = start(rows, query, min(threads, 4), shares, "portable")
        while not running.drained():
            running.next(50)

    return search, ROWS, CODES, 2, 1, 3, 2, [(1, 0, 1), (2, 0, 1)]


def prefixes(baskets, items, groups, partners, group):
    return _kernel.Prefixes(baskets, items, groups, "closed", partners).of(group)


def counter(baskets, items, candidates, *pairs):
    made = _kernel.Counter(baskets, items, "portable")
    return made.count(candidates), made.count_pairs(*pairs)


def recommender(rules, best_sellers, items, carts, top):
    for adds_up in (False, True):
        scores = np.full(min(max(items, 0), 9), 0.3)
        sold = (best_sellers, scores), (best_sellers[::-1].copy(), scores), (carts[0][:4], carts[1])
        made = _kernel.Recommender((*rules, rules[2] / 9), sold, adds_up)
        made.recommend(carts, top, adds_up, (scores > 0).view(np.uint8)), made.hide_each(carts, top)


def partners(baskets, items, given, is_wanted, stratum_of, strata, candidates):
    made = _kernel.Counter(baskets, items, "portable")
    made.count_partners(given, is_wanted, 1, True), made.count_partners(given, is_wanted, 2, False)
    made.count_by_stratum(stratum_of, strata, candidates)


def as_matrix(items, length):
    return items[: len(items) // max(length, 1) * length].reshape(-1, length)


def parent_rules(items, length, columns, least, joins, counts, stratum_of, strata, sizes):
    rules = as_matrix(items, length), *columns, np.zeros(len(columns[0]))
    made = _kernel.ParentRules(rules, (np.zeros(3), least, -1.0, -2.0, True, True))
    baskets = _kernel.Counter([SETS], 3, "portable")
    made.can_grow(), made.count_joins(joins, baskets), made.consider_joins(joins, counts)
    made.search_joins(joins, baskets, stratum_of, strata, sizes)
    made.consider_added(joins[0].astype(np.int32), items[:1], counts[:1], counts[1:])


def by_basket(numbers, end, items, length, cells):
    baskets, rules = _kernel.Counter([SETS], 3, "portable"), as_matrix(items, length)
    _kernel.count_customers(baskets, numbers, np.ones(end % 100, np.uint8), rules)
    baskets.weigh_partners(items, cells, numbers)


def values(baskets, holders, amounts, items, length):
    _kernel.sum_consequents(baskets, holders, amounts.astype(float), as_matrix(items, length))


def scores(counts, strata, rows, subsets, sizes):
    given = counts.reshape(-1, strata), rows.reshape(-1, subsets), sizes, False
    _kernel.gains(given), _kernel.gain_log_p_values(given, np.ones((1, 1)), 0)


def index(itemsets, wanted, counts, begin, is_split, consequents):
    made = _kernel.ItemsetIndex(itemsets)
    (
        made.find(wanted),
        made.find_subsets(wanted),
        made.rules(counts, begin, is_split > 0, 0, consequents),
    )


HISTORIES = np.array([0, 3, 7]), np.array([1, 2, 4, 1, 3, 5, 9]), SETS, 3


def next_items(histories, now, until, sold, companions, top):
    scores, is_offered = np.ones(len(companions[1])), np.ones(3, np.uint8)
    shop = (now, 1.0, 2.0), 1.0, np.zeros(15), sold, companions, scores, is_offered, True, True
    _kernel.sum_items(histories, shop[0]), _kernel.examples(histories, shop, until)
    _kernel.next_items(histories, shop, np.ones(FEATURES), top)


def sequences(histories, gaps, prefixes, required):
    def start(_, query, threads, __, instruction_set):
        return _kernel.search_sequences(
            histories, gaps, prefixes, required, query, threads, instruction_set
        )

    search, *given = searcher(start, "all")
    search(*given)
    for extends in (False, True):
        _kernel.holders(histories, gaps, prefixes, extends, "portable")


CALLS = {
    "sequences": (sequences, HISTORIES, (1, 4, 7), tuple(Lists.of([[1], [3, 4]])), CODES[:1]),
    "next_items": (next_items, HISTORIES, 3, 5, CODES, tuple(Lists.of([[1], [], [0, 1]])), 2),
    "transitions": (_kernel.transitions, HISTORIES, 2, 0, 100),
    "sequels": (
        lambda *given: _kernel.sequels(*given[:-2], given[-2] / 4, given[-1]),
        HISTORIES,
        2,
        tuple(Lists.of([[1], [], [0, 1]])),
        np.array([4]),
        np.array([2, 1, 0, 4]),
        np.array([0, 1, 0], np.int32),
    ),
    "natural_order": (_kernel.natural_order, NAMES),
    "hash_names": (_kernel.hash_names, NAMES),
    "add": (lambda names: _kernel.Dictionary().add(names), NAMES),
    "count_names": (
        lambda *given: _kernel.NameCounter().add(*given),
        *(NAMES, np.ones(len(NAMES[0]) - 1, np.int64)),
    ),
    "tuples": (
        lambda lists, cells: _kernel.fill_with_tuples(cells.astype(object), lists, list("abc")),
        *(SETS, COUNTS),
    ),
    "find": (lambda names: _kernel.Dictionary().find(names), NAMES),
    "parse_baskets": (lambda text, n: _kernel.parse_baskets(text, " ", n), NAMES[1], 1),
    "count_items": (_kernel.count_items, SETS, 3),
    "recode": (_kernel.recode, SETS, CODES),
    "recode_as_sets": (_kernel.recode_as_sets, SETS, CODES, 3),
    "recode_as_sets, sorting": (_kernel.recode_as_sets, SETS, CODES, 100),
    "group_lines": (_kernel.group_lines, CODES, CODES, 3),
    "take_lists": (_kernel.take_lists, SETS, COUNTS),
    "take_texts": (_kernel.take_texts, NAMES, CODES.astype(np.int64)),
    "rank_lists": (_kernel.rank_lists, SETS),
    "n_lists": (_kernel.n_lists, ROWS, 3),
    "level": (
        lambda items, links, length, rows, *span: _kernel.Level(items, links, length, rows).join(
            *span
        ),
        *(np.array(values, np.int32) for values in ([0, 1, 0, 2, 1, 2], [1, 0, 2, 0, 2, 1])),
        *(2, 3, 0, 3, 10),
    ),
    "unite": (_kernel.unite, SETS[1], SETS[1], 2),
    "prefixes": (prefixes, SETS, 3, SETS, tuple(Lists.of([[], [0], [0, 1]])), 5),
    "loads": (_kernel.estimate_loads, SETS, COUNTS[:3], 2),
    "counter": (counter, [SETS], 3, SETS, 0, 3, 1),
    "partners": (partners, [SETS], 3, CODES, np.ones(3, np.uint8), SETS[1][:7], 3, SETS),
    "parent_rules": (
        parent_rules,
        *(np.array([0, 1, 0, 2], np.int32), 2, [np.array([n, n]) for n in (2, 4, 2)], 1),
        *((np.array([0]), np.array([2])), np.array([1, 2])),
        *(np.array([0, 0, 0, 1, 1, 1, 2], np.int32), 3, np.array([1, 2, 3])),
    ),
    "by_basket": (by_basket, SETS[1][:7], 3, CODES, 3, COUNTS),
    "values": (values, SETS, tuple(Lists(*SETS).transposed(3)), SETS[1], CODES, 3),
    "distinct_subsets": (
        lambda items, length, *rest: _kernel.distinct_subsets(items.reshape(-1, length), *rest),
        *(SETS[1], 3, COUNTS, 0, 2),
    ),
    "scores": (scores, np.array([9, 8, 4, 5, 3, 4, 2, 3]), 2, np.arange(4), 4, np.array([2, 3])),
    "index": (index, SETS, SETS, COUNTS, 0, COUNTS, 2),
    "rule_sides": (_kernel.rule_sides, SETS, 2),
    "fisher_p": (_kernel.fisher_p, COUNTS, COUNTS + 1, COUNTS + 2, 20),
    "redundant": (_kernel.find_redundant, SETS, np.zeros(7, np.int32), COUNTS, COUNTS + 1),
    "recommender": (recommender, (SETS, SETS, COUNTS), CODES, 3, SETS, 2),
    "companions": (_kernel.choose_companions, (COUNTS[:3], CODES, 9), CODES, COUNTS, COUNTS, 2),
    **{
        f"{name}, {target}": searcher(getattr(_kernel, f"search_{name}"), target)
        for name in ("auto", "fpgrowth", "nlist")
        for target in ("all", "closed", "maximal")
    },
}


def damaged(value, dice):
    """With one number changed, or one array of another length."""
    if isinstance(value, int):
        return dice.choice(NUMBERS)
    if isinstance(value, np.ndarray):
        if not len(value) or dice.random() < 0.3:
            return np.resize(value, dice.randrange(len(value) + 3))
        bounds = np.iinfo(value.dtype)
        value = value.copy()
        number = dice.choice([*NUMBERS, bounds.min, bounds.max])
        value[dice.randrange(len(value))] = np.clip(number, bounds.min, bounds.max)
        return value
    at = dice.randrange(len(value))
    return type(value)([*value[:at], damaged(value[at], dice), *value[at + 1 :]])


@pytest.mark.parametrize("name", CALLS)
def test_damaged_arguments_are_refused_or_do_no_harm(name):
    function, *arguments = CALLS[name]
    function(*arguments)
    dice, accepted, trials = random.Random(name), 0, 400
    for _ in range(trials):
        changed = damaged(arguments, dice)
        with suppress(*REFUSALS):
            function(*(damaged(changed, dice) if dice.random() < 0.3 else changed))
            accepted += 1
    assert accepted < trials or name == "parse_baskets"  # any bytes are text to it


def test_offsets_hold_past_two_billion_items():
    """The zeros are never written, and so take no memory."""
    far = 2**31 + 5
    items = np.zeros(far + 2, np.int32)
    items[far:] = 1, 2
    lists = Lists(np.array([0, far, far + 2]), items)
    assert lists.take(np.array([1])).to_lists() == [[1, 2]]
    assert _kernel.count_items(lists.slice(1, 2), 3).tolist() == [0, 1, 1]
    column = bk.mine([["a", "b", "c"]], min_count=1)._inner.origin.items.to_arrow(lists)
    assert column[1].as_py() == ["b", "c"]


def test_a_search_of_over_two_billion_baskets_is_refused():
    search, _, *others = searcher(_kernel.search_auto, "all")
    with pytest.raises(bk.BasketryError, match="2 billion baskets"):
        search([(SETS, np.full(7, 2**29, np.int32))], *others)
    search([(SETS, np.full(7, 2**28, np.int32))], *others)


def test_threads_count_names_together():
    dice = random.Random(0)
    parts = [[f"{n:x}" * (1 + n % 5) for n in dice.sample(range(9000), 3000)] for _ in range(24)]
    counter, counted = _kernel.NameCounter(), Counter()

    def take():
        names, counts = counter.take()
        return Counter(dict(zip(Texts(*names).to_strings(), counts.tolist(), strict=True)))

    with ThreadPoolExecutor(4) as pool:
        for _ in pool.map(lambda own: counter.add(Texts.of(own), np.ones(3000, int)), parts):
            counted += take() if dice.random() < 0.2 else Counter()
    assert counted + take() == Counter(name for own in parts for name in own)


def test_lists_are_ranked_by_length_and_then_by_items():
    dice = random.Random(0)
    for items in ([0, 1], [0, 3, 200], [5, 2**31 - 2]):
        lists = [dice.choices(items, k=dice.choice([0, 1, 2, 9, 70])) for _ in range(300)]
        lists += [[*own[:-1], items[0]] for own in lists]
        order = sorted({(len(own), *own) for own in lists})
        assert Lists.of(lists).ranks().tolist() == [order.index((len(own), *own)) for own in lists]
