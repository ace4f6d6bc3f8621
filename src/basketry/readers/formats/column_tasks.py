"""How a cluster's task reads columns that its engine has fetched, exactly as this machine would."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.model.arrays import to_arrow
from basketry.model.errors import InputError, OutOfReachError
from basketry.model.names import tidy_name
from basketry.model.scan_report import ScanReport
from basketry.readers.cells import Column, is_list_type, without_views
from basketry.readers.detect.plan import Plan
from basketry.readers.files import InputFile
from basketry.readers.finding import find_files
from basketry.readers.formats.columns import open_parquet_file, rows_in_a_piece
from basketry.readers.layouts import parse_table
from basketry.readers.options import ReadOptions
from basketry.readers.partition_values import PartitionValues
from basketry.readers.table import Piece, Scan, positions_in
from basketry.system.paths import without_secrets
from basketry.system.resources import Resources

_BYTES_IN_A_PIECE = 8 << 20


@dataclass(frozen=True)
class ColumnTaskReader:
    name: str
    plan: Plan
    options: ReadOptions

    @property
    def wanted(self) -> list[int]:
        """The positions of the columns that `read` takes, in its order."""
        return list(dict.fromkeys(self.plan.read_columns))

    def read(
        self, batches: Iterator[pa.RecordBatch], resources: Resources, report: ScanReport
    ) -> Iterator[Any]:
        """Gives `Batch` or `Lines`. Then `report` has gained all but the number of baskets."""
        place_of = {position: place for place, position in enumerate(self.wanted)}

        def table(wanted: Sequence[int], _: Resources) -> Iterator[Callable[[], Piece]]:
            for columns in self.pieces(batches):
                yield partial(Piece, self.name, [columns[place_of[at]] for at in wanted])

        return parse_table(table, Scan(self.plan, self.options, resources, report))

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
            yield list(map(without_views, pa.concat_batches(waiting).columns))
            waiting, size = [], 0
    if waiting:
        yield list(map(without_views, pa.concat_batches(waiting).columns))


@dataclass(frozen=True)
class ParquetTaskReader:
    sizes: dict[str, int]
    """The size of each file, by its path."""
    schema: pa.Schema
    """The wanted columns that the files hold, which are alike in all of them."""
    columns: ColumnTaskReader
    constants: dict[int, list[str]] = field(default_factory=dict)
    """The wanted partition columns, by their place among the wanted: a value for each file."""
    row_groups: tuple[tuple[int, int], ...] | None = None
    """Each file's number with each of its row groups, if the tasks must open the files themselves.

    Other programs read decimals and times in their own ways, or not at all.
    """

    def read_groups(self, numbers: Iterable[int]) -> Iterator[pa.RecordBatch]:
        """Gives the wanted columns of some of `row_groups`, and last each row's file."""
        assert self.row_groups
        for file, group in map(self.row_groups.__getitem__, numbers):
            with _reached(*list(self.sizes.items())[file]).open_seekable() as stream:
                batches = open_parquet_file(stream).iter_batches(
                    rows_in_a_piece(len(self.schema)), [group], self.schema.names, use_threads=False
                )
                for batch in batches:
                    own = batch.select(self.schema.names)
                    yield own.append_column("file", to_arrow(np.full(len(batch), file)))


def _reached(path: str, size: int) -> InputFile:
    with suppress(InputError, OSError):
        (file,) = find_files(path)
        if file.stored_size == size:
            return file
    raise OutOfReachError(f"A task cannot reach {without_secrets(path)}.")


def make_parquet_reader(
    files: Sequence[InputFile], columns: ColumnTaskReader, values: PartitionValues | None = None
) -> ParquetTaskReader | None:
    """Gives None where another program's reader might not give what this machine's does."""
    own = values.own(columns.wanted) if values else columns.wanted
    schemas: list[pa.Schema] = []
    groups = []
    for file in files:
        with file.open_seekable() as stream:
            schema = (parquet := open_parquet_file(stream)).schema_arrow
            groups += [(len(schemas), group) for group in range(parquet.num_row_groups)]
        names = list(map(tidy_name, schema.names))
        positions = positions_in(file.name, names, columns.plan, own)
        types = [(schema.names[at], _task_type(schema.types[at])) for at in positions]
        has_twins = len({name.casefold() for name in names}) < len(names)
        if file.compression or not file.path or has_twins or any(t is None for _, t in types):
            return None
        schemas.append(pa.schema(types))
    if any(schema != schemas[0] for schema in schemas):
        return None
    constants = {
        place: [values.of(file.name, at) for file in files]
        for place, at in enumerate(columns.wanted)
        if values and at not in own
    }
    sizes = {str(file.path): file.stored_size for file in files}
    is_plain = all(stored_type(type_) is not None for type_ in schemas[0].types)
    row_groups = None if is_plain else tuple(groups)
    return ParquetTaskReader(sizes, schemas[0], columns, constants, row_groups)


def _task_type(type_: pa.DataType) -> pa.DataType | None:
    element = type_.value_type if is_list_type(type_) else type_
    is_exact = pa.types.is_decimal(element) or pa.types.is_timestamp(element)
    return type_ if is_exact else stored_type(type_)


def stored_type(type_: pa.DataType) -> pa.DataType | None:
    """The type without the variants that only Arrow has, or None if readers differ on it."""
    if pa.types.is_dictionary(type_):
        return stored_type(type_.value_type)
    if is_list_type(type_):
        element = stored_type(type_.value_type)
        return None if element is None else pa.list_(element)
    if type_ in (pa.string(), pa.large_string(), pa.string_view()):
        return pa.string()
    if pa.types.is_unsigned_integer(type_):
        return {8: pa.int16(), 16: pa.int32(), 32: pa.int64()}.get(type_.bit_width)
    is_plain = type_ in (pa.bool_(), pa.float32(), pa.float64(), pa.date32())
    return type_ if is_plain or pa.types.is_signed_integer(type_) else None
