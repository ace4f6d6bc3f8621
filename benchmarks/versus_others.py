"""basketry beside mlxtend and rusket, from a one-hot frame to a frame of all the itemsets.

Only the call is timed, and rusket's faster function counts. mlxtend and its stand-in give a
frozenset for each itemset, and rusket gives an Arrow list. So rusket is timed both ways: with its
lists made into frozensets, beside the stand-in, and as it is, beside `mine(frame).to_arrow()`.
"""

from __future__ import annotations

import argparse
import importlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks.fimi import Case, cases, read_lists
from benchmarks.harness import Measurement, machine, measure, measure_within, print_table


def frame_of(case: Case) -> Any:
    import numpy as np
    import pandas as pd

    baskets = read_lists(case.path)
    columns = np.fromiter(chain.from_iterable(baskets), int)
    columns = np.unique(columns, return_inverse=True)[1]
    cells = np.zeros((len(baskets), columns.max() + 1), bool)
    cells[np.repeat(np.arange(len(baskets)), list(map(len, baskets))), columns] = True
    return pd.DataFrame(cells, copy=False)


def with_module(case: Case, module: str, function: str, converts: bool) -> Callable[[], Any]:
    frame, mine = frame_of(case), getattr(importlib.import_module(module), function)

    def call() -> Any:
        # Half a basket less, so that rounding cannot lose a row.
        found = mine(frame, min_support=(case.min_count - 0.5) / len(frame), use_colnames=False)
        if converts:
            found["itemsets"] = list(map(frozenset, found["itemsets"].tolist()))
        return found

    return call


def to_arrow(case: Case) -> Callable[[], Any]:
    import basketry as bk

    frame = frame_of(case)
    return lambda: bk.mine(frame, min_count=case.min_count, progress=False).to_arrow()


def compare(case: Case, patience: float) -> Iterator[str]:
    def peer(ours: Measurement, module: str, *functions: str, converts: bool = False) -> str:
        runs = (
            measure_within(patience, with_module, case, module, name, converts, **options)
            for name in functions
        )
        best = min(filter(None, runs), key=lambda run: run.seconds, default=None)
        if best is None:
            return "did not finish"
        if best.answer != ours.answer:
            return f"{best.answer:,} rows of {ours.answer:,}"
        return f"{best.seconds:.2f} s ({best.seconds / ours.seconds:,.1f})"

    options: dict[str, Any] = {"repeats": 2, "summarise": len, "slow_seconds": 2}
    sets = measure(with_module, case, "basketry.compat.mlxtend", "fpgrowth", False, **options)
    yield from (case.path.stem, f"{sets.seconds:.2f} s")
    yield peer(sets, "mlxtend.frequent_patterns", "fpgrowth")
    yield peer(sets, "rusket", "fpgrowth", "eclat", converts=True)
    lists = measure(to_arrow, case, **options)
    yield from (f"{lists.seconds:.2f} s", peer(lists, "rusket", "fpgrowth", "eclat"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .dat files")
    parser.add_argument("--patience", type=float, default=10, help="seconds for each call")
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    header = ["data", "stand-in", "mlxtend", "rusket, to frozensets", "`to_arrow()`", "rusket"]
    found = cases(arguments.folder, "list", 0.01)
    print_table(header, (compare(case, arguments.patience) for case in found))


if __name__ == "__main__":
    main()
