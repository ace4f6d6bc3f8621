"""`per`: runs a job on each group's baskets, wherever the engine has brought them together."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np

from basketry import _kernel
from basketry.baskets.regrouping import Regrouping, keys_of_groups, sizes_of_groups
from basketry.baskets.source import BasketSource
from basketry.engines.local import LocalEngine
from basketry.engines.rounds import Task
from basketry.mining.job import Job
from basketry.model.arrays import Block, Blocks, KeyedBlocks, Texts
from basketry.model.baskets import Batch
from basketry.model.columns import Columns
from basketry.model.errors import InputError, LimitError, plural, quoted
from basketry.model.groups import Group
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.kinds import SAVED_KINDS
from basketry.model.notes import Note
from basketry.model.rows import Rows
from basketry.pipeline.itemset_steps import origin_of, start_job
from basketry.pipeline.run import Run
from basketry.results.cluster_store import ClusterStore
from basketry.results.groups import notes_of_groups, rows_in_whole, with_groups
from basketry.results.origin import Origin
from basketry.results.store import LocalStore
from basketry.results.table import ResultTable
from basketry.system.resources import Resources
from basketry.system.spill import BlockStore

GroupJob = Callable[[Run, BasketSource], ResultTable]

_BYTES_WORTH_ALL_THREADS = 1 << 20
_MOST_GROUPS = 100_000
_OF_EACH_GROUP = {"algorithm", "partitions", "max_results", "nlist_without"}


class _About(NamedTuple):
    """What a reducer tells the driver of one group, beside its arrays."""

    number: int
    total: int
    notes: list[dict[str, str]]
    job: str | None = None
    """The kind of its result, if it has one."""
    rare_count: int = 0
    settings: Mapping[str, Any] = {}
    holds_subsets: bool = False
    sorted_by: str | None = None

    def to_block(self, items: Columns, no_rows: Rows) -> Block:
        """It starts with an empty array, unlike a block of rows."""
        text = np.frombuffer(json.dumps(self).encode(), np.uint8)
        return text[:0], text, *items.to_block(), *no_rows.to_block()


@dataclass(frozen=True)
class _Work:
    """All that a reducer needs."""

    regrouping: Regrouping
    job: GroupJob
    method: Mapping[str, Any]
    named: frozenset[str]

    def on(self, threads: int, memory: int, own: tuple[int, BasketSource]) -> Blocks:
        """Searches one group at once, and gives its blocks when they are asked for."""
        number, baskets = own
        (name,) = self.regrouping.names.take(np.array([number])).to_strings()
        with Run.within(self.named, **self.method, threads=threads, memory=memory) as run:
            try:
                table = self.job(run, baskets)
            except InputError as error:  # such as too few baskets to hold any out
                notes = [Note("group_not_searched", str(error)).to_dict()]
                return iter([_About(number, len(baskets), notes).to_block(Columns(), Rows())])
            except LimitError as error:
                size = plural(len(baskets), "basket")
                raise LimitError(f"In the group {quoted(name)}, of {size}: {error}") from None
        origin, items = table.origin, table.origin.items
        labels = self.regrouping.items.labels_of(items.names)
        figures = items.columns.keys() - self.regrouping.items.columns.keys()
        columns = Columns(
            labels=labels, counts=items.counts, **{n: items.columns[n] for n in figures}
        )
        about = _About(
            number,
            origin.total or 0,
            [note.to_dict() for note in origin.notes],
            origin.kind.job,
            items.rare_count,
            origin.settings,
            origin.holds_subsets,
            table.sorted_by,
        )
        rows = (rows_in_whole(number, labels, chunk).to_block() for chunk in table.store.chunks())
        return chain([about.to_block(columns, rows_in_whole(0, labels, origin.no_rows))], rows)


def for_each_group(
    run: Run, baskets: BasketSource, job: GroupJob, named_items: Mapping[str, object]
) -> ResultTable:
    """`named_items` are the job's options that name items. Each must be in some group."""
    run.check_output()
    first, counts = start_job(run, baskets, ItemsetOptions(min_count=1))
    origin = origin_of(run, baskets, first, counts)
    origin.labels_by_option(named_items)
    regrouping = _regrouping(
        baskets, origin, _sizes(first), first.task_room, run.engine.parallelism
    )
    method = {name: getattr(run.method, name) for name in run.named & _OF_EACH_GROUP}
    reducer = partial(_search, _Work(regrouping, job, method, run.named))
    round_ = first.round(
        "search each group", partial(_send, regrouping), reducer, regrouping.key_count
    )
    baskets.expect_last_scan()
    names = regrouping.names.to_strings()
    # An engine with quick rounds keeps its partitions in the order of the keys.
    if (cluster := run.result_cluster) and cluster.has_quick_rounds:
        data = cluster.keep(round_, first.source)
        described = cluster.stream(first.round("describe the groups", _abouts), data)
        origin, sorted_by = _described(origin, names, list(described))
        store = ClusterStore.of_round(cluster, origin, first.round("keep the rows", _rows), data)
        table = run.temporary(ResultTable(origin, store, sorted_by))
        run.limits.check_rows(origin.kind.noun, store.size)
        table = replace(table, store=store.fetched_if_it_fits())
    else:
        table = _gathered(run, origin, names, run.engine.stream(round_, first.source))
    run.remarks.append(f"{quoted(table.origin.settings['per'])} has {plural(len(names), 'group')}.")
    return table


def _gathered(run: Run, origin: Origin, names: list[str], blocks: Blocks) -> ResultTable:
    described: list[Block] = []

    def chunks() -> Iterator[Rows]:
        size = 0
        for block in blocks:
            if _is_about(block):
                described.append(block)
            else:
                yield (rows := Rows.from_block(block))
                run.limits.check_rows(
                    "rules" if "antecedent" in rows else "itemsets", size := size + rows.size
                )

    store = LocalStore(chunks(), origin.room)
    origin, sorted_by = _described(origin, names, described)
    if sorted_by and not isinstance(run.engine, LocalEngine):  # its blocks come in any order
        return ResultTable(origin, store).first(by=sorted_by)
    return ResultTable(origin, store, sorted_by)


def baskets_by_group(run: Run, baskets: BasketSource) -> Iterator[tuple[str, BasketSource]]:
    """Brings each group's baskets together on this machine."""
    baskets.is_shared, memory = True, run.resources.memory // 2
    with Run(vars(run.machine)) as local:
        origin = origin_of(local, baskets, *start_job(local, baskets, ItemsetOptions(min_count=1)))
    regrouping = _regrouping(
        baskets, origin, sizes_of_groups(baskets.scan(run.resources)), memory, 1
    )
    names = regrouping.names.to_strings()
    with closing(BlockStore(memory // 4)) as shuffled:
        for key, block in regrouping.send(baskets.scan(run.resources)):
            shuffled.put(key, block)
        for key in range(regrouping.key_count):
            sources = regrouping.sources(key, shuffled.drain(key), memory)
            yield from ((names[number], source) for number, source in sources)


def _regrouping(
    baskets: BasketSource, origin: Origin, sizes: Mapping[str, int], memory: int, parallelism: int
) -> Regrouping:
    if not sizes:
        raise InputError(f"{baskets.reading.name} has no baskets in any group.")
    if len(sizes) > _MOST_GROUPS:
        raise LimitError(f"`per` gives {len(sizes):,} groups, and the limit is {_MOST_GROUPS:,}.")
    names = Texts.of(sizes)
    order = _kernel.natural_order(names)
    keys = keys_of_groups(np.array(list(sizes.values()))[order], memory, parallelism)
    choices = {name: own for step in baskets.steps for name, own in step.choices().items()}
    choices |= {name: origin.settings[name] for name in origin.settings.keys() & {"currency"}}
    del choices["per"]
    reading = replace(baskets.reading, given={}, notes=())
    return Regrouping(origin.items, names.take(order), keys, reading, choices)


def _sizes(job: Job) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for *names, numbers in job.engine.stream(job.round("count groups", _measure), job.source):
        sizes.update(dict(zip(Texts(*names).to_strings(), numbers.tolist(), strict=True)))
    return sizes


def _measure(task: Task, batches: Iterator[Batch | Block]) -> KeyedBlocks:
    sizes = sizes_of_groups(map(Batch.of, batches))
    yield 0, (*Texts.of(sizes), np.array(list(sizes.values()), np.int64))


def _send(regrouping: Regrouping, task: Task, batches: Iterator[Batch | Block]) -> KeyedBlocks:
    return regrouping.send(map(Batch.of, batches))


def _search(work: _Work, task: Task, blocks: Blocks) -> Blocks:
    sources = work.regrouping.sources(task.number, blocks, task.resources.memory)
    return chain.from_iterable(_side_by_side(work, sources, task.resources))


def _is_about(block: Block) -> bool:
    return not len(block[0])


def _abouts(task: Task, blocks: Blocks) -> KeyedBlocks:
    return ((0, block) for block in blocks if _is_about(block))


def _rows(task: Task, blocks: Blocks) -> KeyedBlocks:
    return ((0, block) for block in blocks if not _is_about(block))


def _side_by_side(
    work: _Work, sources: Iterable[tuple[int, BasketSource]], resources: Resources
) -> Iterator[Blocks]:
    """Small groups get a thread each, and a large one gets them all."""
    threads, memory = resources.threads, resources.memory
    for is_large, own in groupby(
        sources, lambda own: own[1].reading.size > _BYTES_WORTH_ALL_THREADS
    ):
        if is_large:
            yield from map(partial(work.on, threads, memory), own)
        else:
            yield from resources.map(partial(work.on, 1, memory // threads), own)


def _described(origin: Origin, names: list[str], blocks: list[Block]) -> tuple[Origin, str | None]:
    """The origin of the whole result, and the column that each group's rows are in the order of."""
    per, sorted_by = origin.settings["per"], None
    groups: list[Group] = []
    notes: list[tuple[str, Note]] = []
    found = ((_About(*json.loads(text.tobytes())), iter(arrays)) for _, text, *arrays in blocks)
    for about, arrays in sorted(found, key=lambda own: own[0].number):
        name = names[about.number]
        notes += [(name, Note(**note)) for note in about.notes]
        if about.job is None:
            groups.append(Group(name, about.total))
            continue
        columns, kind, sorted_by = (
            Columns.from_block(arrays),
            SAVED_KINDS[about.job],
            about.sorted_by,
        )
        items = columns.pop("labels"), columns.pop("counts"), about.rare_count, columns
        groups.append(Group(name, about.total, *items, about.settings))
        no_rows = Rows.from_block(arrays)
        origin = replace(origin, kind=kind, no_rows=no_rows, holds_subsets=about.holds_subsets)
    if "group" not in origin.no_rows:
        raise InputError(f"In the group {quoted(notes[0][0])}: {notes[0][1]}")
    return with_groups(origin, groups, per).with_notes(
        notes_of_groups(notes, origin.notes)
    ), sorted_by
