"""The columns that folders named like `store=1` give to their files, as in Hive."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from basketry.model.arrays import Texts, to_arrow
from basketry.model.errors import InputError, listed, quoted
from basketry.model.names import tidy_name
from basketry.readers.cells import Coded, Column
from basketry.readers.table import Piece, Table
from basketry.system.resources import Resources

_NULL = "__HIVE_DEFAULT_PARTITION__"
_FOLDERS_TO_COMPARE = 4


def partition_of(path: str) -> dict[str, str]:
    """The value of each column that the file's folders name."""
    folders = (folder.partition("=") for folder in path.split("/")[:-1])
    return {
        tidy_name(unquote(column)): "" if value == _NULL else unquote(value)
        for column, equals, value in folders
        if column and equals
    }


def note_on_repeats(keys: list[str], column: str, starts: Iterable[Sequence[Column]]) -> str | None:
    """`starts` gives the first cells of the key's columns, for each value of a partition column."""
    seen: set[tuple[str, ...]] = set()
    for start in islice(starts, _FOLDERS_TO_COMPARE):
        cells = (Coded.of(part).tidied() for part in start)
        names = (part.names.take(part.codes).to_strings() for part in cells)
        own = set(filter(all, zip(*names, strict=True)))
        if own & seen:
            return (
                f"Values of {listed(keys)} repeat between the folders of {quoted(column)}, and "
                "their lines were taken as one basket. If each folder numbers its own, give "
                f"`basket={[column, *keys]!r}`."
            )
        seen |= own
    return None


def _constant_column(value: str, rows: int) -> pa.Array:
    codes = to_arrow(np.zeros(rows, np.int32))
    return pa.DictionaryArray.from_arrays(codes, Texts.of([value]).to_arrow())


@dataclass(frozen=True)
class PartitionValues:
    first: int
    """The position of the first partition column. The files' own columns stand before it."""
    values: dict[str, tuple[str, ...]]
    """By a file's name, and by its path."""

    def own(self, wanted: Iterable[int]) -> list[int]:
        """The columns to read from a file. One is needed in any case, to count its rows."""
        return [at for at in wanted if at < self.first] or [0]

    def of(self, file: str, position: int) -> str:
        if file not in self.values:
            raise InputError(f"The folders of {file} give columns only to Parquet, text and JSON.")
        return self.values[file][position - self.first]

    def added_to(self, table: Table, file: str | None = None) -> Table:
        """Without `file`, each piece says which file it is from."""
        return partial(self._scan, table, file)

    def _scan(
        self, table: Table, file: str | None, wanted: Sequence[int], resources: Resources
    ) -> Iterator[Callable[[], Piece]]:
        def completed(load: Callable[[], Piece]) -> Piece:
            piece = load()
            own, rows = iter(piece.columns), len(piece.columns[0])
            piece.columns = [
                next(own)
                if at < self.first
                else _constant_column(self.of(file or piece.source, at), rows)
                for at in wanted
            ]
            if places_of := piece.places_of:
                piece.places_of = lambda column, cell: (
                    places_of(self.own(wanted).index(wanted[column]), cell)
                    if wanted[column] < self.first
                    else []
                )
            return piece

        return (partial(completed, load) for load in table(self.own(wanted), resources))
