import csv
import gzip
import json
import lzma
import math
import sys

import duckdb
import openpyxl
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from python_calamine import CalamineWorkbook

import basketry as bk
from basketry.writers import xlsx
from basketry.writers.spelling import item_list

HOSTILE = [
    "=1+1",
    "<script>",
    "a,b",
    '"q"',
    "tab\there",
    "\x1b[31mred",
    "[bold]x",
    "<r><t>x</t></r>",
    "two\nlines",
]
BASKETS = [["a", "b"], ["a", "b"], ["b"], ["c"]]


@pytest.fixture
def hostile():
    return bk.mine([HOSTILE] * 2, min_count=2, max_length=1)


@pytest.fixture
def rules():
    return bk.rules(BASKETS, min_count=2).sort()


@pytest.mark.parametrize(("extension", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_delimited(tmp_path, hostile, extension, delimiter):
    path = tmp_path / f"a.{extension}"
    hostile.write(path)
    rows = list(csv.DictReader(path.read_text().splitlines(), delimiter=delimiter))
    assert sorted(json.loads(row["itemset"])[0] for row in rows) == sorted(HOSTILE)
    assert {(row["itemset"][0], row["count"], float(row["support"])) for row in rows} == {
        ("[", "2", 1)
    }
    assert "\x1b" not in path.read_text()


def test_xz(tmp_path, rules):
    rules.write(tmp_path / "a.csv")
    rules.write(tmp_path / "a.csv.xz")
    assert (
        lzma.decompress((tmp_path / "a.csv.xz").read_bytes()) == (tmp_path / "a.csv").read_bytes()
    )


def test_json_lines(tmp_path, rules):
    rules.write(tmp_path / "a.jsonl.gz")
    first, second = map(
        json.loads, gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines()
    )
    assert first == {
        **{
            "antecedent": ["a"],
            "consequent": ["b"],
            "count": 2,
            "antecedent_count": 2,
            "consequent_count": 3,
        },
        **{"support": 0.5, "confidence": 1, "lift": 4 / 3, "leverage": 0.125, "conviction": None},
    }
    assert second["conviction"] == 1.5


def test_fimi_and_spmf(tmp_path, rules):
    itemsets = bk.mine([[10, 2], [2]], min_count=1).sort()
    itemsets.write(tmp_path / "a.fimi")
    itemsets.write(tmp_path / "a.spmf")
    rules.top(1).write(tmp_path / "r.spmf")
    assert (tmp_path / "a.fimi").read_text() == "2 (2)\n10 (1)\n2 10 (1)\n"
    assert (tmp_path / "a.spmf").read_text() == "2 #SUP: 2\n10 #SUP: 1\n2 10 #SUP: 1\n"
    assert (tmp_path / "r.spmf").read_text().startswith("a ==> b #SUP: 2 #CONF: 1 #LIFT: 1.33")


def test_a_failure_leaves_the_old_file(file, tmp_path):
    path = file("before", "a.fimi")
    with pytest.raises(bk.BasketryError, match="cannot hold the name 'oat milk'"):
        bk.mine([["oat milk"]], min_count=1).write(path)
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [
        ("a.fimi", "before")
    ]


def test_the_output_is_never_the_input(file, tmp_path):
    path = file("a,b\n")
    link = (
        (tmp_path / "link.csv").hardlink_to
        if sys.platform == "win32"
        else (tmp_path / "link.csv").symlink_to
    )
    link(path)
    for output in (path, tmp_path / "link.csv"):
        with pytest.raises(bk.BasketryError, match="is the input"):
            bk.rules(path, min_count=1).write(output)
    assert path.read_text() == "a,b\n"


def test_names_stay_text_in_a_terminal_and_a_notebook(hostile):
    assert "\x1b" not in repr(hostile)
    assert "[bold]x" in repr(hostile)
    assert "<script>" not in hostile._repr_html_()
    assert "&lt;script&gt;" in hostile._repr_html_()


def test_xlsx(tmp_path, rules, hostile):
    rules.write(tmp_path / "rules.xlsx")
    book = openpyxl.load_workbook(tmp_path / "rules.xlsx")
    sheet = book["Rules"]
    assert [cell.value for cell in sheet[2]][:7] == ["a", "b", 2, 2, 3, 0.5, 1]
    assert (sheet.freeze_panes, sheet["F2"].number_format) == ("A2", "0.00%")
    assert dict(book["Settings"].values)["min_count"] == 2

    hostile.write(tmp_path / "sets.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "sets.xlsx").active["A"][1:]
    assert {cell.data_type for cell in cells} == {"s"}
    assert {"=1+1", "<script>", '"a,b"', "<r><t>x</t></r>"} <= {
        cell.value.strip() for cell in cells
    }


def test_xlsx_holds_every_cell_as_two_readers_see_it(tmp_path):
    names = ["a&b", "_x0041_", "é\uffff", *"cdefghij"]
    rules = bk.rules([names, names[:5], names[3:]], min_count=1, memory="1MB").sort()
    rules.write(path := tmp_path / "rules.xlsx")
    assert len(rules) > 2 * 4096  # the rows of a batch
    rows = CalamineWorkbook.from_path(path).get_sheet_by_name("Rules").to_python()[1:]
    assert [row[:2] for row in rows] == [
        [item_list(rule.antecedent), item_list(rule.consequent)] for rule in rules
    ]
    sheet = openpyxl.load_workbook(path, read_only=True)["Rules"]
    assert sheet.max_row == len(rules) + 1
    assert [row[6:10:3] for row in sheet.iter_rows(2, 300, values_only=True)] == [
        (rule.confidence, "∞" if rule.conviction == math.inf else rule.conviction)
        for rule in rules.top(299)
    ]


def test_past_excels_row_limit(tmp_path, rules, monkeypatch):
    monkeypatch.setattr(xlsx, "MOST_ROWS", 1)
    with pytest.raises(bk.BasketryError, match="An Excel sheet holds"):
        rules.write(tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_parquet_is_a_plain_table(tmp_path, rules):
    path = tmp_path / "a.parquet"
    rules.write(path)
    assert pq.read_table(path)["antecedent"].to_pylist() == [["a"], ["b"]]
    assert list(map(list, pd.read_parquet(path)["antecedent"])) == [["a"], ["b"]]
    assert pl.read_parquet(path).schema["antecedent"] == pl.List(pl.String)
    assert duckdb.read_parquet(str(path)).select("consequent, conviction").fetchall() == [
        (["b"], math.inf),
        (["a"], 1.5),
    ]


@pytest.mark.parametrize(
    ("name", "message"), [("a.doc", "extension"), ("no/a.csv", "no folder"), ("", "is a folder")]
)
def test_a_bad_path(tmp_path, rules, name, message):
    with pytest.raises(bk.BasketryError, match=message):
        rules.write(tmp_path / name)
