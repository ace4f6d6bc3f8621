"""What a job that nobody watches relies on."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import basketry as bk
from tests.helpers import SHOP, run


@pytest.mark.slow
def test_the_output_may_not_be_standard_input(tmp_path):
    export = shutil.copy(SHOP, tmp_path / "s.csv")
    for flag in ("-o", "--summary"):
        with export.open() as stdin:
            run("best", "-", flag, export, stdin=stdin, status=1)
    run("best", export, "--summary", export, status=1)
    assert export.read_bytes() == SHOP.read_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("command", ["best", "related", "mine", "rules", "count", "report"])
@pytest.mark.parametrize("text", ["Order,Product,Quantity\n", ""])
def test_no_baskets_is_an_error_and_the_last_result_stays(command, text, file):
    last = file("before", "last.html" if command == "report" else "last.csv")
    assert "Error" in run(command, file(text), "-o", last, status=1).stderr
    assert last.read_text() == "before"


def test_the_summary(tmp_path):
    done = run(
        "best",
        SHOP,
        "--exclude",
        "Gim",
        "-q",
        "--summary",
        tmp_path / "s.json",
        "-o",
        tmp_path / "b.parquet",
    )
    assert done.stderr == done.stdout == ""
    summary, saved = json.loads((tmp_path / "s.json").read_text()), bk.load(tmp_path / "b.parquet")
    (read,) = summary["read"]
    assert (read["baskets"], read["options"]["item"], summary["rows"]) == (1500, "Product", 20)
    assert summary["versions"]["basketry"] == bk.__version__
    assert summary["notes"] == [note.to_dict() for note in saved.notes]
    assert any("Did you mean 'Gin'" in note for note in saved.notes)
    days = pd.to_datetime(pd.read_csv(SHOP).Date).dt.strftime("%Y-%m-%d")
    assert summary["settings"]["period"] == saved.settings["period"] == [days.min(), days.max()]


@pytest.mark.slow
def test_options_from_a_file(file):
    options = file(
        '\ufeff# The nightly job\r\n--exclude "Carrier bag"\r\n--top=3 --exclude @home\r\n',
        "job.txt",
    )
    typed = ["--exclude", "Carrier bag", "--top", 3, "--exclude", "@home"]
    assert run("best", SHOP, f"@{options}").stdout == run("best", SHOP, *typed).stdout
    assert "given twice" in run("best", SHOP, f"@{options}", "--top", 4, status=2).stderr
    assert "Cannot read the options" in run("best", SHOP, "@missing.txt", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("best", name) for name in ("max-length", "alpha", "within", "across", "holdout")),
        *(("rules", name) for name in ("max-consequent", "max-results", "top", "min-lift")),
    ],
)
def test_none_turns_any_option_off(command, name):
    found = getattr(bk, command)(SHOP, min_count=60, **{name.replace("-", "_"): None})
    printed = run(command, SHOP, "--min-count", 60, f"--{name}", "none").stdout
    assert len(printed.splitlines()) == len(found) + 1


def test_a_key_that_looks_like_a_formula_reads_back(tmp_path):
    keys = ["+447700900123", "=1+1", "'quoted", '"b"', "@home", "plain"]
    carts = {key: ["Gin"] for key in keys}
    bk.related(SHOP).recommend_all(carts, top=1).write(tmp_path / "offers.csv")
    cells = pd.read_csv(tmp_path / "offers.csv", dtype={"basket": str}).basket
    assert not cells.str.startswith(tuple("=+-@")).any()
    assert cells.str.removeprefix("'").tolist() == keys


def test_the_list_of_commands_loads_no_library():
    words = [sys.executable, "-X", "importtime", "-m", "basketry", "--help"]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "Start here" in done.stdout
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr
    assert "pyarrow" not in done.stderr
