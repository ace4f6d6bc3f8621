"""The report's limits: making and using that of Complete Journey, and that of many saved rules."""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

import basketry as bk
from benchmarks.harness import machine, measure_command, print_table

_OPENINGS = 5
_QUERIES = ("1", "10", "1082185", "a", "ba", "milk", "white milk", "no such thing")
_NEXT_FRAME = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def jobs(folder: Path, scratch: Path) -> Iterator[tuple[str, list[str | Path]]]:
    journey = folder / "files" / "complete-journey"
    lines = journey / "transactions.parquet"
    products = [lines, "--products", journey / "products.parquet"]
    yield "Complete Journey, no options", [lines]
    yield "the same, with names", [*products, "--name", "product_type"]
    yield "the same, by category", [*products, "--level", "product_category"]
    rules = bk.rules(folder / "benchmark" / "chess.dat", min_count=1750)
    rules.write(saved := scratch / "rules.parquet")
    yield f"{len(rules):,} saved rules, `--memory 256MB`", [saved, "--memory", "256MB"]


def in_browser(browser: Browser, path: Path) -> tuple[float, float]:
    """The median time to open the page, and the longest to search or to pick, up to the paint."""
    openings, answers = [], []
    for _ in range(_OPENINGS):
        page, started = browser.new_page(), time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate(_NEXT_FRAME)
        openings.append(time.perf_counter() - started)
        assert page.locator("tbody tr").count() == 25
        page.close()
    page = browser.new_page()
    page.goto(path.as_uri())
    for box in ("#pick", "#search"):
        page.focus(box)
        for query in _QUERIES:
            page.fill(box, "")
            for act, typed in ((page.keyboard.insert_text, query), (page.keyboard.press, "Enter")):
                started = time.perf_counter()
                act(typed)
                page.evaluate(_NEXT_FRAME)
                answers.append(time.perf_counter() - started)
    page.close()
    return statistics.median(openings), max(answers)


def rows(folder: Path, scratch: Path, browser: Browser) -> Iterator[Sequence[str]]:
    page = scratch / "report.html"
    for name, arguments in jobs(folder, scratch):
        made = measure_command([sys.executable, "-m", "basketry", "report", *arguments, "-o", page])
        opening, search = in_browser(browser, page)
        yield [
            name,
            f"{made.seconds:.1f} s",
            f"{made.peak_megabytes:,.0f} MB",
            f"{page.stat().st_size / 1e6:.1f} MB",
            f"{opening:.2f} s",
            f"{search:.2f} s",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the public data, with benchmark/ and files/")
    folder = parser.parse_args().folder
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        header = ["report on", "made in", "peak", "page", "opens in", "slowest search"]
        print_table(header, rows(folder, Path(scratch), browser))


if __name__ == "__main__":
    main()
