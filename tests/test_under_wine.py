"""The build for Windows gives the same bytes as this one."""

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
    under_wine("best", with_drive(SHOP), "-o", with_drive(tmp_path / "café.csv"))
    assert (tmp_path / "café.csv").read_bytes() == run("best", SHOP).stdout.encode()


def test_report(tmp_path):
    def lists_of(page):
        return re.findall(r'<script id="data".*?</script>', page.read_text(), re.S)

    under_wine("report", with_drive(SHOP), "-o", with_drive(tmp_path / "windows.html"))
    run("report", SHOP, "-o", tmp_path / "here.html")
    assert lists_of(tmp_path / "windows.html") == lists_of(tmp_path / "here.html") != []
