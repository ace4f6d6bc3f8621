"""From baskets, or from a saved result, to all that a report shows."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

from basketry.analysis.rule_options import SideOptions
from basketry.analysis.shortlist.options import ShortListOptions
from basketry.baskets.source import BasketSource
from basketry.baskets.split import Half, Holdout, checked_holdout
from basketry.model.attributes import RANGE
from basketry.model.errors import InputError, OptionError, check_choice
from basketry.model.needs import Needs
from basketry.model.notes import Note
from basketry.model.options import TEXT, declared, option
from basketry.model.times import time_text
from basketry.pipeline import report_parts as parts
from basketry.pipeline.best_notes import count_variants
from basketry.pipeline.best_steps import find_best, needs_of_short_list
from basketry.pipeline.checks import HOLDOUT, ValidationOptions
from basketry.pipeline.comparing import SideConditions, find_differences
from basketry.pipeline.overview import overview_of
from basketry.pipeline.reading import needs_of_entries
from basketry.pipeline.run import Run
from basketry.pipeline.validation import validate
from basketry.reporting.contents import Overview, Report
from basketry.results.ranking import ranking_column
from basketry.results.table import ResultTable
from basketry.sources.opening import paths_in
from basketry.system.paths import without_secrets
from basketry.writers.output import Output

_USUAL_HOLDOUT = checked_holdout("holdout", "25%")
_FEWEST_BASKETS_TO_SPLIT = 200
_DIFFERENCES = 10
_COLUMNS_TO_TRY = [
    Needs(date=date, key=True, value=value, customer=True)
    for date in (True, False)
    for value in (True, False)
]
"""All the columns that a report can use, and then fewer in case one cannot be read."""


@dataclass(frozen=True)
class PageOptions:
    title: str | None = option(TEXT, "The heading of the page.")


@dataclass(frozen=True)
class ListOptions(ShortListOptions):
    by: str = option(
        TEXT._replace(metavar="NAME"),
        "Rank the short list by the baskets gained (baskets), or by their value (value). Rank a "
        "result by any of its columns.",
    )


@dataclass(frozen=True)
class ReportChecks(ValidationOptions):
    holdout: Holdout | None = option(
        HOLDOUT._replace(
            check=lambda name, own: None if own == "auto" else HOLDOUT.check(name, own)
        ),
        "Find the short list in the earlier baskets, and validate it in the later ones: the latest "
        "share, or those from a date on. With auto it is 25%, where there are dates. "
        "`holdout=None` finds it in all the baskets.",
        default="auto",
    )


def report_output(path: str) -> Output:
    if (name := PurePath(path).name.lower()).endswith(".xlsx"):
        return Output(path, "xlsx")
    if path != "-" and ".htm" not in name:
        raise OptionError(
            "Give a report a name that ends in .html, or in .xlsx for the buyers' workbook."
        )
    return Output(None if path == "-" else path, "html")


def write_report(found: Report, output: Output) -> None:
    if output.format == "xlsx":
        from basketry.reporting.workbook import workbook_of as render
    else:
        from basketry.reporting.page import render
    data = render(found)
    with output.open() as stream:
        stream.write(data)


def report(
    run: Run,
    source: object,
    page: PageOptions,
    wanted: ListOptions,
    sides: SideOptions,
    checks: ReportChecks,
    compared: SideConditions,
) -> Report:
    wanted.check_sides(sides)
    needs = needs_of_short_list(wanted).joined(needs_of_entries(sides)).joined(checks.needs)
    given = run.read_or_open(source, _COLUMNS_TO_TRY[0].joined(needs))
    run.check_output()
    if isinstance(given, ResultTable):
        found = _of_result(
            run, given, next(map(without_secrets, paths_in(source)), None), wanted.by
        )
    else:
        check_choice(
            "by", (wanted := replace(wanted, by=wanted.by or "baskets")).by, ("baskets", "value")
        )
        found = _of_baskets(run, _scanned(run, given, needs), wanted, sides, checks, compared)
    return replace(found, title=page.title)


def _of_result(run: Run, table: ResultTable, path: str | None, by: str | None) -> Report:
    of_analysis = declared(
        ShortListOptions, SideOptions, ValidationOptions, SideConditions
    ).keys() - {"by"}
    if unused := sorted(of_analysis & run.named | run.read_options.keys()):
        raise OptionError(
            f"`{unused[0]}` is for a report on baskets, and {path or 'the source'} holds "
            f"{table.origin.kind.noun}. Leave it out, or give the baskets."
        )
    return Report(table, path, by=by and ranking_column(table.origin, by))


def _scanned(run: Run, baskets: BasketSource, needs: Needs) -> BasketSource:
    """Reads the baskets. An unreadable date or price is left out, unless an option names it."""
    run.resources.progress.stage("Read")
    fewer = iter(_COLUMNS_TO_TRY[1:])
    while True:
        baskets.is_shared = True
        try:
            for _ in baskets.scan(run.resources):
                pass
            run.sources[:1] = [baskets]
            return baskets
        except (InputError, OptionError):
            if not baskets.reader or (columns := next(fewer, None)) is None:
                raise
            baskets = baskets.reader.baskets(columns.joined(needs), run.resources)


def _of_baskets(
    run: Run,
    baskets: BasketSource,
    wanted: ShortListOptions,
    sides: SideOptions,
    checks: ValidationOptions,
    compared: SideConditions,
) -> Report:
    overview, halves = overview_of(run, baskets), _halves(run, baskets, checks)
    found_in, checked_in = baskets, checks.validate
    if halves and checks.holdout:
        found_in, checked_in = halves
    short_list = None
    if halves and overview.dates and run.named.isdisjoint(("holdout", "validate")):
        # Skip the default holdout if it leaves no rules.
        with suppress(InputError):
            if len(earlier := _short_list(run, *halves, wanted, sides)):
                short_list, (found_in, checked_in) = earlier, halves
    find = partial(_short_list, run, found_in, checked_in, sides=sides)
    short_list = find(wanted=wanted) if short_list is None else short_list
    across, variants = wanted.across, count_variants(short_list.origin, short_list.joined())
    if has_ranges := not (across or wanted.apart) and variants >= max(len(short_list) / 4, 1):
        short_list = find(wanted=(wanted := replace(wanted, across=RANGE)))
    within, other_ranking = short_list.origin.settings.get("within"), None
    if baskets.reading.has_line_values and len(short_list):
        by = "baskets" if wanted.by == "value" else "value"
        with suppress(OptionError):  # the named items are more than a pair
            (of_pairs := replace(wanted, by=by, max_length=2, within=within)).check_sides(sides)
            other_ranking = find(wanted=of_pairs)

    changes = None
    if compared.group:
        changes = find_differences(run, run.read(baskets, compared.needs), _DIFFERENCES)
    elif halves and overview.dates:
        changes = find_differences(run, baskets, _DIFFERENCES, halves[1].start)

    start = halves[1].start if halves and overview.dates else None
    companions, of_ranges = parts.companions_of(run, baskets, across, within, has_ranges)
    is_for_buyers = bool(run.output and run.output.format == "xlsx")
    follows, recall = (None, None) if is_for_buyers else parts.next_steps_of(run, baskets, start)
    is_for_offers = baskets.reading.layout != "table" and not is_for_buyers
    return Report(
        short_list,
        baskets.reading.name,
        overview=overview,
        notes=_notes_of_search(short_list, overview),
        is_checked_later=isinstance(checked_in, Half) and overview.dates is not None,
        later_from=None if start is None else time_text(start),
        other_ranking=other_ranking,
        companions=companions,
        variants=of_ranges,
        follows=follows,
        recall=recall,
        products=parts.products_of(
            run, baskets, companions.origin.settings.get("charges", ()), for_buyers=is_for_buyers
        ),
        changes=changes,
        avoided=parts.avoided_in(run, baskets, wanted),
        hit_rates=parts.hit_rates_of(run, *halves, across) if halves and is_for_offers else None,
    )


def _halves(run: Run, baskets: BasketSource, checks: ValidationOptions) -> tuple[Half, Half] | None:
    """Skips the default split where the baskets do not allow one."""
    halves = None
    if checks.holdout:
        halves = run.placer.split(baskets, checks.holdout)
    elif len(baskets) >= _FEWEST_BASKETS_TO_SPLIT:
        with suppress(InputError):
            halves = run.placer.split(baskets, _USUAL_HOLDOUT)
    for half in halves or ():
        half.is_shared = True
    return halves


def _short_list(
    run: Run, baskets: BasketSource, others: object, wanted: ShortListOptions, sides: SideOptions
) -> ResultTable:
    table = find_best(run, baskets, wanted, sides)
    return table if others is None else validate(run, table, others)


def _notes_of_search(short_list: ResultTable, overview: Overview) -> list[Note]:
    """The earlier baskets repeat the notes on the input, with other numbers."""
    told = {note.code for note in overview.notes}
    return [note for note in short_list.origin.notes if note.code not in told]
