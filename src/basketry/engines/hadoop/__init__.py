"""Runs each round as a Hadoop Streaming job. docs/hadoop.md describes it.

On the driver: options.py, engine.py, and what that uses (sources, streaming, client_log, ledger,
work_folder). In a task: task.py, and parts.py to write a result. Between them: description.py and
records.py. command.py and the hdfs modules reach Hadoop's file system, for every engine.
"""

from contextlib import nullcontext
from typing import Any

from basketry.engines.hadoop.options import HadoopEngine
from basketry.engines.rounds import Engine
from basketry.system.paths import register_file_system
from basketry.system.resources import Resources

Options = CommandOptions = HadoopEngine
from_flags = nullcontext


def start(options: HadoopEngine, resources: Resources) -> Engine:
    from basketry.engines.hadoop.engine import StreamingEngine

    return StreamingEngine(options, resources)


def reader_of(source: object) -> None:
    """Hadoop holds only files, which the usual readers open."""


def _locate(uri: str) -> tuple[Any, str]:
    from basketry.engines.hadoop.hdfs import locate_hdfs

    return locate_hdfs(uri)


register_file_system("hdfs", _locate)
register_file_system("viewfs", _locate)
