"""`HadoopEngine`: what a user can choose about running on Hadoop."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from basketry.core.errors import OptionError, quoted
from basketry.core.resources import Resources
from basketry.engines.rounds import Engine

FIXED_SETTINGS = {
    # A record is label, order and payload: sorted by the first two, and sent by the first.
    "stream.num.map.output.key.fields": "2",
    "mapreduce.partition.keypartitioner.options": "-k1,1",
    "mapreduce.output.fileoutputformat.compress": "false",
    # With other values, Hadoop drops input and still calls the job a success.
    "stream.non.zero.exit.is.failure": "true",
    "mapreduce.map.failures.maxpercent": "0",
    "mapreduce.reduce.failures.maxpercent": "0",
    "mapreduce.map.skip.maxrecords": "0",
    "mapreduce.reduce.skip.maxgroups": "0",
    "mapreduce.input.linerecordreader.line.maxlength": str(2**31 - 1),
}
_OWN_PREFIXES = ("stream.map.", "stream.reduce.", "textinputformat.")
_WHOLE_NUMBERS = ("mapreduce.job.reduces", "mapreduce.map.memory.mb", "mapreduce.reduce.memory.mb")


@dataclass(frozen=True, kw_only=True)
class HadoopEngine:
    """An `engine` that runs each round as a Streaming job, through your `hadoop` command.

    Args:
        define: Hadoop's `-D` options. `mapreduce.job.reduces` is how many tasks share a round.
        task_python: The Python that tasks run, which needs this version of basketry. By default,
            the path of the one that is running.
        archives: Hadoop's `-archives`, such as `"env.tar.gz#env"`, which each task finds unpacked.
        work_folder: Where intermediate folders go. By default, /tmp of Hadoop's file system.
        save_jobs: A local folder for the description of each job, with which a round can be
            tried in a shell.
    """

    define: Mapping[str, object] = field(default_factory=dict)
    task_python: str | os.PathLike[str] | None = None
    archives: Sequence[str] = ()
    work_folder: str | os.PathLike[str] | None = None
    save_jobs: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.define, Mapping):
            raise OptionError("`define` is a dict, such as {'mapreduce.job.queuename': 'night'}.")
        if isinstance(self.archives, str):
            raise OptionError("`archives` is a list, such as ['env.tar.gz#env'].")
        for name, value in self._settings.items():
            _check_setting(name, value)

    @property
    def _settings(self) -> dict[str, str]:
        return {
            str(name): str(value).lower() if isinstance(value, bool) else str(value)
            for name, value in self.define.items()
        }

    def _start(self, resources: Resources) -> Engine:
        from basketry.engines.hadoop.engine import StreamingEngine

        return StreamingEngine(self, resources)


def _check_setting(name: str, value: str) -> None:
    if not re.fullmatch(r"[^\s=]+", name):
        raise OptionError(f"In `define`, {quoted(name)} is not the name of a Hadoop setting.")
    if name.startswith(_OWN_PREFIXES) or FIXED_SETTINGS.get(name, value) != value:
        raise OptionError(f"An exact result depends on {name}. Leave it out of `define`.")
    if name in _WHOLE_NUMBERS and not (value.isdecimal() and int(value) > 0):
        raise OptionError(f"In `define`, {name} is a number above 0, not {quoted(value)}.")
