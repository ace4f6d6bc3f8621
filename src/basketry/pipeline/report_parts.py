"""The parts of a report beside its short list. Each is None where the baskets do not allow it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from basketry.analysis.product_figures import product_figures
from basketry.analysis.recommending import EvaluationOptions
from basketry.analysis.rule_options import SideOptions
from basketry.analysis.same_customers import also_chosen
from basketry.analysis.shortlist.options import RelatedOptions, ShortListOptions
from basketry.analysis.shortlist.separation import Ranges
from basketry.baskets.source import BasketSource
from basketry.baskets.split import Half
from basketry.model.arrays import Floats
from basketry.model.attributes import of_columns
from basketry.model.errors import InputError
from basketry.model.items import Items
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.needs import Attribute, Needs
from basketry.model.rows import Rows
from basketry.pipeline.best_steps import find_best
from basketry.pipeline.evaluation import hit_rates
from basketry.pipeline.itemset_steps import start_job
from basketry.pipeline.next_steps import CustomerHistories, FollowsOptions, find_follows, recall_of
from basketry.pipeline.related_steps import find_related, tested
from basketry.pipeline.run import Run
from basketry.reporting.contents import MOST_AVOIDED_PAIRS, HitRates, Products, Recalls
from basketry.results.flat import with_ranks
from basketry.results.table import ResultTable
from basketry.values.words import names_a_level

_OFFERS, _NEXT_OFFERS = 3, 10
_COMPANIONS, _COMPANIONS_WITH_VARIANTS, _VARIANTS = 10, 60, 5
_SEQUELS, _ALSO_CHOSEN = 3, 3


def companions_of(
    run: Run, baskets: BasketSource, across: str | None, within: str | None, has_ranges: bool
) -> tuple[ResultTable, ResultTable | None]:
    """Each item's companions with their tests, and with `has_ranges` its variants apart."""
    top = _COMPANIONS_WITH_VARIANTS if has_ranges else _COMPANIONS
    table = find_related(run, baskets, RelatedOptions(across=across, top=top), SideOptions())
    if not has_ranges:
        return tested(run, table, baskets, within), None
    rows = table.joined()
    is_variant = Ranges(table.origin.items).within(rows)

    def first(own: Rows, top: int) -> ResultTable:
        origin = table.origin.with_settings(top=top)
        kept = table.with_rows(own.where(with_ranks(own)["rank"] <= top), origin)
        return tested(run, kept, baskets, within)

    return first(rows.where(~is_variant), _COMPANIONS), first(rows.where(is_variant), _VARIANTS)


def avoided_in(run: Run, baskets: BasketSource, wanted: ShortListOptions) -> ResultTable:
    """Two values of one column of a table are never together, which is no finding."""
    apart = ShortListOptions(top=MOST_AVOIDED_PAIRS, apart=True, within=wanted.within)
    table = find_best(run, baskets, apart, SideOptions())
    rules, reading = table.joined(), baskets.reading
    is_finding = np.ones(rules.size, bool)
    for column in reading.columns if reading.layout == "table" else ():
        is_own = of_columns(table.origin.items.names, [column])
        is_finding &= ~(is_own[rules["antecedent"].flat] & is_own[rules["consequent"].flat])
    return table.with_rows(rules.where(is_finding), table.origin)


def hit_rates_of(run: Run, earlier: Half, later: Half, across: str | None) -> HitRates | None:
    companions = find_related(run, earlier, RelatedOptions(across=across), SideOptions())
    try:
        found = hit_rates(run, companions, later, EvaluationOptions(top=_OFFERS))
    except InputError:  # the later baskets have no two items, or none that is known
        return None
    return HitRates(
        _OFFERS, found.baskets, found.hit_rate, found.best_seller_hit_rate, found.is_lead_sure
    )


def next_steps_of(
    run: Run, baskets: BasketSource, start: int | None
) -> tuple[ResultTable | None, Recalls | None]:
    """What follows each item, and how well the baskets from `start` on could be predicted."""
    if not {"customer", "date"} <= baskets.reading.choices.keys():
        return None, None
    histories = CustomerHistories.of(run, baskets, "The report")
    follows = find_follows(histories, FollowsOptions(top=_SEQUELS, min_count=3), SideOptions())
    if not follows.origin.total:
        return None, None
    with suppress(InputError):  # nobody came back
        if start is not None and len(histories.job.items) > 2 * _NEXT_OFFERS:
            found = recall_of(histories, start, _NEXT_OFFERS)
            shares = found.recall, found.own_favourites_recall, found.best_seller_recall
            return follows, Recalls(found.top, found.customers, *shares, found.lead_low > 0)
    return follows, None


def products_of(
    run: Run, baskets: BasketSource, charges: Sequence[str], *, for_buyers: bool
) -> Products:
    """The buyers' workbook also has the categories, and what the same customers choose."""
    reading = baskets.reading
    if for_buyers and reading.layout == "lines" and "level" not in reading.choices:
        levels = (Attribute("level", name, True) for name in reading.columns if names_a_level(name))
        baskets = run.read(baskets, Needs(attributes=tuple(levels)))
    job, _ = start_job(run, baskets, ItemsetOptions(min_count=1))
    is_context = of_columns(job.items.names, reading.choices.get("context", ()))
    products = Products(job.items, product_figures(job, is_context), reading.has_line_values)
    if for_buyers and reading.has_line_values and "quantity" in reading.choices:
        products = products._replace(returned=_returned(run, baskets, job.items))
    if for_buyers and "customer" in reading.choices:
        is_aside = is_context | job.items.names.is_among(charges)
        return products._replace(also_chosen=also_chosen(job, is_aside, _ALSO_CHOSEN))
    return products


def _returned(run: Run, baskets: BasketSource, sold: Items) -> Floats | None:
    """The value of each item's returns, if the source has any."""
    if not any(note.code == "lines_not_sold" for note in baskets.notes):
        return None
    returns = baskets.rebuilt(lambda own: own.reader.returns_beside(own), run.resources)
    job, _ = start_job(run, returns, ItemsetOptions(min_count=1))
    values = abs(product_figures(job, np.zeros(len(job.items), bool)).sales)
    returned: Floats = np.append(values, 0)[job.items.labels_of(sold.names)]  # the last is NO_ITEM
    return returned if returned.any() else None
