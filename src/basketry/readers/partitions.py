"""Opens files in folders named like `store=1`, whose names are columns of the source.

The files are first opened as they would be in any folder. A partition column then joins them where
an option names it, in a `table`, and where it is the key that order lines lack.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from basketry.model.arrays import Texts
from basketry.model.baskets import Batch
from basketry.model.columns import Columns, TextColumn
from basketry.model.errors import InputError, OptionError
from basketry.model.names import option_names, tidy_name
from basketry.model.options import declared
from basketry.readers.cells import Column
from basketry.readers.detect.plan import Plan
from basketry.readers.detect.words import role_of
from basketry.readers.files import InputFile
from basketry.readers.formats.column_tasks import ColumnTaskReader, make_parquet_reader
from basketry.readers.formats.columns import plan_columns, sample_rows
from basketry.readers.formats.text_tasks import TextTaskReader
from basketry.readers.options import ReadOptions
from basketry.readers.partition_values import PartitionValues, note_on_repeats, partition_of
from basketry.readers.table import OpenedSource, Scan, Table
from basketry.system.resources import Resources

Opener = Callable[[Sequence[InputFile], ReadOptions], OpenedSource]

_COLUMN_OPTIONS = [n for n, own in declared(ReadOptions).items() if own.kind.metavar == "COLUMN"]
_ROLES = ("basket", "item", "quantity")
_MEMORY_FOR_A_SAMPLE = 48 << 20


class PartitionedFiles:
    def __init__(
        self,
        name: str,
        files: Sequence[InputFile],
        open_files: Opener,
    ) -> None:
        self._name, self._files, self._open = name, files, open_files
        partitions = [partition_of(file.path or file.name) for file in files]
        columns = dict.fromkeys(column for partition in partitions for column in partition)
        self._values = {column: [own.get(column, "") for own in partitions] for column in columns}
        self._varying = [column for column in columns if len(set(self._values[column])) > 1]

    def open(self, options: ReadOptions) -> OpenedSource:
        known = {column.casefold() for column in self._values}
        there = tuple(pair for pair in options.carried_if_there if pair[1].casefold() in known)
        options = replace(options, carried=options.carried + there)
        asked = {name.casefold() for name in options.named_columns}
        named = [column for column in self._values if column.casefold() in asked]
        try:
            source = self._open(self._files, options)
        except (InputError, OptionError):
            if named:
                return self._open_with(named, options)
            with suppress(InputError, OptionError):
                if keyed := self._open_by_folder_key(options):
                    return keyed
            raise
        if options.layout == "table" and self._added(source, self._varying):
            return self._planned_anew(source, self._varying, options)
        roles = set(map(role_of, source.plan.columns))
        if "item" in roles and "key" not in roles and source.plan.item is None:
            source = self._open_by_folder_key(options) or source
        return self._with_note(source, options)

    def _open_by_folder_key(self, options: ReadOptions) -> OpenedSource | None:
        """Opens files of products in folders such as `order=1`."""
        keys = [column for column in self._varying if role_of(column) == "key"]
        if len(keys) != 1 or options.basket or options.layout not in (None, "lines"):
            return None
        return self._open_with(keys, replace(options, basket=tuple(keys), layout="lines"))

    def _open_with(self, named: list[str], options: ReadOptions) -> OpenedSource:
        own = _without(options, named)
        if options.layout == "table":
            return self._planned_anew(self._open(self._files, own), named + self._varying, options)
        if all(getattr(own, role) == getattr(options, role) for role in _ROLES):
            with suppress(InputError, OptionError):
                return self._with_carried(self._open(self._files, own), named, own, options)
        # As a table, a file gives all its columns, with no role for any.
        names = tuple(("basket", name) for name in own.named_columns)
        as_table = replace(_without(own, own.named_columns), layout="table", carried=names)
        source = self._planned_anew(self._open(self._files, as_table), named, options)
        return self._with_note(source, options)

    def _planned_anew(
        self, source: OpenedSource, columns: list[str], options: ReadOptions
    ) -> OpenedSource:
        added = self._added(source, columns)
        labels, values = [*source.plan.columns, *added], self._partition_values(source, added)
        assert source.table
        first = _first_piece(values.added_to(source.table), range(len(labels)))
        cells = [column[: sample_rows(len(labels))] for column in first]
        is_text = "header" in source.choices
        plan = plan_columns(
            self._name, labels, cells, replace(options, sep=None) if is_text else options
        )
        plan = replace(plan, header_row=source.plan.header_row)
        return self._with_columns(source, plan, values, options)

    def _with_carried(
        self, source: OpenedSource, named: list[str], own: ReadOptions, options: ReadOptions
    ) -> OpenedSource:
        """Adds columns that only transforms use, and so leaves the layout as it is."""
        added, plan = self._added(source, named), source.plan
        labels, values = [*plan.columns, *added], self._partition_values(source, added)
        position_of = {label.casefold(): at for at, label in enumerate(labels)}
        carried = plan.carried | {
            name: plan.carried[name] if name in plan.carried else position_of[name.casefold()]
            for _, name in options.carried
        }
        no_items = range(len(plan.columns), len(labels)) if plan.item is None else ()
        plan = replace(plan, columns=labels, dropped=(*plan.dropped, *no_items), carried=carried)
        if source.table is None:
            chosen = {
                key: source.choices[key] for key in ("sep", "header") if key in source.choices
            }
            opener = partial(_reopen, self._open, replace(own, **chosen), plan)
            scanner = partial(_scan_by_folder, self._files, opener, values, carried)
            return replace(source, plan=plan, scanner=scanner, make_task_reader=None)
        return self._with_note(self._with_columns(source, plan, values, options), options)

    def _added(self, source: OpenedSource, columns: Iterable[str]) -> list[str]:
        """Some programs write a partition column into the files too."""
        own = {column.casefold() for column in source.plan.columns}
        return [column for column in dict.fromkeys(columns) if column.casefold() not in own]

    def _partition_values(self, source: OpenedSource, added: list[str]) -> PartitionValues:
        values = {
            name: tuple(self._values[column][at] for column in added)
            for at, file in enumerate(self._files)
            for name in (file.name, file.path or file.name)
        }
        return PartitionValues(len(source.plan.columns), values)

    def _with_columns(
        self, source: OpenedSource, plan: Plan, values: PartitionValues, options: ReadOptions
    ) -> OpenedSource:
        assert source.table
        make_task_reader: Any = None
        if source.make_task_reader and "header" in source.choices:
            make_task_reader = partial(_text_reader, source.make_task_reader, plan, options, values)
        elif source.make_task_reader:
            columns = ColumnTaskReader(self._name, plan, options)
            make_task_reader = partial(make_parquet_reader, self._files, columns, values)
        table = values.added_to(source.table)
        return replace(source, plan=plan, table=table, make_task_reader=make_task_reader)

    def _with_note(self, source: OpenedSource, options: ReadOptions) -> OpenedSource:
        """Says so where the starts of two folders have a basket's key in common."""
        plan = source.plan
        keys = [plan.columns[at] for at in plan.keys]
        if not plan.needs_grouping or {*map(str.casefold, keys)} & {
            *map(str.casefold, self._varying)
        }:
            return source
        as_table = replace(
            _without(options, options.named_columns),
            layout="table",
            carried=tuple(("basket", key) for key in keys),
            **{key: source.choices[key] for key in ("sep", "header") if key in source.choices},
        )
        for column in self._varying:
            first_files = dict(zip(self._values[column][::-1], self._files[::-1], strict=True))
            files = [first_files[value] for value in dict.fromkeys(self._values[column])]
            starts = (self._first_keys(file, as_table) for file in files)
            if note := note_on_repeats(keys, column, starts):
                return replace(source, notes=(*source.notes, note))
        return source

    def _first_keys(self, file: InputFile, as_table: ReadOptions) -> Sequence[Column]:
        try:
            source = self._open([file], as_table)
            assert source.table
            return _first_piece(source.table, list(source.plan.carried.values()))
        except (InputError, OptionError):  # if anything is wrong with it, the scan will say so
            return []


def _without(options: ReadOptions, columns: Iterable[str]) -> ReadOptions:
    unwanted = {column.casefold() for column in columns}
    changes: dict[str, Any] = {}
    for option in _COLUMN_OPTIONS:
        given = getattr(options, option)
        kept = tuple(name for name in option_names(given) if name.casefold() not in unwanted)
        changes[option] = kept if isinstance(given, tuple) else next(iter(kept), None)
    carried = tuple(pair for pair in options.carried if pair[1].casefold() not in unwanted)
    return replace(options, carried=carried, **changes)


def _first_piece(table: Table, wanted: Sequence[int]) -> Sequence[Column]:
    pieces = (load().columns for load in table(wanted, Resources(1, _MEMORY_FOR_A_SAMPLE)))
    return next((columns for columns in pieces if len(columns[0])), [[] for _ in wanted])


def _text_reader(
    make: Callable[[], object], plan: Plan, options: ReadOptions, values: PartitionValues
) -> TextTaskReader | None:
    reader = make()
    if not isinstance(reader, TextTaskReader):
        return None
    return replace(reader, plan=plan, options=options, partition_values=values)


def _reopen(
    open_files: Opener, options: ReadOptions, plan: Plan, files: Sequence[InputFile]
) -> OpenedSource:
    source = open_files(files, options)
    if source.scanner is None or source.plan.keys != plan.keys:
        raise InputError(f"{files[0].name} is not laid out like the first file. Give `layout`.")
    return source


def _scan_by_folder(
    files: Sequence[InputFile],
    open_files: Callable[[Sequence[InputFile]], OpenedSource],
    values: PartitionValues,
    carried: dict[str, int],
    scan: Scan,
) -> Iterator[Batch]:
    """Text with a basket on each line has no columns, and its batches name no file."""
    for _, group in groupby(files, lambda file: values.values[file.name]):
        own = list(group)
        cells = {n: Texts.of([tidy_name(values.of(own[0].name, at))]) for n, at in carried.items()}
        source = open_files(own)
        assert source.scanner
        for batch in source.scanner(replace(scan, plan=source.plan)):
            codes = np.zeros(batch.baskets.size, np.int32)
            columns = Columns({name: TextColumn(codes, value) for name, value in cells.items()})
            yield replace(batch, basket_columns=columns)
