"""A guess is held against the baskets that it makes: it is right, or the message settles it."""

import json
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import basketry as bk
from tests.helpers import SHOP, contents, run
from tests.sources.samples import as_csv

WORDS = ["apples", "bread", "butter", "cheese", "coffee", "eggs", "green tea", "honey", "jam"]
_DICE = random.Random(1)
BASKETS = [_DICE.sample(WORDS, _DICE.randint(1, 5)) for _ in range(60)]
RIGHT = contents(BASKETS)
NUMBERS = [[str(21 + WORDS.index(item)) for item in basket] for basket in BASKETS]
FLAGS = [[int(word in basket) for word in WORDS] for basket in BASKETS]
SUMS = [sum(column) for column in zip(*FLAGS, strict=True)]
PADDED = [[*basket, *[""] * (5 - len(basket))] for basket in BASKETS]


def lines(header, row, baskets=BASKETS):
    """`row` takes the basket's number, the line's number in it, and the item."""
    rows = [row(n, at, item) for n, own in enumerate(baskets) for at, item in enumerate(own)]
    return [header.split(","), *rows] if header else rows


def each(header, row, baskets=BASKETS):
    rows = [row(n, basket) for n, basket in enumerate(baskets)]
    return [header.split(",") if isinstance(header, str) else header, *rows] if header else rows


def sku(item):
    return f"S-{WORDS.index(item)}"


PLAIN = {
    "Shopify": lines(
        "Name,Total,Lineitem quantity,Lineitem name,Lineitem sku,Id,Receipt Number",
        lambda n, at, item: [
            f"#{1001 + n}",
            "" if at else 7.5,
            1,
            item,
            sku(item),
            "" if at else n,
            "",
        ],
    ),
    "Shopify with some receipts": lines(
        "Name,Lineitem name,Lineitem sku,Receipt Number",
        lambda n, at, item: [f"#{1001 + n}", item, "", "" if at or n % 2 else f"1-{n}"],
    ),
    "WooCommerce": lines(
        "Order Number,Order Status,Order Date,SKU,Item #,Item Name,Quantity (- Refund)",
        lambda n, at, item: [n, "Completed", "2025-03-01 09:00", sku(item), at + 1, item, 1],
    ),
    "Square": lines(
        "Date,Category,Item,Qty,Price Point Name,SKU,Gross Sales,Transaction ID,Payment ID",
        lambda n, at, item: [
            "2025-03-01",
            "Food",
            item,
            1,
            "Regular",
            sku(item),
            "$2.50",
            f"t{n}",
            n,
        ],
    ),
    "Amazon": lines(
        "amazon-order-id,merchant-order-id,purchase-date,product-name,sku,asin,quantity",
        lambda n, at, item: [f"112-{n}", "", "2025-03-01T09:00:00Z", item, sku(item), "B0", 1],
    ),
    "Amazon's other report": lines(
        "order-id,order-item-id,sku,product-name,quantity-purchased",
        lambda n, at, item: [f"112-{n}", f"{n}0{at}", sku(item), item, 1],
    ),
    "an empty key beside a full one": lines(
        "Receipt,Order,Product,SKU", lambda n, at, item: ["", n, item, ""]
    ),
    "an amount named like a key": lines(
        "Invoice,Product,Sale", lambda n, at, item: [n, item, 2.55]
    ),
    "a kind named like a key": lines(
        "Transaction,Receipt,Product", lambda n, at, item: ["Sale" if n % 9 else "Gift", n, item]
    ),
    "line numbers named like an item": lines(
        "Order,Item,Product", lambda n, at, item: [n, 10 * (at + 1), item]
    ),
    "numbered columns": [[f"Symptom_{n}" for n in range(1, 6)], *PADDED],
    "numbered columns after an id": each(
        ["Patient", *(f"Drug {n:02}" for n in range(5))], lambda n, basket: [f"P{n}", *basket]
    ),
    "numbered columns backwards": [
        [f"Symptom_{n}" for n in range(5, 0, -1)],
        *(row[::-1] for row in PADDED),
    ],
    "a crosstab backwards": [
        *each(["All", *WORDS, "Order"], lambda n, row: [sum(row), *row, n], FLAGS),
        [sum(SUMS), *SUMS, "All"],
    ],
    "columns that pandas numbered": [["Drug", *(f"Drug.{n}" for n in range(1, 5))], *PADDED],
    "lists named like a key": each("id,basket", lambda n, basket: [n, "|".join(basket)]),
    "types over order lines": [
        ["Order", "Product"],
        ["int", "text"],
        *lines("", lambda n, at, item: [n, item]),
    ],
    "a lone name over lists": each("transactions", lambda n, basket: [",".join(basket)]),
    "a lone name over cells": [["Baskets"], *BASKETS],
    "a lone name over bars": each("purchases", lambda n, basket: ["|".join(basket)]),
    "a crosstab": [
        *each(["Order", *WORDS, "All"], lambda n, row: [n, *row, sum(row)], FLAGS),
        ["All", *SUMS, sum(SUMS)],
    ],
    "a long crosstab": [
        *each(["", "Σ", *WORDS], lambda n, row: [n, sum(row), *row], FLAGS),
        ["Σ", sum(SUMS), *SUMS],
    ],
    "a pivot table": [
        *each(
            ["Row Labels", *WORDS, "Grand Total"],
            lambda n, row: [n, *(2 * flag or "" for flag in row), 2 * sum(row)],
            FLAGS,
        ),
        ["Grand Total", *(2 * n for n in SUMS), 2 * sum(SUMS)],
    ],
    "margins of maxima": [
        *each(["Order", *WORDS, "All"], lambda n, row: [n, *row, 1], FLAGS),
        ["All", *[1] * 10],
    ],
    "a row of totals alone": [
        *each(["Order", *WORDS], lambda n, row: [n, *row], FLAGS),
        ["TOTAL:", *SUMS],
    ],
    "units over flags": [WORDS, ["kg", "loaves", *["g"] * 7], *FLAGS],
    "units over order lines": [
        ["Order", "Product", "Weight"],
        ["number", "name", "(kg)"],
        *lines("", lambda n, at, item: [n, item, 0.5]),
    ],
    "frozensets": each("id,items", lambda n, basket: [n, frozenset(basket)]),
    "frozensets of NumPy's strings": each(
        ",items", lambda n, basket: [n, frozenset(map(np.str_, basket))]
    ),
    "R's vectors": each("id,items", lambda n, basket: [n, f"c({json.dumps(basket)[1:-1]})"]),
    "bars under a known name": each(
        "id,title,products", lambda n, basket: [n, f"Title {n}", "|".join(basket)]
    ),
    "bars after ids": each("", lambda n, basket: [n, "|".join(basket)]),
    "a key on first lines only": lines(
        "Ref,Receipt,Product", lambda n, at, item: [f"r{n}", "" if at else n, item]
    ),
    "an empty key": lines(
        "Ref,Customer,Receipt,Product", lambda n, at, item: [f"r{n}", n % 7, "", item]
    ),
    "an item that counts lines": lines(
        "Order,Item,Material", lambda n, at, item: [n, at + 1, item]
    ),
    "amounts beside flags": each(
        ["spend", "age", *WORDS], lambda n, row: [n + 0.5, 20 + n % 40, *row], FLAGS
    ),
    "an age beside quantities": each(
        [*WORDS, "age"], lambda n, row: [*(f * (1 + n % 3) for f in row), 20 + n], FLAGS
    ),
    "remarks beside flags": each(
        [*WORDS, "remark"], lambda n, row: [*row, "late" + "r" * n], FLAGS
    ),
    "words beside flags": each(
        ["sex", "income", *WORDS],
        lambda n, row: [["male", "female"][n % 2], 900 + n, *("FT"[flag] for flag in row)],
        FLAGS,
    ),
    "bars under an unknown name": each(
        "movieId,title,genres", lambda n, basket: [n, f"Title, {n}", "|".join(basket)]
    ),
    "bars with no header": each("", lambda n, basket: [n, f"Title {n}", "|".join(basket)]),
    "lists with slashes": each("order,product", lambda n, basket: [n, " / ".join(basket)]),
}
ASKED = {
    "a header of unknown words": (
        [["first", "second", "third", "fourth", "fifth"], *BASKETS],
        "first row .* `header=True`",
        {"header": True},
    ),
    "an unknown plural over cells": (
        [["genres"], *BASKETS],
        "first row .* `header=True`",
        {"header": True},
    ),
    "children beside flags": (
        each([*WORDS, "children"], lambda n, row: [*row, n % 4], FLAGS),
        r"`drop=\['children'\]`",
        {"drop": "children"},
    ),
    "lists in order lines": (
        [
            ["order", "items"],
            *([n, ";".join(part)] for n, own in enumerate(BASKETS) for part in (own[:3], own[3:])),
        ],
        "`item_sep=';'`",
        {"item_sep": ";"},
    ),
    "bare lists with plus signs": (
        each("", lambda n, basket: [n, "+".join(basket)]),
        r"`item_sep='\+'`",
        {"item_sep": "+"},
    ),
}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("case", PLAIN)
def test_what_is_plain_needs_no_option(file, case, separator):
    assert contents(bk.read(file(as_csv(PLAIN[case], delimiter=separator)))) == RIGHT


@pytest.mark.parametrize("separator", ",\t")
@pytest.mark.parametrize("case", ASKED)
def test_what_is_implausible_is_asked(file, case, separator):
    rows, message, options = ASKED[case]
    path = file(as_csv(rows, delimiter=separator))
    with pytest.raises(bk.BasketryError, match=message):
        bk.read(path)
    assert contents(bk.read(path, **options)) == RIGHT


@pytest.mark.parametrize("separator", ",\t ")
@pytest.mark.parametrize(
    ("row", "options"),
    [
        (lambda n, at, item: [n + 1, 1 + (n + at) % 5, item], {"basket": 1, "item": 3}),
        (lambda n, at, item: [5000 + n, item, 1], {"basket": 1, "item": 2}),
        (lambda n, at, item: ["2025-03-01", n, item, 2], {"basket": 2, "item": 3}),
    ],
)
def test_bare_order_lines_of_numbers(file, row, options, separator):
    path = file(as_csv(lines("", row, NUMBERS), delimiter=separator))
    whole = "`header=False` `basket='{basket}'` `item='{item}'`".format(**options)
    with pytest.raises(bk.BasketryError, match=whole):
        bk.read(path)
    assert contents(bk.read(path, header=False, **options)) == contents(NUMBERS)


def test_bare_order_lines_that_are_scattered(file):
    rows = lines("", lambda n, at, item: [n + 1, 1 + (n + at) % 5, item], NUMBERS)
    random.Random(0).shuffle(rows)
    with pytest.raises(bk.BasketryError, match="order lines"):
        bk.read(file(as_csv(rows)))


@pytest.mark.parametrize(
    "baskets",
    [
        [[a, b, c] for a in range(1, 9) for b in range(a + 1, 11) for c in (12, 13)],
        sorted(random.Random(n).sample(range(1, 40), 3) for n in range(90)),
        [
            ["Tea, green", f"Jam, {word}", f"Juice, {word}"][: 1 + n % 3]
            for n, word in enumerate(WORDS)
        ],
        [["B1", "B2"], ["B2", "B6"], ["B1"]],
    ],
)
def test_baskets_that_resemble_something_else(file, baskets):
    assert contents(bk.read(file(as_csv(baskets)))) == contents(map(str, b) for b in baskets)


def test_names_whose_parts_keep_their_places_are_no_lists(file):
    def name(n, item):
        return " | ".join([item, ["red", "blue"][n % 2], "XL"][: 2 + n % 3])

    path = file(as_csv(lines("order,product", lambda n, at, item: [n, name(n, item)])))
    assert contents(bk.read(path)) == contents(
        [name(n, item) for item in basket] for n, basket in enumerate(BASKETS)
    )


def test_numbered_questions_are_no_baskets(file):
    answers = each("Q1,Q2,Q3,Q4", lambda n, _: random.Random(n).choices(["low", "high"], k=4))
    with pytest.raises(bk.BasketryError, match="`layout='table'`"):
        bk.read(file(as_csv(answers)))


def test_an_unknown_name_over_lists_is_asked(file):
    path = file(as_csv(each("Einkauf", lambda n, basket: [",".join(basket)])))
    with pytest.raises(bk.BasketryError, match=r"first row .* `header=True`"):
        bk.read(path)
    assert contents(bk.read(path, header=True)) == RIGHT
    assert contents(bk.read(path, header=True, layout="baskets")) == RIGHT


def test_a_title_gets_a_note(file):
    path = file(as_csv([["Weekly export"], ["North"], *BASKETS]))
    assert "`skip`" in bk.read(path).notes[0]
    assert contents(bk.read(path, skip=2)) == RIGHT


def test_amounts_in_a_table_said_to_be_onehot_get_a_note(file):
    rows, _, _ = ASKED["children beside flags"]
    assert "`drop=['children']`" in bk.read(file(as_csv(rows)), layout="onehot").notes[0]


def test_totals_past_the_start(file):
    rows = each(["Order", *WORDS, "All"], lambda n, row: [n, *row, sum(row)], FLAGS * 19)
    baskets = bk.read(file(as_csv([*rows, ["All", *(19 * n for n in SUMS), 19 * sum(SUMS)]])))
    assert contents(baskets) == contents(BASKETS * 19)
    assert baskets.notes == (
        "Columns of totals, which were left out: 'All'.",
        "Rows of totals and footers, which were skipped: 1.",
    )


@pytest.mark.parametrize("times", [1, 19])
def test_the_totals_of_many_flags_need_no_label(file, times):
    rows = [*FLAGS * times, [times * n for n in SUMS]]
    for source in (file(as_csv([WORDS, *rows])), pd.DataFrame(rows, columns=WORDS)):
        baskets = bk.read(source)
        assert contents(baskets) == contents(BASKETS * times)
        assert baskets.notes == ("Rows of totals and footers, which were skipped: 1.",)


def test_few_totals_without_a_label_are_refused(file):
    with pytest.raises(bk.BasketryError, match=r"last row .* adds up"):
        bk.read(file(as_csv([WORDS, *FLAGS[:20], list(map(sum, zip(*FLAGS[:20], strict=True)))])))


def test_a_crosstab_in_a_frame():
    frame = pd.DataFrame(lines("", lambda n, at, item: [n, item]), columns=["n", "name"])
    assert contents(bk.read(pd.crosstab(frame["n"], frame["name"], margins=True))) == RIGHT


def test_units_in_a_table(file):
    path = file("colour,age,weight\n,years,kg\n" + "red,3,5\nblue,4,5\n" * 3)
    baskets = bk.read(path, layout="table")
    assert {item for basket in baskets for item in basket} == {
        *("colour=red", "colour=blue", "age=3", "age=4", "weight=5")
    }
    assert "units: '', 'years', 'kg'" in baskets.notes[0]


def test_question_marks_in_a_table_stay_with_a_note(file):
    baskets = bk.read(file("x,y\na,?\n?,?\n"), layout="table", header=True)
    assert contents(baskets) == [["x=?", "y=?"], ["x=a", "y=?"]]
    assert "'?', which often means missing: 3" in baskets.notes[0]


@pytest.mark.parametrize(
    "keys",
    [
        ["1.23457E+12", "1.23457E+12", "1.23458E+12"],
        ["1,23457E+12", "7", "8"],
        ["1234567890123450000", "1234567890123460000", "1234567890123470000"],
        np.array([2.0**60, 2.0**60 + 1, 7]),
        np.array([2**24 + 4, 2**24 + 5, 7], np.float32),
    ],
)
def test_rounded_keys_get_a_note(file, keys):
    frame = pd.DataFrame({"order": keys, "item": ["a", "b", "c"]})
    source = file(frame.to_csv(index=False)) if isinstance(keys, list) else frame
    assert "rounded" in " ".join(bk.mine(source, min_count=1).notes)


def test_long_keys_that_are_whole_get_none(file):
    rows = lines("order,item", lambda n, at, item: [f"{10**18 + 7 * n}", f"{item}+1"])
    assert bk.mine(file(as_csv(rows)), min_count=2).notes == ()


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "xlsx"])
@pytest.mark.parametrize("find", [bk.mine, bk.rules])
def test_a_result_is_not_baskets(tmp_path, find, extension):
    path = tmp_path / f"found.{extension}"
    find(SHOP, top=2).write(path)
    with pytest.raises(bk.BasketryError, match="columns of a result"):
        bk.read(path)


def test_a_column_of_a_result_can_be_named(tmp_path):
    found = bk.mine(SHOP, top=9)
    found.write(tmp_path / "found.csv")
    assert contents(bk.read(tmp_path / "found.csv", item="itemset")) == contents(
        row.itemset for row in found
    )


@pytest.mark.slow
def test_the_command_spells_the_options(file):
    path = file(as_csv(ASKED["children beside flags"][0]))
    assert "--drop children" in run("mine", path, status=1).stderr
    done = run("mine", path, "--drop", "children", "--min-count", "9")
    assert "Read 60 baskets" in done.stderr


def test_order_lines_with_a_column_of_tags_are_order_lines(file):
    lines = [(1, "tea", ["new"]), (1, "jam", []), (2, "tea", ["new", "sale"])]
    rows = [dict(zip(["order_id", "product", "tags"], line, strict=True)) for line in lines]
    for source in (file("\n".join(map(json.dumps, rows)), "a.jsonl"), pa.Table.from_pylist(rows)):
        assert sorted(map(sorted, bk.read(source))) == [["jam", "tea"], ["tea"]]
        assert sorted(map(sorted, bk.read(source, item="tags"))) == [[], ["new"], ["new", "sale"]]


@pytest.mark.parametrize("indent", [None, 2])
def test_json_with_an_object_for_each_column_is_refused(file, indent):
    frame = pd.DataFrame({"Order": [1, 1, 2], "Product": ["tea", "jam", "tea"]})
    with pytest.raises(bk.BasketryError, match='orient="records"'):
        bk.read(file(frame.to_json(indent=indent), "a.json"))
    assert len(bk.read(file(frame.to_json(indent=indent, orient="records"), "b.json"))) == 2
