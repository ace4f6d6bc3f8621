from xml.etree import ElementTree

import pytest

import basketry as bk
from tests.helpers import SHOP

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
