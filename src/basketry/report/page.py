"""Fills in page.html.

Names reach the page in three ways, and are text in each: Jinja escapes those in the markup, Vega
those in the charts, and the script sets those of the table as text nodes. Besides, the page's
policy lets no other script run and nothing be fetched.
"""

import base64
import hashlib
import math
from importlib.resources import files
from typing import Any

import jinja2

from basketry.report import wording
from basketry.report.charts.picture import as_svg
from basketry.report.charts.top import leading
from basketry.report.digest import Digest, spelled
from basketry.report.drawing import draw_all
from basketry.writers.document import Document

_FINDINGS = 3
_TITLES = {"rules": "Association rules", "itemsets": "Frequent itemsets"}


def render(document: Document, title: str | None) -> str:
    digest = Digest(document)
    columns = _columns(digest, document)
    script = _asset("page.js")
    rules = leading(digest.first_rules())[:_FINDINGS] if digest.kind == "rules" else []
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.from_string(_asset("page.html")).render(
        title=title or ("The best rules" if digest.is_short_list else _TITLES[digest.kind]),
        kind=digest.kind,
        size=digest.size,
        is_short_list=digest.is_short_list,
        figures=list(wording.figures(digest, document.settings)),
        findings=[wording.finding(rule, digest.total) for rule in rules],
        conditions=wording.conditions(document.settings),
        left_out=wording.left_out(digest),
        charts=list(map(as_svg, draw_all(digest))),
        columns=columns,
        table=_table(digest, columns),
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _columns(digest: Digest, document: Document) -> list[dict[str, Any]]:
    columns = []
    for name, values in zip(digest.first.schema.names, digest.first.columns, strict=True):
        format_ = document.format_of(name)
        if not format_.is_minor and values.null_count < len(values):
            columns.append(
                {
                    "name": name,
                    "heading": format_.heading or name.replace("_", " ").capitalize(),
                    "meaning": format_.meaning,
                    "text": name in digest.sides,
                    "style": format_.style,
                    "rising": format_.is_rising,
                }
            )
    return columns


def _table(digest: Digest, columns: list[dict[str, Any]]) -> dict[str, Any]:
    """The table's cells by column, with each item's name given once."""
    codes: dict[str, int] = {}
    cells: dict[str, list[Any]] = {}
    for name in (column["name"] for column in columns):
        if name in digest.sides:
            sides = spelled(digest.first, name)
            cells[name] = [[codes.setdefault(item, len(codes)) for item in side] for side in sides]
        else:
            values = digest.first.column(name).to_pylist()
            cells[name] = ["Infinity" if value == math.inf else value for value in values]
    return {
        "kind": digest.kind,
        "sides": digest.sides,
        "rankedBy": digest.ranked_by,
        "styles": {column["name"]: column["style"] for column in columns},
        "risingColumns": [column["name"] for column in columns if column["rising"]],
        "items": list(codes),
        "cells": cells,
    }
