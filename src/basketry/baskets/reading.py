"""Joins a table, its schema and the steps that a job needs into a `BasketSource`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from basketry.baskets.layouts import Parser
from basketry.baskets.layouts.grouping import group_lines
from basketry.baskets.products import ProductTable
from basketry.baskets.source import BasketSource, Scanner
from basketry.baskets.steps import steps_for
from basketry.baskets.steps.order import with_own_numbers
from basketry.baskets.steps.step import Step
from basketry.model.baskets import Batch, Reading
from basketry.model.needs import Needs
from basketry.model.options import checked
from basketry.model.read_options import ReadOptions
from basketry.model.scan_report import ScanReport
from basketry.schema.inference import understand
from basketry.schema.schema import Schema, one_or_list
from basketry.sources.opening import Opener
from basketry.sources.table import Table
from basketry.system.resources import Resources
from basketry.system.spill import BlockStore

_MOST_SPOOLED_IN_MEMORY = 256 << 20
_SHOWN_AS_GIVEN = ("skip", "quote", "encoding", "keep_returns", "missing")


@dataclass(frozen=True)
class Reader:
    """A source that has been understood. Each job selects the columns that it needs from it."""

    table: Table
    schema: Schema
    given: Mapping[str, Any]
    products: ProductTable | None
    adopt: Callable[[BasketSource], BasketSource] | None = None
    """Hands the baskets to the cluster that holds the table."""

    @classmethod
    def of(cls, opener: Opener, given: Mapping[str, Any], needs: Needs, **more: Any) -> "Reader":
        options = checked(ReadOptions, given)
        table, schema = understand(opener, given, needs.columns)
        products = (
            None
            if options.products is None
            else ProductTable.read(options.products, options.encoding)
        )
        return cls(table, schema, given, products, **more)

    def baskets(
        self, needs: Needs, resources: Resources, known: BasketSource | None = None
    ) -> BasketSource:
        """`known` is what was read for other needs, which may serve these too."""
        if needs.order and (schema := with_own_numbers(self.schema)) != self.schema:
            return replace(self, schema=schema).baskets(needs, resources)
        table, options = self.table, checked(ReadOptions, self.given)
        steps = steps_for(table, self.schema, options, self.products, needs)
        if known is not None and steps == steps_for(
            table, self.schema, options, self.products, known.needs
        ):
            return known
        carried: dict[str, str] = {}
        for label, form in (pair for step in steps for pair in step.columns().items()):
            carried[label] = form if carried.get(label, form) == form else "text"
        parser = Parser(
            self.schema, carried, options.timezone, not options.keep_returns, bool(options.quantity)
        )
        # Rows that have been read as flat lists have no events to keep, and may be used up.
        if needs.order and not (known is not None and table.may_change):
            parser = replace(parser, keeps_events=True)
        reading = self._reading(options, steps)
        scanner: Scanner = partial(_scan, table, parser)
        if known is not None and known.parser == parser and not self.adopt:
            scanner, reading = known.scanner, replace(reading, size=known.reading.size)
        elif table.may_change:
            spool, report = (
                BlockStore(min(resources.memory // 4, _MOST_SPOOLED_IN_MEMORY)),
                ScanReport(),
            )
            for batch in scanner(resources, report):
                spool.put(0, batch.to_block())
            scanner, reading = (
                partial(_replay, spool, report),
                replace(reading, size=spool.total_bytes),
            )
        # Filling a key down goes by the order of the rows, which a cluster's tasks do not know.
        split = (
            table.split and not self.schema.fills_down and partial(table.split, parser.selection)
        )
        source = BasketSource(
            reading, scanner, split or None, parser, steps, reader=self, needs=needs
        )
        return self.adopt(source) if self.adopt else source

    def returns_beside(self, sales: BasketSource) -> BasketSource:
        """The lines that were dropped as returns, with the same steps, which must be fitted."""
        assert sales.parser
        parser = replace(sales.parser, reads_returns=True)
        source = replace(sales, scanner=partial(_scan, self.table, parser), parser=parser)
        return self.adopt(source) if self.adopt else source

    def _reading(self, options: ReadOptions, steps: Sequence[Step]) -> Reading:
        table, schema = self.table, self.schema
        choices = {**table.choices, **schema.choices()}
        layout = choices.pop("layout", None) if table.columns == ("",) else schema.layout
        choices.pop("layout", None)
        if options.item[1:] or (options.item and schema.layout in ("onehot", "table")):
            choices["item"] = one_or_list(schema.items)
        elif options.drop:
            choices["drop"] = one_or_list(options.drop)
        choices |= {name: value for name in _SHOWN_AS_GIVEN if (value := getattr(options, name))}
        if options.missing:
            choices["missing"] = list(options.missing[1:] or options.missing)
        for step in steps:
            choices |= step.choices()
        money = schema.money
        roles = {
            "date": schema.date,
            "price" if money.price else "value": money.column,
            "customer": schema.customer,
        }
        return Reading(
            table.name,
            layout or schema.layout,
            choices,
            table.notes + schema.notes,
            table.files,
            table.size,
            () if table.columns == ("",) else schema.columns,
            {role: column for role, column in roles.items() if column},
            not (money.order_total or choices.keys().isdisjoint(("price", "value"))),
            schema.keys,
            self.given,
        )


def _scan(
    table: Table, parser: Parser, resources: Resources, report: ScanReport
) -> Iterable[Batch]:
    parsed = parser.parse(table.scan(parser.selection, resources), resources, report)
    return group_lines(parsed, resources) if parser.needs_grouping else parsed


def _replay(
    spool: BlockStore, first: ScanReport, resources: Resources, report: ScanReport
) -> Iterator[Batch]:
    report.add(first)
    return map(Batch.of, spool.read(0))
