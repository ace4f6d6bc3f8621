"""Where a command writes, and in which format."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, BinaryIO

from basketry.cli.parser import option
from basketry.core.errors import OptionError, OutputError
from basketry.writers import Format, choose_format
from basketry.writers.destination import check_destination, open_destination


class ReaderLeft(BaseException):
    """The other end of the pipe has all that it wants, as `head` does."""


@dataclass
class Output:
    output: Annotated[
        str | None,
        option("Output", "PATH", "Write here, in the format of the extension.", "-o"),
    ] = None
    format: Annotated[
        str | None,
        option(
            "Output",
            "NAME",
            "table, csv, tsv, jsonl, fimi, spmf, parquet, xlsx or html. "
            "By default, the best rows on a terminal, and CSV in a pipe.",
        ),
    ] = None

    @property
    def path(self) -> str | None:
        return None if self.output == "-" else self.output

    @property
    def is_terminal(self) -> bool:
        return self.path is None and sys.stdout is not None and sys.stdout.isatty()

    def chosen(self, piped: str = "csv") -> Format:
        default = None if self.path else "table" if self.is_terminal else piped
        chosen = choose_format(self.format or default, self.path or "")
        if chosen.binary and self.is_terminal:
            raise OptionError(f"{chosen.name} is not text. Give `output` a path.")
        return chosen

    def check(self, inputs: Sequence[str]) -> None:
        """Before any work is done."""
        self.chosen()
        if self.path is not None or not self.is_terminal:
            check_destination("/dev/stdout" if self.path is None else self.path, inputs)

    @contextmanager
    def open(self, inputs: Sequence[str] = ()) -> Iterator[BinaryIO]:
        try:
            if self.path is None:
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()
            else:
                with open_destination(self.path, inputs) as stream:
                    yield stream
        except BrokenPipeError:
            raise ReaderLeft from None
        except OSError as error:
            raise OutputError(f"Cannot write to standard output: {error.strerror}.") from error

    def is_json(self) -> bool:
        """For a command that prints one page of text, or one object."""
        name = self.chosen(piped="table").name
        if name not in ("table", "jsonl"):
            raise OptionError(
                f"This is written as `format='table'` or `format='jsonl'`, not {name}."
            )
        return name == "jsonl"

    def print(self, text: str, inputs: Sequence[str]) -> None:
        with self.open(inputs) as stream:
            stream.write(f"{text}\n".encode() if text else b"")
