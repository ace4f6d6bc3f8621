"""The cases that run on real Spark and Hadoop, where each round takes a second or more.

An engine knows no algorithm or target, so it is enough that each meets it once. Every pair runs on
stand-ins for the engines, in tests/mining/test_contract.py and hadoop/test_protocol.py.
"""

from unittest.mock import patch

import numpy as np

import basketry as bk
from basketry.analysis.differences import candidates
from tests.histories import shops
from tests.mining.cases import ALGORITHMS, TARGETS
from tests.test_compare import CHANCES, lines_of, shop

ALGORITHMS_AND_TARGETS = (
    ("auto", "closed"),
    ("apriori", "closed"),
    ("son", "all"),
    ("fpgrowth", "maximal"),
    ("nlist", "largest"),
)

assert {algorithm for algorithm, _ in ALGORITHMS_AND_TARGETS} == set(ALGORITHMS)
assert {target for _, target in ALGORITHMS_AND_TARGETS} == set(TARGETS)


def check_groups(engine, folder):
    """`per` and `compare` give what they give on this machine."""
    _, flags, is_in_group = shop(2, 3000, CHANCES[::-1])
    lines = lines_of(
        flags, is_in_group, customer_id=np.arange(3000) // 3, store=np.arange(3000) % 7
    )
    lines.to_csv(path := folder / "stores.csv", index=False)
    for job, options in (
        (bk.best, {"per": "store", "alpha": None, "top": 3, "holdout": "25%"}),
        (bk.compare, {"group": "side=a"}),
    ):
        options |= {"basket": "order", "item": "product"}
        with patch.object(candidates, "_PAGE", 12):
            found = job(path, engine=engine, **options)
        assert len(found) > 9
        assert list(found) == list(job(path, **options))
    return path


def check_histories(engine, folder):
    """The jobs that put baskets in order give what they give on this machine."""
    shops.lines_of(shops.habits(0, 100)).to_csv(path := folder / "histories.csv", index=False)
    for job, options in (
        (bk.next_basket, {"days": 14}),
        (bk.follows, {"days": 14}),
        (bk.sequences, {"min_count": 8, "max_gap": 30}),
    ):
        found = job(path, engine=engine, **shops.ROLES, **options)
        assert len(found) > 99
        assert sorted(map(repr, found)) == sorted(map(repr, job(path, **shops.ROLES, **options)))
