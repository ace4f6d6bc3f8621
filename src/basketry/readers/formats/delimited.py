"""Opens text with separators: CSV, TSV, and the basket text of FIMI and SPMF."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from basketry.model.errors import InputError, quoted
from basketry.model.scan_report import Skipped
from basketry.readers.detect.header import MOST_TITLE_ROWS, find_header, row_with_names
from basketry.readers.detect.plan import Plan
from basketry.readers.detect.planner import make_plan
from basketry.readers.detect.sample import SAMPLE_ROWS, Row, Sample, tidy_row
from basketry.readers.detect.separator import find_separator
from basketry.readers.formats.asides import find_annotations, note_on, without_asides
from basketry.readers.formats.basket_text import BasketText, scan_basket_text
from basketry.readers.formats.csv_table import CsvPart, scan_csv
from basketry.readers.formats.preamble import LEAST_LINES, Start, find_start
from basketry.readers.formats.quotes import has_backslash_quotes, mended
from basketry.readers.formats.text import Dialect, TextBlock, TextFile
from basketry.readers.formats.text_tasks import make_text_reader
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource

_LINES_OF_LATER_FILES = 20
_QUOTED_WITH_SPACE = re.compile(r'(?:^| )"[^"\r\n]* [^"\r\n]*"(?= |\r|$)', re.MULTILINE)


@dataclass(frozen=True)
class _Rows:
    rows: list[Row]
    block: TextBlock
    line_numbers: list[int]
    has_comments: bool

    def offset_after(self, row: int) -> int:
        if row + 1 == len(self.rows):
            return self.block.offset + len(self.block.data)
        lines = self.block.data.tobytes().splitlines(keepends=True)
        return self.block.offset + sum(map(len, lines[: self.line_numbers[row + 1]]))


def open_delimited(name: str, files: Sequence[TextFile], options: ReadOptions) -> OpenedSource:
    starts = (start for file in files if (start := find_start(file, options)).lines)
    if (first := next(starts, None)) is None:
        below = f" below the lines that `skip={options.skip}` passes over" if options.skip else ""
        raise InputError(f"{name} is empty{below}.")
    others = [replace(start, lines=start.lines[:_LINES_OF_LATER_FILES]) for start in starts]
    later_lines = (line for start in others[:LEAST_LINES] for line in start.lines)
    dialect = _find_dialect(name, first, [*first.lines, *later_lines], options)
    separator = dialect.separator
    first_rows = _first_rows(first, dialect)
    if not first_rows.rows:
        raise InputError(f"{first.file.name} is empty.")
    sample = Sample(name, first_rows.rows, is_text=True, spaced=separator == " ")
    if len(sample.rows) < LEAST_LINES:
        later = (_first_rows(start, dialect).rows for start in others[:LEAST_LINES])
        sample = _lengthened(sample, later, options)
    plan = make_plan(sample, options)

    parts = [_part(start, dialect, plan) for start in (first, *others)]
    notes = first.notes + ((note_on(dialect.annotations),) if dialect.annotations else ())
    if plan.header_row:
        notes += (f"Rows above the header, which were skipped: {plan.header_row}.",)
    left_out = {*plan.keys, *plan.dropped}
    is_basket_text = (
        plan.layout == "baskets"
        and left_out == set(range(len(left_out)))
        and not (plan.item is not None or plan.list_separator or plan.carried)
    )
    if not is_basket_text and dialect.annotations:
        raise InputError(f"{name} has SPMF's {dialect.annotations}, which are not in columns.")
    if not (is_basket_text or first_rows.has_comments):  # looking for them would slow every table
        dialect = replace(dialect, comments=None)
    choices = {"sep": separator, "header": plan.header_row is not None}
    names = [start.item_names or first.item_names for start in (first, *others)]

    source = OpenedSource(
        plan,
        sum(file.file.size for file in files),
        choices=choices | ({"quote": dialect.quote} if dialect.escape else {}),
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


def _find_dialect(name: str, first: Start, lines: list[str], options: ReadOptions) -> Dialect:
    text = "\n".join(lines)
    if options.sep in (None, " ") and (annotations := find_annotations(first.lines)):
        return Dialect(" ", "none", first.comments, annotations)
    quote = options.quote or ("backslash" if has_backslash_quotes(text) else None)
    if quote in ("backslash", "none"):  # such quotes enclose nothing
        text = re.sub(r"\\." if quote == "backslash" else '"', "_", text)
    separator = options.sep or first.separator or find_separator(name, text, options.item_sep)
    if separator == " " and not (
        options.quote or ('"' in text and _QUOTED_WITH_SPACE.search(text))
    ):
        quote = "none"
    return Dialect(separator, quote, first.comments)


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


def _first_rows(start: Start, dialect: Dialect, most: int = SAMPLE_ROWS) -> _Rows:
    block = start.file.first_block(start.offset, dialect, LEAST_LINES)
    plain, doubtful = mended(block, dialect)
    if doubtful and dialect.separator == "\t":
        raise doubtful[0].error(block)
    skipped = Skipped()
    plain = without_asides(plain, dialect, skipped)
    rows = ((number, tidy_row(cells)) for number, cells in plain.rows(dialect))
    is_bare_words = dialect.separator == " " and dialect.quote == "none"  # little to work out
    most = min(most, LEAST_LINES) if is_bare_words else most
    found = list(islice(((number, row) for number, row in rows if row), most))
    return _Rows(
        [row for _, row in found], block, [number for number, _ in found], skipped.total() > 0
    )


def _part(start: Start, dialect: Dialect, plan: Plan) -> CsvPart:
    """Each file has a header of its own, whose columns may be in another order."""
    if plan.header_row is None:
        return CsvPart(start.file, start.offset, plan.columns)
    found = _first_rows(start, dialect, MOST_TITLE_ROWS + 3)  # then the header, units and a row
    if not found.rows:
        return CsvPart(start.file, start.offset, plan.columns)
    keys = () if plan.item is None else plan.keys
    needed = [plan.columns[at] for at in (*keys, *plan.item_columns)]
    needed = list(dict.fromkeys(needed))
    at = next((at for at, row in enumerate(found.rows) if row == plan.columns), None)
    if at is None or at > MOST_TITLE_ROWS:
        at = row_with_names(found.rows, needed[:1] if plan.layout == "baskets" else needed)
    if at is None:
        raise InputError(
            f"{start.file.name} has no header like that of the first file, with the columns "
            f"{', '.join(map(quoted, needed[:12]))}. Read only files of one kind together."
        )
    has_units = any(sorted(row) == sorted(plan.units) for row in found.rows[at + 1 : at + 2])
    return CsvPart(start.file, found.offset_after(at + has_units), found.rows[at])
