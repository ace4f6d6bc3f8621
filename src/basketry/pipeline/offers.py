"""The jobs that offer items: for one cart, and for any number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from basketry.analysis.recommending import OfferOptions, Recommender, contenders, one_cart
from basketry.model.arrays import NO_ITEM, Block, Int32s, Lists, Texts
from basketry.model.baskets import KEY
from basketry.model.columns import Columns
from basketry.model.errors import InputError, listed
from basketry.model.rows import NO_RULES, Rows
from basketry.pipeline.other_baskets import read_carts
from basketry.pipeline.output import ROWS_ON_A_TERMINAL
from basketry.pipeline.run import Run
from basketry.readers.basket_source import BasketSource
from basketry.results.offers import OFFER_FORMATS, OfferTable, block_of
from basketry.results.origin import Origin
from basketry.results.saved import SavedResult
from basketry.results.store import LocalStore
from basketry.results.table import ResultTable
from basketry.system.resources import in_background
from basketry.system.spill import BlockStore
from basketry.writers.output import Output

_OFFERS_IN_A_PIECE = 1 << 16
_MOST_UNKNOWN_NAMED = 5


def open_rules(path: str) -> SavedResult:
    if (saved := SavedResult(path)).origin.kind != "rules":
        raise InputError(f"{path} holds itemsets. Make rules of them first, with basketry rules.")
    return saved


def load_rules(run: Run, path: str) -> ResultTable:
    """Reads only the columns that offers need."""
    saved = open_rules(path)
    run.protect(path)
    origin = replace(saved.origin, machine=run.machine, files=(path,))
    columns = [*NO_RULES, *(["gain"] if origin.has_gains else [])]
    return ResultTable(origin, LocalStore(saved.chunks(columns)))


def recommend_saved(run: Run, path: str, cart: Sequence[str], wanted: OfferOptions) -> OfferTable:
    """Goes through the saved rules once. For a single cart, an index of them all would not pay."""
    if wanted.by == "confidence":
        saved = open_rules(path)
        origin = saved.origin
        stock, (labels, notes) = origin.stock(wanted.by), origin.labels("cart", cart)
        kept = [
            contenders(rows, stock, labels, wanted.top) for rows in saved.chunks(list(NO_RULES))
        ]
        recommender = Recommender(Rows.join([NO_RULES, *kept]), stock)
    else:
        origin, recommender = (table := load_rules(run, path)).origin, table.recommender(wanted.by)
        labels, notes = origin.labels("cart", cart)
    offers, blocks = (
        recommender.offers(one_cart(labels), wanted.top),
        BlockStore(run.resources.memory),
    )
    blocks.put(0, block_of(offers, Columns()))
    origin = replace(origin, files=(path,))
    return OfferTable(origin, recommender, wanted.by, blocks, len(offers.rules), notes=notes)


def recommend_all(run: Run, table: ResultTable, source: object, wanted: OfferOptions) -> OfferTable:
    origin = table.origin
    origin.stock(wanted.by)  # refuses the wrong rules before any work
    index = in_background(partial(table.recommender, wanted.by))
    carts = read_carts(run, origin, source)
    run.check_output()
    recommender, unknown = index.result(), _Unknown()
    run.resources.progress.stage("Recommend")

    def score(piece: tuple[Lists, Columns]) -> tuple[int, Block]:
        offers = recommender.offers(piece[0], wanted.top)
        return len(offers.rules), block_of(offers, piece[1])

    blocks, size = BlockStore(run.resources.memory // 4), 0
    for rows, block in run.resources.map(score, _pieces(run, origin, carts, wanted.top, unknown)):
        blocks.put(0, block)
        size += rows
    assert carts.report
    keys, seen = carts.reading.keys, carts.report.names
    return OfferTable(
        replace(origin, files=(*origin.files, *carts.reading.files)),
        recommender,
        wanted.by,
        blocks,
        size,
        len(carts),
        (*carts.notes, *unknown.notes()),
        len(keys) == 1 and keys[0] in seen["integer keys"] - seen["text keys"],
    )


def write_offers(table: OfferTable, output: Output) -> None:
    format_name = output.one_of(*OFFER_FORMATS)
    is_cut = output.is_terminal and output.format is None and table.carts > 1
    document = table.for_people(ROWS_ON_A_TERMINAL) if is_cut else table.document(format_name)
    with output.open(table.origin.files) as stream:
        output.chosen().write(document, stream)


@dataclass
class _Unknown:
    """The lines of the carts whose item the rules do not know."""

    lines: int = 0
    all_lines: int = 0
    names: tuple[str, ...] = ()

    def add(self, carts: Lists, names: Texts, labels: Int32s) -> None:
        unknown = carts.flat[labels[carts.flat] == NO_ITEM]
        self.lines, self.all_lines = self.lines + len(unknown), self.all_lines + len(carts.flat)
        if len(self.names) < _MOST_UNKNOWN_NAMED:
            more = names.take(np.unique(unknown)[:_MOST_UNKNOWN_NAMED]).to_strings()
            self.names = tuple(dict.fromkeys([*self.names, *more]))[:_MOST_UNKNOWN_NAMED]

    def notes(self) -> list[str]:
        if not self.lines:
            return []
        if self.lines == self.all_lines:
            return [
                f"The rules know no item of these carts, such as {listed(self.names)}, so every "
                "offer is a best-seller. Check that the carts are read with the right `item`."
            ]
        return [
            f"The rules do not know {self.lines:,} of the {self.all_lines:,} items in these "
            f"carts, such as {listed(self.names)}."
        ]


def _pieces(
    run: Run, origin: Origin, carts: BasketSource, top: int, unknown: _Unknown
) -> Iterator[tuple[Lists, Columns]]:
    """Runs of carts with their keys or positions. There is at least one, so that it has columns."""
    items, position = origin.items, 1
    step = max(_OFFERS_IN_A_PIECE // min(top, max(len(items), 1)), 1)
    for batch in carts.scan(run.resources):
        labels = items.labels_of(batch.names)
        unknown.add(batch.baskets, batch.names, labels)
        known = batch.baskets.recode_as_sets(labels, len(items))
        keys = batch.basket_columns.get(KEY, np.arange(position, position + known.size))
        position += known.size
        for start in range(0, known.size, step):
            stop = min(start + step, known.size)
            yield known.slice(start, stop), Columns(basket=keys).take(np.arange(start, stop))
    if position == 1:
        yield Lists.of([]), Columns(basket=np.empty(0, np.int64))
