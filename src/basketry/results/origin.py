"""`Origin`: everything about a result but its rows, and the columns that follow from that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from basketry import _kernel
from basketry.analysis.differences.columns import DIFFERENCE_COLUMNS
from basketry.analysis.measures import MEASURES, measurer
from basketry.analysis.shortlist.columns import (
    APART_GAINS,
    COMPANION_COLUMNS,
    EXPORT_COLUMNS,
    SHORT_LIST_COLUMNS,
    VERDICT_COLUMNS,
)
from basketry.analysis.validation import VALIDATION_COLUMNS
from basketry.model.arrays import Flags, Floats, Lists, Texts, text_scalar, to_arrow
from basketry.model.attributes import of_columns
from basketry.model.columns import TextColumn
from basketry.model.figures import Figures
from basketry.model.groups import Group, type_of_names
from basketry.model.items import Items
from basketry.model.kinds import (
    AS_THEY_ARE,
    FOLLOWS,
    ITEMSETS,
    NEXT_BASKETS,
    SAVED_KINDS,
    SEQUENCES,
    ResultKind,
)
from basketry.model.names import option_names
from basketry.model.notes import Note
from basketry.model.rows import NO_ITEMSETS, NO_RULES, ColumnFormat, Rows
from basketry.model.run_options import MachineOptions
from basketry.model.sequential import Patterns
from basketry.system.resources import Resources
from basketry.writers.document import Document, batch_size
from basketry.writers.spelling import period_text

Record = TypeVar("Record")

_LEAST_ROOM = 4 << 20

COLUMN_FORMATS = {
    "itemset": ColumnFormat(heading="Items", meaning="The items that are found together."),
    "sequence": ColumnFormat(meaning="Itemsets, each within a later event than the one before."),
    "antecedent": ColumnFormat(
        heading="If a basket holds", meaning="The antecedent: the items on the left of the rule."
    ),
    "consequent": ColumnFormat(
        heading="It also holds", meaning="The consequent: the items on the right of the rule."
    ),
    "count": ColumnFormat(
        heading="Baskets", meaning="The number of baskets that hold all of the items."
    ),
    "antecedent_count": ColumnFormat(is_minor=True),
    "consequent_count": ColumnFormat(is_minor=True),
    **{name: measure.format for name, measure in MEASURES.items()},
    **VALIDATION_COLUMNS,
    **SHORT_LIST_COLUMNS,
    **EXPORT_COLUMNS,
    **COMPANION_COLUMNS,
    **VERDICT_COLUMNS,
    "days": ColumnFormat(
        "baskets", meaning="The median days until the item on the right was bought."
    ),
    **DIFFERENCE_COLUMNS,
}
_MINOR_IN_A_SHORT_LIST = ("support", "lift", *VALIDATION_COLUMNS)


@dataclass(frozen=True)
class Origin:
    kind: ResultKind
    no_rows: Rows
    """The columns that the rows store, with no values. Measures are worked out when asked for."""
    items: Items
    total: int | None
    settings: Mapping[str, Any]
    holds_subsets: bool = False
    """Whether every subset of an itemset is in the result too."""
    notes: tuple[Note, ...] = ()
    figures: Figures | None = None
    files: tuple[str, ...] = ()
    """The input, which no output may replace."""
    machine: MachineOptions = field(default_factory=MachineOptions)
    """The threads, memory and progress of the run, which later steps keep to."""
    read_options: Mapping[str, Any] = field(default_factory=dict)
    """The options of `read` that the baskets were read with."""
    key_types: Mapping[str, str | None] = field(default_factory=dict)
    """The columns that hold a cart's key, each with its Arrow type unless that is text."""
    flat: Mapping[str, str] = field(default_factory=dict)
    """The columns of items that are shown without lists, each as one `item` or as a `text`."""
    groups: tuple[Group, ...] = ()
    """Those of `per`. The column `group` then holds positions among them."""

    @cached_property
    def _group_totals(self) -> Floats:
        return np.array([group.total for group in self.groups], np.float64)

    @cached_property
    def group_names(self) -> pa.Array:
        """As users see them: integers or text."""
        names = [group.name for group in self.groups]
        return _as_key(Texts.of(names).to_arrow(), type_of_names(names))

    @property
    def formats(self) -> dict[str, ColumnFormat]:
        """How each column is ranked and shown."""
        formats = dict(COLUMN_FORMATS)
        of_items = [*self.flat, *self.kind.single_items]
        ids = [
            "basket",
            "group",
            *self.key_types,
            *of_items,
            *(f"{name}_code" for name in of_items),
        ]
        formats |= dict.fromkeys(ids, ColumnFormat("id"))
        formats["score"] = ColumnFormat(
            "percent"
            if self.settings.get("by") == "confidence" or self.settings.get("days")
            else "small"
        )
        if self.kind == NEXT_BASKETS:
            formats |= dict.fromkeys(("again", "count"), ColumnFormat(is_minor=True))
        if self.kind == SEQUENCES:
            formats["count"] = ColumnFormat(meaning="The number of sequences that hold it.")
            formats["support"] = formats["support"]._replace(meaning="Their share of all.")
        if self.kind == FOLLOWS:
            formats |= {name: formats[name]._replace(is_minor=True) for name in ("support", "lift")}
            meaning = (
                "The baskets beyond the share of all next baskets that hold the item on the right."
            )
            formats["gain"] = formats["gain"]._replace(meaning=meaning)
        if self.kind.has_gains:
            formats |= {
                name: formats[name]._replace(is_minor=True) for name in _MINOR_IN_A_SHORT_LIST
            }
            formats |= APART_GAINS if self.settings.get("apart") else {}
            if within := self.settings.get("within"):
                meaning = (
                    f"How often the item on the right is expected, in baskets of the same {within}."
                )
                formats["baseline"] = formats["baseline"]._replace(meaning=meaning)
            worth = formats["gain_value"]
            currency = f" in {own}," if (own := self.settings.get("currency")) else ""
            meaning = f"{worth.meaning} It is{currency or ' summed'} {period_text(self.settings)}."
            formats["gain_value"] = worth._replace(meaning=meaning)
        return formats

    @property
    def column_names(self) -> list[str]:
        """The items and the counts, then the measures, and then any other stored columns."""
        if not self.kind.has_measures:
            return list(self.no_rows)
        group = ["group"] * bool(self.groups)
        if self.kind == SEQUENCES:
            return [*self.no_rows, "support"]
        if self.kind == ITEMSETS:
            return list(dict.fromkeys([*group, *NO_ITEMSETS, "support", *self.no_rows]))
        usual = (name for name, measure in MEASURES.items() if measure.is_default)
        asked = self.settings.get("measures", ())
        return list(dict.fromkeys([*group, *NO_RULES, *usual, *asked, *self.no_rows]))

    def is_context(self) -> Flags:
        """Which items describe a basket and are no products: those of `context`, and charges."""
        return of_columns(self.items.names, self.settings.get("context", ())) | self.is_charge()

    def is_charge(self) -> Flags:
        return self.items.names.is_among(self.settings.get("charges", ()))

    def resources(self) -> Resources:
        return Resources.of(**vars(self.machine))

    @property
    def room(self) -> int:
        """How many bytes of rows to keep in memory, or to work on at once.

        A job holds a few results, and sorting or pruning takes four or five times its rows.
        """
        return max(self.resources().memory // 8, _LEAST_ROOM)

    def with_settings(self, **settings: Any) -> Origin:
        return replace(self, settings={**self.settings, **settings})

    def showing(self, column: str) -> Origin:
        """Adds a measure to the columns, unless it is one already."""
        if column in (AS_THEY_ARE, *self.column_names):
            return self
        return self.with_settings(measures=[*self.settings.get("measures", ()), column])

    def with_notes(self, notes: Iterable[Note]) -> Origin:
        return replace(self, notes=(*self.notes, *notes))

    def names(self, value: object) -> tuple[str, ...]:
        """The items that an option names, spelled as they were read."""
        names = option_names(value)
        return self.items.respelled(names) if self.settings.get("ignore_case") else names

    def labels(self, option: str, value: object) -> tuple[list[int], tuple[Note, ...]]:
        """The labels of the items that an option names, and notes on those that are not here."""
        return self.items.named(option, self.names(value))

    def labels_by_option(
        self, given: Mapping[str, object]
    ) -> tuple[dict[str, list[int]], list[Note]]:
        """Does as `labels` for several options."""
        named = {option: self.labels(option, value) for option, value in given.items()}
        notes = [note for _, own in named.values() for note in own]
        return {option: labels for option, (labels, _) in named.items()}, notes

    def values(self, rows: Rows, names: Sequence[str]) -> list[Any]:
        """Those columns of the rows. A measure that needs N is None where that is unknown."""
        measure = measurer(rows, self._group_totals[rows["group"]] if self.groups else self.total)
        own = {"sequence": Patterns.of_tokens(rows["sequence"])} if "sequence" in names else {}
        return [own.get(name, rows[name]) if name in rows else measure(name) for name in names]

    def shown(self, rows: Rows) -> dict[str, Any]:
        """The columns as a user gets them. Flat items and keys are Arrow arrays already."""
        names, shown = self.column_names, dict[str, Any]()
        for name, values in zip(names, self.values(rows, names), strict=True):
            if name in self.flat or name in self.kind.single_items:
                shown |= self._flat_columns(name, values)
            elif name == "group" and self.groups:
                shown[name] = self.group_names.take(to_arrow(values))
            elif isinstance(values, TextColumn):
                texts = values.names.take(values.codes).to_arrow()
                shown[name] = _as_key(texts, self.key_types.get(name))
            else:
                shown[name] = values
        return shown

    def _flat_columns(self, name: str, lists: Lists | Patterns) -> dict[str, pa.Array]:
        if isinstance(lists, Patterns):
            return {name: lists.to_text(self.items)}
        is_text = self.flat.get(name) == "text"
        columns = {name: self.items.to_plain_arrow(lists, is_text)}
        if self.flat and (codes := self.items.codes):
            columns[f"{name}_code"] = codes.to_plain_arrow(lists, is_text)
        return columns

    def to_batch(self, rows: Rows) -> pa.RecordBatch:
        def converted(values: Any) -> pa.Array:
            if isinstance(values, Lists):
                return self.items.to_arrow(values)
            if isinstance(values, Patterns):
                return values.to_arrow(self.items)
            if values is None:
                return pa.nulls(rows.size, pa.float64())
            return values if isinstance(values, pa.Array) else to_arrow(values)

        shown = self.shown(rows)
        return pa.RecordBatch.from_arrays(list(map(converted, shown.values())), list(shown))

    def to_records(self, rows: Rows, type_: type[Record]) -> list[Record]:
        def converted(values: Any) -> object:
            if isinstance(values, Lists):
                return self.items.to_tuples(values)
            if isinstance(values, Patterns):
                return values.to_tuples(self.items)
            if isinstance(values, TextColumn):
                return values.to_strings()
            if values is not None and values.dtype in (np.int64, np.float64):
                return np.ascontiguousarray(values)
            return None if values is None else values.tolist()

        names = self.column_names
        columns = dict(zip(names, map(converted, self.values(rows, names)), strict=True))
        if self.groups:
            columns["group"] = self.group_names.take(to_arrow(rows["group"])).to_pylist()
        slots = {vars(type_)[name]: columns.get(name) for name in vars(type_)["__slots__"]}
        return _kernel.records_of(type_, slots, rows.size)

    def document(self, chunks: Iterable[Rows], size: int | None = None) -> Document:
        """Some rows for a writer, out of a result of `size` rows."""
        step = batch_size(self.resources())
        batches = (
            self.to_batch(rows.slice(start, start + step))
            for rows in chunks
            for start in range(0, rows.size, step)
        )
        schema = self.to_batch(self.no_rows).schema
        return Document(
            self.kind.noun,
            schema,
            batches,
            size,
            self.formats,
            self.total,
            self.settings,
            self.items,
            self.machine,
            None if self.flat or self.kind.job not in SAVED_KINDS else self._description,
            self.kind.has_gains,
        )

    def _description(self) -> dict[str, Any]:
        """What a saved result holds beside its rows. docs/output.md lists it."""
        columns = {
            name: own.to_strings() if isinstance(own, TextColumn) else to_arrow(own).to_pylist()
            for name, own in self.items.columns.items()
        }
        # A table of products that was not a file cannot be remembered.
        read = {n: v for n, v in self.read_options.items() if n != "products" or isinstance(v, str)}
        return {
            "kind": self.kind.noun,
            "job": self.kind.job,
            "baskets": self.total,
            "settings": dict(self.settings),
            "notes": [note.to_dict() for note in self.notes],
            "read": read,
            "holds_subsets": self.holds_subsets,
            "items": self.items.python_values,
            "item_counts": self.items.counts.tolist(),
            "rare_items": self.items.rare_count,
            **({"item_columns": columns} if columns else {}),
            **({"groups": [group.to_dict() for group in self.groups]} if self.groups else {}),
        }


def _as_key(texts: pa.Array, type_name: str | None) -> pa.Array:
    """Keys travel as text, in which a missing one is blank."""
    if not type_name:
        return texts
    import pyarrow.compute as pc

    known = pc.if_else(pc.equal(texts, text_scalar("")), pa.nulls(len(texts), texts.type), texts)
    return known.cast(pa.type_for_alias(type_name))
