"""The cases that run on real Spark and Hadoop, where each round takes a second or more.

An engine knows no algorithm or target, so it is enough that each meets it once. Every pair runs on
stand-ins for the engines, in tests/mining/test_contract.py and hadoop/test_protocol.py.
"""

from tests.mining.cases import ALGORITHMS, TARGETS

ALGORITHMS_AND_TARGETS = (
    ("auto", "closed"),
    ("apriori", "closed"),
    ("son", "all"),
    ("fpgrowth", "maximal"),
    ("nlist", "largest"),
)

assert {algorithm for algorithm, _ in ALGORITHMS_AND_TARGETS} == set(ALGORITHMS)
assert {target for _, target in ALGORITHMS_AND_TARGETS} == set(TARGETS)
