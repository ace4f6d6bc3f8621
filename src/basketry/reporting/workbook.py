"""The buyers' workbook: the report's findings, a row for each product, what changed, a glossary."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import xlsxwriter

from basketry.analysis.same_customers import MOST_ITEMS
from basketry.model.attributes import CODE, values_of
from basketry.model.errors import OptionError, OutputError
from basketry.reporting.brief import sentences_of
from basketry.reporting.contents import Products, Report
from basketry.reporting.findings import Finding
from basketry.reporting.outline import Outline, outline_of
from basketry.reporting.verdicts import is_sound, verdicts_of
from basketry.writers.flags import with_flags
from basketry.writers.sentences import sentence_of
from basketry.writers.spelling import item_list, period_text, visible
from basketry.writers.xlsx import MOST_ROWS, write_text

_COMPANIONS = 3
_MOST_CELL_CHARACTERS = 32_767
_CHECKS = {"holds": "Held", "fails": "Did not hold", "unclear": "Unclear"}
_STYLES: dict[str, tuple[int, dict[str, Any]]] = {
    "word": (16, {"num_format": "@", "text_wrap": True}),
    "name": (38, {"num_format": "@"}),
    "sentence": (70, {"num_format": "@", "text_wrap": True}),
    "whole": (12, {"num_format": "#,##0"}),
    "money": (14, {"num_format": "#,##0.00"}),
    "percent": (12, {"num_format": "0.0%"}),
}
"""The width and the format of each kind of column."""


class Column(NamedTuple):
    heading: str
    style: str
    cells: Sequence[Any]
    meaning: str = ""


def workbook_of(report: Report) -> bytes:
    if not (report.overview and report.products):
        raise OptionError(
            "The buyers' workbook needs the baskets. For a result's own rows, write it as xlsx."
        )
    if len(report.products.items) > MOST_ROWS:
        raise OutputError(f"An Excel sheet holds {MOST_ROWS:,} products. Give a `level`.")
    outline = outline_of(report)
    sheets = {
        "Findings": list(_findings(outline)),
        "Bought as a set": list(_sets(outline)) if outline.sets else [],
        outline.words.items.title(): list(_products(report, report.products, outline)),
        "What changed": list(_changes(report, outline)),
    }
    sheets["Glossary"] = _glossary(report, outline, (c for own in sheets.values() for c in own))
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        # A fixed date, so that a rerun gives the same bytes.
        book.set_properties({"title": report.title or "Report", "created": datetime(2000, 1, 1)})
        for name, columns in sheets.items():
            _add_sheet(book, name, columns)
    return packed.getvalue()


def _findings(outline: Outline) -> Iterator[Column]:
    adapted, listed = outline.words.adapted, dict[frozenset[object], tuple[str, Finding]]()
    lists = [("Try first", outline.bundles)]
    for own in filter(None, (outline.findings, outline.other_findings)):
        lists.append(("By worth" if own.by == "gain_value" else adapted("By baskets"), own.rows))
    for kind, own_rows in (*lists, ("Did not hold", outline.findings.failed)):
        for row in own_rows:
            listed.setdefault(frozenset(row["antecedent"] + row["consequent"]), (kind, row))
    kinds, rows = [kind for kind, _ in listed.values()], [row for _, row in listed.values()]

    def cells(name: str) -> list[Any]:
        return [row.get(name) for row in rows]

    if not rows:
        yield Column("Finding", "sentence", [outline.why_empty])
        return
    yield Column("List", "word", kinds, _OF_THE_LISTS)
    for heading, side in (("With", "antecedent"), ("Also bought", "consequent")):
        yield Column(heading, "name", [" + ".join(map(str, own)) for own in cells(side)])
    yield Column(
        "Finding", "sentence", [sentence_of(row, baskets=adapted("baskets")) for row in rows]
    )
    yield Column(adapted("Baskets"), "whole", cells("count"))
    meaning = "The baskets beyond those expected if the items had nothing to do with each other."
    yield Column(adapted("Extra baskets"), "whole", cells("gain"), adapted(meaning))
    if "gain_value" in rows[0]:
        meaning = outline.lists.main.excerpt.origin.formats["gain_value"].meaning
        yield Column("Worth", "money", cells("gain_value"), adapted(meaning))
    if "customers" in rows[0]:
        yield Column("Known customers", "whole", cells("customers"))
    if "verdict" in rows[0]:
        meaning = "Whether it showed again in the baskets that were kept aside to check it."
        yield Column("Check", "word", list(map(_CHECKS.get, cells("verdict"))), adapted(meaning))


_OF_THE_LISTS = (
    "Try first: the surest and most valuable, which share no product. The others are the rest of "
    "each ranking, each finding once. Findings overlap, so do not add up their worth."
)


def _sets(outline: Outline) -> Iterator[Column]:
    meaning = "Colours, sizes or designs of one product, by their names. Findings leave them out."
    yield Column("Range", "name", [own.name for own in outline.sets], meaning)
    yield Column("Variants", "sentence", [item_list(own.members) for own in outline.sets])
    pairs = [own.strongest for own in outline.sets]
    yield Column("Strongest pair", "sentence", [item_list(own[:2]) for own in pairs])
    yield Column(outline.words.adapted("Its baskets"), "whole", [own.baskets for own in pairs])


def _products(report: Report, products: Products, outline: Outline) -> Iterator[Column]:
    items, figures, adapted = products.items, products.figures, outline.words.adapted
    returned = products.returned
    sales = (figures.sales if returned is None else figures.sales - returned).round(2)
    order = np.lexsort([-items.counts, -sales])
    names, counts = items.names.to_strings(), items.counts[order]

    def ranked(heading: str, lists: list[list[int]], meaning: str) -> Iterator[Column]:
        for at in range(_COMPANIONS):
            cells = [names[own[at]] if own[at:] else None for own in map(lists.__getitem__, order)]
            yield Column(f"{heading} {at + 1}", "name", cells, meaning * (at == 0))

    if CODE in items.columns:
        yield Column("Code", "word", items.columns[CODE].take(order).to_strings())
    yield Column(adapted("Item"), "name", [names[label] for label in order])
    for name in (name for name in items.columns if not name.startswith("\0")):
        sets, values = values_of(items.columns[name])
        cells = [", ".join(values[at] for at in own) for own in sets.take(order).to_lists()]
        yield Column(name, "word", cells)
    if products.has_values:
        yield Column("Sales", "money", sales[order].tolist())
    if returned is not None:
        meaning = "The value of its returns and credit notes, which has been taken off its sales."
        yield Column("Returned", "money", returned[order].round(2).tolist(), meaning)
    yield Column(adapted("Baskets"), "whole", counts.tolist())
    meaning = adapted("The share of its baskets that hold no other item.")
    yield Column("Bought alone", "percent", (figures.alone[order] / counts).tolist(), meaning)
    if products.has_values:
        meaning = "The mean value of all else in its baskets. It did not cause those sales."
        rest = (figures.rest[order] / counts).round(2).tolist()
        yield Column(adapted("Rest of its basket"), "money", rest, adapted(meaning))
    meaning = "What is in its baskets by more than chance, from the most extra baskets down."
    yield from ranked("Companion", _sure_companions(report, products, outline), adapted(meaning))
    if products.also_chosen:
        meaning = (
            "What the customers who buy more of it also buy more of, in any basket, beyond their "
            f"overall volume. It is worked out for the {MOST_ITEMS:,} commonest items."
        )
        lists = products.also_chosen.to_lists()
        yield from ranked("Same customers also choose", lists, adapted(meaning))


def _sure_companions(report: Report, products: Products, outline: Outline) -> list[list[int]]:
    assert report.companions is not None
    origin, rows = report.companions.origin, report.companions.joined()
    rows = rows.where(is_sound(verdicts_of(origin, rows, outline.lists.checked)))
    labels = products.items.labels_of(origin.items.names)
    found: list[list[int]] = [[] for _ in range(len(products.items))]
    for one, other in zip(*(labels[side.flat].tolist() for side in rows.sides), strict=True):
        found[one].append(other)
    return found


def _changes(report: Report, outline: Outline) -> Iterator[Column]:
    if (changes := report.changes) is None:
        return
    sentences, rows = sentences_of(changes, outline.changed_group), changes.joined()
    nothing = ["Nothing differs by more than chance can give."]
    yield Column("What changed", "sentence", sentences or nothing, outline.what_is_compared)
    meaning = "How many baskets more, or fewer, than at the other side's rate."
    adapted = outline.words.adapted
    yield Column("Difference", "whole", rows["difference"].tolist(), adapted(meaning))
    if "difference_value" in rows:
        yield Column("Difference in value", "money", rows["difference_value"].tolist())


def _glossary(report: Report, outline: Outline, columns: Iterable[Column]) -> list[Column]:
    assert report.overview
    settings, number = report.result.origin.settings, outline.words.number
    found = f"{number(report.result.origin.total or 0, 'basket')}, {period_text(settings)}."
    if checked := settings.get("validation_baskets"):
        found += f" They were checked in {checked:,} others."
    entries = [
        *((own.heading.removesuffix(" 1"), own.meaning) for own in columns if own.meaning),
        ("What was read", f"{number(report.overview.baskets, 'basket')} of {report.source}."),
        ("The findings are of", found),
        *(("Note", with_flags(own)) for own in (*report.overview.notes, *report.notes)),
    ]
    terms, meanings = zip(*entries, strict=True)
    return [Column("Term", "word", terms), Column("Meaning", "sentence", meanings)]


def _add_sheet(book: Any, name: str, columns: list[Column]) -> None:
    if not columns:
        return
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bg_color": "#DDE5EE", "text_wrap": True})
    for at, column in enumerate(columns):
        width, style = _STYLES[column.style]
        own = book.add_format(style | {"valign": "top"})
        sheet.set_column(at, at, width)
        write_text(sheet, 0, at, visible(column.heading), heading)
        for row, cell in enumerate(column.cells, 1):
            if isinstance(cell, str):
                write_text(sheet, row, at, visible(cell)[:_MOST_CELL_CHARACTERS], own)
            elif cell is not None:
                sheet.write_number(row, at, cell, own)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(columns[0].cells), len(columns) - 1)
