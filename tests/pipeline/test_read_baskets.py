"""Every job takes baskets that have been read, split or generated, as it takes a path."""

from functools import partial

import pytest

import basketry as bk
from tests.helpers import SHOP

WITH_COLUMNS = {
    "per": partial(bk.best, per="weekday"),
    "within": partial(bk.best, within="weekday"),
    "compare": partial(bk.compare, group="Date>=2025-02-01"),
    "sequences": bk.sequences,
    "follows": bk.follows,
    "next_basket": bk.next_basket,
}


@pytest.mark.parametrize("name", WITH_COLUMNS)
def test_a_job_that_needs_columns(name):
    job = WITH_COLUMNS[name]
    assert sorted(map(repr, job(bk.read(SHOP)))) == sorted(map(repr, job(SHOP)))
    with pytest.raises(bk.OptionError, match="synthetic"):
        job(bk.generate(baskets=100))


@pytest.mark.parametrize("name", ["report.html", "buyers.xlsx"])
def test_a_report(name, tmp_path):
    bk.report(SHOP, tmp_path / name)
    expected = (tmp_path / name).read_bytes()
    bk.report(bk.read(SHOP), tmp_path / name)
    assert (tmp_path / name).read_bytes() == expected
