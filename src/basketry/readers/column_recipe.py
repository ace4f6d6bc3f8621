"""How a cluster's task reads columns that its engine has fetched, exactly as this machine would."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa

from basketry.core.names import NameChanges, tidy_name
from basketry.core.resources import Resources
from basketry.core.scan_report import ScanReport
from basketry.readers.cells import Column, is_list_type
from basketry.readers.detect.plan import Plan
from basketry.readers.files import InputFile
from basketry.readers.layouts import LAYOUT_MODULES
from basketry.readers.layouts.lines import scan_lines
from basketry.readers.options import ReadOptions
from basketry.readers.table import Piece, positions_in

_BYTES_IN_A_PIECE = 8 << 20


@dataclass(frozen=True)
class ColumnRecipe:
    name: str
    plan: Plan
    options: ReadOptions

    @property
    def needs_grouping(self) -> bool:
        """Whether `read` gives `Lines`, which layouts/line_shuffle.py turns into baskets."""
        return self.plan.layout == "lines"

    @property
    def wanted(self) -> list[int]:
        """The positions of the columns that `read` takes, in its order."""
        plan = self.plan
        if not self.needs_grouping:
            return plan.other_columns if plan.item is None else [plan.item]
        return list(
            dict.fromkeys(at for at in (*plan.needed_columns, plan.quantity) if at is not None)
        )

    def read(
        self, batches: Iterator[pa.RecordBatch], resources: Resources, report: ScanReport
    ) -> Iterator[Any]:
        """Gives `Batch` or `Lines`. Then `report` has gained all but the number of baskets."""
        place_of = {position: place for place, position in enumerate(self.wanted)}

        def table(wanted: Sequence[int], _: Resources) -> Iterator[Callable[[], Piece]]:
            for columns in self.pieces(batches):
                yield partial(Piece, self.name, [columns[place_of[at]] for at in wanted])

        options = replace(self.options, changes=NameChanges())
        layout = importlib.import_module(LAYOUT_MODULES[self.plan.layout])
        scan = scan_lines if self.needs_grouping else layout.scan
        yield from scan(table, self.plan, options, resources, report.skipped)
        report.excluded |= options.changes.excluded

    def pieces(self, batches: Iterator[pa.RecordBatch]) -> Iterator[list[Column]]:
        return joined_columns(batches)


def joined_columns(batches: Iterator[pa.RecordBatch]) -> Iterator[list[Any]]:
    """Each piece gets a dictionary of its own, so small batches are joined."""
    waiting: list[pa.RecordBatch] = []
    size = 0
    for batch in batches:
        waiting += [batch] if batch.num_rows else []
        size += batch.nbytes
        if size >= _BYTES_IN_A_PIECE and waiting:
            yield pa.concat_batches(waiting).columns
            waiting, size = [], 0
    if waiting:
        yield pa.concat_batches(waiting).columns


@dataclass(frozen=True)
class ParquetRecipe:
    sizes: dict[str, int]
    """Of each file, by its path."""
    schema: pa.Schema
    """Of the wanted columns, which are alike in all the files."""
    columns: ColumnRecipe


def make_parquet_recipe(files: Sequence[InputFile], columns: ColumnRecipe) -> ParquetRecipe | None:
    """None where another program's reader might not give what this machine's does."""
    import pyarrow.parquet as pq

    schemas = []
    for file in files:
        with file.open_seekable() as stream:
            schema = pq.ParquetFile(stream).schema_arrow
        names = list(map(tidy_name, schema.names))
        positions = positions_in(file.name, names, columns.plan, columns.wanted)
        types = [(schema.names[at], _stored_type(schema.types[at])) for at in positions]
        has_twins = len({name.casefold() for name in names}) < len(names)
        if file.compression or not file.path or has_twins or any(t is None for _, t in types):
            return None
        schemas.append(pa.schema(types))
    if any(schema != schemas[0] for schema in schemas):
        return None
    return ParquetRecipe({str(file.path): file.stored_size for file in files}, schemas[0], columns)


def _stored_type(type_: pa.DataType) -> pa.DataType | None:
    """Without the variants that only Arrow has. None for a type that readers differ on."""
    if pa.types.is_dictionary(type_):
        return _stored_type(type_.value_type)
    if is_list_type(type_):
        element = _stored_type(type_.value_type)
        return None if element is None else pa.list_(element)
    if type_ in (pa.string(), pa.large_string(), pa.string_view()):
        return pa.string()
    if pa.types.is_unsigned_integer(type_):
        return {8: pa.int16(), 16: pa.int32(), 32: pa.int64()}.get(type_.bit_width)
    is_plain = type_ in (pa.bool_(), pa.float32(), pa.float64(), pa.date32())
    return type_ if is_plain or pa.types.is_signed_integer(type_) else None
