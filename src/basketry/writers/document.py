"""What a writer is given."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from basketry.core.items import Items


@dataclass(frozen=True)
class Document:
    kind: str
    """`itemsets`, `rules`, or the name of some plain table."""
    schema: pa.Schema
    batches: Iterable[pa.RecordBatch]
    """May be read only once."""
    rows: int | None
    """In the whole result, of which the batches may be the start. None while it is being found."""
    total: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    items: Items | None = None
    holds_subsets: bool = False
    threads: int | None = None
