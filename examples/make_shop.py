"""Writes the synthetic files of a made-up grocer. No real sale or person is in them.

The baskets are drawn first. Dates and customers are then dealt to them with other dice, so what
is planted there changes no basket.
"""

from __future__ import annotations

import csv
import random
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path

ORDERS = 1500
ORDERS_IN_A_WEEK = 60
FIRST_MONDAY = date(2025, 1, 6)
SATURDAY, SUNDAY = 5, 6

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
# Each department's categories, with their products and unit prices.
SHELVES = {
    "Bakery": {"Bread": {"Sourdough loaf": 3.60, "Croissant": 1.20}},
    "Chilled": {
        "Butter and eggs": {"Butter": 2.40, "Eggs": 2.90},
        "Cheese": {"Cheddar": 3.50, "Parmesan": 4.80},
        "Milk": {"Whole milk": 1.15, "Oat milk": 1.90},
        "Yogurt": {"Greek yogurt": 2.20},
    },
    "Drinks": {
        "Beer and wine": {"Lager": 5.50, "Red wine": 8.90},
        "Coffee": {"Ground coffee": 5.20},
        "Soft drinks": {"Orange juice": 2.30, "Sparkling water": 0.70, "Tonic water": 1.40},
        "Spirits": {"Gin": 18.50},
    },
    "Household": {
        "Baby care": {"Baby wipes": 1.80, "Nappies": 11.90},
        "Home": {"Carrier bag": 0.20, "Washing-up liquid": 1.60},
    },
    "Pantry": {
        "Cereal": {"Granola": 3.40},
        "Pasta": {"Spaghetti": 1.30},
        "Sauces": {"Salsa": 2.10, "Tomato sauce": 1.70},
        "Snacks": {"Dark chocolate": 2.00, "Tortilla chips": 1.80},
        "Spreads": {"Honey": 4.50, "Strawberry jam": 2.60},
    },
    "Produce": {
        "Fruit": {"Apples": 2.10, "Bananas": 1.10, "Blueberries": 2.80, "Limes": 0.90},
        "Vegetables": {"Avocado": 1.50, "Fresh basil": 1.25},
    },
}
CUSTOMERS_BY_COUNTRY = {"Belgium": 240, "France": 80, "Netherlands": 80}

# An order with one of these products is moved to that day, or to France, with this chance.
WEEKEND = {"Tortilla chips": (SATURDAY, 0.5), "Croissant": (SUNDAY, 0.5)}
FRENCH = {"Red wine": 0.5, "Dark chocolate": 0.4}
# One customer, a day nursery, places every order that holds both of these.
HABIT, NURSERY = {"Nappies", "Baby wipes"}, "C001"


def products_of_an_order(dice: random.Random) -> list[str]:
    lists = [products for chance, products in ERRANDS if dice.random() < chance] + [STAPLES]
    chosen = [
        name for products in lists for name, chance in products.items() if dice.random() < chance
    ]
    return list(dict.fromkeys(chosen)) or products_of_an_order(dice)


def day_of(order: int, products: Iterable[str], dice: random.Random) -> date:
    """The weeks go by in the order of the baskets, and the days within a week do not."""
    weekday = int(dice.random() * 7)
    for product in products:
        if product in WEEKEND and dice.random() < WEEKEND[product][1]:
            weekday = WEEKEND[product][0]
    return FIRST_MONDAY + timedelta(weeks=order // ORDERS_IN_A_WEEK, days=weekday)


def customer_of(products: Iterable[str], countries: dict[str, str], dice: random.Random) -> str:
    if HABIT.issubset(products):
        return NURSERY
    is_french = any(dice.random() < FRENCH.get(product, 0) for product in products)
    customers = [
        customer
        for customer, country in countries.items()
        if customer != NURSERY and (country == "France" or not is_french)
    ]
    return customers[int(dice.random() * len(customers))]


def survey_answers(dice: random.Random) -> list[object]:
    """Late deliveries drive customers away, and so does youth. The household's size does not."""
    age, household = 18 + int(dice.random() * 60), 1 + int(dice.random() * 4)
    is_late = dice.random() < 0.25
    has_left = dice.random() < 0.08 + 0.5 * is_late + 0.4 * (age < 30)
    return [age, household, "late" if is_late else "on time", "yes" if has_left else "no"]


def write(name: str, header: str, rows: Iterable[Iterable[object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header.split(), *rows])


def main() -> None:
    dice = random.Random(1)
    orders = [
        {product: 1 + int(dice.random() ** 4 * 3) for product in products_of_an_order(dice)}
        for _ in range(ORDERS)
    ]
    prices, shelved = {}, []
    for department, categories in SHELVES.items():
        for category, products in categories.items():
            prices |= {product: f"{price:.2f}" for product, price in products.items()}
            shelved += [[product, category, department] for product in products]
    homes = [country for country, size in CUSTOMERS_BY_COUNTRY.items() for _ in range(size)]
    countries = {f"C{number:03}": country for number, country in enumerate(homes, 1)}

    dice, lines = random.Random(2), []
    for order, quantities in enumerate(orders):
        day, customer = day_of(order, quantities, dice), customer_of(quantities, countries, dice)
        lines += [
            [1001 + order, day, product, quantity, prices[product], customer, countries[customer]]
            for product, quantity in quantities.items()
        ]
    write("shop.csv", "Order Date Product Quantity Price Customer Country", lines)
    write("products.csv", "Product Category Department", shelved)
    dice = random.Random(3)
    write("survey.csv", "Age Household Delivery Left", [survey_answers(dice) for _ in countries])


if __name__ == "__main__":
    main()
