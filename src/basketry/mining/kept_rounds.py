"""`keep_rounds`: what each round found, as files of JSON Lines for people to look through."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from basketry.model.errors import OutputError, cannot
from basketry.model.items import Items
from basketry.model.rows import Rows
from basketry.system.paths import is_uri, locate_uri, without_secrets

_OWN_NAME = re.compile(r"round-\d+-[a-z\d-]+")
_ITEMS_AT_ONCE = 1 << 18
_LINES_AT_ONCE = 1 << 14


class _Files:
    """A local folder with a file for each round."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder)
        self._folder.mkdir(parents=True, exist_ok=True)
        for path in self._folder.glob("*.jsonl"):
            if _OWN_NAME.fullmatch(path.stem):
                path.unlink()

    def start(self, name: str) -> None:
        (self._folder / f"{name}.jsonl").write_bytes(b"")

    def appending(self, name: str) -> AbstractContextManager[IO[bytes]]:
        return (self._folder / f"{name}.jsonl").open("ab")


class _Folders:
    """A folder of parts for each round, as Hadoop's own jobs leave them."""

    def __init__(self, uri: str) -> None:
        from pyarrow.fs import FileSelector

        self._files, self._folder = locate_uri(uri.rstrip("/"))
        self._parts: dict[str, int] = {}
        self._files.create_dir(self._folder)
        for found in self._files.get_file_info(FileSelector(self._folder)):
            if _OWN_NAME.fullmatch(found.base_name) and not found.is_file:
                self._files.delete_dir(found.path)

    def start(self, name: str) -> None:
        if name in self._parts:
            self._files.delete_dir(f"{self._folder}/{name}")
        self._files.create_dir(f"{self._folder}/{name}")
        self._parts[name] = 0

    def appending(self, name: str) -> AbstractContextManager[IO[bytes]]:
        self._parts[name] += 1
        path = f"{self._folder}/{name}/part-{self._parts[name] - 1:05}.jsonl"
        stream: AbstractContextManager[IO[bytes]] = self._files.open_output_stream(path)
        return stream


class KeptRounds:
    """With no folder it is false, and writes nothing."""

    def __init__(self, folder: str | None = None) -> None:
        """Removes the rounds of an earlier run, which would pass for this one's."""
        self._folder = folder
        self._names: dict[str, str] = {}
        if folder:
            with self._explained():
                self._place = _Folders(folder) if is_uri(folder) else _Files(folder)

    def __bool__(self) -> bool:
        return bool(self._folder)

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
        if self:
            with self._explained(), self._place.appending(self._names[name]) as file:
                lines = (f"{json.dumps(row, ensure_ascii=False)}\n" for row in records)
                while text := "".join(islice(lines, _LINES_AT_ONCE)):
                    file.write(text.encode())

    def restart(self, name: str) -> None:
        """Starts a round with nothing in it, since a search may be run twice."""
        if self:
            numbered = self._names.setdefault(name, f"round-{len(self._names) + 1:02}-{name}")
            with self._explained():
                self._place.start(numbered)

    def _explained(self) -> AbstractContextManager[None]:
        advice = "Give `keep_rounds` a folder that can be written."
        return cannot(
            f"keep the rounds in {without_secrets(str(self._folder))}", OutputError, advice
        )


def _records(rows: Rows, items: Items) -> Iterator[dict[str, Any]]:
    for start, stop in rows.itemsets.spans(_ITEMS_AT_ONCE):
        itemsets = items.to_tuples(rows.itemsets.slice(start, stop))
        if "count" in rows:
            for itemset, count in zip(itemsets, rows.counts[start:stop].tolist(), strict=True):
                yield {"itemset": itemset, "count": count}
        else:
            yield from ({"itemset": itemset} for itemset in itemsets)
