"""The report, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import basketry as bk
from tests.helpers import SHOP, run, skip_unless_required

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

HOSTILE = [
    "<script>window.ran=1</script>",
    "</script><img src=x onerror=window.ran=1>",
    'x"><svg onload=window.ran=1>',
    "{{ 7*7 }} ${7*7} <!-- &amp; \\",
    "__proto__",
    "قهوة",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        skip_unless_required("this needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report, which may neither fetch anything nor log an error."""
    path, faults = tmp_path / "report.html", []
    page = browser.new_page(offline=True)
    page.on("pageerror", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def open_report(result, *options):
        result.write(tmp_path / "saved.parquet")
        run("report", tmp_path / "saved.parquet", "-o", path, *options)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


def shown(page, column):
    return page.locator(f"tbody td:nth-child({column})").all_text_contents()


def test_search_sort_filter_and_pages(opened):
    rules = bk.rules(SHOP, min_count=10).sort()
    page = opened(rules)
    status = page.locator("#status")
    assert page.locator("figure svg").count() == 3
    assert status.inner_text() == f"1 to 25 of {len(rules):,}"
    page.click("#next")
    assert shown(page, 2) == [rule.consequent[0] for rule in list(rules)[25:50]]

    page.click("th[data-column=count]")
    assert shown(page, 3) == [str(rule.count) for rule in rules.top(25, "count")]

    page.fill("#search", "LIMES")
    assert f"of {len(rules.filter(containing='Limes')):,} that match" in status.inner_text()
    page.select_option("#side", "consequent")
    page.fill("[data-least=confidence]", "50")
    wanted = rules.filter(consequent="Limes", min_confidence=0.5)
    assert f"of {len(wanted):,} that match" in status.inner_text()


def test_hostile_names_stay_text(opened):
    rules = bk.rules([HOSTILE] * 3 + [["plain"]], max_length=2)
    page = opened(rules, "--title", HOSTILE[1])
    assert set(page.locator("tbody bdi").all_text_contents()) == set(HOSTILE)
    assert page.inner_text("h1") == page.title() == HOSTILE[1]
    assert (page.locator("script").count(), page.locator("img, [onload]").count()) == (2, 0)
    assert page.evaluate("window.ran") is None


def test_a_large_result_says_what_is_left_out(opened, tmp_path):
    rules = bk.rules(SHOP, min_count=2)
    assert len(rules) > 40_000
    page = opened(rules)
    assert page.inner_text("#status") == "1 to 25 of 10,000"
    assert f"{len(rules):,}" in page.inner_text("#rows .notice")
    assert (tmp_path / "report.html").stat().st_size < 3_000_000


def test_itemsets_and_an_empty_result(opened):
    itemsets = bk.mine(SHOP, min_count=30)
    assert shown(opened(itemsets), 2) == [str(row.count) for row in itemsets.top(25)]
    assert "No rules" in opened(bk.rules(SHOP, min_lift=1000)).inner_text(".notice")


def test_a_short_list_shows_its_gains_and_verdicts(opened):
    rules = bk.best(SHOP).validate(list(bk.read(SHOP))[:40])
    page = opened(rules)
    assert page.locator("th").all_text_contents()[2:] == [
        *("Baskets", "Confidence", "Baseline", "Baskets gained", "Gain, checked", "Verdict")
    ]
    assert page.get_attribute("th[data-column=gain]", "aria-sort") == "descending"
    assert "where 16.6% would be expected: 160 baskets more" in page.inner_text(".findings")
    assert shown(page, 5) == [f"{rule.baseline:.1%}" for rule in rules]
    page.click("th[data-column=verdict]")
    assert shown(page, 8) == sorted(rule.verdict for rule in rules)

    page = opened(bk.best([["Tea"], ["Coffee"]] * 30, apart=True))
    assert page.get_attribute("th[data-column=gain]", "aria-sort") == "ascending"
    assert shown(page, 6) == ["-15"]
