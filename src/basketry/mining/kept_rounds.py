"""`keep_rounds`: what each round found, as files of JSON Lines for people to look through."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from basketry.model.errors import OutputError, cannot
from basketry.model.items import Items
from basketry.model.rows import Rows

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

    def write(self, name: str, chunks: Iterable[Rows], items: Items) -> None:
        """Writes the itemsets of a round. Candidates have no column of counts."""
        if self:
            deque(self.passing(name, chunks, items), 0)

    def passing(self, name: str, chunks: Iterable[Rows], items: Items) -> Iterator[Rows]:
        """Writes itemsets as they go by."""
        self.restart(name)
        for rows in chunks:
            self.add(name, _records(rows, items))
            yield rows

    def add(self, name: str, records: Iterable[dict[str, Any]]) -> None:
        if self._folder is None:
            return
        new_path = self._folder / f"round-{len(self._paths) + 1:02}-{name}.jsonl"
        with self._explained(), self._paths.setdefault(name, new_path).open("ab") as file:
            file.writelines(f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in records)

    def restart(self, name: str) -> None:
        """Empties a round's file, since a search may be run twice."""
        if name in self._paths:
            self._paths[name].unlink(missing_ok=True)
        self.add(name, [])

    def _explained(self) -> AbstractContextManager[None]:
        advice = "Give `keep_rounds` a folder that can be written."
        return cannot(f"keep the rounds in {self._folder}", OutputError, advice)


def _records(rows: Rows, items: Items) -> Iterator[dict[str, Any]]:
    for start, stop in rows.itemsets.spans(_ITEMS_AT_ONCE):
        itemsets = items.to_tuples(rows.itemsets.slice(start, stop))
        if "count" in rows:
            for itemset, count in zip(itemsets, rows.counts[start:stop].tolist(), strict=True):
                yield {"itemset": itemset, "count": count}
        else:
            yield from ({"itemset": itemset} for itemset in itemsets)
