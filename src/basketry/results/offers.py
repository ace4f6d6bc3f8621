"""`OfferTable`: the offers for some carts, as a table."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.analysis.recommending import Offers, Recommender
from basketry.model.arrays import Block, Lists, Texts, to_arrow
from basketry.model.columns import Columns, TextColumn
from basketry.model.errors import plural
from basketry.model.rows import ColumnFormat
from basketry.results.origin import COLUMN_FORMATS, Origin
from basketry.system.extras import require
from basketry.system.spill import BlockStore
from basketry.writers.document import Document
from basketry.writers.spelling import LONGEST_SHOWN_NAME, item_list

OFFER_FORMATS = ("table", "csv", "tsv", "jsonl", "parquet", "xlsx")

_FORMATS = COLUMN_FORMATS | {"score": ColumnFormat("percent")}


def block_of(offers: Offers, carts: Columns) -> Block:
    """`carts` has the column `basket` with a row for each cart, or no column for a single one."""
    return (*offers.labels, offers.rules, offers.scores, *carts.to_block())


@dataclass(frozen=True)
class OfferTable:
    origin: Origin
    """That of the rules."""
    recommender: Recommender
    by: str
    blocks: BlockStore
    """There is at least one. The reasons are looked up only when the rows are read."""
    size: int
    carts: int = 1
    notes: tuple[str, ...] = ()
    has_integer_keys: bool = False

    def headline(self) -> str:
        return f"{plural(self.size, 'offer')} for {plural(self.carts, 'cart')}"

    def batches(self) -> Iterator[pa.RecordBatch]:
        return self.origin.resources().map(self._to_batch, self.blocks.read(0))

    def to_pandas(self) -> Any:
        require("pandas")
        frame = pa.Table.from_batches(self.batches()).drop_columns("antecedent").to_pandas()
        antecedents = Lists.join([self._columns(b)["antecedent"] for b in self.blocks.read(0)])
        frame.insert(frame.shape[1] - 1, "antecedent", self.origin.items.to_tuples(antecedents))
        return frame

    def document(self, format_name: str = "csv") -> Document:
        if format_name == "table":
            return self.for_people()
        batches = self.batches()
        if format_name == "xlsx":  # which would round long numbers
            batches = (_with_texts(batch, "basket", "item") for batch in batches)
        return self._document(batches)

    def for_people(self, k: int | None = None) -> Document:
        """The first k rows, with the score that ranks them and their reasons in words."""

        def batches(left: int) -> Iterator[pa.RecordBatch]:
            for block in self.blocks.read(0):
                batch = self._to_batch(block, with_score=True).slice(0, left)
                yield _in_words(batch)
                if (left := left - len(batch)) <= 0:
                    return

        formats = _FORMATS | ({"score": ColumnFormat("small")} if self.by == "evidence" else {})
        return replace(self._document(batches(k or self.size)), formats=formats)

    def _document(self, batches: Iterator[pa.RecordBatch]) -> Document:
        first, origin = next(batches), self.origin
        return Document(
            "offers",
            first.schema,
            chain([first], batches),
            self.size,
            _FORMATS,
            self.carts,
            {"by": self.by},
            origin.items,
            threads=origin.machine.threads,
        )

    def _columns(self, block: Block) -> Columns:
        labels, (rules, scores), carts = (
            Lists(*block[:2]),
            block[2:4],
            Columns.from_block(block[4:]),
        )
        columns = carts.take(np.repeat(np.arange(labels.size), labels.lengths))
        if carts:
            columns["rank"] = (
                np.arange(len(rules)) - np.repeat(labels.offsets[:-1], labels.lengths) + 1
            )
        own = {"item": labels.items, "score": scores}
        return Columns(columns | own | self.recommender.reasons(labels.items, rules))

    def _to_batch(self, block: Block, with_score: bool = False) -> pa.RecordBatch:
        items = self.origin.items

        def converted(name: str, values: Any) -> pa.Array:
            if name == "item":
                return (
                    items.values.take(to_arrow(values))
                    if items.integers
                    else items.names.take(values).to_arrow()
                )
            if isinstance(values, TextColumn):
                keys = values.names.take(values.codes).to_arrow()
                return keys.cast(pa.int64()) if self.has_integer_keys else keys
            return items.to_arrow(values) if isinstance(values, Lists) else to_arrow(values)

        columns = self._columns(block)
        names = [name for name in columns if with_score or name != "score"]
        return pa.RecordBatch.from_arrays([converted(n, columns[n]) for n in names], names)


def _with_texts(batch: pa.RecordBatch, *names: str) -> pa.RecordBatch:
    for at, name in enumerate(batch.schema.names):
        if name in names:
            batch = batch.set_column(at, name, batch.column(at).cast(pa.large_string()))
    return batch


def _in_words(batch: pa.RecordBatch) -> pa.RecordBatch:
    def spelled(cells: Iterator[list[Any]]) -> pa.Array:
        texts = (item_list(cell, LONGEST_SHOWN_NAME) or "(a best-seller)" for cell in cells)
        return Texts.of(texts).to_arrow()

    for at, name in enumerate(batch.schema.names):
        if name in ("basket", "item"):
            batch = batch.set_column(at, name, spelled([c] for c in batch.column(at).to_pylist()))
    reasons = spelled(iter(batch["antecedent"].to_pylist()))
    return batch.drop_columns(["antecedent", "best_seller"]).append_column("because of", reasons)
