"""Pruning and testing, on the rules of retail.dat."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.harness import machine, measure, print_table

SIZES = (100_000, 300_000, 1_000_000)
_MIN_COUNT = 6


def with_rules(path: Path, size: int, step: str) -> Callable[[], Any]:
    import basketry as bk

    rules = bk.rules(path, min_count=_MIN_COUNT).top(size, by="count")
    assert len(rules) == size
    return lambda: len(getattr(rules, step)())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="that holds retail.dat")
    path = parser.parse_args().folder / "retail.dat"
    print(machine(), end="\n\n")
    steps = ("prune", "significant")
    rows = (
        [
            f"{size:,}",
            *(f"{measure(with_rules, path, size, s, repeats=1).seconds:.2f} s" for s in steps),
        ]
        for size in SIZES
    )
    print_table(["rules", *steps], rows)


if __name__ == "__main__":
    main()
