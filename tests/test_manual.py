"""The pages for clusters run with the other tests of their engines."""

import re

import pytest

import basketry as bk
from basketry.cli.commands import COMMANDS
from basketry.cli.parser import parser_of
from tests.helpers import ROOT, needed_module
from tests.manual import BLOCK, run_page

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN_HERE = [
    p for p in PAGES if p.stem not in ("spark", "hadoop") and BLOCK.search(p.read_text("utf-8"))
]


@pytest.mark.slow
@pytest.mark.parametrize("page", RUN_HERE, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    if "chdb" in page.read_text("utf-8"):
        needed_module("chdb")
    monkeypatch.chdir(tmp_path)
    assert run_page(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            words = (re.sub(r"[^\w -]", "", heading.lower()) for heading in headings)
            assert anchor in [own.replace(" ", "-") for own in words]


def test_every_public_name_and_flag_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    options = {
        action.dest for command in COMMANDS.values() for action in parser_of(command)._actions
    }
    for name in (*bk.__all__, *COMMANDS, *options):
        assert re.search(rf"[`\s.-]{name.replace('_', '[_-]')}\b", manual), name
