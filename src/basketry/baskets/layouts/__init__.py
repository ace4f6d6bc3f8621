"""Each layout turns the columns of a table into batches of baskets, or into order lines."""

import importlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from basketry.model.baskets import KEY
from basketry.model.columns import Columns
from basketry.model.scan_report import ScanReport, Skipped
from basketry.model.typed_columns import in_zone, typed_amounts, typed_times
from basketry.schema.schema import Schema
from basketry.sources.cells import Column, text_column, type_as_key
from basketry.sources.table import Piece, Selection
from basketry.system.resources import Resources

_TYPED = {"times": typed_times, "amounts": typed_amounts}


@dataclass(frozen=True)
class Parser:
    """Parses a table's pieces in the same way on this machine and in a cluster's task."""

    schema: Schema
    carried: Mapping[str, str] = field(default_factory=dict)
    """The columns that travel with the baskets or lines, each as `text`, `times` or `amounts`."""
    timezone: str | None = None
    drops_returns: bool = False
    checks_quantity: bool = False
    """Whether a quantity that cannot be read is an error, as it is in a column that was given."""
    reads_returns: bool = False
    """Whether the lines with a negative quantity are kept, and all the others dropped."""
    keeps_events: bool = False
    """Whether a row may be a list of events, whose lines then get an EVENT."""

    @property
    def needs_grouping(self) -> bool:
        """Whether the rows are order lines, which must be grouped into baskets."""
        return self.schema.layout == "lines"

    @property
    def selection(self) -> Selection:
        schema = self.schema
        position_of = {label: at for at, label in enumerate(schema.columns)}
        columns = tuple(position_of[label] for label in dict.fromkeys([*self._own, *self.carried]))
        takes_all = not (self.needs_grouping or (schema.holds_lists and len(schema.items) == 1))
        is_ragged = schema.layout == "baskets" and schema.columns[0] in schema.items and takes_all
        return Selection(
            columns,
            takes_all,
            not self.needs_grouping,
            is_ragged,
            schema.rest_from,
            self.keeps_events,
        )

    def parse(
        self, pieces: Iterable[Callable[[], Piece]], resources: Resources, report: ScanReport
    ) -> Iterator[Any]:
        """Gives each `Batch`. Order lines come as `Lines`, which are still ungrouped."""
        layout = importlib.import_module(f"{__name__}.{self.schema.layout}")
        convert, own = layout.converter(self, report), self._own
        first = int(self.schema.rest_from is not None)
        place_of = {
            label: at for at, label in enumerate(dict.fromkeys([*own, *self.carried]), first)
        }

        def work(load: Callable[[], Piece]) -> tuple[Any, Skipped]:
            piece = load()
            cells, carried = piece.columns, Columns()
            for label, form in self.carried.items():
                carried[label] = self._carried(cells[place_of[label]], form)
                if label in (*self.schema.keys, *self.schema.key_scopes, self.schema.customer):
                    report.names[KEY + label].add(type_as_key(cells[place_of[label]]))
            is_distinct = len(set(own)) == len(own)  # then a matrix stays whole
            columns = (
                cells[: first + len(own)] if is_distinct else [cells[place_of[n]] for n in own]
            )
            return convert(replace(piece, columns=columns), carried), piece.skipped

        if self.schema.fills_down:
            pieces = layout.filled_down(pieces)
        for parsed, skipped in resources.map(work, pieces):
            report.skipped.update(skipped)
            yield parsed

    @property
    def _own(self) -> list[str]:
        """The columns that the layout takes, in its order."""
        schema = self.schema
        if self.needs_grouping:
            quantity = schema.money.quantity if self.drops_returns else None
            return [*schema.items, *schema.basket, *filter(None, [quantity])]
        label = [] if schema.row_label is None else [schema.row_label]
        return [] if schema.rest_from is not None else [*schema.items, *label]

    def _carried(self, column: Column, form: str) -> Any:
        if isinstance(column, list):
            return text_column(column)
        column = in_zone(column, self.timezone)
        typed = _TYPED[form](column) if form in _TYPED else None
        return text_column(column) if typed is None else typed
