"""Named columns stay with their lines, baskets, items and rules, wherever those go."""

import csv
import json
import random
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
import pytest

import basketry as bk
from basketry.api.front import inner_of
from basketry.baskets.layouts.grouping import Lines, group_partition, partition_lines
from basketry.baskets.steps import steps_for
from basketry.baskets.steps.step import Step
from basketry.baskets.tasks import text_task_reader
from basketry.engines.hadoop.records import pack, unpack
from basketry.engines.spark.wire import CellWriter, blocks_in
from basketry.model.arrays import Texts
from basketry.model.baskets import Batch
from basketry.model.columns import Columns, TextColumn
from basketry.model.rows import Rows
from basketry.model.scan_report import ScanReport
from basketry.system.resources import Resources

PRICE = "\0price"
DICE = random.Random(0)
LINES = [
    (str(DICE.randrange(4000)), DICE.choice([*"abcdefg", ""]), str(DICE.randrange(50)))
    for _ in range(30_000)
]


@dataclass(frozen=True)
class CarryPrice(Step):
    """Brings the source's prices, and gives each item a category."""

    order = 0

    def columns(self):
        return {"price": "text"}

    def apply(self, batch, report):
        if "price" in batch.line_columns:
            return batch.with_line_column(PRICE, batch.cells("price"))
        return batch.with_basket_column(PRICE, batch.cells("price"))

    def item_columns(self, names):
        return Columns(category=TextColumn.of(name.upper() for name in names.to_strings()))


@pytest.fixture
def carrying(monkeypatch):
    def with_price(*given):
        return (CarryPrice(), *steps_for(*given))

    monkeypatch.setattr("basketry.baskets.reading.steps_for", with_price)


def priced_baskets(batches, column=PRICE):
    found = Counter()
    for batch in map(Batch.of, (batch.to_block() for batch in batches)):
        names, prices = batch.names.to_strings(), iter(batch.line_columns[column].to_strings())
        for basket in batch.baskets.to_lists():
            found[tuple(sorted((names[item], next(prices)) for item in basket))] += 1
    return found


def expected(without=""):
    baskets = defaultdict(list)
    for order, item, price in LINES:
        baskets[order] += [(item, price)] if item not in ("", without) else []
    return Counter(tuple(sorted(lines)) for lines in baskets.values())


@pytest.fixture
def orders(file):
    return file("order,item,price\n" + "".join(",".join(line) + "\n" for line in LINES))


@pytest.mark.slow
@pytest.mark.parametrize("memory", [None, 2048])
def test_line_columns_pass_grouping_spills_and_steps(carrying, orders, memory):
    source = inner_of(bk.read(orders, exclude="c"))
    assert priced_baskets(source.scan(Resources.of(memory=memory))) == expected(without="c")


def test_line_columns_pass_a_shuffle(carrying, orders):
    reader, resources = text_task_reader(inner_of(bk.read(orders))), Resources.of()
    lines = reader.read(reader.files[0], 0, [orders.read_bytes()], resources, ScanReport())
    shuffled = defaultdict(list)
    for key, block in partition_lines(lines, 3):
        (on_spark,) = blocks_in(CellWriter(0).batches([(key, block)]))
        shuffled[key].append(unpack(pack(on_spark)))
    batches = (b for blocks in shuffled.values() for b in group_partition(blocks, resources))
    assert priced_baskets((batch.without([""]) for batch in batches), "price") == expected()


def test_many_small_pieces_of_lines_do_not_each_give_a_block_for_every_partition():
    codes, partitions = np.arange(100, dtype=np.int32), 50
    pieces = (
        Lines(
            codes,
            codes % 2,
            Texts.of(f"{n}-{own}" for own in codes),
            Texts.of("ab"),
            False,
            Columns(),
        )
        for n in range(200)
    )
    blocks = [Lines.from_block(block) for _, block in partition_lines(pieces, partitions)]
    assert (len(blocks), sum(len(own.items) for own in blocks)) == (partitions, 200 * len(codes))


def test_basket_columns_skip_a_missing_basket_and_follow_take(carrying):
    rows = {"items": [["a"], None, ["b", "c"], []], "price": [1, 2, 3, 4]}
    (batch,) = inner_of(bk.read(rows, item="items")).scan(Resources.of())
    assert batch.basket_columns[PRICE].to_strings() == ["1", "3", "4"]
    assert batch.take(np.array([2, 0])).basket_columns[PRICE].to_strings() == ["4", "1"]


def test_baskets_without_columns_have_the_same_block_as_ever():
    (batch,) = inner_of(bk.read([["a"]])).scan(Resources.of())
    assert len(batch.to_block()) == 5


def test_item_columns_are_saved(carrying, orders, tmp_path):
    bk.rules(orders, min_count=100).write(tmp_path / "rules.parquet")
    items = inner_of(bk.load(tmp_path / "rules.parquet")).origin.items
    assert items.columns["category"].to_strings() == list("ABCDEFG")


def test_rule_columns_are_sorted_by_filtered_written_and_saved(tmp_path):
    table = inner_of(bk.rules([["a", "b"], ["a", "c"], ["a", "c"]], min_count=1))
    rows = table.joined()
    remarks = TextColumn.of(["=rare, really", "common"][count - 1] for count in rows.counts)
    rows = Rows(rows | {"rarity": 1 / rows.counts, "remark": remarks})
    rules = bk.Rules(table.with_rows(rows, table.origin)).filter(antecedent="a").sort("rarity")
    for name in ("a.parquet", "a.csv", "a.jsonl"):
        rules.write(tmp_path / name)
    assert bk.load(tmp_path / "a.parquet") == rules
    written = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert [(row["rarity"], row["remark"]) for row in written] == [
        (1, "=rare, really"),
        (0.5, "common"),
    ]
    cells = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [row["remark"] for row in cells] == ["'=rare, really", "common"]
