"""Writes a folder of parts through Spark, whose commit protocol keeps one attempt of each task."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from basketry.core.errors import OutputError
from basketry.core.paths import PARTS_DESCRIPTION, split_compression, without_secrets
from basketry.engines.spark.session import explained, literal_path, place_of, spark_path


def check_folder(session: Any, path: str, inputs: Sequence[str], overwrite: bool) -> None:
    """Before any work is done. `overwrite` deletes a folder, so it must hold nothing but parts."""
    name, place = without_secrets(path), place_of(spark_path(path))
    if any(f"{place_of(spark_path(file))}/".startswith(f"{place}/") for file in inputs):
        raise OutputError(f"{name} holds the input. Choose another output.")
    files = _files_in(session, path)
    if files is None:
        return
    if not overwrite:
        raise OutputError(f"{name} exists. Choose another output, or give `overwrite=True`.")
    for file in files:
        folder, _, own_name = place_of(file, is_encoded=True).rpartition("/")
        if f"{folder}/{own_name}" != place and not (folder == place and own_name[:5] == "part-"):
            raise OutputError(
                f"{name} holds {own_name}, which is no part of a result, so `overwrite` will not "
                "delete it. Choose another output."
            )


def write_parquet(rows: Any, path: str, description: str, overwrite: bool) -> None:
    """The description comes last, so that `load` never opens a folder that was left unfinished."""
    with explained():
        _writer(rows, overwrite).parquet(spark_path(path), compression="zstd")
        line = rows.sparkSession.createDataFrame([(description,)], "value string").coalesce(1)
        line.write.text(f"{spark_path(path)}/{PARTS_DESCRIPTION}", compression="none")


def write_text(lines: Any, path: str, overwrite: bool) -> None:
    compression = {"bz2": "bzip2", None: "none"}.get(named := split_compression(path)[1], named)
    with explained():
        _writer(lines, overwrite).text(spark_path(path), compression=compression)


def _writer(frame: Any, overwrite: bool) -> Any:
    return frame.write.mode("overwrite" if overwrite else "error")


def _files_in(session: Any, path: str) -> list[str] | None:
    """None where there is nothing of that name."""
    from pyspark.errors import AnalysisException

    reader = session.read.format("binaryFile").option("recursiveFileLookup", "true")
    with explained():
        try:
            return list(reader.load(literal_path(path)).inputFiles())
        except AnalysisException as error:
            if error.getCondition() != "PATH_NOT_FOUND":
                raise
    return None
