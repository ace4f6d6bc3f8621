import subprocess
import sys
from xml.etree import ElementTree

import pytest

import basketry as bk
from tests.helpers import SHOP, linux_only

pytestmark = pytest.mark.slow

KINDS = ("scatter", "graph", "top")


def words(picture):
    return " ".join(ElementTree.fromstring(picture._repr_svg_()).itertext())


@pytest.fixture(scope="module")
def rules():
    return bk.rules(SHOP, min_support="2%").prune()


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_is_saved_as_its_extension_says(kind, rules, tmp_path):
    picture = rules.plot(kind)
    picture.save(tmp_path / "a.png")
    picture.save(tmp_path / "a.svg")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
    with pytest.raises(bk.BasketryError, match=r"\.png or \.svg"):
        picture.save(tmp_path / "a.jpg")


def test_the_top_chart_shows_the_first_rule_and_its_interval():
    rules = bk.rules(SHOP, min_count=20, consequent="Limes", measures="all").top(1)
    (rule,), picture = rules, rules.plot("top")
    assert f"{rule.antecedent[0]}" in words(picture)
    (drawn,) = next(iter(picture.to_altair().to_dict()["datasets"].values()))
    assert (drawn["low"], drawn["high"]) == pytest.approx(
        (rule.confidence_low, rule.confidence_high)
    )
    assert drawn["base_rate"] == rule.consequent_count / rules.total


@pytest.mark.parametrize("kind", KINDS)
def test_no_rules_and_no_total(kind, rules):
    assert "no rules" in words(rules.top(0).plot(kind))
    counted = bk.Itemsets.from_counts({("tea",): 15, ("jam",): 35, ("tea", "jam"): 12})
    assert "tea" in bk.rules(counted).plot(kind)._repr_svg_()


@pytest.mark.parametrize("kind", ["graph", "top"])
def test_names_stay_text(kind):
    assert "<b>&\"'" in words(bk.rules([["<b>&\"'", "a\x01b"]] * 3 + [["c"]]).plot(kind))


@pytest.mark.parametrize("kind", ["graph", "top"])
def test_long_names_stay_apart_and_keep_their_direction(kind):
    names = [f"{'Very long name ' * 4}{size} {'and its long end ' * 3}".strip() for size in "SML"]
    drawn = words(bk.rules([names] * 3 + [["c"]], max_length=2).plot(kind))
    assert all(f"{size} and" in drawn for size in "SML")
    drawn = words(bk.rules([["قهوة", "חלב"]] * 3 + [["c"]]).plot(kind))
    assert "\u200eחלב\u200e" in drawn


def test_the_charts_heed_a_validation():
    rules = bk.rules([["tea", "jam"], ["gin", "lime"]] * 20)
    checked = rules.validate([["tea", "jam"], ["gin"], ["lime"]] * 20)
    assert "gin" in words(rules.plot("graph"))
    assert "gin" not in words(checked.plot("graph"))
    assert "fails 0%" in words(checked.plot("top"))
    (dots,) = checked.plot("scatter").to_altair().to_dict()["datasets"].values()
    assert {(dot["shape"], "gin" in dot["tip"]) for dot in dots} == {
        ("cross", True),
        ("circle", False),
    }


def test_the_top_chart_shows_the_column_that_ranks_it(rules):
    picture = rules.sort("confidence_low").plot("top")
    assert "by confidence low" in words(picture)
    assert "Confidence low" in words(picture)
    drawn = max(picture.to_altair().to_dict()["datasets"].values(), key=len)
    values = [float(row["ranking"].rstrip("%")) for row in drawn]
    assert values == sorted(values, reverse=True)
    assert values[0] > values[-1]


def test_the_top_chart_of_companions_has_their_greatest_gains():
    assert "Tomato sauce → Spaghetti" in words(bk.related(SHOP).plot("top"))


@linux_only
@pytest.mark.parametrize("gigabytes", [4, 64, 4096])
def test_under_a_cap_on_address_space_there_is_a_picture_or_an_error(gigabytes, tmp_path):
    program = f"""
import resource, basketry as bk
resource.setrlimit(resource.RLIMIT_AS, ({gigabytes} << 30,) * 2)
try:
    bk.rules([["tea", "jam"], ["gin"]]).plot().save("a.svg")
except bk.BasketryError as error:
    print(error)
"""
    error = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert [path.name for path in tmp_path.iterdir()] == ([] if error else ["a.svg"])
    assert not error or ("ulimit -v" in error and gigabytes < 4096)
