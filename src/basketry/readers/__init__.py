"""From any source to `Baskets`.

A *format* (formats/) opens the source and shows its start to detect/, which gives a plan. The
plan's *layout* (layouts/) then turns the format's columns into baskets, on each scan.
"""

from __future__ import annotations

import importlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from basketry.core.arrays import block_bytes
from basketry.core.baskets import Baskets, Batch, Reading, Scanner, Skipped
from basketry.core.errors import OptionError
from basketry.core.resources import Resources
from basketry.core.shelf import Shelf
from basketry.readers.formats.source import Source
from basketry.readers.layouts import LAYOUT_MODULES
from basketry.readers.options import ReadOptions
from basketry.readers.sources import open_source

_MOST_SPOOLED_IN_MEMORY = 256 << 20


def read_source(given: object, options: ReadOptions) -> Baskets:
    if isinstance(given, Baskets):
        if options != ReadOptions():
            raise OptionError(
                "These baskets have been read already. Give the options to that read."
            )
        given._is_shared = True
        return given
    name, files, source = open_source(given, options)
    plan, scanner = source.plan, source.scanner
    if scanner is None:
        layout = importlib.import_module(LAYOUT_MODULES[plan.layout])
        scanner = partial(layout.scan, source.table, plan, options)
    reading = describe_reading(name, files, source, options)
    if source.one_shot:
        return _spooled(reading, scanner)
    return Baskets(reading, scanner, source.make_recipe)


def describe_reading(
    name: str, files: tuple[str, ...], source: Source, options: ReadOptions
) -> Reading:
    plan = source.plan
    choices = source.choices | plan.choices()
    given_too = {
        "encoding": options.encoding,
        "exclude": list(options.exclude),
        "ignore_case": options.ignore_case,
    }
    choices |= {option: value for option, value in given_too.items() if value}
    notes = source.notes + plan.notes
    return Reading(
        name, plan.layout, choices, notes, files, source.size, options.ignore_case, options.changes
    )


def _spooled(reading: Reading, scanner: Scanner) -> Baskets:
    """Scans now, since the source cannot be scanned twice or may be changed by its owner."""
    resources = Resources.of()
    shelf = Shelf(min(resources.memory // 4, _MOST_SPOOLED_IN_MEMORY))
    found = Skipped()
    size = 0
    for batch in scanner(resources, found):
        shelf.put(0, batch.to_block())
        size += block_bytes(batch.to_block())

    def scan_again(resources: Resources, skipped: Skipped) -> Iterator[Batch]:
        skipped.update(found)
        return map(Batch.from_block, shelf.read(0))

    return Baskets(replace(reading, size=size), scan_again)
