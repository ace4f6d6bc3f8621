"""Reading an export with its dates, values, customers and categories, beside reading it without."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import machine, measure, print_table

PRODUCTS, CATEGORIES, CUSTOMERS = 20_000, 300, 100_000
LINES_PER_ORDER = 5
SECONDS_IN_A_YEAR = 365 * 86_400


def write_export(folder: Path, lines: int) -> None:
    """Synthetic order lines and their products, with the columns of Complete Journey."""
    random = np.random.default_rng(0)
    orders = np.arange(lines) // LINES_PER_ORDER
    seconds = np.sort(random.integers(0, SECONDS_IN_A_YEAR, orders[-1] + 1))
    sales = {
        "basket_id": 1_000_000 + orders,
        "product_id": (PRODUCTS ** random.random(lines)).astype(int) - 1,
        "transaction_timestamp": np.datetime64("2024-01-01", "s") + seconds[orders],
        "sales_value": random.integers(50, 2000, lines) / 100,
        "household_id": random.integers(0, CUSTOMERS, orders[-1] + 1)[orders],
    }
    categories = [f"Category {n}" for n in random.integers(0, CATEGORIES, PRODUCTS)]
    products = {"product_id": np.arange(PRODUCTS), "product_category": categories}
    for name, columns in (("transactions", sales), ("products", products)):
        plain = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pa.table(columns), folder / f"{name}.csv", plain)


def options_for(path: Path, is_whole: bool) -> dict[str, Any]:
    others = {
        "date": "transaction_timestamp",
        "value": "sales_value",
        "customer": "household_id",
        "products": path.with_stem("products"),
        "level": "product_category",
    }
    return {"basket": "basket_id", "item": "product_id", **(others if is_whole else {})}


def reading(path: Path, is_whole: bool) -> Callable[[], Any]:
    import basketry as bk

    return lambda: len(bk.read(path, **options_for(path, is_whole)))


def short_list(path: Path) -> Callable[[], Any]:
    options = options_for(path, True) | {"by": "value", "holdout": "25%"}
    flags = [f"--{name}={value}" for name, value in options.items()]
    command = [sys.executable, "-m", "basketry", "best", path, *flags]
    return lambda: subprocess.run(command, check=True, capture_output=True).stdout.count(b"\n") - 1


def compare(name: str, path: Path) -> list[str]:
    bare, whole = (
        measure(reading, path, is_whole, repeats=9, slow_seconds=30) for is_whole in (False, True)
    )
    if bare.answer != whole.answer:
        raise SystemExit(f"{name}: {whole.answer:,} baskets, where there are {bare.answer:,}.")
    return [
        name,
        *(f"{found.seconds:.2f} s" for found in (bare, whole)),
        f"{whole.seconds / bare.seconds:.2f}",
        *(f"{found.peak_megabytes:,.0f} MB" for found in (bare, whole)),
        f"{whole.peak_megabytes / bare.peak_megabytes:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="Complete Journey's two Parquet files.")
    journey = parser.parse_args().folder / "transactions.parquet"
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        write_export(Path(folder), 10_000_000)
        cases = {"Complete Journey": journey, "synthetic CSV": Path(folder, "transactions.csv")}
        header = ["export", "without", "with", "ratio", "peak without", "peak with", "ratio"]
        print_table(header, (compare(*case) for case in cases.items()))
    found = measure(short_list, journey)
    print(f"\nThe command gives the best {found.answer} rules in {found.seconds:.2f} s.")


if __name__ == "__main__":
    main()
