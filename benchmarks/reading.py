"""Reading, beside the plainest way to read the same synthetic file."""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import machine, measure, print_table

PRODUCTS = 20_000
LINES_PER_ORDER = 5


def write_order_lines(path: Path, lines: int, scattered: bool) -> None:
    random = np.random.default_rng(0)
    orders = 1_000_000 + np.arange(lines) // LINES_PER_ORDER
    names = pa.array([f"Synthetic product number {n}" for n in range(PRODUCTS)])
    table = pa.table(
        {
            "order_id": random.permutation(orders) if scattered else orders,
            "product": names.take((PRODUCTS ** random.random(lines)).astype(int) - 1),
            "quantity": random.integers(1, 5, lines),
            "price": random.integers(50, 2000, lines) / 100,
        }
    )
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def write_basket_text(path: Path, prefix: str) -> None:
    import basketry as bk

    with path.open("w") as file:
        for basket in bk.generate(baskets=1_000_000, items=PRODUCTS):
            file.write(" ".join(f"{prefix}{item}" for item in basket) + "\n")


def with_basketry(path: Path) -> Callable[[], Any]:
    import basketry as bk

    return lambda: len(bk.read(path))


def with_read_csv(path: Path) -> Callable[[], Any]:
    return lambda: pyarrow.csv.read_csv(path).num_rows // LINES_PER_ORDER


def with_split(path: Path) -> Callable[[], Any]:
    def read() -> int:
        with path.open() as file:
            return len([line.split() for line in file])

    return read


def compare(name: str, path: Path, peer: Callable[[Path], Any]) -> list[str]:
    ours, theirs = (measure(f, path, repeats=3, slow_seconds=30) for f in (with_basketry, peer))
    if ours.answer != theirs.answer:
        raise SystemExit(f"{name}: {ours.answer:,} baskets, where there are {theirs.answer:,}.")
    times = (f"{found.seconds:.2f} s" for found in (ours, theirs))
    return [name, *times, f"{theirs.seconds / ours.seconds:.2f}", f"{ours.peak_megabytes:,.0f} MB"]


def order_lines(path: Path) -> Iterator[list[str]]:
    for scattered in (False, True):
        for millions in (1, 3, 10):
            write_order_lines(path, millions * 10**6, scattered)
            yield compare(f"{millions} million" + ", scattered" * scattered, path, with_read_csv)


def basket_text(path: Path) -> Iterator[list[str]]:
    for name, prefix in (("integers", ""), ("words", "product-")):
        write_basket_text(path, prefix)
        yield compare(name, path, with_split)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "synthetic.csv")
        print_table(
            ["order lines", "basketry", "read_csv", "ratio", "basketry peak"], order_lines(path)
        )
        print()
        print_table(
            ["1 million baskets", "basketry", "line.split()", "ratio", "basketry peak"],
            basket_text(path),
        )


if __name__ == "__main__":
    main()
