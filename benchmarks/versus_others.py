"""basketry beside mlxtend and rusket, listing all itemsets in a folder of FIMI files.

basketry is timed from the file's path to the result. For the others only the call is timed, on a
one-hot frame that is ready, and rusket's faster function counts.
"""

from __future__ import annotations

import argparse
import importlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks.harness import machine, measure, measure_within, print_table
from benchmarks.versus_pyfim import Case, cases, read_lists, with_basketry

PEERS = {"mlxtend.frequent_patterns": ("fpgrowth",), "rusket": ("fpgrowth", "eclat")}


def with_peer(case: Case, module: str, function: str) -> Callable[[], Any]:
    import numpy as np
    import pandas as pd

    baskets = read_lists(case.path)
    columns = np.fromiter(chain.from_iterable(baskets), int)
    columns = np.unique(columns, return_inverse=True)[1]
    cells = np.zeros((len(baskets), columns.max() + 1), bool)
    cells[np.repeat(np.arange(len(baskets)), list(map(len, baskets))), columns] = True
    frame, mine = pd.DataFrame(cells), getattr(importlib.import_module(module), function)
    # Half a basket less, so that rounding cannot lose a row.
    return lambda: mine(frame, min_support=(case.min_count - 0.5) / len(frame), use_colnames=False)


def compare(case: Case, patience: float) -> Iterator[str]:
    ours = measure(with_basketry, case, summarise=len)
    yield from (case.path.stem, f"{case.min_count:,}", f"{ours.seconds:.3f} s")
    for module, functions in PEERS.items():
        runs = [
            measure_within(patience, with_peer, case, module, function, repeats=1, summarise=len)
            for function in functions
        ]
        best = min(filter(None, runs), key=lambda run: run.seconds, default=None)
        if best is None:
            yield "did not finish"
        elif best.answer != ours.answer:
            yield f"{best.answer:,} rows of {ours.answer:,}"
        else:
            yield f"{best.seconds:.2f} s ({best.seconds / ours.seconds:,.0f} times)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .dat files")
    parser.add_argument("--patience", type=float, default=15, help="seconds for each call")
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    rows = (compare(case, arguments.patience) for case in cases(arguments.folder, "list", 0.01))
    print_table(["data", "min count", "basketry", "mlxtend", "rusket"], rows)


if __name__ == "__main__":
    main()
