"""Reads a report that is open in a browser."""

import csv

import pytest

IN_A_BROWSER = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def text(page, selector):
    return " ".join(page.locator(selector).first.inner_text().split())


def texts(page, selector):
    return [" ".join(own.split()) for own in page.locator(selector).all_text_contents()]


def column(page, name):
    names = page.locator("th").evaluate_all("all => all.map(th => th.dataset.column)")
    return texts(page, f"tbody td:nth-child({names.index(name) + 1})")


def sections(page):
    return page.locator("main > section").evaluate_all("all => all.map(own => own.id)")


def headline(rule):
    return " → ".join(" + ".join(map(str, side)) for side in (rule.antecedent, rule.consequent))


def pick(page, name):
    page.fill("#pick", name)
    page.keyboard.press("Enter")


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
