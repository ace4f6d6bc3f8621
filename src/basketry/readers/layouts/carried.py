"""The columns that travel with the baskets or lines, for the transforms."""

from collections.abc import Sequence

from basketry.model.arrays import Array
from basketry.model.baskets import PLAIN
from basketry.model.columns import Columns, TextColumn
from basketry.model.typed_columns import typed_amounts, typed_times
from basketry.readers.cells import Column, holds_integers, text_column
from basketry.readers.table import Scan


def carried_columns(columns: Sequence[Column], scan: Scan) -> Columns:
    named = list(zip(scan.plan.carried, columns, strict=True))
    for key, column in named:
        if key in scan.plan.key_names:
            scan.report.names["integer keys" if holds_integers(column) else "text keys"].add(key)
    return Columns({key: _carried(column, _options_for(key, scan)) for key, column in named})


def _options_for(key: str, scan: Scan) -> set[str]:
    asked = (*scan.options.carried, *scan.options.carried_if_there)
    return {
        option
        for option, name in asked
        if key == (scan.plan.plain.get(option) if name == PLAIN else name)
    }


def _carried(column: Column, options: set[str]) -> Array | TextColumn:
    """A typed column stays so if it is wanted only for its times or its amounts."""
    typed = None
    if options and not isinstance(column, list):
        if options == {"date"}:
            typed = typed_times(column)
        elif options <= {"price", "value", "quantity"}:
            typed = typed_amounts(column)
    return text_column(column) if typed is None else typed
