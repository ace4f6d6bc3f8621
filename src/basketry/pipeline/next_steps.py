"""The jobs that put each customer's baskets in order: `next_basket`, its recall, and `follows`."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from basketry.analysis.following import find_sequels
from basketry.analysis.predicting.fitting import Model, fitted
from basketry.analysis.predicting.scoring import PARTS_OF_ONE, Scorer, offer, try_offers
from basketry.analysis.predicting.shop import END_OF_TIME, calendar_of
from basketry.analysis.recommending import OfferOptions
from basketry.analysis.rule_options import SideOptions
from basketry.analysis.shortlist.options import RelatedOptions
from basketry.analysis.shortlist.roles import Roles
from basketry.analysis.shortlist.separation import separations_of
from basketry.baskets.source import BasketSource
from basketry.engines.rounds import Dataset
from basketry.mining.customers import histories_of
from basketry.mining.job import Job
from basketry.model.arrays import Lists, Texts
from basketry.model.errors import InputError, OptionError, listed, plural
from basketry.model.histories import Histories
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.kinds import BY_CUSTOMER, BY_ITEM, FOLLOWS, NEXT_BASKETS
from basketry.model.needs import Needs
from basketry.model.notes import Note
from basketry.model.options import (
    COUNT,
    DAYS,
    ITEMS,
    LENGTH,
    SWITCH,
    liftable,
    like,
    option,
    settings_of,
)
from basketry.model.rows import Rows
from basketry.model.times import time_text
from basketry.pipeline.advice import saying_what_is_left_out, with_charges_aside
from basketry.pipeline.itemset_steps import origin_of, start_job
from basketry.pipeline.reading import needs_of_entries
from basketry.pipeline.run import Run
from basketry.results.cluster_store import ClusterStore
from basketry.results.origin import Origin
from basketry.results.serving import request_of
from basketry.results.store import LocalStore, RowStore
from basketry.results.table import ResultTable

NEEDS_OF_HISTORIES = Needs(date=True, customer=True)

_FEW_PURCHASES = 200
_OF_A_SEARCH = ("min_support", "min_count", "target", "min_length", "max_length")


@dataclass(frozen=True)
class NextOptions:
    top: int = option(liftable(LENGTH), "How many items to offer each customer.", default=10)
    days: float | None = option(
        DAYS, "Make the score the probability of a purchase within this many days of the last date."
    )
    new: bool | None = option(
        SWITCH,
        "Offer only what the customer never bought. With `new=False`, offer only what they did.",
    )
    exclude: tuple[str, ...] = like(OfferOptions, "exclude")
    only: tuple[str, ...] | None = like(OfferOptions, "only")
    best_sellers: bool = option(
        SWITCH, "Whether an item may be offered only because it sells well.", default=True
    )


@dataclass(frozen=True)
class FollowsOptions:
    top: int = option(liftable(LENGTH), "How many rules to give for each item.", default=10)
    days: float | None = option(
        DAYS, "Count what is bought within this many days, and not only in the next basket."
    )
    min_count: int | None = option(
        COUNT, "Keep only rules with at least this count. By default, 2."
    )
    across: str | None = like(RelatedOptions, "across")
    containing: tuple[str, ...] = option(ITEMS, "Keep only rules that hold all of these items.")

    @property
    def pairs(self) -> RelatedOptions:
        return RelatedOptions(self.min_count, None, self.across, self.containing, self.top)


@dataclass(frozen=True, repr=False)
class Recall:
    """How much of each known customer's next basket was among their offers."""

    customers: int
    """Those who bought both before the split and after it."""
    recall: float
    """The mean, over those, of the share of their first later basket that was offered."""
    own_favourites_recall: float
    """The same for the items that each had bought most often."""
    best_seller_recall: float
    top: int
    notes: tuple[Note, ...]
    recall_low: float
    recall_high: float
    """A 95% interval for the recall."""
    lead_low: float
    lead_high: float
    """The same for the recall less that of their own favourites."""

    def to_dict(self) -> dict[str, Any]:
        """Gives the fields as a dict."""
        return asdict(self)

    def __repr__(self) -> str:
        lines = [
            f"The next basket of {plural(self.customers, 'customer')} was held against "
            f"{plural(self.top, 'offer')} each.",
            f"recall          {self.recall:6.1%}  how much of it had been offered",
            f"own favourites  {self.own_favourites_recall:6.1%}  the same, for what each had "
            "bought most",
            f"best-sellers    {self.best_seller_recall:6.1%}  the same, for what all had bought "
            "most",
            f"At 95%, the recall is {self.recall_low:.1%} to {self.recall_high:.1%}, and its lead "
            f"over the favourites is {100 * self.lead_low:+.1f} to {100 * self.lead_high:+.1f} "
            "points.",
        ]
        return "\n".join([*lines, *self.notes])


@dataclass(frozen=True)
class CustomerHistories:
    """A source's histories on the run's engine."""

    job: Job
    data: Dataset
    origin: Origin

    @classmethod
    def of(cls, run: Run, baskets: BasketSource, subject: str) -> "CustomerHistories":
        reading = baskets.reading
        if lacking := [role for role in ("customer", "date") if role not in reading.choices]:
            columns = f" Its columns are {listed(reading.columns, 30)}." if reading.columns else ""
            raise OptionError(
                f"{subject} needs each basket's customer and date, and no {' or '.join(lacking)} "
                f"was found in {reading.name}. Name "
                f"{' and '.join(f'`{own}`' for own in lacking)}.{columns}"
            )
        job, counts = start_job(run, baskets, ItemsetOptions(min_count=1))
        origin = with_charges_aside(origin_of(run, baskets, job, counts), reading)
        settings = {name: own for name, own in origin.settings.items() if name not in _OF_A_SEARCH}
        origin = replace(saying_what_is_left_out(origin), settings=settings, holds_subsets=False)
        return cls(job, histories_of(job), origin)

    def model(self, days: float | None, now: int = END_OF_TIME) -> Model:
        """Knows no basket after `now`."""
        if (calendar := calendar_of(self.job, self.data, now)) is None:
            raise InputError("No basket has both a customer and a date.")
        return fitted(self.job, self.data, calendar, days, ~self.origin.is_context())


def next_basket(run: Run, source: object, wanted: NextOptions) -> ResultTable:
    run.read_options.pop("exclude", None)  # here it names what is never offered
    baskets = run.read(source, NEEDS_OF_HISTORIES)
    run.check_output()
    histories = CustomerHistories.of(run, baskets, "next_basket")
    job, origin, model = histories.job, histories.origin, histories.model(wanted.days)
    is_offered = request_of(
        origin, OfferOptions(exclude=wanted.exclude, only=wanted.only)
    ).is_offered
    is_offered = model.shop.is_offered if is_offered is None else is_offered & model.shop.is_offered
    sold = model.shop.best_sellers
    shop = model.shop._replace(
        is_offered=is_offered,
        best_sellers=sold[(is_offered[sold] > 0) & wanted.best_sellers],
        offers_again=not wanted.new,
        offers_new=wanted.new is not False,
    )
    scorer = Scorer(shop, model.weights, wanted.top, job.items.names)
    nobody = Histories(np.zeros(1, np.int64), np.empty(0, np.int64), Lists.of([]), Texts.of([]))
    origin = replace(
        origin,
        kind=NEXT_BASKETS,
        no_rows=scorer.rows(nobody),
        total=int(model.sums.buyers[-1]),
        settings={**origin.settings, **settings_of(wanted), "last_date": time_text(shop.clock.now)},
        key_types={"customer": baskets.key_type(baskets.reading.choices["customer"])},
    ).with_notes(_doubts(model))
    round_ = job.round("score the customers", partial(offer, scorer))
    store: RowStore
    if (cluster := run.result_cluster) and cluster.has_quick_rounds:
        store = ClusterStore.of_round(cluster, origin, round_, histories.data).fetched_if_it_fits()
    else:
        store = LocalStore(
            map(Rows.from_block, run.engine.stream(round_, histories.data)), origin.room
        )
    table = ResultTable(origin, store)
    return table if store.engine else table.first(by=BY_CUSTOMER)


def recall_of(histories: CustomerHistories, start: int, top: int) -> Recall:
    """Learns from the baskets before `start`, and tries each customer's first from then on."""
    job, model = histories.job, histories.model(None, start - 1)
    scorer = Scorer(model.shop, model.weights, top, job.items.names)
    sold = model.sums.best_sellers(model.sums.baskets)
    mapper = partial(try_offers, scorer, sold[model.shop.is_offered[sold] > 0][:top])
    blocks = job.engine.stream(job.round("try the offers", mapper), histories.data)
    customers, *sums = np.sum([own for (own,) in blocks], axis=0).tolist()
    if not customers:
        raise InputError(f"No customer bought both before {time_text(start)} and from then on.")
    means, squares = np.reshape(sums, (2, 4)) / PARTS_OF_ONE / customers
    # A made-up customer at each end keeps a few who agree from looking certain.
    errors = 1.96 * np.sqrt(((squares - means**2).clip(0) * customers + 0.5) / customers**2)
    recall, favourites, best_sellers, lead = means.tolist()
    low, high = max(recall - errors[0], 0), min(recall + errors[0], 1)
    notes = _doubts(model)
    if lead - errors[3] <= 0:
        notes.append(
            Note(
                "lead_may_be_chance",
                "The offers may be no better than each customer's own favourites.",
            )
        )
    intervals = map(float, (low, high, lead - errors[3], lead + errors[3]))
    return Recall(customers, recall, favourites, best_sellers, top, tuple(notes), *intervals)


def follows(run: Run, source: object, wanted: FollowsOptions, sides: SideOptions) -> ResultTable:
    wanted.pairs.check_sides(sides)
    baskets = run.read(
        source, NEEDS_OF_HISTORIES.joined(wanted.pairs.needs).joined(needs_of_entries(sides))
    )
    run.check_output()
    return find_follows(CustomerHistories.of(run, baskets, "follows"), wanted, sides)


def find_follows(
    histories: CustomerHistories, wanted: FollowsOptions, sides: SideOptions
) -> ResultTable:
    job, origin = histories.job, histories.origin
    labels, notes = origin.labels_by_option({"containing": wanted.containing, **sides.names})
    # An item may follow itself, so naming it for one side does not bar it from the other.
    labels["antecedent_in"] = labels.pop("antecedent") or labels["antecedent_in"]
    roles = Roles.of(
        job.items,
        origin.is_context(),
        separations_of(job.items, wanted.across),
        antecedent=[],
        **labels,
    )
    rules, total = find_sequels(job, histories.data, roles, wanted.pairs, wanted.days)
    if not rules.size:
        cause = "No item that meets the options is followed by another more often than expected."
        notes.append(
            Note(
                "no_rows", cause if total else "No basket is followed by another of its customer's."
            )
        )
    settings = {
        **origin.settings,
        **settings_of(wanted),
        **settings_of(sides),
        "min_count": wanted.min_count or 2,
    }
    origin = replace(origin, kind=FOLLOWS, total=total, settings=settings).with_notes(notes)
    return ResultTable(origin, LocalStore([]), BY_ITEM).with_rows(rules, origin)


def _doubts(model: Model) -> list[Note]:
    text = (
        f"The weights rest on only {plural(model.purchases, 'purchase')} by customers who came "
        "back, "
        "so the scores are rough."
    )
    return [Note("few_repeat_customers", text)] * (model.purchases < _FEW_PURCHASES)
