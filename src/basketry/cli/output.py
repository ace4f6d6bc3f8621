"""Sends a result to standard output or a file."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Annotated, Any, BinaryIO

from basketry.cli.parser import option
from basketry.core.errors import OptionError, OutputError
from basketry.core.progress import Progress
from basketry.results.base import Chunk, Result
from basketry.results.stream import Stream
from basketry.runs.run import Run
from basketry.writers import Format, choose_format
from basketry.writers.destination import check_destination, open_destination

MOST_SORTED_ROWS = 1_000_000
_ROWS_ON_A_TERMINAL = 25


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
    overwrite: Annotated[bool, option("Output", None, "Replace a cluster's folder of parts.")] = (
        False
    )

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

    def check(self, inputs: Sequence[str], run: Run | None = None) -> None:
        """Before any work is done. The `run` is given where its result may be a folder of parts."""
        self.chosen()
        if run and run.holds_results and self._takes_parts:
            run.check_folder(str(self.path), inputs, self.overwrite)
        elif self.path is not None or not self.is_terminal:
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

    def needs_memory(self, sort: bool) -> bool:
        """Whether the whole result must be held, however large."""
        return sort or (self.chosen().name == "table" and not self._shows_best)

    def write(
        self, stream: Stream[Any, Chunk], sort: bool, progress: Progress
    ) -> tuple[Result[Chunk], int]:
        """Gives a result that describes the run, and the number of rows."""
        chosen = self.chosen()
        if stream.is_held and self._takes_parts:
            with stream.gathered() as result:
                if sort:
                    raise OptionError("A folder of parts has no order. Leave out `sort`.")
                progress.stage("Write")
                result.write(self.path, format=chosen.name, overwrite=self.overwrite)
            return result, len(result)
        if self._shows_best:
            result, rows = stream.first(
                max(_ROWS_ON_A_TERMINAL, stream.empty.settings.get("top", 0))
            )
            document = replace(result._document(), rows=rows)
        else:
            counted = _Counted(stream.chunks)
            most = MOST_SORTED_ROWS
            if chosen.name == "xlsx":
                from basketry.writers.xlsx import MOST_ROWS

                most, sort = MOST_ROWS, False
            chunks = counted.take(None if self.needs_memory(sort) else most)
            result = stream.holding(chunks)
            if counted.is_whole:
                progress.stage("Sort")
                result = result.sort(result._sorted_by)
            document = result._document(None if counted.is_whole else counted)
        progress.stage("Write")
        if self.is_terminal:
            progress.close()
        with self.open(result._origin.files) as destination:
            chosen.write(document, destination)
        return result, rows if self._shows_best else counted.rows

    @property
    def _takes_parts(self) -> bool:
        return self.path is not None and not self.chosen().for_people

    @property
    def _shows_best(self) -> bool:
        return self.is_terminal and self.format is None


class _Counted(Iterator[Chunk]):
    def __init__(self, chunks: Iterator[Chunk]) -> None:
        self._chunks: Iterator[Chunk] = chunks
        self.rows = 0
        self.is_whole = False

    def __next__(self) -> Chunk:
        chunk = next(self._chunks)
        self.rows += chunk.size
        return chunk

    def take(self, most_rows: int | None) -> list[Chunk]:
        """All the chunks, or the first ones that have more rows than that."""
        taken: list[Chunk] = []
        for chunk in self:
            taken.append(chunk)
            if most_rows is not None and self.rows > most_rows:
                return taken
        self.is_whole = True
        return taken
