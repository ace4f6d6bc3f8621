"""An Excel workbook that is ready to send: the rows, and a sheet of the settings."""

import io
import json
import math
import tempfile
from datetime import datetime
from typing import Any, BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from basketry.model.errors import OutputError
from basketry.system.spill import temporary_space
from basketry.writers.document import Document
from basketry.writers.spelling import rows_of

MOST_ROWS = 1_048_575  # Excel's limit, less the header
_MOST_CELL_CHARACTERS = 32_767
_WIDEST_COLUMN = 60
_NUMBER_FORMATS = {
    "share": "0.00%",
    "percent": "0.0%",
    "baskets": "#,##0.0",
    "money": "#,##0.00",
    "small": "0.00000",
    "probability": "0.0E+00",
}


def check_rows(rows: int | None) -> None:
    if rows is None or rows > MOST_ROWS:
        raise OutputError(
            f"An Excel sheet holds {MOST_ROWS:,} rows, and this result has more. "
            "Raise the thresholds, or write CSV or Parquet."
        )


def write_xlsx(document: Document, stream: BinaryIO) -> None:
    check_rows(document.rows)
    packed = io.BytesIO()
    with temporary_space(), tempfile.TemporaryDirectory(prefix="basketry-") as folder:
        workbook = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder})
        # A fixed date, so that a rerun gives the same bytes.
        workbook.set_properties(
            {"title": document.kind.capitalize(), "created": datetime(2000, 1, 1)}
        )
        heading = workbook.add_format({"bold": True, "bg_color": "#DDE5EE", "bottom": 1})
        _write_rows(workbook, document, heading)
        _write_settings(workbook, document, heading)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
    stream.write(packed.getbuffer())


def _write_rows(workbook: Any, document: Document, heading: Any) -> None:
    sheet = workbook.add_worksheet(document.kind.capitalize())
    names = document.schema.names
    sheet.write_row(0, 0, names, heading)
    styles = [
        workbook.add_format(_style(document.format_of(column.name).style, str(column.type)))
        for column in document.schema
    ]
    widths = [len(name) + 4 for name in names]  # with room for the filter's button
    row_number = 0
    for row_number, row in enumerate(rows_of(document), 1):
        for at, value in enumerate(row):
            if isinstance(value, str):
                if len(value) > _MOST_CELL_CHARACTERS:
                    raise OutputError(
                        "An itemset is too long for an Excel cell. Write CSV or Parquet."
                    )
                _write_text(sheet, row_number, at, value, styles[at])
                widths[at] = max(widths[at], len(value) + 2)
            elif isinstance(value, bool):
                sheet.write_boolean(row_number, at, value)
            elif value == math.inf:
                sheet.write_string(row_number, at, "∞", styles[at])
            elif value is not None:
                sheet.write_number(row_number, at, value, styles[at])
    for at, width in enumerate(widths):
        sheet.set_column(at, at, min(max(width, 12), _WIDEST_COLUMN))
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row_number, len(names) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    # XlsxWriter copies a string between these tags into the sheet as raw XML.
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "
    sheet.write_string(row, column, text, style)


def _style(style: str, arrow_type: str) -> dict[str, Any]:
    if arrow_type == "int64":
        return {"num_format": "#,##0", "valign": "top"}
    if arrow_type == "double":
        return {"num_format": _NUMBER_FORMATS.get(style, "0.00"), "align": "right", "valign": "top"}
    return {"num_format": "@", "text_wrap": True, "valign": "top"}


def _write_settings(workbook: Any, document: Document, heading: Any) -> None:
    sheet = workbook.add_worksheet("Settings")
    sheet.write_row(0, 0, ["setting", "value"], heading)
    left = workbook.add_format({"align": "left"})
    facts = {"baskets": document.total, document.kind: document.rows, **document.settings}
    for row, (name, value) in enumerate(((n, v) for n, v in facts.items() if v is not None), 1):
        sheet.write_string(row, 0, name)
        if isinstance(value, int | float):
            sheet.write(row, 1, value, left)
        else:
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            _write_text(sheet, row, 1, text, left)
    sheet.set_column(0, 1, 24)
    sheet.freeze_panes(1, 0)
