"""Faults for the `disturb` fixture. The executors import this module."""

from pathlib import Path


def after_first_output(fault, folder, function, task, blocks):
    from pyspark import TaskContext

    for number, output in enumerate(function(task, blocks)):
        yield output
        if number == 0:
            fault(Path(folder), TaskContext.get())


def fail_once(folder, context):
    if context.attemptNumber() == 0 and context.partitionId() == 0:
        (folder / f"failed-{context.stageId()}").touch()
        raise OSError("a passing fault")
