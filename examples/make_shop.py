"""Writes shop.csv: synthetic order lines of a made-up corner shop. No real sale is in it."""

from __future__ import annotations

import csv
import random
from datetime import date, timedelta
from pathlib import Path

ORDERS = 1500

# How often a customer comes with each errand, and how likely each product then is.
ERRANDS = [
    (
        0.16,
        {
            "Spaghetti": 0.9,
            "Tomato sauce": 0.8,
            "Parmesan": 0.5,
            "Fresh basil": 0.3,
            "Red wine": 0.25,
        },
    ),
    (0.20, {"Sourdough loaf": 0.8, "Butter": 0.55, "Strawberry jam": 0.35, "Eggs": 0.4}),
    (0.14, {"Granola": 0.75, "Greek yogurt": 0.8, "Blueberries": 0.45, "Honey": 0.25}),
    (0.09, {"Tortilla chips": 0.9, "Salsa": 0.75, "Avocado": 0.5, "Limes": 0.35, "Lager": 0.4}),
    (0.15, {"Ground coffee": 0.85, "Oat milk": 0.45, "Croissant": 0.4}),
    (0.05, {"Gin": 0.8, "Tonic water": 0.95, "Limes": 0.6}),
    (0.04, {"Nappies": 0.9, "Baby wipes": 0.8}),
]
# What anybody may pick up.
STAPLES = {
    "Whole milk": 0.3,
    "Bananas": 0.22,
    "Carrier bag": 0.18,
    "Eggs": 0.1,
    "Apples": 0.12,
    "Dark chocolate": 0.09,
    "Cheddar": 0.08,
    "Orange juice": 0.07,
    "Sparkling water": 0.06,
    "Washing-up liquid": 0.03,
    "Red wine": 0.03,
    "Butter": 0.03,
}


def products_of_an_order(dice: random.Random) -> list[str]:
    lists = [products for chance, products in ERRANDS if dice.random() < chance] + [STAPLES]
    chosen = [
        name for products in lists for name, chance in products.items() if dice.random() < chance
    ]
    return list(dict.fromkeys(chosen)) or products_of_an_order(dice)


def main() -> None:
    dice = random.Random(1)
    with Path(__file__).with_name("shop.csv").open("w", newline="") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["Order", "Date", "Product", "Quantity"])
        for order in range(ORDERS):
            day = date(2025, 3, 1) + timedelta(order // 50)
            for product in products_of_an_order(dice):
                rows.writerow([1001 + order, day, product, 1 + int(dice.random() ** 4 * 3)])


if __name__ == "__main__":
    main()
