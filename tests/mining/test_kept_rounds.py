import json

import pytest

import basketry as bk
from tests.helpers import run
from tests.mining.cases import SIX_BASKETS


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("algorithm", "rounds"),
    [
        ("apriori", ["items", "length-2", "length-3", "length-4"]),
        ("son", ["items", "candidates", "frequent"]),
        ("fpgrowth", ["items", "groups", "search"]),
    ],
)
def test_a_file_for_each_round(file, tmp_path, algorithm, rounds):
    path, folder = (
        file("\n".join(map(" ".join, SIX_BASKETS)), "six.dat"),
        tmp_path / "new" / "rounds",
    )
    options = ["--algorithm", algorithm, "--partitions", 2, "--keep-rounds", folder, "--verbose"]
    done = run("mine", path, "--min-count", 2, *options)
    assert names_in(folder) == [f"round-{n:02}-{name}.jsonl" for n, name in enumerate(rounds, 1)]
    assert f"Algorithm {algorithm}, in 2 partitions" in done.stderr
    assert "shuffled" in done.stderr
    assert ("estimated load" in done.stderr) == (algorithm == "fpgrowth")


def test_names_stay_text(tmp_path):
    names = ["007", '"q"', "=1+1", "a,b", "a\tb", "茶"]
    bk.mine([names], min_count=1, target="maximal", keep_rounds=tmp_path)
    row = json.loads((tmp_path / "round-02-search.jsonl").read_text(encoding="utf-8"))
    assert (set(row["itemset"]), row["count"]) == (set(names), 1)


def test_an_earlier_run_is_replaced_and_other_files_stay(tmp_path):
    (tmp_path / "notes.txt").touch()
    bk.mine(SIX_BASKETS, min_count=2, algorithm="apriori", keep_rounds=tmp_path)
    bk.mine(SIX_BASKETS, min_count=2, keep_rounds=tmp_path)
    assert names_in(tmp_path) == ["notes.txt", "round-01-items.jsonl", "round-02-search.jsonl"]


def test_a_file_in_place_of_the_folder(file):
    with pytest.raises(bk.BasketryError, match="`keep_rounds`"):
        bk.mine(SIX_BASKETS, min_count=2, keep_rounds=file("text"))
