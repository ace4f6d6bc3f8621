"""`keep_rounds`: what each round found, as files of JSON Lines for people to look through."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from basketry.algorithms.grouping import Group
from basketry.core.arrays import Counted, Lists
from basketry.core.errors import OutputError
from basketry.core.items import Items

_OWN_FILE = re.compile(r"round-\d+-[a-z\d-]+\.jsonl")
_ITEMS_AT_ONCE = 1 << 18


class KeptRounds:
    """With no folder it is false, and writes nothing."""

    def __init__(self, folder: Path | None = None) -> None:
        """Removes the files of an earlier run, which would pass for this one's."""
        self._folder = folder
        self._paths: dict[str, Path] = {}
        if folder:
            with self._explained():
                folder.mkdir(parents=True, exist_ok=True)
                for path in folder.iterdir():
                    if _OWN_FILE.fullmatch(path.name):
                        path.unlink()

    def __bool__(self) -> bool:
        return self._folder is not None

    def write(self, name: str, finds: Iterable[Counted | Lists], items: Items) -> None:
        """Itemsets in labels. Those that are only `Lists` have not been counted yet."""
        if self:
            self._write(name, (row for part in finds for row in _rows(part, items)), "w")

    def passing(self, name: str, chunks: Iterable[Counted], items: Items) -> Iterator[Counted]:
        """Writes chunks as they go by."""
        self.write(name, [], items)
        for chunk in chunks:
            if self:
                self._write(name, _rows(chunk, items), "a")
            yield chunk

    def write_items(self, items: Items) -> None:
        """The F-list."""
        singles = Lists.of_equal_length(items.label_of_rank[:, np.newaxis])
        self.write("items", [Counted(*singles, items.counts_by_rank)], items)

    def write_groups(self, groups: list[Group], items: Items) -> None:
        if not self:
            return
        names = [items.python_values[label] for label in items.label_of_rank]
        rows = (
            {"group": number, "load": group.load, "items": [names[s.item] for s in group.shares]}
            for number, group in enumerate(groups)
        )
        self._write("groups", rows, "w")

    def _write(self, name: str, rows: Iterable[dict[str, Any]], mode: str) -> None:
        assert self._folder
        new_path = self._folder / f"round-{len(self._paths) + 1:02}-{name}.jsonl"
        path = self._paths.setdefault(name, new_path)
        with self._explained(), path.open(mode, encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(
                f"Cannot keep the rounds in {self._folder}: {error.strerror or error}. "
                "Give `keep_rounds` a folder that can be written."
            ) from error


def _rows(finds: Counted | Lists, items: Items) -> Iterator[dict[str, Any]]:
    lists = Lists(finds.offsets, finds.items)
    for start, stop in lists.spans(_ITEMS_AT_ONCE):
        itemsets = items.to_tuples(lists.slice(start, stop))
        if isinstance(finds, Counted):
            for itemset, count in zip(itemsets, finds.counts[start:stop].tolist(), strict=True):
                yield {"itemset": itemset, "count": count}
        else:
            yield from ({"itemset": itemset} for itemset in itemsets)
