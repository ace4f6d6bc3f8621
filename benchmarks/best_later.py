"""How many of the 20 rules of `best` hold in later baskets, on public exports.

The rules come from the first three quarters of the baskets, by time where there is one and else in
the file's order. `validate` gives their verdicts in the last quarter.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import basketry as bk
from benchmarks.harness import print_table

Baskets = list[list[str]]


def in_order(lines: pd.DataFrame, basket: str, item: str, time: str) -> Baskets:
    groups = lines.sort_values(time, kind="stable").groupby(basket, sort=False)[item]
    return [[name for name in names if isinstance(name, str)] for names in groups.agg(list)]


def exports(folder: Path) -> Iterator[tuple[str, Baskets]]:
    lines = pd.read_csv(folder / "BreadBasket_DMS.csv").replace({"Item": {"NONE": None}})
    yield "The Bread Basket", in_order(lines, "Transaction", "Item", "Date")
    for name, file in (("Groceries", "groceries.csv"), ("FruitHut", "fruithut_original.txt")):
        yield name, list(map(list, bk.read(folder / file)))
    days = sorted((folder / "online-retail-2010-12").iterdir())
    lines = pd.concat(pd.read_csv(day, dtype={"InvoiceNo": str, "StockCode": str}) for day in days)
    lines = lines[lines.Quantity > 0]
    yield "Online Retail", in_order(lines, "InvoiceNo", "StockCode", "InvoiceDate")
    journey = folder / "complete-journey"
    lines = pd.read_parquet(journey / "transactions.parquet")
    lines = lines.merge(pd.read_parquet(journey / "products.parquet"), how="left")
    baskets = in_order(lines, "basket_id", "product_category", "transaction_timestamp")
    yield "Complete Journey, by category", baskets


def row(name: str, baskets: Baskets) -> list[object]:
    cut = len(baskets) * 3 // 4
    cells: list[object] = [name, f"{len(baskets):,}"]
    for within in (None, "size"):
        rules = bk.best(baskets[:cut], within=within).validate(baskets[cut:])
        verdicts = Counter(rule.verdict for rule in rules)
        cells += [f"{verdicts['holds']} of {len(rules)}", verdicts["fails"]]
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of the public exports")
    rows = (row(*export) for export in exports(parser.parse_args().folder))
    print_table(["data", "baskets", "hold", "fail", "hold within sizes", "fail"], rows)


if __name__ == "__main__":
    main()
