"""Steps that see rows or keys a piece at a time give what they would give on all at once."""

import numpy as np
import pytest
from scipy import stats

import basketry as bk
from basketry.analysis.significance import count_p_values, greatest_passing
from basketry.model.selection import extent_of, nth_greatest
from basketry.model.survey import Survey
from basketry.results.store import LocalStore
from basketry.results.table import ResultTable
from tests.helpers import SHOP


def passes_by_definition(p_values, alpha, correction):
    if correction == "bh":
        return stats.false_discovery_control(p_values) <= alpha
    tests = len(p_values)
    if correction == "holm":
        rising = np.sort(p_values)
        failing = (p for rank, p in enumerate(rising) if p * (tests - rank) > alpha)
        return p_values < next(failing, 2)
    return p_values * (tests if correction else 1) <= alpha


@pytest.mark.parametrize("correction", ["bh", "holm", "bonferroni", None])
def test_the_greatest_p_value_that_passes(correction):
    for seed in range(30):
        random = np.random.default_rng(seed)
        centre = {"bh": 0.025, None: 0.05}.get(
            correction, 0.05 / (2000 - 1000 * (correction == "holm"))
        )
        crowded = centre * (1 + random.normal(0, 0.003, 1000))
        p_values = random.choice(
            [0, 1, *crowded, *random.random(1000) ** (1 + 9 * (seed % 2))], 2000
        )
        parts = np.array_split(p_values, 3)
        limit = greatest_passing(
            lambda bins, parts=parts: [count_p_values([own], bins) for own in parts],
            0.05,
            correction,
            len(p_values),
        )
        assert np.array_equal(p_values <= limit, passes_by_definition(p_values, 0.05, correction))


@pytest.mark.parametrize("bits", [1, 16, 17, 40, 63])
def test_the_nth_greatest(bits):
    numbers = np.random.default_rng(bits).integers(0, 2**bits, 200) - 2 ** (bits - 1)
    survey = Survey(lambda question: [question([own]) for own in np.array_split(numbers, 4)])
    extent = extent_of(survey, -(2**63))
    for n in (1, 2, 77, 200):
        assert nth_greatest(survey, extent, n) == sorted(numbers)[-n]


@pytest.mark.slow
def test_rules_on_disk_are_pruned_tested_and_validated_alike(monkeypatch):
    monkeypatch.setattr("basketry.analysis.validation._LEAST_RUN", 20_000)
    rules = bk.rules(SHOP, min_count=4, max_consequent=2, memory="300KB")
    table = rules._inner
    on_disk = bk.Rules(ResultTable(table.origin, LocalStore(table.joined().pieces(500), 50_000)))
    expected = bk.rules(SHOP, min_count=4, max_consequent=2)
    assert not on_disk._inner.store.is_in_memory
    assert on_disk.prune() == expected.prune()
    assert on_disk.significant() == expected.significant()
    assert on_disk.validate(SHOP) == expected.validate(SHOP)
