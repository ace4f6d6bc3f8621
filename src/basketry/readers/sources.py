"""Tells what kind of source a user gave, and loads the reader of that format alone."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa

from basketry.model.errors import InputError, OptionError, plural
from basketry.readers.detect.sample import SAMPLE_ROWS
from basketry.readers.detect.words import role_of
from basketry.readers.files import InputFile, check_unchanged, spool
from basketry.readers.finding import DeltaTableError, find_files, unzipped
from basketry.readers.formats.text import TextFile
from basketry.readers.formats.text_lines import start_of
from basketry.readers.options import ReadOptions
from basketry.readers.partition_values import partition_of
from basketry.readers.table import OpenedSource
from basketry.system.paths import is_uri, without_secrets

_FORMATS = {
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "Excel"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "JSON"),
    ".arff": "ARFF",
}
_JSON_START = re.compile(r"""\s*(\{\s*"|\[\s*(["'\[{\]]|-?\d+\s*[,\]]))""")
_ARFF_START = re.compile(r"\s*(%[^\r\n]*[\r\n]\s*)*@relation\s", re.IGNORECASE)
_ROWS_IN_CACHE = 2048
_PARQUET_START = b"PAR1\x15"


class Paths(list[str]):
    """Strings that are surely paths, as those of the command line are."""


def open_source(given: Any, options: ReadOptions) -> tuple[str, tuple[str, ...], OpenedSource]:
    """Gives the source's name, the paths of its files, and the opened source."""
    if isinstance(given, io.IOBase):
        is_text = isinstance(given, io.TextIOBase)
        name, files = "the stream", [spool(given, "the stream")]  # type: ignore[arg-type]
        return (
            name,
            (),
            _open_files(name, files, replace(options, encoding=None) if is_text else options),
        )
    paths = paths_in(given)
    if paths:
        return _open_paths(paths, options)
    name = f"the {type(given).__name__}"
    return name, (), _open_object(name, given, options)


def is_workbook(source: object) -> bool:
    return any(_FORMATS.get(PurePath(path).suffix.lower()) == "Excel" for path in paths_in(source))


def paths_in(given: object) -> list[str]:
    if isinstance(given, str | os.PathLike):
        return [os.fsdecode(given)]
    if isinstance(given, list | tuple) and (isinstance(given, Paths) or all(map(_is_path, given))):
        return [os.fsdecode(path) for path in given]
    return []


def _is_path(value: object) -> bool:
    """A string in a list is more often a basket that was not split."""
    if isinstance(value, str):
        return is_uri(value) or os.path.isfile(value)  # noqa: PTH113
    return isinstance(value, os.PathLike)


def _open_paths(
    paths: Sequence[str], options: ReadOptions
) -> tuple[str, tuple[str, ...], OpenedSource]:
    name = without_secrets(paths[0])
    try:
        found = find_files(*paths)
    except DeltaTableError:
        from basketry.readers.formats.delta import open_delta

        return name, *open_delta(paths[0], options)
    files = [member for file in found for member in unzipped(file)]
    if len(files) == 1:
        name = files[0].name
    elif files:
        name += f"{' and others' * (len(paths) > 1)} ({plural(len(files), 'file')})"
    files = [file for file in files if file.stored_size]
    if any(partition_of(file.path or file.name) for file in files):
        from basketry.readers.partitions import PartitionedFiles

        source = PartitionedFiles(name, files, partial(_open_files, name)).open(options)
    else:
        source = _open_files(name, files, options)
    if "sheet" not in source.choices:  # a sheet has been copied
        source = replace(source, check_unchanged=partial(check_unchanged, found))
    return name, tuple(file.path for file in found if file.path), source


def _open_files(name: str, files: Sequence[InputFile], options: ReadOptions) -> OpenedSource:
    if not any(file.stored_size for file in files):
        raise InputError(f"{name} is empty.")
    kinds = {_FORMATS.get(file.extension, "text"): file for file in files}
    if len(kinds) > 1:
        examples = " and ".join(f"{file.name} is {kind}" for kind, file in kinds.items())
        raise InputError(f"{examples}. Choose one kind with a pattern, such as 'folder/*.csv'.")
    (kind,) = kinds
    if options.sheet is not None and kind != "Excel":
        raise OptionError(f"`sheet` is for Excel workbooks, and {name} is not one.")
    if kind == "Excel":
        from basketry.readers.formats.excel import open_excel

        return open_excel(name, files, options)
    with files[0].open() as stream:
        is_parquet = kind == "Parquet" or stream.read(len(_PARQUET_START)) == _PARQUET_START
    if is_parquet:
        from basketry.readers.formats.parquet import open_parquet

        return open_parquet(name, files, options)
    texts = [TextFile(file, options.encoding) for file in files]
    start = start_of(texts[0]) if options.sep is None else ""
    if kind == "ARFF" or _ARFF_START.match(start):
        from basketry.readers.formats.arff import open_arff

        return open_arff(name, texts, options)
    if kind == "JSON" or _JSON_START.match(start):
        from basketry.readers.formats.jsonl import open_json

        return open_json(name, texts, options)
    from basketry.readers.formats.delimited import open_delimited

    return open_delimited(name, texts, options)


def _open_object(name: str, given: Any, options: ReadOptions) -> OpenedSource:
    from basketry.readers.formats import frames

    package = type(given).__module__.partition(".")[0]
    if package == "polars" and hasattr(given, "collect"):
        given = given.collect()
    if package == "polars" and hasattr(given, "get_columns"):
        return frames.open_columns(name, given.columns, given.get_columns(), options)
    if hasattr(given, "iloc") and given.ndim == 2:
        return frames.open_pandas(name, given, options)
    if hasattr(given, "tocsr"):
        return frames.open_sparse(given, options)
    if isinstance(given, np.ndarray) and given.dtype.names:
        labels = list(given.dtype.names)
        return frames.open_columns(name, labels, [given[label] for label in labels], options)
    if isinstance(given, np.ndarray) and given.ndim == 2:
        return frames.open_numpy(name, given.A if isinstance(given, np.matrix) else given, options)
    if isinstance(given, pa.Array | pa.ChunkedArray):
        return frames.open_arrow(name, pa.table({"items": given}), options)
    if package == "polars" and hasattr(given, "to_frame"):
        given = given.to_list()
    elif hasattr(given, "__arrow_c_stream__") and not hasattr(given, "iloc"):
        return frames.open_arrow(name, given, options)
    return _open_iterable(name, given, options)


def _open_iterable(name: str, given: Any, options: ReadOptions) -> OpenedSource:
    from basketry.readers.formats.records import open_records

    if isinstance(given, Mapping):
        has_item_column = any(isinstance(key, str) and role_of(key) == "item" for key in given)
        if options.named_columns or options.layout not in (None, "baskets") or has_item_column:
            from basketry.readers.formats.frames import open_columns

            return open_columns(name, list(given), [list(v) for v in given.values()], options)
        given = given.values()
    if isinstance(given, bytes | bytearray) or not isinstance(given, Iterable):
        raise InputError(
            f"Baskets cannot be read from {name}. Give a path, a list of baskets, a frame or an "
            "Arrow stream."
        )
    rest = _settled_rows(given) if isinstance(given, list | tuple) else map(_settled, given)
    first = list(islice(rest, SAMPLE_ROWS))
    source = open_records(name, first, {name: lambda: chain(first, rest)}, 0, options)
    return replace(source, one_shot=True)


def _settled_rows(rows: Sequence[Any]) -> Iterator[Any]:
    """Checks a few rows at a time, which are then still in the processor's cache."""
    runs = (rows[start : start + _ROWS_IN_CACHE] for start in range(0, len(rows), _ROWS_IN_CACHE))
    return chain.from_iterable(
        run if {list, tuple} >= set(map(type, run)) else map(_settled, run) for run in runs
    )


def _settled(row: Any) -> Any:
    """Copies a row, since a generator may reuse its list, and a group of groupby lasts one step."""
    if isinstance(row, str | bytes | tuple | Mapping) or not isinstance(row, Iterable):
        return row
    return row.tolist() if isinstance(row, np.ndarray) else list(row)
