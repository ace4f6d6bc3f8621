"""The command line's own Spark session, and a result that the executors write."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from basketry.engines.spark import SparkEngine
from basketry.engines.spark.session import is_classic, start_session


@contextmanager
def spark_engine(master: str | None) -> Iterator[SparkEngine]:
    warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")
    session = start_session(master)
    try:
        if is_classic(session):
            session.sparkContext.setLogLevel("OFF")  # a failure is explained in a line
        yield SparkEngine(session)
    finally:
        session.stop()
