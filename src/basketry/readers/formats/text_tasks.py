"""How a cluster's task reads its piece of a text file, exactly as this machine would.

The driver has seen the start of each file, and puts what it worked out into a `TextTaskReader`.
A task gets whole lines from its engine, and passes them through the local reader's own code.
"""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from basketry.model.baskets import Batch
from basketry.model.errors import InputError
from basketry.model.scan_report import ScanReport
from basketry.readers.basket_source import BasketSource
from basketry.readers.detect.plan import Plan
from basketry.readers.files import InputFile
from basketry.readers.formats.basket_text import BasketText, scan_basket_text
from basketry.readers.formats.csv_table import CsvPart, scan_csv
from basketry.readers.formats.text import LONGEST_LINE, Dialect, TextFile
from basketry.readers.layouts import parse_table
from basketry.readers.layouts.grouping import Lines
from basketry.readers.options import ReadOptions
from basketry.readers.partition_values import PartitionValues
from basketry.readers.table import Scan, Table
from basketry.system.resources import Resources

_ONE_RECORD_A_LINE = (
    "A cluster cuts files between lines, so it needs one record on each. Remove the line ends "
    "from the cells, or use `engine='local'`."
)


@dataclass(frozen=True)
class TaskFile:
    path: str
    """The absolute path or the URI."""
    stored_size: int
    lines_above: int
    """Titles, SPMF names and the header: the lines before the first row of data."""
    bytes_above: int
    """A piece may start at 0, or at this byte or later, but not between them."""
    columns: list[str]
    item_names: dict[str, str] | None


@dataclass(frozen=True)
class TextTaskReader:
    files: tuple[TaskFile, ...]
    """The files that hold anything. No other file may be read."""
    dialect: Dialect
    plan: Plan
    options: ReadOptions
    is_basket_text: bool
    partition_values: PartitionValues | None = None

    def read(
        self,
        file: TaskFile,
        start: int,
        text: Iterable[bytes],
        resources: Resources,
        report: ScanReport,
    ) -> Iterator[Batch | Lines]:
        """Parses the piece of the file that the engine cut at byte `start`.

        `text` is its whole lines with their ends, in the file's encoding, cut anywhere into chunks
        of a few megabytes. Once all is read, `report` has gained all but the number of baskets.
        """
        if 0 < start < file.bytes_above:
            raise InputError(
                f"{file.path} was cut at byte {start:,}, above its first row of data. "
                f"Make the splits larger than {file.bytes_above:,} bytes."
            )
        scan = Scan(self.plan, self.options, resources, report)
        for excerpt in self._excerpts(file, start, text):
            for parsed in self._parse(file, excerpt, scan):
                # Engines turn CR LF into LF, so such a name may not be the one in the file.
                if self.plan.layout != "onehot" and (parsed.names.flat == ord("\n")).any():
                    raise InputError(f"An item in {file.path} has a line end. {_ONE_RECORD_A_LINE}")
                yield parsed

    def _parse(self, file: TaskFile, excerpt: _Excerpt, scan: Scan) -> Iterator[Batch | Lines]:
        if self.is_basket_text:
            text = BasketText(excerpt, _Excerpt.START, file.item_names)
            return scan_basket_text([text], self.dialect, scan)
        part = CsvPart(excerpt, _Excerpt.START, file.columns)
        table: Table = partial(scan_csv, [part], self.dialect, self.plan)
        if self.partition_values:
            table = self.partition_values.added_to(table, file.path)
        return parse_table(table, scan)

    def _excerpts(self, file: TaskFile, start: int, text: Iterable[bytes]) -> Iterator[_Excerpt]:
        name = f"{file.path}, counting from byte {start:,}" if start else file.path
        lines_before = 0 if start else file.lines_above
        chunks = _whole_lines(_in_utf8(text, self.options.encoding, file.path))
        left = b""
        for chunk in chunks if start else _below(chunks, file.lines_above):
            data = left + chunk
            end = self._end_of_records(data)
            if end:
                yield _Excerpt.of(name, data[:end], lines_before)
                lines_before += data.count(b"\n", 0, end) or data.count(b"\r", 0, end)
            left = data[end:]
            if len(left) > LONGEST_LINE:
                break
        if left:
            raise InputError(
                f"{name}, line {lines_before + 1:,}: a quoted cell runs over the end of the line. "
                f"{_ONE_RECORD_A_LINE} If quotes are part of the names, give `quote='none'`."
            )

    def _end_of_records(self, lines: bytes) -> int:
        end, _, _, open_quote, _ = self.dialect.scan_records(np.frombuffer(lines, np.uint8))
        return len(lines) if open_quote is None else end


def text_task_reader(baskets: BasketSource) -> TextTaskReader | None:
    """Gives None unless the baskets are in delimited text that can be cut between lines."""
    task_reader = baskets.make_task_reader() if baskets.make_task_reader else None
    return task_reader if isinstance(task_reader, TextTaskReader) else None


def make_text_reader(
    parts: Sequence[CsvPart],
    item_names: Sequence[dict[str, str] | None],
    dialect: Dialect,
    plan: Plan,
    options: ReadOptions,
    is_basket_text: bool,
) -> TextTaskReader | None:
    has_plain_line_ends = "\r\n".encode(options.encoding or "utf-8") == b"\r\n"
    if not has_plain_line_ends or not all(part.file.file.path for part in parts):
        return None
    files = tuple(
        TaskFile(
            str(part.file.file.path),
            part.file.file.stored_size,
            _lines_above(part),
            part.offset,
            part.columns,
            names,
        )
        for part, names in zip(parts, item_names, strict=True)
    )
    return TextTaskReader(files, dialect, plan, options, is_basket_text)


@dataclass(frozen=True)
class _Excerpt(TextFile):
    """Some records in memory, which messages place in the file that they came from."""

    origin: str
    lines_before: int

    START = 1
    """They follow a line end, so that nothing in them is taken for a byte-order mark."""

    @classmethod
    def of(cls, origin: str, records: bytes, lines_before: int) -> _Excerpt:
        data = (b"\n" if b"\n" in records else b"\r") + records
        file = InputFile("", len(data), partial(pa.BufferReader, data))
        return cls(file, None, origin, lines_before)

    @property
    def name(self) -> str:
        return self.origin

    def line_at(self, offset: int) -> int:
        return self.lines_before + super().line_at(offset) - 1


def _lines_above(part: CsvPart) -> int:
    if not part.offset:
        return 0
    with part.file.open() as stream:
        above: bytes = stream.read(part.offset)
    return len(above.removeprefix(codecs.BOM_UTF8).splitlines())


def _in_utf8(chunks: Iterable[bytes], encoding: str | None, path: str) -> Iterator[bytes]:
    try:
        yield from map(str.encode, codecs.iterdecode(chunks, encoding)) if encoding else chunks
    except UnicodeError as error:
        raise InputError(f"{path} is not in the `encoding` {encoding}: {error}.") from None


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    left = b""
    for chunk in chunks:
        data = left + chunk
        # A last CR may be half of CR LF.
        end = 1 + max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1))
        if end:
            yield data[:end]
        left = data[end:]
    if left:
        yield left


def _below(chunks: Iterator[bytes], lines: int) -> Iterator[bytes]:
    """Skips that many lines, and a byte-order mark if the engine has not dropped it already."""
    first = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    for chunk in chain([first], chunks):
        above = chunk.splitlines(keepends=True)[:lines] if lines else []
        lines -= len(above)
        yield chunk[sum(map(len, above)) :]
