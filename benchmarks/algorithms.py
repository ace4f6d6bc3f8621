"""The five algorithms on a folder of FIMI files, with the thresholds of its expected.tsv.

basketry is timed from the file's path to the result, warm, on all cores. For pyfim only the call is
timed, on lists that are ready.
"""

from __future__ import annotations

import argparse
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.fimi import Case, cases, missed_by_pyfim, size_of, with_pyfim
from benchmarks.harness import Measurement, machine, measure, print_table

ALGORITHMS = ("auto", "fpgrowth", "nlist", "apriori", "son")
_PEERS = {"fpgrowth": "fpgrowth", "nlist": "fpgrowth", "apriori": "apriori"}
_SON_CHUNKS = 4
_LEAST_COUNT_FOR_CHUNKS = 200
_SHORTCUTS = ("early_abandon", "superset_equivalence")


def listing(case: Case, algorithm: str) -> Callable[[], Any]:
    import basketry as bk

    chunks = _SON_CHUNKS if algorithm == "son" and has_real_chunks(case) else None

    def call() -> Any:
        found = bk.mine(case.path, min_count=case.min_count, algorithm=algorithm, partitions=chunks)
        if chunks not in (None, found.figures.partitions):
            raise SystemExit(f"{case}: son did not keep its {chunks} chunks.")
        return found.to_arrow()

    return call


def has_real_chunks(case: Case) -> bool:
    return case.min_count >= _LEAST_COUNT_FOR_CHUNKS


def speed(folder: Path, repeats: int) -> None:
    """Lists all itemsets at the higher threshold."""
    timed = partial(measure, repeats=repeats, summarise=size_of)
    results: dict[Case, dict[str, Measurement]] = {}
    for case in cases(folder, "list", 0.01):
        ours = {name: timed(listing, case, name) for name in ALGORITHMS}
        peers = {f"pyfim {n}": timed(with_pyfim, case, n) for n in dict.fromkeys(_PEERS.values())}
        answers = {one.answer for one in ours.values()}
        answers |= {one.answer + missed_by_pyfim(case) for one in peers.values()}
        if len(answers) > 1:
            raise SystemExit(f"{case}: the miners give {sorted(answers)} itemsets.")
        results[case] = ours | peers

    for field, form in (("seconds", "{:.3f} s"), ("peak_megabytes", "{:,.0f} MB")):
        rows = (
            [*_named(case), *(form.format(getattr(one, field)) for one in row.values())]
            for case, row in results.items()
        )
        print_table(["data", "min count", *next(iter(results.values()))], rows)
        print()
    for name, peer in _PEERS.items():
        ratios = [row[f"pyfim {peer}"].seconds / row[name].seconds for row in results.values()]
        print(f"pyfim {peer} / {name}, geometric mean: {statistics.geometric_mean(ratios):.1f}")
    for case, row in results.items():
        if has_real_chunks(case):
            ratio = row["son"].seconds / row["apriori"].seconds
            print(f"son / apriori, {case.path.stem}: {ratio:.1f}")


def counting_without(case: Case, shortcut: str | None) -> Callable[[], Any]:
    import basketry as bk

    options = {"min_count": case.min_count, "algorithm": "nlist", "nlist_without": shortcut}
    return lambda: bk.count(case.path, **options)


def shortcuts(folder: Path, repeats: int) -> None:
    """Counts with `nlist` at the higher threshold, with each of its shortcuts off in turn."""

    def rows() -> Iterator[list[str]]:
        for case in cases(folder, "list", 0.01):
            both, *others = (
                measure(counting_without, case, off, repeats=repeats) for off in (None, *_SHORTCUTS)
            )
            if any(other.answer != both.answer for other in others):
                raise SystemExit(f"{case}: a shortcut changes the answer.")
            cells = (f"{o.seconds:.3f} s ({o.seconds / both.seconds:.1f} times)" for o in others)
            yield [*_named(case), f"{both.seconds:.3f} s", *cells]

    without = (f"no {shortcut.replace('_', ' ')}" for shortcut in _SHORTCUTS)
    print_table(["data", "min count", "with both", *without], rows())


def _named(case: Case) -> list[str]:
    return [case.path.stem, f"{case.min_count:,}"]


def main() -> None:
    parts = {part.__name__: part for part in (speed, shortcuts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .dat files")
    parser.add_argument("--part", action="append", choices=parts, help="by default, all")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    print(machine())
    for name in arguments.part or parts:
        print(f"\n{name}\n")
        parts[name](arguments.folder, arguments.repeats)


if __name__ == "__main__":
    main()
