"""The flags of `--engine hadoop`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from basketry.cli.parser import option
from basketry.core.errors import OptionError, quoted
from basketry.engines.hadoop import HadoopEngine


@dataclass
class HadoopFlags:
    define: Annotated[
        list[str] | None,
        option("Hadoop", "NAME=VALUE", "A setting for Hadoop. May be repeated.", "-D"),
    ] = None
    task_python: Annotated[
        str | None,
        option("Hadoop", "PATH", "The Python of the tasks. By default, this one's path."),
    ] = None
    archives: Annotated[
        list[str] | None,
        option("Hadoop", "FILE#NAME", "Is unpacked for each task. May be repeated."),
    ] = None
    work_folder: Annotated[
        str | None, option("Hadoop", "DIR", "For intermediate data. By default, /tmp on Hadoop.")
    ] = None
    save_jobs: Annotated[
        Path | None, option("Hadoop", "DIR", "Save each job's description, to try it in a shell.")
    ] = None

    def hadoop_engine(self, engine: str) -> HadoopEngine | None:
        """None for another engine."""
        if engine != "hadoop":
            for name in HadoopFlags.__annotations__:
                if getattr(self, name):
                    raise OptionError(f"`{name}` is for Hadoop. Give `engine='hadoop'` too.")
            return None
        return HadoopEngine(
            define=dict(map(_setting, self.define or ())),
            task_python=self.task_python,
            archives=self.archives or (),
            work_folder=self.work_folder,
            save_jobs=self.save_jobs,
        )


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise OptionError(f"`define` takes NAME=VALUE, not {quoted(text)}.")
    return name, value
