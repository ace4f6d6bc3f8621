"""The public exports as lists of baskets, by time or else in the file's order."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import basketry as bk

Baskets = list[list[str]]


def exports(folder: Path, level: str) -> Iterator[tuple[str, Baskets]]:
    """Complete Journey's items are the values of the products' column `level`."""
    lines = pd.read_csv(folder / "BreadBasket_DMS.csv").replace({"Item": {"NONE": None}})
    yield "The Bread Basket", _in_order(lines, "Transaction", "Item", "Date")
    for name, file in (("Groceries", "groceries.csv"), ("FruitHut", "fruithut_original.txt")):
        yield name, baskets_in(folder / file)
    days = sorted((folder / "online-retail-2010-12").iterdir())
    lines = pd.concat(pd.read_csv(day, dtype={"InvoiceNo": str, "StockCode": str}) for day in days)
    lines = lines[lines.Quantity > 0]
    yield "Online Retail", _in_order(lines, "InvoiceNo", "StockCode", "InvoiceDate")
    journey = folder / "complete-journey"
    lines = pd.read_parquet(journey / "transactions.parquet")
    lines = lines.merge(pd.read_parquet(journey / "products.parquet"), how="left")
    name = f"Complete Journey, by {level.removeprefix('product_')}"
    yield name, _in_order(lines, "basket_id", level, "transaction_timestamp")


def baskets_in(path: Path) -> Baskets:
    return [list(map(str, basket)) for basket in bk.read(path)]


def earlier_and_later(baskets: Baskets) -> tuple[Baskets, Baskets]:
    cut = len(baskets) * 3 // 4
    return baskets[:cut], baskets[cut:]


def _in_order(lines: pd.DataFrame, basket: str, item: str, time: str) -> Baskets:
    groups = lines.sort_values(time, kind="stable").groupby(basket, sort=False)[item]
    return [[name for name in names if isinstance(name, str)] for names in groups.agg(list)]
