"""Excel workbooks. A sheet is read as the CSV that it would be saved as."""

import csv
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from subprocess import PIPE, Popen
from typing import NoReturn

import basketry
from basketry.model.errors import InputError, LimitError, format_size, listed, quoted
from basketry.readers.detect.words import role_of
from basketry.readers.files import InputFile
from basketry.readers.formats import excel_worker
from basketry.readers.formats.delimited import open_delimited
from basketry.readers.formats.text import TextFile
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource
from basketry.system.memory_cap import ABORTED
from basketry.system.scratch import ScratchFile

_MEMORY_FOR_ANY_WORKBOOK = 256 << 20
_MEMORY_PER_BYTE = 100
_LARGEST_COVER = 1 << 14
_MOST_ROWS_ON_A_COVER = 30
_LEAST_DISTINCT_ON_A_COVER = 0.75


@dataclass(frozen=True)
class _Sheet:
    name: str | None
    """None where the workbook has no such sheet."""
    all_names: list[str]
    text: InputFile


_SheetReader = Callable[[str, bytes, str | int | None, list[str]], _Sheet]


def open_excel(name: str, files: Sequence[InputFile], options: ReadOptions) -> OpenedSource:
    with _worker() as read:
        sheets = [_choose_sheet(file, options.sheet, read) for file in files]
    texts = [TextFile(sheet.text, None) for sheet in sheets]
    source = open_delimited(name, texts, replace(options, sep=",", quote="double"))
    sheet = sheets[0].name
    others = [other for other in sheets[0].all_names if other != sheet]
    note = f"Only the sheet {quoted(sheet)} was read. `sheet` chooses among {listed(others)} too."
    return replace(
        source,
        choices={"sheet": sheet, "header": source.choices["header"]},
        notes=(*source.notes, note) if others and options.sheet is None else source.notes,
    )


def _choose_sheet(file: InputFile, wanted: str | int | None, read: _SheetReader) -> _Sheet:
    """By default the first that has cells, unless it is a cover and a later one is not."""
    with file.open() as stream:
        data = stream.read()
    first = sheet = read(file.name, data, wanted, [])
    if wanted is not None and first.name is None:
        names = listed(first.all_names)
        raise InputError(f"{file.name} has no `sheet` {quoted(wanted)}. Its sheets are {names}.")
    covers: list[str] = []
    while wanted is None and sheet.name is not None and _is_cover(sheet.text):
        if sheet.name == sheet.all_names[-1]:
            return first
        covers.append(sheet.name)
        sheet = read(file.name, data, None, covers)
    return first if sheet.name is None else sheet


def _is_cover(text: InputFile) -> bool:
    """A few rows, in which little repeats and no header names a basket and an item."""
    if text.stored_size > _LARGEST_COVER:
        return False
    with text.open() as stream:
        lines = stream.read().decode().splitlines(keepends=True)
    rows = [row for cells in csv.reader(lines) if (row := list(filter(str.strip, cells)))]
    if len(rows) > _MOST_ROWS_ON_A_COVER:
        return False
    cells = [cell for row in rows for cell in row]
    has_header = any({"key", "item"} <= set(map(role_of, row)) for row in rows)
    return not has_header and len(set(cells)) >= _LEAST_DISTINCT_ON_A_COVER * len(cells)


@contextmanager
def _worker() -> Iterator[_SheetReader]:
    search_path = [str(Path(basketry.__file__).parents[1]), *map(str, sys.path)]
    command = [sys.executable, "-I", "-S", excel_worker.__file__, *search_path]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
        try:
            yield partial(_read_sheet, process)
        finally:
            process.kill()
            assert process.stdin
            with suppress(OSError):
                process.stdin.close()


def _read_sheet(
    process: Popen[bytes], name: str, data: bytes, wanted: str | int | None, covers: list[str]
) -> _Sheet:
    assert process.stdin and process.stdout  # noqa: PT018
    limit = _MEMORY_FOR_ANY_WORKBOOK + _MEMORY_PER_BYTE * len(data)
    wanted = wanted if isinstance(wanted, int | None) else str(wanted)
    with suppress(OSError):  # it has ended, and its status says why
        process.stdin.write(f"{json.dumps([len(data), limit, wanted, covers])}\n".encode() + data)
        process.stdin.flush()
    text = ScratchFile()
    while (answer := process.stdout.readline())[:1].isdigit():
        text.append(process.stdout.read(int(answer)))
    if not answer:
        _refuse(process, name, limit)
    sheet, names = json.loads(answer)
    return _Sheet(sheet, names, InputFile(f"{name} (sheet {quoted(sheet)})", text.size, text.open))


def _refuse(process: Popen[bytes], name: str, limit: int) -> NoReturn:
    assert process.stderr
    told, status = process.stderr.read().decode(errors="replace"), process.wait()
    if status in (excel_worker.TOO_LARGE, ABORTED):  # Rust aborts where it gets no memory
        raise LimitError(
            f"{name} unpacks to more than the limit of {format_size(limit)} for a workbook of its "
            "size. Delete any stray cell far from the data (Ctrl+End goes to the last one), or "
            "save the sheet as CSV."
        )
    cause = told.strip().rpartition("\n")[2].rstrip(".")
    if status == excel_worker.UNREADABLE:
        raise InputError(
            f"{name} cannot be opened as an Excel workbook: {cause}. If it is text, as some "
            "exports are, give it a name that ends in .csv."
        )
    raise InputError(f"Cannot read {name}: {cause or f'status {status}'}.")
