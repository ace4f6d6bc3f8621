"""The pairs at 1% of generated baskets, on HDFS and YARN on this machine, against the local engine.

python -m benchmarks.hadoop [--baskets 5000000] [--algorithm son] [--algorithm auto]
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import basketry as bk
from benchmarks.harness import machine, print_table
from tests.engines.hadoop import installation

_QUESTION = {"min_support": "1%", "min_length": 2, "max_length": 2}
_COLUMNS = ("round", "seconds", "maps + reduces", "MB read", "MB shuffled", "MB written", "balance")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baskets", type=int, default=5_000_000)
    parser.add_argument("--algorithm", action="append")
    given = parser.parse_args()
    installation.install()
    with tempfile.TemporaryDirectory() as folder, installation.daemons(folder) as (_, environment):
        os.environ.update(environment)
        path = Path(folder, "baskets.dat")
        generate = ["generate", "--baskets", str(given.baskets), "-o", str(path)]
        subprocess.run([sys.executable, "-m", "basketry", *generate], check=True)
        installation.fs("-put", path, "/baskets.dat")
        print(f"{machine()}; {path.stat().st_size / 1e6:.0f} MB of text")
        for algorithm in given.algorithm or ["son"]:
            compare(path, algorithm)


def compare(path: Path, algorithm: str) -> None:
    local, local_seconds = timed(path, algorithm, "local")
    found, seconds = timed("hdfs:///baskets.dat", algorithm, "hadoop")
    if not len(local) or not found.sort().to_arrow().equals(local.sort().to_arrow()):
        sys.exit(f"{algorithm}: Hadoop gave {len(found):,} rows, the local engine {len(local):,}.")
    print(
        f"\n{algorithm}: the same {len(found):,} pairs, "
        f"in {seconds:.0f} s on Hadoop and {local_seconds:.1f} s locally\n"
    )
    print_table(_COLUMNS, map(row_of, found.figures.rounds))


def timed(source: object, algorithm: str, engine: str) -> tuple[bk.Itemsets, float]:
    started = time.perf_counter()
    found = bk.mine(source, algorithm=algorithm, engine=engine, **_QUESTION)
    return found, time.perf_counter() - started


def row_of(round_) -> list[str]:
    """By Hadoop's counters. The balance is the slowest group against the mean."""
    counters, groups = round_.counters, [group.seconds for group in round_.groups]
    sizes = ("Bytes Read", "Reduce shuffle bytes", "Bytes Written")
    return [
        round_.name,
        f"{round_.seconds:.0f}",
        f"{counters['Launched map tasks']} + {counters.get('Launched reduce tasks', 0)}",
        *(f"{counters.get(name, 0) / 1e6:.2f}" for name in sizes),
        f"{max(groups) * len(groups) / sum(groups):.2f}" if groups else "",
    ]


if __name__ == "__main__":
    main()
