"""Every command beside its function, with options for reading."""

import json
import re

import pyarrow.parquet as pq
import pytest

import basketry as bk
from basketry.cli.commands import COMMANDS
from tests.helpers import SHOP, run

READING = {"where": "Country!=France", "exclude": "Carrier bag", "customer": False}
CASES = {
    "compare": {"group": "Country=Belgium", "top": 3},
    "best": {"top": 7, "holdout": "30%", "within": None, "by": "value"},
    "related": {"top": None, "min_support": "1%", "within": "Country", "holdout": "30%"},
    "mine": {"target": "closed", "min_count": 20},
    "rules": {
        **{"min_count": 20, "prune": True, "significant": True, "holdout": "30%", "top": 9},
        **{"by": "confidence", "across": "Department", "products": SHOP.with_name("products.csv")},
    },
    "next-basket": {"top": 3, "days": 14, "new": True, "customer": "Customer"},
    "follows": {"top": 2, "days": 30, "customer": "Customer"},
    "sequences": {"min_support": "5%", "max_gap": "2w", "customer": "Customer"},
    "count": {"min_count": 20},
    "inspect": {},
    "explain": {"antecedent": "Gin", "consequent": "Limes"},
    "evaluate": {"top": 2, "holdout": "30%", "companions": 5},
}


def flags(options):
    for name, value in options.items():
        yield "--" + name.replace("_", "-")
        if value is not True:
            yield "none" if value is None or value is False else value


def test_every_command_is_here():
    assert COMMANDS.keys() == {*CASES, "recommend", "report", "generate"}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_the_same_rows(name, tmp_path):
    options = READING | CASES[name]
    found = getattr(bk, name.replace("-", "_"))(SHOP, **options)
    if hasattr(found, "to_arrow"):
        run(name, SHOP, *flags(options), "-o", tmp_path / "found.parquet")
        assert len(found)
        if isinstance(found, bk.Offers):
            assert (
                pq.read_table(tmp_path / "found.parquet").to_pylist()
                == found.to_arrow().to_pylist()
            )
            return
        assert bk.load(tmp_path / "found.parquet") == found
        assert bk.load(tmp_path / "found.parquet").settings == json.loads(
            json.dumps(dict(found.settings))
        )
        return
    printed = list(
        map(json.loads, run(name, SHOP, *flags(options), "--format", "jsonl").stdout.splitlines())
    )
    if name == "count":
        assert dict(tuple(row.values()) for row in printed) == found
    else:
        assert printed == [json.loads(json.dumps(found.to_dict()))]


def test_the_same_offers(tmp_path):
    (rules := bk.related(SHOP)).write(tmp_path / "rules.parquet")
    options = {"top": 2, "exclude": "Limes", "where": "Country=France", "basket": "Customer"}
    run(
        "recommend",
        tmp_path / "rules.parquet",
        "--carts",
        SHOP,
        *flags(options),
        "-o",
        tmp_path / "o.parquet",
    )
    expected = rules.recommend_all(SHOP, **options).to_arrow().to_pylist()
    assert pq.read_table(tmp_path / "o.parquet").to_pylist() == expected
    assert len({row["basket"] for row in expected}) > 10


@pytest.mark.slow
def test_the_same_page(tmp_path):
    options = {"title": "Shop", "top": 5, "holdout": None, "engine": "local"} | READING
    bk.report(SHOP, tmp_path / "python.html", **options)
    run("report", SHOP, *flags(options), "-o", tmp_path / "command.html")
    one, other = (
        re.findall(
            r"<main.*</main>|<script.*?</script>", (tmp_path / name).read_text("utf-8"), re.DOTALL
        )
        for name in ("python.html", "command.html")
    )
    assert one == other != []


def test_the_same_synthetic_baskets():
    printed = run("generate", "--baskets", 30, "--seed", 4).stdout.splitlines()
    assert [tuple(map(int, line.split())) for line in printed] == list(
        bk.generate(baskets=30, seed=4)
    )
