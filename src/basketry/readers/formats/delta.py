"""Delta tables. `deltalake` follows the log, with its deletion vectors and renamed columns."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import pyarrow as pa

from basketry.model.errors import InputError
from basketry.model.names import as_item
from basketry.readers.cells import Column
from basketry.readers.formats.column_tasks import (
    ColumnTaskReader,
    ParquetTaskReader,
    joined_columns,
    stored_type,
)
from basketry.readers.formats.columns import first_cells, plan_columns
from basketry.readers.options import ReadOptions
from basketry.readers.partition_values import note_on_repeats
from basketry.readers.table import OpenedSource, Piece
from basketry.system.extras import require
from basketry.system.paths import is_uri, with_escaped_keys, without_secrets
from basketry.system.resources import Resources

_USUAL_COMPRESSION_RATIO = 4
_LONGEST_CAUSE = 600
_IN_ORDER = {"datafusion.execution.target_partitions": "1"}  # or else each scan has its own order


def open_delta(path: str, options: ReadOptions) -> tuple[tuple[str, ...], OpenedSource]:
    """Gives the paths of the table's folder and files, and its latest version as a source."""
    name = without_secrets(path)
    place = name if is_uri(path) else str(Path(path).expanduser().absolute())
    deltalake = require("deltalake", "delta", f"{name} is a Delta table. Reading it")
    with _explained(name):
        table = deltalake.DeltaTable(place, storage_options=_storage_options(path))
        files = pa.table(table.get_add_actions(flatten=True))
        batches = _select(table, [])
        labels, cells = batches.schema.names, first_cells(batches.schema, batches)
        paths = tuple(table.file_uris())
        partitions = table.metadata().partition_columns
    # As in any folder, a partition is no item of a one-hot table.
    no_items = [] if options.layout == "table" else list(map(labels.index, partitions))
    plan = plan_columns(name, labels, cells, options, no_items)
    keys = [labels[at] for at in plan.keys]
    with _explained(name):
        is_in_doubt = plan.needs_grouping and set(keys).isdisjoint(partitions)
        notes = [
            note_on_repeats(keys, column, _first_keys(table, keys, column))
            for column in (partitions if is_in_doubt else ())
        ]
    version = _Version(name, place, _storage_options(path), table.version(), labels)
    size = _USUAL_COMPRESSION_RATIO * sum(files["size_bytes"].to_pylist())
    make_task_reader = partial(_make_task_reader, version, ColumnTaskReader(name, plan, options))
    source = OpenedSource(plan, size, version.scan, make_task_reader=make_task_reader)
    return (place, *paths), replace(source, notes=tuple(filter(None, notes))[:1])


@dataclass(frozen=True)
class _Version:
    """Every scan reads the same version, whatever is written to the table meanwhile."""

    name: str
    place: str
    storage_options: dict[str, str]
    number: int
    labels: list[str]

    def open(self) -> Any:
        deltalake = require("deltalake", "delta")
        return deltalake.DeltaTable(self.place, self.number, self.storage_options)

    def scan(self, wanted: Sequence[int], resources: Resources) -> Iterator[Callable[[], Piece]]:
        with _explained(self.name):
            for columns in joined_columns(_select(self.open(), [self.labels[at] for at in wanted])):
                yield partial(Piece, self.name, columns)


def _select(table: Any, labels: Sequence[str], condition: str = "true") -> pa.RecordBatchReader:
    """With no labels, gives all the columns."""
    selection = ", ".join(f"{_in_quotes(label)} AS c{at}" for at, label in enumerate(labels))
    query = require("deltalake", "delta").QueryBuilder(_IN_ORDER).register("baskets", table)
    rows = query.execute(f"SELECT {selection or '*'} FROM baskets WHERE {condition}")
    return pa.RecordBatchReader.from_stream(rows)


def _in_quotes(text: str, quote: str = '"') -> str:
    return quote + text.replace(quote, quote * 2) + quote


def _first_keys(table: Any, keys: list[str], column: str) -> Iterator[list[Column]]:
    files = pa.table(table.get_add_actions(flatten=True))
    for value in files[f"partition.{column}"].drop_null().unique().sort().to_pylist():
        literal = str(value) if isinstance(value, int) else _in_quotes(str(value), "'")
        condition = f"{_in_quotes(column)} = {literal}"
        yield from (batch.columns for batch in islice(_select(table, keys, condition), 1))


def _make_task_reader(version: _Version, columns: ColumnTaskReader) -> ParquetTaskReader | None:
    """Under the first protocol, a table is just the rows of the files that its log lists."""
    with _explained(version.name):
        table = version.open()
        schema = pa.schema(table.schema().to_arrow())
        files = pa.table(table.get_add_actions(flatten=True))
    labels = [version.labels[at] for at in columns.wanted]
    types = {label: stored_type(schema.field(label).type) for label in labels}
    partitions = table.metadata().partition_columns
    own = [(label, type_) for label, type_ in types.items() if label not in partitions]
    relative = list(map(unquote, files["path"].to_pylist()))
    is_plain = table.protocol().min_reader_version == 1 and not any(":/" in p for p in relative)
    # Partition values travel as text, which would change the type of an item.
    has_item = columns.plan.item is None or version.labels[columns.plan.item] not in partitions
    if not (is_plain and has_item and own and relative) or any(t is None for _, t in own):
        return None
    paths = [f"{version.place.removeprefix('file://').rstrip('/')}/{path}" for path in relative]
    constants = {
        place: [str(as_item(value)) for value in files[f"partition.{label}"].to_pylist()]
        for place, label in enumerate(labels)
        if label in partitions
    }
    sizes = dict(zip(paths, files["size_bytes"].to_pylist(), strict=True))
    return ParquetTaskReader(sizes, pa.schema(own), columns, constants)


def _storage_options(path: str) -> dict[str, str]:
    """The keys and settings in an S3 URI, by deltalake's names for them."""
    if not path.startswith("s3://"):
        return {}
    uri = urlsplit(with_escaped_keys(path))
    query = dict(parse_qsl(uri.query))
    endpoint, scheme = query.get("endpoint_override"), query.get("scheme", "https")
    if endpoint and "://" not in endpoint:
        endpoint = f"{scheme}://{endpoint}"
    settings = {
        "aws_access_key_id": unquote(uri.username or ""),
        "aws_secret_access_key": unquote(uri.password or ""),
        "aws_region": query.get("region"),
        "aws_endpoint_url": endpoint,
        "aws_allow_http": "true" if (endpoint or "").startswith("http:") else None,
    }
    return {name: value for name, value in settings.items() if value}


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # deltalake's errors have no narrower base
        cause = " ".join(str(error).split())[:_LONGEST_CAUSE].rstrip(".")
        raise InputError(f"Cannot read the Delta table {name}: {cause}.") from error
