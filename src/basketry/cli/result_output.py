"""Writes itemsets or rules: the best rows, all in order, as they come, or as a folder of parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from basketry.cli.output import Output
from basketry.cli.parser import option
from basketry.core.errors import OptionError
from basketry.core.progress import Progress
from basketry.results.base import Chunk, Result
from basketry.results.stream import Stream
from basketry.runs.run import Run

_MOST_SORTED_ROWS = 1_000_000
_ROWS_ON_A_TERMINAL = 25


@dataclass
class ResultOutput(Output):
    overwrite: Annotated[bool, option("Output", None, "Replace a cluster's folder of parts.")] = (
        False
    )
    sort: Annotated[bool, option("Output", None, "Sort even a result of over a million rows.")] = (
        False
    )

    def check_for(self, run: Run, inputs: Sequence[str]) -> None:
        if run.holds_results and self._takes_parts:
            run.check_folder(str(self.path), inputs, self.overwrite)
        else:
            self.check(inputs)

    @property
    def needs_memory(self) -> bool:
        """Whether the whole result must be held, however large."""
        return self.sort or (self.chosen().name == "table" and not self._shows_best)

    def write(self, stream: Stream[Any, Chunk], progress: Progress) -> tuple[Result[Chunk], int]:
        """Gives a result that describes the run, and the number of rows."""
        chosen = self.chosen()
        if stream.is_held and self._takes_parts:
            with stream.gathered() as result:
                if self.sort:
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
            most = None if self.needs_memory else _MOST_SORTED_ROWS
            if chosen.name == "xlsx":
                from basketry.writers.xlsx import MOST_ROWS

                most = MOST_ROWS
            chunks = counted.take(most)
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
