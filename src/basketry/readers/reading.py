"""Joins a source's format and its layout into a `BasketSource`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from basketry.model.baskets import Batch, Reading
from basketry.model.errors import OptionError
from basketry.model.scan_report import ScanReport
from basketry.readers.basket_source import BasketSource, Scanner
from basketry.readers.layouts import parse_table
from basketry.readers.layouts.grouping import group_lines
from basketry.readers.options import ReadOptions
from basketry.readers.sources import open_source
from basketry.readers.table import OpenedSource, Scan, place_of_cell
from basketry.system.resources import Resources
from basketry.system.spill import BlockStore

_MOST_SPOOLED_IN_MEMORY = 256 << 20


def read_source(given: object, options: ReadOptions, resources: Resources) -> BasketSource:
    name, files, source = open_source(given, options)
    reading = describe_reading(name, files, source, options)
    scanner: Scanner = partial(_scan, source, options)
    locate = partial(place_of_cell, name, source)
    if not source.one_shot:
        unchanged = source.check_unchanged
        return BasketSource(
            reading, scanner, source.make_task_reader, check_unchanged=unchanged, locate=locate
        )
    # It is scanned now, since it cannot be scanned twice or may be changed by its owner.
    spool, report = BlockStore(min(resources.memory // 4, _MOST_SPOOLED_IN_MEMORY)), ScanReport()
    for batch in scanner(resources, report):
        spool.put(0, batch.to_block())
    reading, scanner = replace(reading, size=spool.total_bytes), partial(_replay, spool, report)
    return BasketSource(
        reading, scanner, locate=locate if source.plan.carried else None, is_spooled=True
    )


def describe_reading(
    name: str, files: tuple[str, ...], source: OpenedSource, options: ReadOptions
) -> Reading:
    plan = source.plan
    given = {name: getattr(options, name) for name in ("skip", "quote", "encoding", "ignore_case")}
    # Only text and sheets say whether they have a header.
    if "header" not in source.choices and (options.skip or options.quote not in (None, "double")):
        option = "skip" if options.skip else "quote"
        raise OptionError(f"`{option}` is for text with separators, and {name} is not that.")
    if options.item_sep and plan.layout in ("onehot", "table"):
        raise OptionError(f"`item_sep` is for lists, but {name} is read as {plan.layout}.")
    choices = source.choices | plan.choices() | {name: v for name, v in given.items() if v}
    carried = {key: plan.columns[at] for key, at in plan.carried.items()}
    columns = tuple(plan.columns), carried, plan.plain, plan.key_names
    return Reading(
        name, plan.layout, choices, source.notes + plan.notes, files, source.size, *columns
    )


def _scan(
    source: OpenedSource, options: ReadOptions, resources: Resources, report: ScanReport
) -> Iterable[Batch]:
    scan = Scan(source.plan, options, resources, report)
    if source.scanner:
        return source.scanner(scan)
    assert source.table
    parsed = parse_table(source.table, scan)
    return group_lines(parsed, resources) if source.plan.needs_grouping else parsed


def _replay(
    spool: BlockStore, first: ScanReport, resources: Resources, report: ScanReport
) -> Iterator[Batch]:
    report.add(first)
    return map(Batch.of, spool.read(0))
