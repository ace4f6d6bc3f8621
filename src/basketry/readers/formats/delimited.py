"""Opens text with separators: CSV, TSV, and the basket text of FIMI and SPMF."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from basketry.model.errors import InputError, plural, quoted
from basketry.readers.detect.header import MOST_TITLE_ROWS, find_header, row_with_names
from basketry.readers.detect.plan import Plan, make_plan
from basketry.readers.detect.sample import SAMPLE_ROWS, Row, Sample, tidy_row
from basketry.readers.detect.separator import find_separator, is_integers
from basketry.readers.formats.basket_text import BasketText, scan_basket_text
from basketry.readers.formats.csv_table import CsvPart, scan_csv
from basketry.readers.formats.text import LINES, Dialect, TextBlock, TextFile
from basketry.readers.formats.text_tasks import make_text_reader
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource

_LEAST_LINES = 2 * MOST_TITLE_ROWS
_LEAST_LINES_OF_INTEGERS = 5
_PREAMBLE_BLOCK = 1 << 20
_SPMF_ITEM = re.compile(r"@ITEM=([^=]+)=(.*)")
_QUOTED_WITH_SPACE = re.compile(r'(?:^| )"[^"\r\n]* [^"\r\n]*"(?= |\r|$)', re.MULTILINE)


@dataclass(frozen=True)
class _Start:
    """What is before the first row of a file."""

    file: TextFile
    offset: int
    text: str
    """The first lines from there on."""
    separator: str | None = None
    item_names: dict[str, str] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Rows:
    rows: list[Row]
    block: TextBlock
    line_numbers: list[int]

    def offset_after(self, row: int) -> int:
        if row + 1 == len(self.rows):
            return self.block.offset + len(self.block.data)
        lines = self.block.data.tobytes().splitlines(keepends=True)
        return self.block.offset + sum(map(len, lines[: self.line_numbers[row + 1]]))


def open_delimited(name: str, files: Sequence[TextFile], options: ReadOptions) -> OpenedSource:
    starts = (start for file in files if (start := _find_start(file, options)).text.strip())
    if (first := next(starts, None)) is None:
        raise InputError(f"{name} is empty.")
    others = [replace(start, text=start.text[:2000].rpartition("\n")[0]) for start in starts]
    text = "\n".join([first.text, *(start.text for start in others[:_LEAST_LINES])])
    separator = options.sep or first.separator or find_separator(name, text)
    dialect = Dialect(
        separator, separator != " " or bool('"' in text and _QUOTED_WITH_SPACE.search(text))
    )
    first_rows = _first_rows(first, dialect)
    if not first_rows.rows:
        raise InputError(f"{first.file.name} is empty.")
    sample = Sample(name, first_rows.rows, is_text=True, spaced=separator == " ")
    if len(sample.rows) < _LEAST_LINES:
        later = (_first_rows(start, dialect).rows for start in others[:_LEAST_LINES])
        sample = _lengthened(sample, later, options)
    plan = make_plan(sample, options)

    parts = [_part(start, dialect, plan) for start in (first, *others)]
    notes = first.notes
    if plan.header_row:
        notes += (f"Rows above the header, which were skipped: {plan.header_row}.",)
    is_prefix = plan.keys == tuple(range(len(plan.keys)))
    is_basket_text = (
        plan.layout == "baskets" and plan.item is None and is_prefix and not plan.carried
    )
    names = [start.item_names or first.item_names for start in (first, *others)]

    source = OpenedSource(
        plan,
        sum(file.file.size for file in files),
        choices={"sep": separator, "header": plan.header_row is not None},
        notes=notes,
        make_task_reader=partial(
            make_text_reader, parts, names, dialect, plan, options, is_basket_text
        ),
    )
    if not is_basket_text:
        return replace(source, table=partial(scan_csv, parts, dialect, plan))
    texts = [
        BasketText(part.file, part.offset, item_names)
        for part, item_names in zip(parts, names, strict=True)
    ]
    return replace(source, scanner=partial(scan_basket_text, texts, dialect))


def _lengthened(sample: Sample, later: Iterable[list[Row]], options: ReadOptions) -> Sample:
    """A short first file says too little. Later ones add their rows, if they have its columns."""
    header = find_header(sample, options)
    rows = list(sample.rows)
    for more in later:
        if header is None:
            rows += more
        elif rows[header] in more:
            rows += more[more.index(rows[header]) + 1 :]
    return replace(sample, rows=rows[:SAMPLE_ROWS])


def _find_start(file: TextFile, options: ReadOptions) -> _Start:
    block = file.first_block(0, LINES, _LEAST_LINES)
    lines = block.data.tobytes().splitlines(keepends=True)[: SAMPLE_ROWS + MOST_TITLE_ROWS]
    text = block.text()[: sum(map(len, lines))]
    if hint := re.match(r'"?sep=([\t -~])"?[\t;,]*(\r\n?|\n)', text):  # as Excel reads it
        return _Start(file, block.offset + hint.end(), text[hint.end() :], hint[1])
    if re.search(r"^@(ITEM=|CONVERTED_FROM)", text, re.MULTILINE):
        return _after_spmf_names(file)
    if re.search(r"^@relation\s", text, re.MULTILINE | re.IGNORECASE):
        raise InputError(f"{file.name} is in Weka's ARFF format. Save it as CSV.")
    titles = (
        0 if options.header is False else _lines_above_integers([line.decode() for line in lines])
    )
    if titles:
        size = sum(map(len, lines[:titles]))
        note = f"Skipped {plural(titles, 'line')} above the numbers. `header=False` reads them too."
        return _Start(file, block.offset + size, b"".join(lines[titles:]).decode(), notes=(note,))
    return _Start(file, block.offset, text)


def _lines_above_integers(lines: list[str]) -> int:
    """How many comments or titles stand above baskets of numbers with spaces between them."""
    lines = [line.strip() for line in lines]
    count = next((at for at, line in enumerate(lines) if line and is_integers(line)), 0)
    body = [line for line in lines[count:] if line]
    if (
        not any(lines[:count])
        or not all(map(is_integers, body))
        or not any(" " in line for line in body)
    ):
        return 0
    if all(line[:1] in "#%@" for line in lines[:count]):
        return count
    is_ragged = len({len(line.split()) for line in body}) > 1
    may_be_header = not is_ragged and len(lines[count - 1].split()) == len(body[0].split())
    is_plain = len(body) >= _LEAST_LINES_OF_INTEGERS and count <= min(
        MOST_TITLE_ROWS, len(body) // 2
    )
    return count if is_plain and not may_be_header else 0


def _after_spmf_names(file: TextFile) -> _Start:
    names: dict[str, str] = {}
    offset = 0
    for block in file.blocks(0, LINES, _PREAMBLE_BLOCK):
        offset = block.offset
        for raw in block.checked().tobytes().splitlines(keepends=True):
            line = raw.decode().strip()
            if line[:1] not in "#%@":
                text = file.first_block(offset, LINES, _LEAST_LINES).text()
                return _Start(file, offset, text, " ", names)
            if match := _SPMF_ITEM.fullmatch(line):
                names[match[1].strip()] = match[2].strip() or match[1]
            offset += len(raw)
    return _Start(file, offset, "")


def _first_rows(start: _Start, dialect: Dialect) -> _Rows:
    block = start.file.first_block(start.offset, dialect, _LEAST_LINES)
    rows = ((number, tidy_row(cells)) for number, cells in block.rows(dialect))
    most = SAMPLE_ROWS if dialect.quoting else _LEAST_LINES  # bare words have little to work out
    found = list(islice(((number, row) for number, row in rows if row), most))
    return _Rows([row for _, row in found], block, [number for number, _ in found])


def _part(start: _Start, dialect: Dialect, plan: Plan) -> CsvPart:
    """Each file has a header of its own, whose columns may be in another order."""
    if plan.header_row is None:
        return CsvPart(start.file, start.offset, plan.columns)
    found = _first_rows(start, dialect)
    if not found.rows:
        return CsvPart(start.file, start.offset, plan.columns)
    keys = () if plan.item is None else plan.keys
    needed = [plan.columns[at] for at in (*keys, *plan.needed_columns) if at != plan.quantity]
    needed = list(dict.fromkeys(needed))
    at = next((at for at, row in enumerate(found.rows) if row == plan.columns), None)
    if at is None or at > MOST_TITLE_ROWS:
        at = row_with_names(found.rows, needed[:1] if plan.layout == "baskets" else needed)
    if at is None:
        raise InputError(
            f"{start.file.name} has no header like that of the first file, with the columns "
            f"{', '.join(map(quoted, needed[:12]))}. Read only files of one kind together."
        )
    return CsvPart(start.file, found.offset_after(at), found.rows[at])
