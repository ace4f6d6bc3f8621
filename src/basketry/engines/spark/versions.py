"""What Spark 3.5 and 4.0 lack, done in another way there."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa

OLDEST = (3, 5)
_ROWS_IN_A_BATCH = 20_000


def spark_version() -> tuple[int, ...]:
    import pyspark

    return tuple(map(int, pyspark.__version__.split(".")[:2]))


def table_of(frame: Any) -> pa.Table:
    """Brings a small DataFrame to the driver."""
    if spark_version() >= (4, 0):
        return frame.toArrow()
    from pyspark.sql.pandas.types import to_arrow_schema

    def serialised(batches):  # type: ignore[no-untyped-def]
        for batch in batches:
            with pa.ipc.new_stream(sink := pa.BufferOutputStream(), batch.schema) as writer:
                writer.write(batch)
            yield pa.record_batch({"data": [sink.getvalue().to_pybytes()]})

    numbered = frame.toDF(*map(str, range(len(frame.columns))))  # Connect trips on a dot in a name
    rows = numbered.mapInArrow(serialised, "data binary").collect()
    tables = [pa.ipc.open_stream(data).read_all().rename_columns(frame.columns) for (data,) in rows]
    return pa.concat_tables(tables or [to_arrow_schema(frame.schema).empty_table()])


def frame_of(session: Any, table: pa.Table, schema: Any) -> Any:
    if spark_version() >= (4, 0):
        return session.createDataFrame(table, schema)
    if len(table) <= _ROWS_IN_A_BATCH:
        rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
        return session.createDataFrame(list(rows), schema)

    # Row by row is slow, so many rows travel as Arrow's bytes, which a task unpacks.
    def unpacked(batches):  # type: ignore[no-untyped-def]
        for batch in batches:
            for data in batch.column(0):
                yield pa.ipc.read_record_batch(data.as_buffer(), columns)

    columns = table.schema
    packed = [(batch.serialize().to_pybytes(),) for batch in table.to_batches(_ROWS_IN_A_BATCH)]
    return session.createDataFrame(packed, "data binary").mapInArrow(unpacked, schema)


def lists_udf(function: Callable[[Iterator[pa.Array]], Iterator[pa.Array]]) -> Any:
    """A Spark function from a column of arrays to arrays of strings."""
    from pyspark.sql import functions

    if spark_version() >= (4, 1):

        def of_arrays(columns):  # type: ignore[no-untyped-def]
            yield from function(columns)

        of_arrays.__annotations__ = dict.fromkeys(("columns", "return"), Iterator[pa.Array])
        return functions.arrow_udf(of_arrays, "array<string>")

    import typing

    import pandas as pd

    def of_series(columns):  # type: ignore[no-untyped-def]
        arrays = (pa.array(column, pa.list_(pa.string())) for column in columns)
        return (array.to_pandas() for array in function(arrays))

    of_series.__annotations__ = dict.fromkeys(("columns", "return"), typing.Iterator[pd.Series])
    udf = functions.pandas_udf(of_series, "array<string>")
    return lambda column: udf(column.cast("array<string>"))  # pandas would make integers floats
