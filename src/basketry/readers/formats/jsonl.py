"""JSON, as lines or as one array. Each row is a list of items, or an object of columns."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from basketry.model.errors import InputError
from basketry.readers.detect.sample import SAMPLE_ROWS
from basketry.readers.formats.json_array import ARRAY_OF_ROWS, rows_of_json
from basketry.readers.formats.records import open_records
from basketry.readers.formats.text import TextFile
from basketry.readers.formats.text_lines import lines_of, start_of
from basketry.readers.layouts.baskets import bracketed_items
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource

_PRETTY_PRINTED = re.compile(r"\s*[\[{][ \t]*[\r\n]")


def open_json(name: str, files: Sequence[TextFile], options: ReadOptions) -> OpenedSource:
    parts = {file.name: partial(_rows, file) for file in files}
    first = list(islice(chain.from_iterable(map(_rows, files)), SAMPLE_ROWS))
    if not first:
        raise InputError(f"{name} is empty.")
    if _are_columns(first, len(files)):
        raise InputError(
            f"{name} has an object for each column, and not for each row. In pandas, save it with "
            'to_json(path, orient="records").'
        )
    return open_records(name, first, parts, sum(file.file.size for file in files), options)


def _are_columns(rows: list[Any], files: int) -> bool:
    """Whether each file is one object of objects, as pandas saves a frame by default."""
    return len(rows) <= files and all(
        isinstance(row, dict) and row and all(isinstance(cell, dict) for cell in row.values())
        for row in rows
    )


def _rows(file: TextFile) -> Iterator[Any]:
    start = start_of(file)
    if ARRAY_OF_ROWS.match(start) or _PRETTY_PRINTED.match(start):
        yield from rows_of_json(file)
        return
    for line in lines_of(file):
        try:
            yield from _rows_in(line.text)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{line.place()}, is not JSON ({getattr(error, 'msg', error)}). "
                "JSON Lines has one whole list or object on each line."
            ) from None


def _rows_in(line: str) -> list[Any]:
    if line.startswith("['") and line.endswith("]"):  # as Python prints a list
        return [bracketed_items(line)]
    value = json.loads(line)
    if not isinstance(value, list | dict | None):
        raise ValueError("it is a single value")
    is_whole_file = (
        isinstance(value, list) and value and all(isinstance(v, list | dict) for v in value)
    )
    return list(value or ()) if is_whole_file else [value]
