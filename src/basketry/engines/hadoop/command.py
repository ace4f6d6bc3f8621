"""Finds and runs the `hadoop` command of the user's installation."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

NOT_INSTALLED = "There is no hadoop command. Set HADOOP_HOME, or put the command on PATH."
_NOISE = re.compile(r"\S+ \S+ (INFO|WARN|DEBUG) |\s+at |\s+\.\.\. |SLF4J|WARNING|Picked up|\s*$")


def find_hadoop() -> str | None:
    home = os.environ.get("HADOOP_HOME")
    found = (home and shutil.which("hadoop", path=Path(home, "bin"))) or shutil.which("hadoop")
    return str(Path(found).absolute()) if found else None


def literally(path: str) -> str:
    """Hadoop takes a path that it reads or removes for a glob."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", path)


def complaint(output: str) -> str:
    """What a command that failed had to say, without its log and its stack traces."""
    lines = [line.strip() for line in output.splitlines() if not _NOISE.match(line)]
    return " ".join(lines[:3])[:600].rstrip(".") or "it gave no reason"


class FileShell:
    """`hadoop fs`. Each call starts a JVM, so callers make few. A failure is an `OSError`."""

    def __init__(self, hadoop: str, generic_arguments: Sequence[str] = ()) -> None:
        self._command = [hadoop, "fs", *generic_arguments]

    def run(self, *arguments: str) -> str:
        with self.reading(*arguments) as output:
            return output.read().decode(errors="replace")

    @contextmanager
    def reading(self, *arguments: str, to_the_end: bool = True) -> Iterator[IO[bytes]]:
        """The command's output. With `to_the_end`, leaving checks that it was whole."""
        with self._started(arguments, stdout=subprocess.PIPE) as process:
            assert process.stdout
            yield process.stdout
            if not to_the_end and process.stdout.read(1):
                return
            process.wait()

    @contextmanager
    def writing(self, *arguments: str) -> Iterator[IO[bytes]]:
        with self._started(arguments, stdin=subprocess.PIPE) as process:
            assert process.stdin
            try:
                with process.stdin:
                    yield process.stdin
            except BrokenPipeError:
                if not process.wait():  # or else its own complaint says more
                    raise
            process.wait()

    @contextmanager
    def _started(
        self,
        arguments: Sequence[str],
        stdin: int = subprocess.DEVNULL,
        stdout: int = subprocess.DEVNULL,
    ) -> Iterator[subprocess.Popen[bytes]]:
        """Raises if the caller waited for the process and it failed, and ends it otherwise."""
        command = [*self._command, *arguments]
        with (
            tempfile.TemporaryFile() as errors,
            subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=errors) as process,
        ):
            try:
                yield process
                if process.returncode:
                    errors.seek(0)
                    cause = complaint(errors.read().decode(errors="replace"))
                    raise (FileNotFoundError if "No such file" in cause else OSError)(cause)
            finally:
                process.kill()
