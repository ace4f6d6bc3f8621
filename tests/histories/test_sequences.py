"""`sequences` is held against a search that tries every occurrence of every pattern."""

import io
import json
import math
import random
from itertools import combinations

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import basketry as bk
from basketry import _kernel
from basketry.mining.sequential import prefixes
from tests.helpers import run
from tests.histories.shops import ROLES, lines_of

TRIPS = [[["a", "b"], ["c"]], [["a"], ["c", "b"], ["a", "b"]], [["a", "b"], ["e"]], [["f"]]]
OF_TRIPS = {"a": 3, "b": 3, "ab": 3, "c": 2, "a c": 2}


def spelled(found):
    counts = {" ".join("".join(map(str, e)) for e in row.sequence): row.count for row in found}
    assert len(counts) == len(found)
    return counts


def brute_force(histories, min_count, max_length, min_gap=0, max_gap=math.inf, max_span=math.inf):
    """An occurrence is the times of its first and last event. Events of one time are one."""
    merged = []
    for history in histories:
        merged.append({})
        for time, basket in history:
            merged[-1].setdefault(time, set()).update(basket)
    items = sorted({item for own in merged for basket in own.values() for item in basket})
    found = {}

    def grow(pattern, length, occurrences):
        for size in range(1, max_length - length + 1):
            for itemset in combinations(items, size):
                longer = [
                    {
                        (time if first is None else first, time)
                        for time, basket in events.items()
                        if basket.issuperset(itemset)
                        for first, last in own
                        if first is None
                        or (
                            time - last > 0
                            and min_gap <= time - last <= max_gap
                            and time - first <= max_span
                        )
                    }
                    for events, own in zip(merged, occurrences, strict=True)
                ]
                if (count := sum(map(bool, longer))) >= min_count:
                    found[" ".join(own := [*pattern, "".join(itemset)])] = count
                    grow(own, length + size, longer)

    grow([], 0, [{(None, None)}] * len(merged))
    return found


def random_case(seed):
    """Some are sparse and some dense, and some have over 64 events."""
    dice = random.Random(seed)
    items, longest = (
        "abcdefghijklmnopqrstuvwx"[: dice.choice([3, 5, 24])],
        dice.choice([3, 8, 8, 150]),
    )
    is_long = longest > 8

    def basket():
        if is_long and dice.random() < 0.85:
            return ["z"] if dice.random() < 0.02 else [f"rare{dice.random()}"]
        return dice.choices(items, k=dice.choice([1, 1, 2, 3]))

    histories = [
        [(dice.randrange(2 * longest), basket()) for _ in range(dice.randint(1, longest))]
        for _ in range(dice.randint(4, 8 if is_long else 40))
    ]
    options = {"min_count": dice.randint(2, 3), "max_length": 2 if len(items) > 5 else 4}
    options["max_length"] += len(items) > 5 and seed % 2
    for name, share in (("min_gap", 0.2), ("max_gap", 0.5), ("max_span", 0.9)):
        if dice.random() < 0.4:
            options[name] = dice.randint(
                int(longest * 0.2) * (name != "min_gap"), int(longest * share)
            )
    return histories, options


@pytest.mark.parametrize(
    "seed", [*range(20), *(pytest.param(n, marks=pytest.mark.slow) for n in range(20, 60))]
)
def test_the_patterns_are_those_of_brute_force(seed, monkeypatch):
    histories, options = random_case(seed)
    common = [[(day, [i for i in own if len(i) == 1]) for day, own in h] for h in histories]
    expected, lines = brute_force(common, **options), lines_of(histories)
    baskets = bk.read(lines.sample(frac=1, random_state=seed), **ROLES)
    for name in _kernel.instruction_sets():
        monkeypatch.setenv("BASKETRY_SIMD", name)
        assert spelled(bk.sequences(baskets, **options)) == expected
    assert spelled(bk.sequences(baskets, **options, partitions=3)) == expected
    item = max(expected, key=len, default="a")[-1]
    wanted = {own: n for own, n in expected.items() if item in own and len(own) > 1}
    selection = {"containing": item, "min_length": 2}
    assert spelled(bk.sequences(baskets, **options, **selection)) == wanted
    assert spelled(bk.sequences(baskets, **options).filter(**selection)) == wanted
    first = bk.sequences(baskets, **options).top(9)
    assert list(bk.sequences(baskets, **options, top=9)) == list(first)

    monkeypatch.setattr(prefixes, "room_of", lambda _: len(lines) // 2)
    assert spelled(bk.sequences(baskets, **options)) == expected
    assert spelled(bk.sequences(baskets, **options, **selection)) == wanted
    assert list(bk.sequences(baskets, **options, top=9)) == list(first)


def test_every_occurrence_counts_and_a_subsequence_need_not_be_frequent():
    assert spelled(bk.sequences([list("axab")], min_count=1, max_gap=1, containing="b")) == {
        **{"b": 1, "a b": 1, "x a b": 1, "a x a b": 1}
    }


def test_every_form_of_input(tmp_path):
    numbers = [[[ord(item) - 96 for item in event] for event in trip] for trip in TRIPS]
    text = "".join("".join(f"{' '.join(map(str, e))} -1 " for e in own) + "-2\n" for own in numbers)
    names = "".join(f"@ITEM={ord(item) - 96}={item}\n" for item in "abcef")
    (tmp_path / "s.txt").write_text(f"@CONVERTED_FROM_TEXT\n{names}@ITEM=-1=|\n{text}")
    (tmp_path / "s.jsonl").write_text("\n".join(map(json.dumps, TRIPS)))
    lines = pd.DataFrame(
        [
            (who, 8 + at, item)
            for who, own in enumerate(TRIPS)
            for at, e in enumerate(own)
            for item in e
        ],
        columns=["session_id", "step", "page"],
    )[::-1]
    log = lines.assign(step=pd.to_datetime(lines.step, unit="m")).rename(columns={"step": "time"})
    orders = lines.assign(order="SO-" + (100 * lines.session_id + lines.step).astype(str))
    for source, options in (
        (TRIPS, {}),
        (iter([list(map(set, trip)) for trip in TRIPS]), {}),
        (pa.table({"sequence": [*TRIPS, None]}), {}),
        (pd.DataFrame({"user_id": range(4), "items": TRIPS}), {}),
        (tmp_path / "s.txt", {}),
        (bk.read(tmp_path / "s.txt"), {}),
        (tmp_path / "s.jsonl", {}),
        (lines, {"customer": "session_id", "basket": "step"}),
        (orders.drop(columns="step").rename(columns={"session_id": "customer"}), {}),
        (log, {}),
        (log, {"customer": "session_id"}),
    ):
        found = bk.sequences(source, min_support=0.5, **options)
        assert (spelled(found), found.total) == (OF_TRIPS, 4)
        assert not any("left aside" in note for note in found.notes)
    assert len(bk.sequences(log, min_count=1, min_gap="2m", min_length=2, max_gap=1 / 720)) == 5
    assert len(bk.mine(tmp_path / "s.txt", min_count=2)) == 7
    assert bk.sequences(io.StringIO(text), top=1)[0].sequence == (("1",),)


def test_empty_sequences_count_and_options_of_read_apply():
    found = bk.sequences([[], [[]], *TRIPS, []], min_count=2, exclude="b")
    assert (spelled(found), found.total) == ({"a": 3, "c": 2, "a c": 2}, 7)
    flat = bk.read(iter([["a", "b"], ["b", "a"], ["a", "b"]]))
    assert spelled(bk.sequences(flat, min_count=2)) == {"a": 3, "b": 3, "a b": 2}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("tea,jam\njam,egg,ham\n", {}, "layout='baskets'"),
        ("order,item\n1,a\n1,b\n2,a\n", {}, "Name `customer`"),
        ("order,item,date\n1,a,2025-01-01\n1,b,2025-01-01\n2,a,2025-01-02\n", {}, "same time"),
        ("order_id,order_number,customer,item\n9,1,x,a\n9,1,x,b\n3,2,x,a\n", {}, "as `basket`"),
        ("order,customer,item\n1f3,c1,a\n1f3,c1,b\n9c2,c2,a\n", {}, "place in an order"),
        ("1 -1 2 -1 -2\n", {"max_gap": "30m"}, "no unit"),
        ("1 -1 2 -1 -2\n", {"max_gap": -1}, "such as 45s"),
        ("1 -1 2 -1 -2\n", {"max_gap": 1, "min_gap": 2}, "is above"),
    ],
)
def test_what_has_no_order_is_refused(text, options, message):
    with pytest.raises(bk.BasketryError, match=message):
        bk.sequences(io.StringIO(text), **options)


def test_an_explosion_is_refused_and_a_threshold_is_chosen():
    long = [random.Random(n).choices("abcdef", k=60) for n in range(20)]
    with pytest.raises(bk.LimitError, match="over 100,000 sequences"):
        bk.sequences(long, min_count=2, max_results=100_000)
    found = bk.sequences([own[:12] for own in long])
    assert 100 < len(found) <= 5000
    assert "threshold_chosen" in {note.code for note in found.notes}
    assert [row.count for row in bk.sequences(long, top=50)] == [20] * 50


@pytest.mark.slow
def test_every_output(tmp_path):
    found = bk.sequences(TRIPS, min_count=1).filter(min_length=5)
    assert len(found) == 1
    events = [["a"], ["b", "c"], ["a", "b"]]
    for name in ("csv", "tsv", "jsonl", "spmf", "fimi", "txt", "xlsx", "html", "parquet"):
        found.write(tmp_path / f"s.{name}")

    def text(name):
        return (tmp_path / f"s.{name}").read_text()

    assert json.loads(pd.read_csv(tmp_path / "s.csv").sequence[0]) == events
    assert json.loads(text("tsv").split()[3]) == json.loads(text("jsonl"))["sequence"] == events
    assert text("spmf") == "a -1 b c -1 a b -1 #SUP: 1\n"
    assert "a -> b, c -> a, b" in text("txt")
    assert openpyxl.load_workbook(tmp_path / "s.xlsx").active["A2"].value == "a -> b, c -> a, b"
    assert "[a], then [b, c], then [a, b]" in text("html")
    assert pl.read_parquet(tmp_path / "s.parquet").equals(found.to_polars())
    assert found.to_pandas().sequence[0] == found[0].sequence == tuple(map(tuple, events))
    assert found.to_pandas(flat=True).sequence[0] == "a -> b + c -> a + b"
    for own in (found, found[:0], bk.sequences([[[1, 20], [3]]], min_count=1)):
        own.write(tmp_path / "s.parquet")
        assert list(bk.load(tmp_path / "s.parquet")) == list(own)
    run("report", tmp_path / "s.parquet", "-o", tmp_path / "r.html")
    assert "not from sequences" in run("rules", tmp_path / "s.parquet", status=2).stderr
    with pytest.raises(bk.OutputError, match="cannot hold"):
        bk.sequences([[[-1]]], min_count=1).write(tmp_path / "s.spmf")
