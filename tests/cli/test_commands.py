import json
import os
import subprocess
from contextlib import suppress

import pytest

import basketry as bk
from tests.helpers import COMMAND, SHOP, contents, run

TEXT = "a b\na b\nb c\n"


def on_a_terminal(*arguments):
    ours, theirs = pytest.importorskip("pty").openpty()
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # the end of a terminal's output
        while data := os.read(ours, 1 << 16):
            shown += data
    os.close(ours)
    assert process.wait() == 0
    return shown.decode()


def test_a_pipe_gets_sorted_csv_and_the_summary_goes_to_stderr():
    done = run("mine", "-", "--min-support", "50%", input=TEXT)
    assert [line.rsplit(",", 1)[0] for line in done.stdout.splitlines()] == [
        "itemset,count",
        '"[""b""]",3',
        '"[""a""]",2',
        '"[""a"",""b""]",2',
    ]
    assert "3 baskets from standard input as baskets (--sep space" in done.stderr


def test_a_terminal_gets_the_best_rows():
    rules = bk.rules(SHOP, min_count=10)
    shown = on_a_terminal("rules", SHOP, "--min-count", 10)
    assert f"... and {len(rules) - 25:,} more" in shown
    assert f"{next(iter(rules.sort())).lift:.2f}" in shown.splitlines()[2]


@pytest.mark.slow
@pytest.mark.parametrize("command", ["mine", "count", "best", "related", "inspect"])
def test_every_command_prints_on_a_terminal(command):
    assert "1,500" in on_a_terminal(command, SHOP)


def test_count_is_exact_beyond_64_bits(file):
    path = file(" ".join(map(str, range(100))))
    lines = run("count", path, "--min-count", 1, "--format", "jsonl").stdout.splitlines()
    assert lines[1] == '{"length": 2, "itemsets": 4950}'
    assert sum(json.loads(line)["itemsets"] for line in lines) == 2**100 - 1


@pytest.mark.slow
def test_rules_from_saved_itemsets(file, tmp_path):
    path, saved = file(TEXT), tmp_path / "closed.parquet"
    run("mine", path, "--min-count", 1, "--target", "closed", "-o", saved)
    assert "--baskets" in run("rules", saved, status=2).stderr
    assert (
        run("rules", saved, "--baskets", path).stdout == run("rules", path, "--min-count", 1).stdout
    )


def test_inspect():
    found = json.loads(
        run("inspect", SHOP, "--exclude", "Gin", "--exclude", "Eggs", "--format", "jsonl").stdout
    )
    assert (found["baskets"], found["layout"]) == (1500, "lines")
    assert found["items"] == bk.inspect(SHOP).items - 2
    assert "--basket Order" in run("inspect", SHOP).stdout


@pytest.mark.parametrize("name", ["a.dat", "a.csv.gz", "a.jsonl", "a.parquet"])
def test_generate(tmp_path, name):
    run("generate", "--baskets", 200, "--seed", 3, "-o", tmp_path / name)
    read = [map(int, basket) for basket in bk.read(tmp_path / name)]
    assert contents(read) == contents(bk.generate(baskets=200, seed=3))


def test_an_empty_result_is_no_failure():
    done = run("rules", "-", "--min-count", 4, input=TEXT)
    assert len(done.stdout.splitlines()) == 1
    assert "--min-count 2 gives something" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.csv"], 1, "no file or folder absent.csv"),
        ([SHOP, "--min-support", "5"], 2, "use --min-count"),
        ([SHOP, "--basket", "Till", "--item", "Product"], 1, "no column 'Till' for --basket"),
        ([SHOP, "--max-results", 3], 1, "raise --max-results"),
        ([SHOP, "--format", "doc"], 2, "--format is one of"),
    ],
)
def test_mistakes(arguments, status, message):
    done = run("mine", *arguments, status=status)
    assert message in done.stderr
    assert not done.stdout


@pytest.mark.slow
def test_a_rerun_gives_the_same_bytes():
    outputs = {
        run(
            "rules",
            SHOP,
            "--min-count",
            3,
            "--threads",
            n,
            env=os.environ | {"PYTHONHASHSEED": str(n)},
        ).stdout
        for n in (1, 2, 5)
    }
    assert len(outputs) == 1
