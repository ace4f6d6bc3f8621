"""What the kernel does without the types and the stack that only some systems have."""

import math
import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from basketry import _kernel
from basketry.model.arrays import Lists
from tests.helpers import limited


def test_confidences_compare_exactly_beyond_64_bits():
    dice, antecedents = random.Random(0), Lists.of([[0], [0, 1]])
    for _ in range(2000):
        whole = dice.randrange(2, 2 ** dice.choice([8, 32, 33, 48, 62]))
        part, other = dice.randrange(1, whole), dice.randrange(1, whole)
        near = max(part * other // whole + dice.choice([0, 1]), 1)
        counts, totals = np.array([part, near]), np.array([whole, other])
        found = _kernel.find_redundant(antecedents, np.zeros(2, np.int32), counts, totals)
        assert found.tolist() == [False, Fraction(part, whole) >= Fraction(near, other)]


@pytest.mark.parametrize("total", [50, 10**4, 10**7, 4 * 10**9])
def test_fishers_p_keeps_its_digits_among_many_baskets(total):
    dice = random.Random(total)
    for _ in range(20):
        left, right = dice.randrange(1, 45), dice.randrange(total // 10, total // 2)
        both = dice.randrange(max(left + right - total, 0), min(left, right) + 1)
        ways = (
            math.comb(right, k) * math.comb(total - right, left - k) for k in range(both, left + 1)
        )
        exact = Fraction(sum(ways), math.comb(total, left))
        sides = np.array([left, right])
        found, swapped = _kernel.fisher_p(np.array([both, both]), sides, sides[::-1].copy(), total)
        assert found == pytest.approx(float(exact), rel=1e-11, abs=0)
        assert found == swapped


@pytest.mark.slow
def test_the_deepest_search_where_threads_get_a_small_stack():
    """Each basket lacks one item, so the first branch goes as deep as there are items."""
    script = """if True:
        import numpy as np, basketry as bk
        baskets = bk.read(~np.eye(1100, dtype=bool))
        bk.count(baskets, min_count=1, min_length=1099, target="closed")
    """

    as_on_macos = None if sys.platform == "win32" else limited(STACK=512 << 10)
    done = subprocess.run(
        [sys.executable, "-c", script],
        preexec_fn=as_on_macos,
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert "LimitError" in done.stderr.splitlines()[-1], done.stderr
