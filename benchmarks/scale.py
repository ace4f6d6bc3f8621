"""Counting at scale, on generated stand-ins for the field's large sets.

They are synthetic, and share with their namesakes only the numbers of baskets and items and the
mean size of a basket. The method is that of versus_pyfim.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.fimi import Case, fastest_pyfim, missed_by_pyfim, size_of, with_basketry
from benchmarks.harness import machine, measure, print_table

_MANY_THREADS = 32


@dataclass(frozen=True)
class StandIn:
    baskets: int
    items: int
    sizes: dict[float, float]
    """Mean sizes before repeats are merged, each with its share of the baskets."""
    support: float
    """One at which pyfim needs 5 to 60 s."""
    shape: dict[str, float] = field(default_factory=dict)
    pyfim_gets_a_tenth: bool = False


STAND_INS = {
    "kosarak": StandIn(
        990_002, 41_270, {4: 0.88, 22: 0.1, 100: 0.019, 700: 0.001}, 0.001, {"noise": 0.6}
    ),
    "accidents": StandIn(340_183, 468, {39: 1}, 0.1, {"patterns": 30, "pattern-size": 8}),
    "susy": StandIn(5_000_000, 190, {21.5: 1}, 0.1, {"patterns": 60}),
    "webdocs": StandIn(
        1_692_082, 5_267_656, {181: 1}, 0.01, {"patterns": 2000, "noise": 0.6}, True
    ),
}


def generate(stand_in: StandIn, whole: Path, tenth: Path) -> None:
    part = whole.with_name("part.dat")
    with whole.open("wb") as joined:
        for size, share in stand_in.sizes.items():
            shape = {"baskets": round(share * stand_in.baskets), "items": stand_in.items}
            shape |= {"mean-size": size, **stand_in.shape}
            options = (f"--{option}={value}" for option, value in shape.items())
            command = [sys.executable, "-m", "basketry", "generate", *options, "-o", part]
            subprocess.run(command, check=True, capture_output=True)
            with part.open("rb") as lines:
                shutil.copyfileobj(lines, joined)
    part.unlink()
    with whole.open("rb") as lines, tenth.open("wb") as fewer:
        fewer.writelines(islice(lines, 0, None, 10))


def longest_task(case: Case) -> float:
    """The largest share of a search that one thread did in one piece, when many were waiting."""
    from basketry import _kernel

    searches, start = [], _kernel.search_auto

    def keep(*order: Any) -> Any:
        searches.append(start(*order))
        return searches[-1]

    with patch.object(_kernel, "search_auto", keep):
        with_basketry(case, _MANY_THREADS)()
    longest, total = zip(*(search.task_seconds() for search in searches), strict=True)
    return max(longest) / sum(total)


def compare(name: str, folder: Path) -> Iterator[str]:
    stand_in = STAND_INS[name]
    least = round(stand_in.support * stand_in.baskets / 10)
    whole, tenth = (Case(folder / f"{name}-{n}.dat", "count", n * least) for n in (10, 1))
    if not tenth.path.exists():
        generate(stand_in, whole.path, tenth.path)
    large, small, alone = (
        measure(with_basketry, case, threads, repeats=3, summarise=size_of)
        for case, threads in ((whole, None), (tenth, None), (whole, 1))
    )
    shared, ours = (tenth, small) if stand_in.pyfim_gets_a_tenth else (whole, large)
    theirs = fastest_pyfim(shared, 1)
    if ours.answer != theirs.answer + missed_by_pyfim(shared) or alone.answer != large.answer:
        raise SystemExit(f"{name}: basketry gives {ours.answer:,}, and pyfim {theirs.answer:,}.")
    yield from (name, f"{stand_in.support:.2%}", f"{large.answer:,}")
    yield f"{large.seconds:.2f} s, {large.peak_megabytes:,.0f} MB"
    yield f"{theirs.seconds:.1f} s" + " (a tenth)" * stand_in.pyfim_gets_a_tenth
    yield f"{theirs.seconds / ours.seconds:.1f}"
    yield f"{alone.seconds / large.seconds:.2f}"
    yield f"{longest_task(whole):.1%}"
    yield f"{large.seconds / small.seconds:.1f}, {large.peak_megabytes / small.peak_megabytes:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=STAND_INS, help="by default, all")
    parser.add_argument("--keep", type=Path, help="a folder for the 3 GB of files, to use again")
    given = parser.parse_args()
    print(machine(), end="\n\n")
    header = ["stand-in for", "support", "itemsets", "basketry", "pyfim", "ratio"]
    header += ["all threads over one", "longest task", "time and memory over a tenth's"]
    with tempfile.TemporaryDirectory() as folder:
        names = given.case or STAND_INS
        print_table(header, (compare(name, given.keep or Path(folder)) for name in names))


if __name__ == "__main__":
    main()
