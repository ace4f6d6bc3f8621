"""`Report`: all that a page is made from. A part that is None is left off the page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from basketry.analysis.product_figures import ProductFigures
from basketry.model.arrays import Floats, Lists
from basketry.model.items import Items
from basketry.model.notes import Note
from basketry.results.table import ResultTable

MOST_AVOIDED_PAIRS = 20_000


class Overview(NamedTuple):
    """What was read."""

    baskets: int
    items: Items
    mean_size: float
    dates: Mapping[str, str] | None
    """The `first` and the `last`."""
    value: float | None
    notes: Sequence[Note]
    options: Mapping[str, Any]
    """The options of `read` that were given or worked out."""
    description: str


class HitRates(NamedTuple):
    """How often a hidden item was among the first `top` offers."""

    top: int
    baskets: int
    of_companions: float
    of_best_sellers: float
    is_lead_sure: bool
    """Whether the companions lead by more than chance can give."""


class Recalls(NamedTuple):
    """How much of the customers' next baskets was among `top` items."""

    top: int
    customers: int
    of_offers: float
    of_favourites: float
    of_best_sellers: float
    is_lead_sure: bool


class Products(NamedTuple):
    items: Items
    figures: ProductFigures
    has_values: bool
    also_chosen: Lists | None = None
    returned: Floats | None = None
    """The value of each one's returns."""


@dataclass(frozen=True)
class Report:
    result: ResultTable
    """The short list of the baskets that were read, or else any result."""
    source: str | None = None
    title: str | None = None
    command: str | None = None
    """As it was typed. Python's `write` has none."""
    by: str | None = None
    """The column to rank the result by, in place of the order that it has."""
    overview: Overview | None = None
    notes: Sequence[Note] = ()
    """On the short list. Those on the input are in the overview."""
    later_from: str | None = None
    """The time of the first of the later baskets, if they were split by their dates."""
    is_checked_later: bool = False
    """Whether the short list was validated in those."""
    other_ranking: ResultTable | None = None
    """With values: the first pairs by worth, or by baskets where the short list is by worth."""
    companions: ResultTable | None = None
    variants: ResultTable | None = None
    """The companions of each item in its own range, where those are kept out of the other lists."""
    follows: ResultTable | None = None
    recall: Recalls | None = None
    products: Products | None = None
    avoided: ResultTable | None = None
    hit_rates: HitRates | None = None
    changes: ResultTable | None = None
    """What differs in the `group`, or else in the later baskets."""
