"""The build for Windows gives the same rows as this one."""

import os
import re
import subprocess

import pytest

from tests.helpers import ROOT, SHOP, run

pytestmark = pytest.mark.wine


def under_wine(*arguments):
    command = [ROOT / "tools/emulated/windows.sh", "-m", "basketry", *arguments]
    subprocess.run(command, check=True, env=os.environ | {"GROUP": "windows-core"})


def with_drive(path):
    return "Z:" + str(path).replace("/", "\\")


def test_best(tmp_path):
    """The last column is a p-value, whose last digits depend on the C library's logarithm."""
    under_wine("best", with_drive(SHOP), "-o", with_drive(tmp_path / "café.csv"))
    there, here = (
        [line.rpartition(",") for line in text.split("\n")[1:-1]]
        for text in ((tmp_path / "café.csv").read_bytes().decode(), run("best", SHOP).stdout)
    )
    assert len(here) == 20
    for (row, _, p_value), (right_row, _, right) in zip(there, here, strict=True):
        assert (row, float(p_value)) == (right_row, pytest.approx(float(right), rel=1e-11, abs=0))


def test_report(tmp_path):
    def lists_of(page):
        return re.findall(r'<script id="data".*?</script>', page.read_text(), re.S)

    under_wine("report", with_drive(SHOP), "-o", with_drive(tmp_path / "windows.html"))
    run("report", SHOP, "-o", tmp_path / "here.html")
    assert lists_of(tmp_path / "windows.html") == lists_of(tmp_path / "here.html") != []
