"""Against the real mlxtend."""

import inspect
import random

import numpy as np
import pandas as pd
import pytest
from mlxtend import frequent_patterns as theirs
from mlxtend.preprocessing import TransactionEncoder
from sklearn.base import clone

from basketry import BasketryError
from basketry.compat import mlxtend as ours

MINERS = ("apriori", "fpgrowth", "fpmax", "hmine")


def baskets(seed):
    dice = random.Random(seed)
    names = ["tea", " tea", "7", "007", "jam", "Jam", "a,b", "é"]
    return [dice.sample(names, dice.randrange(7)) for _ in range(64)]  # so that shares are exact


def frame(seed=0):
    encoder = TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(baskets(seed)), columns=encoder.columns_)


def supports(found):
    assert list(found.columns) == ["support", "itemsets"]
    assert {type(itemset) for itemset in found.itemsets} <= {frozenset}
    assert found.itemsets.is_unique
    return dict(zip(found.itemsets, found.support, strict=True))


def assert_same_rules(got, right):
    def ordered(rules):
        sides = zip(rules.antecedents, rules.consequents, strict=True)
        keys = [repr([sorted(side) for side in rule]) for rule in sides]
        return rules.iloc[np.argsort(keys)].reset_index(drop=True)

    assert len(right)
    pd.testing.assert_frame_equal(ordered(got), ordered(right))


@pytest.mark.parametrize("name", [*MINERS, "association_rules"])
def test_the_signatures_are_the_same(name):
    def parameters(module):
        given = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, tuple(p.default) if type(p.default) is list else p.default) for p in given]

    assert parameters(ours) == parameters(theirs)


@pytest.mark.parametrize("name", MINERS)
@pytest.mark.parametrize("use_colnames", [False, True])
def test_itemsets(name, use_colnames):
    for seed in range(4):
        options = {"df": frame(seed), "min_support": 0.125, "use_colnames": use_colnames}
        if name != "fpmax":
            options["max_len"] = [None, 1, 2, 5][seed]
        right = supports(getattr(theirs, name)(**options))
        assert supports(getattr(ours, name)(**options)) == right != {}


@pytest.mark.parametrize("dtype", [int, float, "boolean", pd.SparseDtype(bool, False)])
def test_frames_of_other_types(dtype):
    right = supports(theirs.apriori(frame(), 0.1))
    assert supports(ours.apriori(frame().astype(dtype), 0.1)) == right


@pytest.mark.parametrize(
    "options",
    [
        {"min_threshold": 0.49},
        {"metric": "lift", "min_threshold": 1.21},
        {"metric": "leverage", "min_threshold": 0.011},
        {"metric": "conviction", "min_threshold": 1.13},
        {"metric": "zhangs_metric", "min_threshold": -0.9},
        {"min_threshold": 0.1, "support_only": True},
        {"min_threshold": 0.3, "return_metrics": ["lift", "support"]},
    ],
)
def test_rules(options):
    itemsets = theirs.apriori(frame(), 0.05, use_colnames=True)
    right = theirs.association_rules(itemsets, **options)
    assert_same_rules(ours.association_rules(itemsets, **options), right)


def with_nulls(seed):
    return frame(seed).astype(float).mask(np.random.default_rng(seed).random((64, 8)) < 0.1)


@pytest.mark.filterwarnings("ignore:DataFrames with non-bool")
@pytest.mark.parametrize("name", ["fpgrowth", "fpmax"])
@pytest.mark.parametrize("seed", range(3))
def test_itemsets_with_null_values(name, seed):
    options = {"min_support": 0.171, "null_values": True, "use_colnames": seed == 1}
    right = supports(getattr(theirs, name)(with_nulls(seed), **options))
    assert len(right) >= 5
    assert supports(getattr(ours, name)(with_nulls(seed), **options)) == pytest.approx(right)


@pytest.mark.filterwarnings("ignore:DataFrames with non-bool")
@pytest.mark.parametrize(("use_colnames", "metric"), [(False, "confidence"), (True, "kulczynski")])
def test_rules_with_null_values(use_colnames, metric):
    cells = with_nulls(0).iloc[:, :4]
    itemsets = ours.fpgrowth(cells, 0.01, True, use_colnames, max_len=3)
    options = {"df_orig": cells, "null_values": True, "metric": metric, "min_threshold": 0.411}
    right = theirs.association_rules(itemsets, len(cells), **options)
    assert_same_rules(ours.association_rules(itemsets, len(cells), **options), right)


@pytest.mark.parametrize("order", "CF")
def test_a_wide_frame_in_either_order_of_memory(order):
    cells = np.array(np.random.default_rng(0).random((64, 75)) < 0.04, order=order)
    wide = pd.DataFrame(cells, copy=False)
    assert supports(ours.fpgrowth(wide, 1 / 64)) == supports(theirs.fpgrowth(wide, 1 / 64))


def test_a_clone_of_the_encoder_is_not_fitted():
    fitted = ours.TransactionEncoder().set_output(transform="pandas").fit(baskets(1))
    assert not hasattr(clone(fitted), "columns_")
    assert clone(fitted).fit_transform(baskets(0)).equals(frame())


def test_a_rule_on_the_threshold_is_kept():
    cells = pd.DataFrame({"a": np.arange(35) < 15, "b": np.arange(35) < 12})
    rules = ours.association_rules(ours.apriori(cells, 0.1, use_colnames=True), min_threshold=0.8)
    assert set(rules.antecedents) == {frozenset("a"), frozenset("b")}


def test_empty_results_have_their_columns():
    assert supports(ours.fpgrowth(frame(), 1.0)) == {}
    singles = ours.apriori(frame(), 0.1, max_len=1)
    right = theirs.association_rules(singles)
    assert list(ours.association_rules(singles).columns) == list(right.columns)


def test_the_encoder():
    real, encoder = TransactionEncoder().fit(baskets(1)), ours.TransactionEncoder().fit(baskets(1))
    assert (encoder.columns_, encoder.columns_mapping_) == (real.columns_, real.columns_mapping_)
    cells = encoder.transform(baskets(2))
    np.testing.assert_array_equal(cells, real.transform(baskets(2)), strict=True)
    assert (encoder.transform(baskets(2), sparse=True).toarray() == cells).all()
    assert encoder.inverse_transform(cells) == real.inverse_transform(cells)
    assert encoder.set_output(transform="pandas").fit_transform(baskets(0)).equals(frame())


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda: ours.fpgrowth(with_nulls(0) * 2, null_values=True), ValueError, "holds '2"),
        (lambda: ours.association_rules(frame(), null_values=True), TypeError, "df_orig"),
        (lambda: ours.TransactionEncoder().transform([["a"]]), AttributeError, "Call fit"),
        (lambda: ours.apriori(frame() * 2), ValueError, "holds '2'"),
        (lambda: ours.apriori(frame().where(frame())), ValueError, "missing values"),
        (lambda: ours.apriori(frame(), 0), ValueError, "min_support"),
        (lambda: ours.apriori(baskets(0)), ValueError, "DataFrame"),
        (lambda: ours.association_rules(ours.fpmax(frame(), 0.1)), KeyError, "every subset"),
        (lambda: ours.association_rules(frame(), "lift"), BasketryError, "metric='lift'"),
        (lambda: ours.TransactionEncoder().fit(["a,b"]), ValueError, "Split text"),
        (lambda: ours.TransactionEncoder().fit([["a"]]).transform([["b"]]), KeyError, "fit"),
    ],
)
def test_refusals(call, kind, message):
    with pytest.raises(kind, match=message) as raised:
        call()
    assert isinstance(raised.value, BasketryError)
