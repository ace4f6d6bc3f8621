"""basketry beside pyfim, on a folder of FIMI files.

basketry is timed from the file's path to the result, warm, on all cores. For pyfim only the call is
timed, on lists that are ready, and the faster of `fpgrowth` and `eclat` counts.
"""

from __future__ import annotations

import argparse
import csv
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import machine, measure, print_table

JOBS = ("count", "list", "closed", "maximal", "rules")
_TARGETS = {"closed": "c", "maximal": "m", "rules": "r"}
_RULE_SETS = ("retail", "T10I4D100K", "connect")
_CONFIDENCE_PERCENT = 50


@dataclass(frozen=True)
class Case:
    path: Path
    job: str
    min_count: int


def with_basketry(case: Case, threads: int | None) -> Callable[[], Any]:
    import basketry as bk

    options: dict[str, Any] = {"min_count": case.min_count, "threads": threads, "progress": False}
    if case.job == "list":
        return lambda: bk.mine(case.path, **options).to_arrow()
    if case.job == "rules":
        return lambda: bk.rules(
            case.path, min_confidence=f"{_CONFIDENCE_PERCENT}%", **options
        ).to_arrow()
    return lambda: bk.count(case.path, target="all" if case.job == "count" else case.job, **options)


def with_pyfim(case: Case, function: str) -> Callable[[], Any]:
    import fim

    baskets = read_lists(case.path)
    options = {"target": _TARGETS.get(case.job, "s"), "supp": -case.min_count, "report": "#"}
    if case.job == "list":
        options["report"] = "a"
    if case.job == "rules":
        options |= {"report": "ac", "conf": _CONFIDENCE_PERCENT, "zmin": 2, "mode": "o"}
    return lambda: getattr(fim, function)(baskets, **options)


def read_lists(path: Path) -> list[list[int]]:
    with path.open() as lines:
        return [list(map(int, line.split())) for line in lines if line.strip()]


def size_of(result: Any) -> int:
    return round(sum(result.values())) if isinstance(result, dict) else len(result)


def missed_by_pyfim(case: Case) -> int:
    """It leaves out the itemsets whose items are in every basket."""
    first, *others = read_lists(case.path)
    everywhere = len(set(first).intersection(*others))
    return {
        "count": 2**everywhere - 1,
        "list": 2**everywhere - 1,
        "closed": min(everywhere, 1),
    }.get(case.job, 0)


def cases(folder: Path, job: str, min_support: float) -> Iterator[Case]:
    """With the thresholds of the folder's expected.tsv: the higher to list, the lower to count."""
    listed = folder / "expected.tsv"
    rows = (
        list(csv.DictReader(listed.read_text().splitlines(), delimiter="\t"))
        if listed.exists()
        else []
    )
    for path in sorted(folder.glob("*.dat")):
        counts = [int(row["min_count"]) for row in rows if row["dataset"] == path.stem]
        if not counts:
            yield Case(path, job, max(1, round(min_support * len(read_lists(path)))))
        elif job != "rules" or path.stem in _RULE_SETS:
            yield Case(path, job, max(counts) if job in ("list", "rules") else min(counts))


def compare(found: list[Case], threads: int | None, repeats: int) -> Iterator[list[object]]:
    ratios = []
    for case in found:
        ours = measure(with_basketry, case, threads, repeats=repeats, summarise=size_of)
        peers = [
            measure(with_pyfim, case, name, repeats=repeats, summarise=size_of)
            for name in ("fpgrowth", "eclat")
        ]
        theirs = min(peers, key=lambda peer: peer.seconds)
        if ours.answer != theirs.answer + missed_by_pyfim(case):
            raise SystemExit(
                f"{case}: basketry gives {ours.answer:,}, and pyfim {theirs.answer:,}."
            )
        ratios.append(theirs.seconds / ours.seconds)
        yield [
            case.path.stem,
            f"{case.min_count:,}",
            f"{ours.answer:,}",
            f"{ours.seconds:.3f} s",
            f"{theirs.seconds:.3f} s",
            f"{ratios[-1]:.1f}",
            f"{ours.peak_megabytes:,.0f} MB",
            f"{theirs.peak_megabytes:,.0f} MB",
        ]
    yield ["geometric mean", "", "", "", "", f"{statistics.geometric_mean(ratios):.1f}", "", ""]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .dat files")
    parser.add_argument("--job", action="append", choices=JOBS, help="by default, all")
    parser.add_argument("--min-support", type=float, default=0.01, help="without expected.tsv")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    print(machine())
    header = [
        "data",
        "min count",
        "rows",
        "basketry",
        "pyfim",
        "ratio",
        "basketry peak",
        "pyfim peak",
    ]
    for job in arguments.job or JOBS:
        if found := list(cases(arguments.folder, job, arguments.min_support)):
            print(f"\n{job}\n")
            print_table(header, compare(found, arguments.threads, arguments.repeats))


if __name__ == "__main__":
    main()
