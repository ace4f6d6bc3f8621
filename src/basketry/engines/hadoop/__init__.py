"""Runs each round as a Hadoop Streaming job. docs/hadoop.md describes it.

On the driver: options.py, engine.py, and what that uses (sources, streaming, client_log, ledger,
work_folder). In a task: task.py. Between them: description.py and records.py.
"""

from basketry.engines.hadoop.options import HadoopEngine

__all__ = ["HadoopEngine"]
