"""From any source and the options of `read` to baskets: a reader, and then the transforms."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce
from itertools import compress
from typing import Any

import pyarrow as pa

from basketry.analysis.rule_options import SideOptions
from basketry.engines import cluster_reader_of
from basketry.model.baskets import PLAIN, NamedColumn, Reading
from basketry.model.errors import ColumnError, InputError, OptionError
from basketry.model.options import checked, declared
from basketry.model.transform import Needs
from basketry.readers.basket_source import BasketSource
from basketry.readers.options import ReadOptions
from basketry.readers.reading import read_source
from basketry.readers.sources import paths_in
from basketry.results.table import ResultTable
from basketry.system.resources import Resources
from basketry.transforms import TRANSFORMS, requested_transforms
from basketry.transforms.order_columns import DropSourceColumns, FillOrderColumns

READ_GROUPS: tuple[Any, ...] = (ReadOptions, *TRANSFORMS)

_NEEDED_OPTIONS = {"date": ("date",), "customer": ("customer",), "value": ("price", "value")}


def read_baskets(
    source: object, given: Mapping[str, Any], resources: Resources, needs: Needs | None = None
) -> BasketSource:
    """A source that a cluster holds stays there."""
    if isinstance(source, ResultTable):
        raise OptionError(f"These are {source.origin.kind.title()}, where baskets are needed.")
    if not isinstance(source, BasketSource):
        return _open(source, read_options_in(given), None, needs or Needs(), resources)
    if read_options_in(given):
        raise OptionError("These baskets have been read already. Give the options to that read.")
    return source.rebuilt(partial(_serving, needs, resources), resources) if needs else source


def read_options_in(given: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `read` that are set, checked."""
    groups = (checked(group, given) for group in READ_GROUPS)
    values = (
        (name, getattr(group, name), own)
        for group in groups
        for name, own in declared(group).items()
    )
    return {
        name: value
        for name, value, own in values
        if value is not own.default and not (isinstance(value, tuple) and not value)
    }


def _open(
    source: Any,
    given: Mapping[str, Any],
    files: tuple[str, ...] | None,
    needs: Needs,
    resources: Resources,
) -> BasketSource:
    """`files` are those that the source had before, if it is being read again."""
    transforms = requested_transforms(given, needs)
    columns = [column for transform in transforms for column in transform.source_columns()]
    is_optional = [column.is_optional or column.name == PLAIN for column in columns]
    options = replace(
        checked(ReadOptions, given),
        carried=tuple(
            own[:2] for own, optional in zip(columns, is_optional, strict=True) if not optional
        ),
        carried_if_there=tuple(own[:2] for own in compress(columns, is_optional)),
    )
    read = cluster_reader_of(source) or partial(read_source, resources=resources)
    try:
        baskets = read(source, options)
    except ColumnError as error:
        ways_out = filter(None, (transform.way_out(error) for transform in transforms))
        raise InputError(" ".join([str(error), *ways_out])) from None
    reading = baskets.reading = replace(baskets.reading, given=given)
    if files not in (None, reading.files):
        raise InputError(f"{reading.name} changed while in use. Read it again.")
    if reading.carried:
        transforms = [FillOrderColumns.of(columns, reading), *transforms, DropSourceColumns()]
    baskets.needs = needs
    if _can_be_read_again(source, reading):
        # A shallow copy keeps a frame's rows and columns, whatever its owner does next.
        kept = source.copy(deep=False) if hasattr(type(source), "iloc") else source
        baskets.reopen = partial(_open, kept, given, reading.files)
    return reduce(BasketSource.with_transform, transforms, baskets)


def _can_be_read_again(source: object, reading: Reading) -> bool:
    if paths := paths_in(source):
        return "-" not in paths and bool(reading.files)
    return len(reading.columns) > 1 and not isinstance(source, Iterator | pa.RecordBatchReader)


def _serving(needs: Needs, resources: Resources, baskets: BasketSource) -> BasketSource:
    """Reads the baskets again if the job needs a column that their source has and they lack."""
    reading, joined = baskets.reading, baskets.needs.joined(needs)
    lacking = [
        f"`{name}={reading.plain[name]!r}`"
        for need, names in _NEEDED_OPTIONS.items()
        for name in names
        if getattr(needs, need)
        and name in reading.plain
        and reading.choices.keys().isdisjoint(names)
    ]
    has_more = (joined.stratum, joined.attributes) != (
        baskets.needs.stratum,
        baskets.needs.attributes,
    )
    lacks_key = needs.key and not baskets.needs.key and "date" not in reading.choices
    lacks_text = needs.are_carts and not baskets.needs.are_carts and reading.keys
    if baskets.reopen and (
        lacking or has_more or lacks_text or (lacks_key and reading.layout == "lines")
    ):
        baskets.check()
        return baskets.reopen(joined, resources)
    if lacking or lacks_text or joined.stratum != baskets.needs.stratum:
        purpose = "their keys" if lacks_text else "`within`"
        way_out = (
            f"Give {lacking[0]} to read." if lacking else f"For {purpose}, give the source itself."
        )
        raise OptionError(
            f"These baskets lack a column, and {reading.name} cannot be read again. {way_out}"
        )
    return baskets


def needs_of_entries(sides: SideOptions) -> Needs:
    """An entry such as `brand=Acme` needs that column of the products, if there is one."""
    entries = (entry.partition("=") for entry in (*sides.antecedent_in, *sides.consequent_in))
    return Needs(
        attributes=tuple(
            NamedColumn("level", name, True) for name, _, value in entries if name and value
        )
    )
