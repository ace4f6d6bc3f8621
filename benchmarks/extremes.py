"""Inputs and outputs of extreme shapes, each beside an ordinary one of the same kind.

Each is the command, from start to exit. The inputs are synthetic, but for chess.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import machine, measure_command, print_table

_CELLS = 50_000_000


def one_hot(folder: Path, width: int) -> Path:
    text = np.full((_CELLS // width, 2 * width), ord(","), np.uint8)
    flags = np.random.default_rng(0).random((len(text), width), np.float32) < 10 / width
    text[:, ::2], text[:, -1] = flags + np.uint8(ord("0")), ord("\n")
    header = ",".join(f"item {at}" for at in range(width))
    (path := folder / f"{width}.csv").write_bytes(f"{header}\n".encode() + text.tobytes())
    return path


def long_baskets(folder: Path, length: int) -> Path:
    basket = " ".join(map(str, range(1, length + 1)))
    (path := folder / f"{length}.dat").write_text(f"{basket}\n{basket}\n1 2\n")
    return path


def compare(chess: Path, folder: Path) -> Iterator[list[str]]:
    def run(*words: str | Path) -> str:
        found = measure_command([sys.executable, "-m", "basketry", *words])
        return f"{found.seconds:.1f} s"

    flags = [run("count", one_hot(folder, width), "--min-count=50") for width in (500, 20_000)]
    yield ["50 million one-hot cells", "500 columns", flags[0], "20,000 columns", flags[1]]
    closed = ["--target=closed", "--min-count=2"]
    long = [run("count", long_baskets(folder, length), *closed) for length in (10_000, 100_000)]
    yield ["closed itemsets of two equal baskets", "10,000 items", long[0], "100,000", long[1]]
    rules = ["rules", chess, "--min-count=2350", "-o"]
    files = [run(*rules, folder / name) for name in ("rules.csv", "rules.xlsx")]
    yield ["166,688 rules", "as CSV", files[0], "as xlsx", files[1]]
    rules = ["rules", chess, "--min-count=1750", "-o", folder / "rules.csv"]
    yield ["4.7 million rules", "all", run(*rules), "`--top 10`", run(*rules, "--top=10")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="that has chess.dat")
    chess = parser.parse_args().folder / "chess.dat"
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        print_table(["job", "case", "time", "case", "time"], compare(chess, Path(folder)))


if __name__ == "__main__":
    main()
