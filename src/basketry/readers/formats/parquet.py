"""Parquet files."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pyarrow as pa

from basketry.model.errors import SavedResultError
from basketry.model.names import tidy_name
from basketry.readers.cells import without_views
from basketry.readers.detect.plan import Plan
from basketry.readers.files import InputFile
from basketry.readers.finding import description_of_parts
from basketry.readers.formats.column_tasks import ColumnTaskReader, make_parquet_reader
from basketry.readers.formats.columns import (
    is_unknown_pandas_type,
    open_parquet_file,
    pandas_index,
    plan_columns,
    rows_in_a_piece,
    sample_rows,
)
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource, Piece, positions_in
from basketry.system.extras import require
from basketry.system.resources import Resources

_USUAL_COMPRESSION_RATIO = 4
_BYTES_PER_CELL = 512  # with its share of all the pieces that are on their way
_FEWEST_ROWS = 1 << 12


def open_parquet(name: str, files: Sequence[InputFile], options: ReadOptions) -> OpenedSource:
    is_saved_folder = description_of_parts(files[0]) is not None
    for file in files:
        with file.open_seekable() as stream:
            parquet = open_parquet_file(stream)
            if is_saved_folder or b"basketry" in (parquet.metadata.metadata or {}):
                raise SavedResultError(
                    f"{file.name} is a result that basketry saved. Open it with load, or give it "
                    "to the commands rules, report or recommend."
                )
            schema = parquet.schema_arrow
            first = next(parquet.iter_batches(sample_rows(len(schema))), None)
        if first is not None:
            break
    cells = [pa.nulls(0, field.type) for field in schema] if first is None else first.columns
    plan = plan_columns(name, schema.names, cells, options, pandas_index(schema))
    if any(is_unknown_pandas_type(schema.field(at)) for at in plan.read_columns):
        require("pandas", subject=f"{name} has periods or intervals. Reading them")
    size = _USUAL_COMPRESSION_RATIO * sum(file.size for file in files)
    make_task_reader = partial(make_parquet_reader, files, ColumnTaskReader(name, plan, options))
    return OpenedSource(plan, size, partial(_scan, files, plan), make_task_reader=make_task_reader)


def _scan(
    files: Sequence[InputFile], plan: Plan, wanted: Sequence[int], resources: Resources
) -> Iterator[Callable[[], Piece]]:
    for file in files:
        with file.open_seekable() as stream:
            parquet = open_parquet_file(stream)
            columns = parquet.schema_arrow.names
            positions = positions_in(file.name, list(map(tidy_name, columns)), plan, wanted)
            is_by_name = len(set(columns)) == len(columns)
            keys = [columns[at] if is_by_name else at for at in positions]
            selection = list(dict.fromkeys(keys)) if is_by_name else None
            most = rows_in_a_piece(len(keys))
            rows = resources.piece(_BYTES_PER_CELL * len(keys), _FEWEST_ROWS, most)
            # Each of Arrow's threads keeps memory of its own.
            for batch in parquet.iter_batches(rows, columns=selection, use_threads=rows == most):
                yield partial(Piece, file.name, [without_views(batch.column(key)) for key in keys])
