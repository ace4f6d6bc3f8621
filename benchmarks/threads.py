"""All threads beside one, on searches of over a second, in a folder of FIMI files.

Each file's threshold is lowered until counting its closed itemsets takes one thread that long.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.fimi import Case, cases, size_of, with_basketry
from benchmarks.harness import machine, measure, print_table
from benchmarks.scale import longest_task


def compare(folder: Path) -> Iterator[list[str]]:
    for case in cases(folder, "closed", 0.01):
        while seconds_of(case, 1, 1) < 1 and case.min_count > 1:
            case = replace(case, min_count=case.min_count * 2 // 3)
        alone, together = (seconds_of(case, threads, 5) for threads in (1, None))
        if alone > 1:
            times = (f"{alone:.2f} s", f"{together:.2f} s", f"{alone / together:.2f}")
            yield [case.path.stem, f"{case.min_count:,}", *times, f"{longest_task(case):.1%}"]


def seconds_of(case: Case, threads: int | None, repeats: int) -> float:
    return measure(with_basketry, case, threads, repeats=repeats, summarise=size_of).seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .dat files")
    print(machine(), end="\n\n")
    header = ["data", "min count", "one thread", "all threads", "ratio", "longest task"]
    print_table(header, compare(parser.parse_args().folder))


if __name__ == "__main__":
    main()
