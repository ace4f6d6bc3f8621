"""A result of `per` as one table, and as the plain results of its groups."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from basketry.model.arrays import NO_ITEM, Int32s, KeyedBlocks, Lists
from basketry.model.errors import plural, quoted
from basketry.model.groups import Group
from basketry.model.notes import Note
from basketry.model.rows import Rows
from basketry.results.origin import Origin
from basketry.results.store import LocalStore, RowStore
from basketry.system.spill import BlockStore


def origin_of_group(origin: Origin, group: Group) -> Origin:
    settings = {name: value for name, value in origin.settings.items() if name != "per"}
    return replace(
        origin,
        no_rows=Rows({name: own for name, own in origin.no_rows.items() if name != "group"}),
        items=group.items(origin.items),
        total=group.total,
        settings=settings | dict(group.settings),
        groups=(),
    )


def stores_of_groups(origin: Origin, store: RowStore) -> Iterator[tuple[Origin, RowStore]]:
    """Each group's own origin and rows, in the order of the groups."""
    waiting = BlockStore(origin.room)
    for number, block in _by_group(store.chunks()):
        waiting.put(number, block)
    for number, group in enumerate(origin.groups):
        own = origin_of_group(origin, group)
        label_in_group = np.full(len(origin.items), NO_ITEM, np.int32)
        label_in_group[group.labels] = np.arange(len(group.labels))
        chunks = (relabelled(Rows.from_block(b), label_in_group) for b in waiting.drain(number))
        yield own, LocalStore(chunks, origin.room)


def rows_in_whole(number: int, labels: Int32s, rows: Rows) -> Rows:
    return Rows({"group": np.full(rows.size, number, np.int32)} | relabelled(rows, labels))


def relabelled(rows: Rows, labels: Int32s) -> Rows:
    return Rows(
        {name: own.recode(labels) if isinstance(own, Lists) else own for name, own in rows.items()}
    )


def with_groups(origin: Origin, groups: Sequence[Group], per: str) -> Origin:
    """Takes groups with all their settings. Those on which they agree become the result's."""
    searched = [group.settings for group in groups if group.settings] or [origin.settings]
    common = {
        name: value
        for name, value in searched[0].items()
        if all(name in own and own[name] == value for own in searched)
    }
    own = (_without(group, common) for group in groups)
    if days := [day for settings in searched for day in settings.get("period", ())]:
        common["period"] = [min(days), max(days)]
    if charges := {name for settings in searched for name in settings.get("charges", ())}:
        common["charges"] = sorted(charges)
    return replace(origin, groups=tuple(own), settings=common | {"per": per})


def notes_of_groups(notes: Iterable[tuple[str, Note]], known: Iterable[Note]) -> list[Note]:
    """One note for each code, which names the first group that had it."""
    by_code: dict[str, list[tuple[str, Note]]] = defaultdict(list)
    told = set(known)
    for name, note in notes:
        if note not in told:
            by_code[note.code].append((name, note))
    return [
        Note(code, f"In {_some_groups(first, len(dict(own)))}: {note}")
        for code, own in by_code.items()
        for first, note in own[:1]
    ]


def changed_by_group(
    origin: Origin,
    store: RowStore,
    change: Callable[[str, Origin, RowStore], tuple[Origin, RowStore]],
) -> tuple[Origin, RowStore]:
    """Applies a change to the plain result of each group, and joins what it gives."""
    groups: list[Group] = []
    notes: list[tuple[str, Note]] = []
    last = origin_of_group(origin, origin.groups[0])

    def chunks() -> Iterator[Rows]:
        nonlocal last
        for before, own in zip(origin.groups, stores_of_groups(origin, store), strict=True):
            if not len(before.labels):  # it has no items, and so no rows
                groups.append(before)
                continue
            last, rows = change(before.name, *own)
            number, group = len(groups), replace(before, settings=last.settings)
            groups.append(group)
            notes.extend((group.name, note) for note in last.notes)
            yield from (rows_in_whole(number, group.labels, chunk) for chunk in rows.chunks())

    changed = LocalStore(chunks(), origin.room)
    whole = replace(
        origin,
        kind=last.kind,
        no_rows=rows_in_whole(0, groups[-1].labels, last.no_rows),
        holds_subsets=last.holds_subsets,
        files=last.files,
    )
    whole = with_groups(whole, groups, origin.settings["per"])
    return whole.with_notes(notes_of_groups(notes, origin.notes)), changed


def _by_group(chunks: Iterable[Rows]) -> KeyedBlocks:
    for rows in chunks:
        numbers = rows.pop("group")
        order = np.argsort(numbers, kind="stable")
        for positions in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
            yield int(numbers[positions[0]]), rows.take(positions).to_block()


def _without(group: Group, common: Mapping[str, Any]) -> Group:
    return replace(group, settings={n: v for n, v in group.settings.items() if n not in common})


def _some_groups(first: str, count: int) -> str:
    if count == 1:
        return f"the group {quoted(first)}"
    return f"{plural(count, 'group')}, such as {quoted(first)}"
