"""From the first rows of a source to its `Plan`: the header, the layout, and then the checks."""

from dataclasses import replace

from basketry.model.errors import InputError, OptionError, listed
from basketry.readers.detect.doubts import check_plan
from basketry.readers.detect.exports import is_result
from basketry.readers.detect.header import find_header, has_units
from basketry.readers.detect.layout import LayoutFinder
from basketry.readers.detect.named import find_named
from basketry.readers.detect.plain import with_carried_if_there
from basketry.readers.detect.plan import Plan
from basketry.readers.detect.sample import Sample
from basketry.readers.options import ReadOptions


def make_plan(sample: Sample, options: ReadOptions) -> Plan:
    sample, header_row, units = _under_header(sample.shortened(), options)
    if is_result(sample.names) and not options.item:
        raise InputError(
            f"{sample.name} has the columns of a result, not baskets: {listed(sample.names, 4)}. "
            "Only a result that basketry saved as Parquet can be opened again."
            " To mine a column, name it as `item`."
        )
    carried = {name: sample.find(option, name) for option, name in options.carried}
    named = find_named(sample, options, [carried[name] for name in _no_items(options)])
    view = sample.only(named.seen)
    plan = LayoutFinder(view, options, named).plan()
    if options.quantity is not None and plan.layout != "lines":
        raise OptionError(
            f"`quantity` is for order lines, but {sample.name} is read as {plan.layout}. "
            "Name `basket` and `item` too."
        )
    plan = replace(plan, list_separator=options.item_sep or plan.list_separator)
    amounts = [option for option, _ in options.carried if option in ("price", "value")]
    if amounts and plan.needs_grouping and plan.list_separator:
        raise OptionError(
            f"`{amounts[0]}` is for lines of one item, but those of {sample.name} hold lists."
        )
    notes = [f"The row under the header is taken as units: {listed(units, 5)}."] if units else []
    plan = replace(
        plan.among(sample.names, named.seen),
        header_row=header_row,
        units=units,
        carried=carried,
        notes=(*notes, *plan.notes, *check_plan(view, plan, options)),
    )
    return with_carried_if_there(plan, sample, options)


def _no_items(options: ReadOptions) -> list[str]:
    """The carried columns that hold no items. In a table, a condition leaves its column in."""
    kept = ("where", "within") if options.layout == "table" else ()
    return [name for option, name in options.carried if option not in kept]


def _under_header(
    sample: Sample, options: ReadOptions
) -> tuple[Sample, int | None, tuple[str, ...]]:
    """The rows of data with the names of their columns, the header's position, and any units."""
    if sample.columns is not None:
        return sample, None, ()
    if (at := find_header(sample, options)) is None:
        numbers = [str(n + 1) for n in range(max(map(len, sample.rows)))]
        return replace(sample, columns=numbers, bare=True), None, ()
    header = sample.rows[at]
    below = [row for row in sample.rows[at + 1 :] if row != header]
    units = below[0] if options.skip != 0 and has_units(header, below) else []
    rows = [row for row in below if row != units]
    return replace(sample, columns=header, rows=rows), at, tuple(units)
