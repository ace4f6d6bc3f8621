"""From baskets to the short list, with the notes that help to read it."""

from dataclasses import replace
from itertools import chain

from basketry.analysis.rule_options import SideOptions
from basketry.analysis.shortlist.counts import BasketCounter
from basketry.analysis.shortlist.customers import CustomerCounter
from basketry.analysis.shortlist.finder import Finder
from basketry.analysis.shortlist.options import ShortListOptions
from basketry.analysis.shortlist.roles import Roles
from basketry.analysis.shortlist.scoring import Scorer
from basketry.analysis.shortlist.separation import separations_of
from basketry.analysis.shortlist.target import repeating_columns
from basketry.analysis.shortlist.worth import ValueCounter
from basketry.baskets.source import BasketSource
from basketry.mining.counting import rarity_of_label
from basketry.mining.job import Job
from basketry.model.arrays import NO_ITEM
from basketry.model.attributes import of_columns
from basketry.model.baskets import Reading
from basketry.model.errors import OptionError, listed, quoted
from basketry.model.kinds import SHORT_LIST
from basketry.model.needs import Needs
from basketry.model.options import UNBOUNDED, settings_of
from basketry.pipeline import best_notes
from basketry.pipeline.advice import with_charges_aside
from basketry.pipeline.itemset_steps import origin_of, start_job
from basketry.pipeline.run import Run
from basketry.results.store import LocalStore
from basketry.results.table import ResultTable


def find_best(
    run: Run, baskets: BasketSource, wanted: ShortListOptions, sides: SideOptions
) -> ResultTable:
    thresholds, reading = (
        replace(wanted.thresholds, min_count=wanted.min_count or 1),
        baskets.reading,
    )
    _check_columns(reading, wanted)
    job, counts = start_job(run, baskets, thresholds)
    scorer = replace(scorer_of(job, reading, wanted.within), apart=wanted.apart)
    run.figures.algorithm = "best"
    origin = with_charges_aside(origin_of(run, baskets, job, counts), reading)
    if not scorer.customers:
        baskets.expect_last_scan()
    labels, notes = origin.labels_by_option({"containing": wanted.containing, **sides.names})
    separations = separations_of(job.items, wanted.across)
    roles = Roles.of(job.items, origin.is_context(), separations, **labels)
    named = [label for label in chain(*labels.values()) if label != NO_ITEM]
    is_aside = origin.is_charge()
    is_aside[named] = False
    roles = roles._replace(
        is_antecedent=roles.is_antecedent & ~is_aside[job.items.label_of_rank[::-1]]
    )
    if has_target := bool(sides.consequent and roles.is_consequent.any()):
        roles, repeats = _without_repeats(scorer.counter, roles, reading, named)
        notes += best_notes.repeats(repeats, sides.consequent[0])

    finder = Finder(scorer, roles, counts.distinct)
    if wanted.within == "auto":
        effect = None if reading.layout == "table" else finder.size_effect(wanted)
        wanted = replace(wanted, within="size" if effect else None)
        notes += best_notes.sizes(effect, wanted.apart)
    rules, length, candidates_left = finder.find(wanted, has_target)
    notes += best_notes.lengths_left(length, candidates_left)
    notes += best_notes.shared_accounts(scorer.customers)
    if rules.size < wanted.top:
        notes += best_notes.why_short(origin, rules, wanted, finder, scorer)
    notes += best_notes.dominant_item(origin, rules, named)
    if not (wanted.apart or reading.layout == "table"):
        notes += best_notes.variants(origin, rules, wanted.across)

    settings = {**origin.settings, **settings_of(wanted), **settings_of(sides)}
    del settings["target"], settings["min_length"], settings["min_count"]
    settings["max_length"] = None if length == UNBOUNDED else length
    settings |= {"min_count": job.min_count} if wanted.thresholds.has_threshold else {}
    origin = replace(origin, kind=SHORT_LIST, settings=settings, holds_subsets=False).with_notes(
        notes
    )
    table = ResultTable(origin, LocalStore([]), "gain_value" if wanted.by == "value" else "gain")
    return table.with_rows(rules, origin)


def needs_of_short_list(wanted: ShortListOptions) -> Needs:
    own = Needs(value=wanted.by == "value", customer=True)
    return own.joined(wanted.needs).joined(Needs.of_strata(wanted.within))


def scorer_of(job: Job, reading: Reading, strata: str | None = None) -> Scorer:
    """It knows the customers and the values, if they were read, and controls for nothing."""
    counter, customers, values = BasketCounter(job, strata), None, None
    if "customer" in reading.choices:
        customers = CustomerCounter(job, counter.item_counts)
    if reading.has_line_values:
        is_context = of_columns(job.items.names, reading.choices.get("context", ()))
        values = ValueCounter(job, is_context[job.items.label_of_rank[::-1]])
    return Scorer(counter, None, False, customers, values)


def _without_repeats(
    counter: BasketCounter, roles: Roles, reading: Reading, named: list[int]
) -> tuple[Roles, list[str]]:
    """Sets aside the columns that repeat the one consequent, unless an option names them."""
    has_columns = reading.layout in ("table", "onehot")
    columns = [*(reading.columns if has_columns else ()), *reading.choices.get("context", ())]
    repeats, codes = [], rarity_of_label(counter.job.items)[named]
    for column, is_own in repeating_columns(counter, int(roles.is_consequent.argmax()), columns):
        if not is_own[codes].any():
            roles = roles._replace(is_antecedent=roles.is_antecedent & ~is_own)
            repeats.append(column)
    return roles, repeats


def _check_columns(reading: Reading, wanted: ShortListOptions) -> None:
    for is_asked, option, what, names in (
        (wanted.by == "value", "`by='value'`", "the price or the value", ("price", "value")),
        (wanted.min_customers, "`min_customers`", "the customer", ("customer",)),
    ):
        if is_asked and reading.choices.keys().isdisjoint(names):
            columns = f" Its columns are {listed(reading.columns, 30)}." if reading.columns else ""
            raise OptionError(
                f"{option} needs {what}, and no such column was found in {reading.name}. "
                f"Name one as {' or '.join(f'`{name}`' for name in names)}.{columns}"
            )
    if wanted.by == "value" and not reading.has_line_values:
        raise OptionError(
            f"`by='value'` needs the value of each line, and {quoted(reading.roles['value'])} is "
            "each order's total. Name a line's `price` or `value`."
        )
