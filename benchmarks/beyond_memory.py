"""Mines a generated 1.5 GB file with and without a bound on memory.

Each run is the command line in a new process, timed from start to exit. The file is made in the
temporary folder, and removed afterwards.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.harness import Measurement, machine, measure_command, print_table

_COMMAND = [sys.executable, "-m", "basketry"]
_SHAPE = {
    "baskets": 1_700_000,
    "items": 5_200_000,
    "mean-size": 132,
    "patterns": 2000,
    "noise": 0.6,
}


def mine(path: Path, *options: str) -> Measurement:
    output = path.with_name("itemsets.csv")
    command = [*_COMMAND, "mine", str(path), "--sort", "--verbose", "-o", str(output), *options]
    return replace(measure_command(command), answer=output.read_bytes())


def compare(path: Path, supports: list[str], memory: str) -> Iterator[list[str]]:
    for support in supports:
        free = mine(path, "--min-support", support)
        bounded = mine(path, "--min-support", support, "--memory", memory)
        if bounded.answer != free.answer:
            raise SystemExit(f"At {support} the two answers differ.")
        yield [
            support,
            f"{len(free.answer.splitlines()) - 1:,}",
            *(f"{run.seconds:.1f} s, {run.peak_megabytes:,.0f} MB" for run in (free, bounded)),
            f"{bounded.seconds / free.seconds:.1f}",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--min-support", action="append", help="by default, 5%%, 1%% and 0.2%%")
    parser.add_argument("--memory", default="512MB")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "baskets.dat")
        shape = [f"--{option}={value}" for option, value in _SHAPE.items()]
        subprocess.run([*_COMMAND, "generate", *shape, "-o", path], check=True)
        print(f"{machine()}; {path.stat().st_size:,} bytes\n")
        print_table(
            ["support", "itemsets", "unbounded", f"--memory {arguments.memory}", "ratio of times"],
            compare(path, arguments.min_support or ["5%", "1%", "0.2%"], arguments.memory),
        )


if __name__ == "__main__":
    main()
