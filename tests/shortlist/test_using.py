"""The short list as a user meets it: its order, files, notes, messages and limits."""

import csv
import io
import json
import random
import signal
import subprocess
import sys

import openpyxl
import pytest

import basketry as bk
from basketry.system.progress import Progress
from tests.helpers import SHOP, linux_only, run
from tests.shortlist import oracle
from tests.shortlist.cases import patterned_baskets

COLUMNS = ["baseline", "gain", "gain_p_value"]
RIVALS = [["Tea", "Cake"]] * 30 + [["Coffee", "Cake"]] * 30 + [["Coffee"]] * 20 + [["Jam"]] * 9


@pytest.mark.parametrize("options", [{}, {"apart": True}, {"within": "size"}], ids=str)
def test_the_order_lasts_through_sorting_saving_and_loading(options, tmp_path):
    path, ties = tmp_path / "best.parquet", 0
    for seed in range(12):
        baskets = patterned_baskets(seed)
        found = bk.best(baskets, top=60, alpha=None, **options).validate(baskets)
        rules = list(found)
        ties += len(rules) - len({rule.gain for rule in rules})
        found.sort("count").write(path)
        assert list(found.sort()) == list(bk.load(path).sort()) == rules
        assert list(found.sort("lift").top(5)) == rules[:5]
        assert list(found.filter(min_count=3)) == [rule for rule in rules if rule.count >= 3]
        found.write(path)
        assert list(bk.load(path)) == rules
        assert bk.load(path) == found
    assert ties > 10


def test_an_empty_list_can_be_validated_and_saved(tmp_path):
    for baskets in ([], [[]], [["a"]], [["a", "b"]] * 3):
        for options in ({}, {"apart": True}, {"within": "size"}):
            found = bk.best(baskets, **options).validate([["a"]])
            found.write(tmp_path / "none.parquet")
            assert bk.load(tmp_path / "none.parquet").to_arrow().column_names[-1] == "verdict"
            assert len(found) == 0
            assert found.notes[-1].startswith("No ")


def test_the_table_reads_out_its_first_row():
    lines = run("best", SHOP, "--top", 2, "--format", "table").stdout.splitlines()
    assert lines[0].split() == [
        "antecedent",
        "consequent",
        "count",
        "confidence",
        "baseline",
        "gain",
        "customers",
    ]
    assert lines[2].split()[-5:-1] == ["196", "89.5%", "16.6%", "159.6"]
    assert "89.5% of the baskets with Tomato sauce hold Spaghetti, where 16.6%" in lines[5]
    assert "baskets fewer." in repr(bk.best(RIVALS, apart=True)).replace("\n", " ")


@pytest.mark.slow
def test_every_format_has_the_columns(tmp_path):
    first = next(iter(bk.best(SHOP).validate(SHOP)))
    (row, *_) = csv.DictReader(io.StringIO(run("best", SHOP, "--validate", SHOP).stdout))
    assert [float(row[name]) for name in COLUMNS] == [getattr(first, name) for name in COLUMNS]
    assert (float(row["validation_gain"]), row["verdict"]) == (first.gain, "holds")
    line = run("best", SHOP, "--top=1", "--alpha=none", "--format=jsonl").stdout
    assert json.loads(line)["gain"] == first.gain

    bk.best(SHOP).validate(SHOP).write(tmp_path / "best.xlsx")
    names, cells = openpyxl.load_workbook(tmp_path / "best.xlsx").active[1:2]
    cells = {name.value: cell for name, cell in zip(names, cells, strict=True)}
    assert [cells[name].number_format for name in COLUMNS] == ["0.0%", "#,##0.0", "0.0E+00"]
    assert (cells["gain"].value, cells["verdict"].value) == (pytest.approx(first.gain), "holds")


def test_charts_show_the_baseline_and_the_gain(tmp_path):
    bk.best(SHOP).plot("top").save(tmp_path / "top.svg")
    picture = (tmp_path / "top.svg").read_text()
    assert all(text in picture for text in ("Expected (the baseline)", ">+160<", "by gain"))
    apart = bk.best(RIVALS, apart=True)
    assert min(rule.count for rule in apart) == 0
    for kind in ("scatter", "graph", "top"):
        apart.plot(kind).save(tmp_path / "apart.svg")
        assert "NaN" not in (tmp_path / "apart.svg").read_text()


def test_a_full_list_of_varied_items_has_no_note():
    assert bk.best(SHOP).notes == ()


def test_a_short_list_names_a_rule_that_the_test_dropped():
    found = bk.best(SHOP, top=1000)
    listed = {frozenset(rule.antecedent + rule.consequent) for rule in found}
    untested = bk.best(SHOP, top=100, max_length=2, alpha=None)
    dropped = next(r for r in untested if frozenset(r.antecedent + r.consequent) not in listed)
    (note,) = found.notes
    assert note.startswith("Only 38 rules pass")
    assert f"{dropped.antecedent[0]} -> {dropped.consequent[0]}" in note
    assert "--alpha none shows them" in run("best", SHOP, "--top", 1000).stderr
    assert bk.best([["a", "b"]] * 20 + [["c"]] * 20).notes == ()


def test_an_item_that_dominates_is_named_unless_it_was_asked_for():
    baskets = [[f"gift {n % 8}", "postage"] for n in range(400)] + [["bread"]] * 400
    assert "`exclude='postage'`" in bk.best(baskets, top=8).notes[0]
    assert not any("exclude" in note for note in bk.best(baskets, consequent="postage").notes)


def test_the_summary_says_when_sizes_were_controlled_for():
    dice = random.Random(0)
    baskets = [dice.sample(range(30), dice.randint(1, 15)) for _ in range(3000)]
    found = bk.best(baskets, top=5)
    assert (found.settings["within"], "size would explain" in found.notes[0]) == ("size", True)
    for within in ("size", None):
        assert not any("size would" in note for note in bk.best(baskets, within=within).notes)


def test_a_threshold_applies_to_the_rules_count():
    right = [rule for rule in bk.best(SHOP, top=1000) if rule.count >= 75]
    assert list(bk.best(SHOP, min_count=75)) == list(bk.best(SHOP, min_support="5%")) == right
    assert all(rule.count for rule in bk.best(RIVALS, apart=True, alpha=None, min_count=1))
    rare = bk.best(SHOP, min_count=75, containing="Nappies")
    assert (len(rare), "not a frequent item" in rare.notes[0]) == (0, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"top": 0}, "`top`"),
        ({"alpha": 0}, "`alpha`"),
        ({"max_length": 1}, "at least 2"),
        ({"within": "store"}, "no column 'store' for `within`"),
        ({"min_count": 1, "min_support": 0.1}, "not both"),
        ({"consequent": ["Gin", "Limes"]}, "`consequent_in`"),
        ({"antecedent": ["Gin", "Limes"], "max_length": 2}, "Raise `max_length`"),
        ({"antecedent": ["Gin", "Limes"], "apart": True}, "only pairs"),
        ({"antecedent": "Gin", "consequent": "Gin"}, "both name"),
        ({"antecedent_in": []}, "names no item"),
        ({"consequent_in": ["Gin", "Lime"]}, "`consequent_in` names 'Lime'.*Limes"),
    ],
    ids=str,
)
def test_a_bad_option_says_what_to_do(options, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.best(SHOP, **options)


def test_explain_gives_the_gain_of_any_rule():
    baskets = list(bk.read(SHOP))
    for left, y in [(["Gin"], "Limes"), (["Cheddar", "Tonic water"], "Gin")]:
        found = bk.explain(baskets, antecedent=left, consequent=y)
        rule = oracle.as_counter(baskets), frozenset(left), y
        count, left_count, expected = oracle.gain_of(*rule)
        right = expected / left_count, count - expected, oracle.p_value_of(*rule)
        assert [found.measures[name] for name in COLUMNS] == pytest.approx(right)
        assert f"gains {float(count - expected):.1f} baskets" in repr(found)
        assert "one-sided" in repr(found)
    assert bk.explain(SHOP, antecedent="Gin", consequent=["Limes", "Eggs"]).measures["gain"] is None


def test_explain_says_when_two_items_avoid_each_other():
    assert "avoid each other" in repr(bk.explain(RIVALS, antecedent="Tea", consequent="Coffee"))
    unclear = repr(bk.explain([["a"], ["b"]], antecedent="a", consequent="b"))
    assert ("avoid" in unclear, "may be luck" in unclear) == (False, True)


@pytest.fixture
def endless(file):
    """Dense baskets in which no bound helps."""
    dice = random.Random(0)
    return file("".join(f"{' '.join(map(str, dice.sample(range(90), 45)))}\n" for _ in range(2000)))


def test_an_endless_search_reports_progress_and_stops_on_ctrl_c(endless, monkeypatch):
    amounts = []

    def advance(progress, amount):
        if progress._stage[0].startswith("Count rules"):
            amounts.append(amount)
            if len(amounts) == 8:
                signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Progress, "advance", advance)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        bk.best(endless, top=10_000, max_length=12, memory="32MB")
    signal.signal(signal.SIGINT, before)
    assert amounts == sorted(set(amounts))


@pytest.mark.slow
@linux_only
def test_an_endless_search_stays_within_its_memory(endless):
    script = """
import os, re, sys, basketry as bk
from basketry.system.progress import Progress

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024

def stage(progress, label, total=None):
    labels.append(label)
    if len(labels) == 300:
        print(peak() - before, len(set(labels)), flush=True)
        os._exit(0)

bk.best(sys.argv[1], max_length=2)
labels, before, Progress.stage = [], peak(), stage
bk.best(sys.argv[1], top=10_000, max_length=12, memory="64MB", threads=2)
"""
    growth, stages = map(
        int, subprocess.check_output([sys.executable, "-c", script, endless]).split()
    )
    assert growth < 64
    assert stages > 5  # so it went past the pairs


def test_a_list_that_outgrows_the_memory_is_refused(endless, monkeypatch):
    monkeypatch.setattr("basketry.analysis.shortlist.ranking._LEAST_ROOM", 0)
    with pytest.raises(bk.BasketryError, match="Lower `top`"):
        bk.best(endless, top=10**9, alpha=None, memory="2MB")
