"""Excel workbooks. A sheet is read as the CSV that it would be saved as."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from basketry.model.errors import InputError, listed, quoted
from basketry.model.names import as_item
from basketry.readers.files import InputFile, spool
from basketry.readers.formats.delimited import open_delimited
from basketry.readers.formats.text import TextFile
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource


def open_excel(name: str, files: Sequence[InputFile], options: ReadOptions) -> OpenedSource:
    sheets = [_read_sheet(file, options.sheet) for file in files]
    source = open_delimited(name, [text for text, _, _ in sheets], replace(options, sep=","))
    _, sheet, others = sheets[0]
    note = f"Only the sheet {quoted(sheet)} was read. `sheet` chooses among {listed(others)} too."
    return replace(
        source,
        choices={"sheet": sheet, "header": source.choices["header"]},
        notes=(*source.notes, note) if others and options.sheet is None else source.notes,
    )


def _read_sheet(file: InputFile, wanted: str | int | None) -> tuple[TextFile, str, list[str]]:
    """The sheet as text, its name, and the names of the other sheets."""
    with file.open() as stream:
        data = io.BytesIO(stream.read())
    try:
        workbook = CalamineWorkbook.from_filelike(data)
        name = _choose(file, workbook, wanted)
        sheet = workbook.get_sheet_by_name(name)
        text = io.StringIO(newline="")
        rows = _unmerged_rows(sheet) if sheet.height else ()
        # Excel has no integers: 7 is stored as 7.0.
        csv.writer(text).writerows([as_item(cell) for cell in row] for row in rows)
    except CalamineError as error:
        raise InputError(
            f"{file.name} cannot be opened as an Excel workbook: {error}. If it is text, as some "
            "exports are, give it a name that ends in .csv."
        ) from None
    text.seek(0)
    copy = spool(text, f"{file.name} (sheet {quoted(name)})")
    return TextFile(copy, None), name, [other for other in workbook.sheet_names if other != name]


def _unmerged_rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """A cell that is merged down, as an order's number often is, stands in each of its rows."""
    first_column = sheet.start[1] if sheet.start else 0  # rows are given from the sheet's top
    merged_at = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merged_at[top].append((left - first_column, bottom))
    carried: list[tuple[int, int, Any]] = []
    for number, row in enumerate(sheet.iter_rows()):
        carried = [merge for merge in carried if merge[1] >= number]
        for column, _, value in carried:
            row[column] = value
        carried += [
            (at, end, row[at]) for at, end in merged_at.get(number, ()) if 0 <= at < len(row)
        ]
        yield row


def _choose(file: InputFile, workbook: CalamineWorkbook, wanted: str | int | None) -> str:
    names = workbook.sheet_names
    if wanted is None:
        visible = (
            s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible
        )
        return next((name for name in visible if workbook.get_sheet_by_name(name).height), names[0])
    is_position = isinstance(wanted, int) or (wanted not in names and str(wanted).isdecimal())
    if is_position and 0 <= int(wanted) < len(names):
        return names[int(wanted)]
    for name in names:
        if name.strip().casefold() == str(wanted).strip().casefold():
            return name
    raise InputError(
        f"{file.name} has no `sheet` {quoted(wanted)}. Its sheets are {listed(names)}."
    )
