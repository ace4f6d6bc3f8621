"""JSON Lines: each line a list of items, or an object of columns."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from basketry.model.errors import InputError
from basketry.model.names import BLANKS
from basketry.readers.detect.sample import SAMPLE_ROWS
from basketry.readers.formats.records import open_records
from basketry.readers.formats.text import LINES, TextFile
from basketry.readers.layouts.baskets import bracketed_items
from basketry.readers.options import ReadOptions
from basketry.readers.table import OpenedSource

_BLOCK = 1 << 18
_OPENING = re.compile(r"""\s*(\{\s*"|\[\s*(["'\[{\]]|-?\d+\s*[,\]]))""")


def looks_like_json(file: TextFile) -> bool:
    return (
        _OPENING.match(file.first_block(0, LINES, 1).data[:200].tobytes().decode("latin-1"))
        is not None
    )


def open_jsonl(name: str, files: Sequence[TextFile], options: ReadOptions) -> OpenedSource:
    rows = partial(_rows, files)
    first = list(islice(rows(), SAMPLE_ROWS))
    if not first:
        raise InputError(f"{name} is empty.")
    return open_records(name, first, rows, sum(file.file.size for file in files), options)


def _rows(files: Sequence[TextFile]) -> Iterator[Any]:
    for file in files:
        for block in file.blocks(0, LINES, _BLOCK):
            for number, raw in enumerate(re.split("\r\n|\r|\n", block.text())):
                if not (line := raw.strip(BLANKS)):
                    continue
                try:
                    yield from _rows_in(line)
                except (ValueError, RecursionError) as error:
                    raise InputError(
                        f"{block.place(number)}, is not JSON ({getattr(error, 'msg', error)}). "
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
