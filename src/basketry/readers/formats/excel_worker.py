"""A program that saves sheets of workbooks as CSV.

calamine holds every cell of a sheet's rectangle, each with its own copy of a shared string, so a
tiny file can ask for gigabytes. A process of its own can be held to a limit, whatever the format.
It imports nothing of basketry, so that it starts quickly.

A request is a line of JSON and a workbook's bytes. The CSV goes to the file descriptor that the
program was given, and then a line of JSON with the sheet's name and all the names is printed.
"""

import csv
import io
import json
import resource
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

TOO_LARGE = 3
UNREADABLE = 4


def main(descriptor: int) -> int:
    from python_calamine import CalamineError

    _set_limit(resource.RLIMIT_CORE, 0)
    try:
        for request in sys.stdin.buffer:
            size, limit, wanted, passed_over = json.loads(request)
            _set_limit(resource.RLIMIT_AS, limit)
            sheet, names = _load(sys.stdin.buffer.read(size), wanted, passed_over)
            if sheet is not None and sheet.height:
                _save(sheet, descriptor, limit)
            print(json.dumps([None if sheet is None else sheet.name, names]), flush=True)
            del sheet
    except MemoryError:
        return TOO_LARGE
    except CalamineError as error:
        print(error, file=sys.stderr)
        return UNREADABLE
    return 0


def _set_limit(kind: int, most: int) -> None:
    with suppress(ValueError, OSError):  # the hard limit is lower still
        resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _load(data: bytes, wanted: str | int | None, passed_over: list[str]) -> tuple[Any, list[str]]:
    """Without `wanted`, gives the first visible sheet with cells that is not passed over."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if wanted is None:
        visible = [s for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        candidates = [sheet.name for sheet in visible if sheet.name not in passed_over]
    else:
        candidates = _named(workbook.sheet_names, wanted)
    sheets = map(workbook.get_sheet_by_name, candidates)
    sheet = next((sheet for sheet in sheets if sheet.height or wanted is not None), None)
    return sheet, workbook.sheet_names


def _save(sheet: Any, descriptor: int, room: int) -> None:
    with open(descriptor, "w", encoding="utf-8", newline="", closefd=False) as output:
        writer = csv.writer(output)
        for row in _unmerged_rows(sheet):
            room -= writer.writerow(_cells(row))
            if room < 0:  # a long cell that is merged down takes no memory, but would fill a disk
                raise MemoryError


def _named(names: list[str], wanted: str | int) -> list[str]:
    is_position = isinstance(wanted, int) or (wanted not in names and wanted.isdecimal())
    if is_position and 0 <= int(wanted) < len(names):
        return [names[int(wanted)]]
    return [name for name in names if name.strip().casefold() == str(wanted).strip().casefold()]


def _cells(row: list[Any]) -> list[Any]:
    """Excel has no integers: 7 is stored as 7.0."""
    if row.count("") == len(row):
        return []
    return [
        int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 2**63 else cell
        for cell in row
    ]


def _unmerged_rows(sheet: Any) -> Iterator[list[Any]]:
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


if __name__ == "__main__":
    descriptor, *sys.path = sys.argv[1:]
    sys.exit(main(int(descriptor)))
