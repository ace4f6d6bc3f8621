"""Pruning, testing and recommending, on the rules of retail.dat.

Each time includes all the indexing. The carts are the file's baskets, over again as needed.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.harness import machine, measure, print_table

CARTS = 100_000
SIZES = (100_000, 300_000, 1_000_000)
_MIN_COUNT = 6


def with_rules(path: Path, size: int, step: str) -> Callable[[], Any]:
    import basketry as bk

    baskets = bk.read(path)
    rules = bk.rules(baskets, min_count=_MIN_COUNT).top(size, by="count")
    assert len(rules) == size
    if step != "recommend":
        return lambda: len(getattr(rules, step)())
    carts = list(islice(cycle(baskets), CARTS))

    def score() -> int:
        unindexed = rules.filter()
        return sum(len(unindexed.recommend(cart)) for cart in carts)

    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="that holds retail.dat")
    path = parser.parse_args().folder / "retail.dat"
    print(machine(), end="\n\n")
    steps = ("prune", "significant", "recommend")
    rows = (
        [
            f"{size:,}",
            *(f"{measure(with_rules, path, size, s, repeats=1).seconds:.2f} s" for s in steps),
        ]
        for size in SIZES
    )
    print_table(["rules", "prune", "significant", f"recommend, {CARTS:,} carts"], rows)


if __name__ == "__main__":
    main()
