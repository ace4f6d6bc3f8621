"""A result as a Spark DataFrame, or as a folder of parts that the executors write."""

from __future__ import annotations

import io
import json
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.core.arrays import Texts, to_arrow, to_numpy
from basketry.core.resources import Resources
from basketry.engines.spark import folders
from basketry.engines.spark.session import explained, find_session
from basketry.engines.spark.shipping import shipped
from basketry.engines.spark.tasks import Batches, Report, kept_blocks
from basketry.results.base import Result
from basketry.results.holding import Held, holding, to_chunk
from basketry.writers import Format
from basketry.writers.parquet import describe


def frame_of_rows(result: Result[Any], session: Any) -> Any:
    """Of rows that the driver has."""
    session = find_session(session)  # which explains a missing pyspark
    from pyspark.sql.pandas.types import from_arrow_schema

    schema = _plain_schema(result)
    table = pa.Table.from_batches(_plain_batches(result)) if len(result) else schema.empty_table()
    with explained():
        return session.createDataFrame(table, from_arrow_schema(schema))


def frame_of_cells(empty: Result[Any], cells: Any) -> Any:
    from pyspark.sql.pandas.types import from_arrow_schema

    function = shipped(partial(_to_rows, empty), cells.sparkSession)
    return cells.mapInArrow(function, from_arrow_schema(_plain_schema(empty)))


def write_folder(
    empty: Result[Any], held: Held, path: str, format_: Format, overwrite: bool
) -> None:
    session = held.engine.session
    folders.check_folder(session, path, empty._origin.files, overwrite)
    with closing(held.engine._start(Resources.of())) as cluster:
        cells = cluster.on_executors(held.data).frame
    if format_.name == "parquet":
        description = describe(empty._document(), held.census.total())
        folders.write_parquet(
            frame_of_cells(empty, cells), path, json.dumps(description), overwrite
        )
    else:
        function = shipped(partial(_to_text, empty, format_), session)
        folders.write_text(cells.mapInArrow(function, "value string"), path, overwrite)


def _results_in(empty: Result[Any], batches: Batches) -> Iterator[Result[Any]]:
    for block in kept_blocks(batches, Report(0)):
        yield holding(empty, [to_chunk(empty, block)])


def _to_rows(empty: Result[Any], batches: Batches) -> Batches:
    return (batch for part in _results_in(empty, batches) for batch in _plain_batches(part))


def _to_text(empty: Result[Any], format_: Format, batches: Batches) -> Batches:
    """Many lines in each cell, less the last line end, which Spark adds."""

    def text_of(result: Result[Any]) -> bytes:
        stream = io.BytesIO()
        format_.write(result._document(), stream)
        return stream.getvalue()

    header = text_of(empty)
    bodies = (text_of(part)[len(header) :] for part in _results_in(empty, batches))
    for text in filter(None, chain([header], bodies)):
        yield pa.record_batch(
            {"value": Texts.of([text[:-1].decode()]).to_arrow().cast(pa.string())}
        )


def _plain_schema(result: Result[Any]) -> pa.Schema:
    """Spark has neither dictionaries nor large lists."""
    items = pa.list_(pa.int64() if result._origin.items.integers else pa.string())
    fields = result._document().schema
    return pa.schema((f.name, items if pa.types.is_large_list(f.type) else f.type) for f in fields)


def _plain_batches(result: Result[Any]) -> Iterator[pa.RecordBatch]:
    schema = _plain_schema(result)
    for batch in result._document().batches:
        yield pa.RecordBatch.from_arrays(list(map(_plain, batch.columns)), schema=schema)


def _plain(column: pa.Array) -> pa.Array:
    if not pa.types.is_large_list(column.type):
        return column
    items, offsets = column.flatten(), to_numpy(column.offsets)
    items = items.dictionary_decode() if pa.types.is_dictionary(items.type) else items
    return pa.ListArray.from_arrays(to_arrow((offsets - offsets[0]).astype(np.int32)), items)
