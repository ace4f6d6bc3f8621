"""Finds or starts a Spark session, asks it about the cluster, and explains its failures."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from basketry.engines.spark.versions import OLDEST, spark_version
from basketry.model.errors import EngineError, OptionError
from basketry.system.extras import require
from basketry.system.paths import is_uri, without_secrets_in

MARKER = "[basketry] "
"""Starts a task's message, so that it can be picked out of a failed job's traces."""

_ROWS_TO_SPREAD = 1 << 17
_LONGEST_CAUSE = 600
_CAUSE = re.compile(r"^(?:Caused by)?:? ?([\w.]+(?:Error|Exception)\b.*)", re.MULTILINE)


def find_session(given: Any = None) -> Any:
    sessions = _session_class()
    return given or _running_session(sessions) or start_session()


def start_session(master: str | None = None) -> Any:
    """Keeps spark-submit's settings, if there are any. `sc://` names a Connect server."""
    sessions = _session_class()
    if master and _running_session(sessions):
        raise OptionError("A Spark session is running already, so `master` can have no effect.")
    builder = sessions.builder.appName("basketry")
    if master:
        builder = builder.remote(master) if master.startswith("sc://") else builder.master(master)
    if not (master or os.environ.get("SPARK_REMOTE", "")).startswith("sc://"):
        _check_java()
    try:
        session = builder.getOrCreate()
    except Exception as error:
        raise EngineError(f"Spark did not start: {_cause(error)}") from error
    is_local = is_classic(session) and session.sparkContext.master.startswith("local")
    if is_local and "PYSPARK_PYTHON" not in os.environ:  # or else they run any python3 on the path
        session.sparkContext.pythonExec = sys.executable
    return session


def is_classic(session: Any) -> bool:
    return not type(session).__module__.startswith("pyspark.sql.connect")


def count_cores(session: Any) -> int:
    if is_classic(session):
        return int(session.sparkContext.defaultParallelism)
    from pyspark.sql import functions

    # Connect does not tell, but a range has that many partitions.
    with explained():
        parts = session.range(_ROWS_TO_SPREAD).select(functions.spark_partition_id().alias("part"))
        return 1 + int(parts.select(functions.max("part")).first()[0])


def spark_path(path: str) -> str:
    """A path with no scheme is on this machine, as everywhere else in basketry."""
    return path if is_uri(path) else f"file://{Path(path).expanduser().absolute()}"


def literal_path(path: str) -> str:
    """Escapes a path for reading, where Spark takes every path for a pattern."""
    return re.sub(r"([\\*?\[\]{}])", r"\\\1", spark_path(path))


@contextmanager
def explained() -> Iterator[None]:
    """Gives the root of a failure in a line. The traces stay, as the cause of the error."""
    try:
        yield
    except Exception as error:
        if type(error).__module__.partition(".")[0] not in ("pyspark", "py4j", "grpc"):
            raise
        if ours := re.search(f"RuntimeError: {re.escape(MARKER)}(.*)", str(error)):
            raise EngineError(ours[1]) from error
        raise EngineError(f"Spark failed: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    text = str(error).partition("JVM stacktrace:")[0].strip()
    causes = _CAUSE.findall(text) or text.splitlines()[:1] or [type(error).__name__]
    return without_secrets_in(str(causes[-1]))[:_LONGEST_CAUSE]


def _session_class() -> Any:
    pyspark = require("pyspark", "spark")
    if spark_version() < OLDEST:
        raise EngineError(
            f"basketry needs Spark 3.5 or later, and this is {pyspark.__version__}. Upgrade it, "
            "or use `engine='local'`."
        )
    return require("pyspark.sql", "spark").SparkSession


def _running_session(sessions: Any) -> Any:
    from pyspark.errors import PySparkRuntimeError

    try:
        return sessions.active()
    except PySparkRuntimeError:
        return None


def _check_java() -> None:
    """Looks where Spark's own launcher does."""
    home = os.environ.get("JAVA_HOME")
    if "PYSPARK_GATEWAY_PORT" in os.environ or shutil.which(f"{home}/bin/java" if home else "java"):
        return
    place = f"in JAVA_HOME ({home})" if home else "on the PATH"
    raise EngineError(
        f"Spark needs Java 17 or later, and there is none {place}. Install it and set JAVA_HOME, "
        "or use `engine='local'`."
    )
