"""Rows as a person reads them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from basketry.core.names import Item
from basketry.writers.document import Document
from basketry.writers.escaping import json_string, visible


def item_list(items: Iterable[Item]) -> str:
    return ", ".join(map(_spelled, items))


def rows_of(document: Document) -> Iterator[tuple[Any, ...]]:
    """Python values, with each list of items as one readable string."""
    for batch in document.batches:
        columns = [column.to_pylist() for column in batch.columns]
        for row in zip(*columns, strict=True):
            yield tuple(item_list(cell) if isinstance(cell, list) else cell for cell in row)


@lru_cache(maxsize=1 << 16)
def _spelled(item: Item) -> str:
    """In quotes where the name could be taken for two, or for a quoted one."""
    name = str(item)
    unclear = "," in name or name.startswith('"') or visible(name) != name
    return json_string(name) if unclear else name
