"""What a writer is given."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from basketry.model.items import Items
from basketry.model.rows import ColumnFormat


@dataclass(frozen=True)
class Document:
    kind: str
    """`itemsets`, `rules`, or the name of some plain table."""
    schema: pa.Schema
    batches: Iterable[pa.RecordBatch]
    """The rows, which may be read only once."""
    rows: int | None
    """The number of rows in the whole result, or None while that is still being found."""
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    total: int | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    items: Items | None = None
    holds_subsets: bool = False
    threads: int | None = None
    read_options: Mapping[str, Any] = field(default_factory=dict)
    batch_size: int = 1 << 16
    """The most rows in a batch, which follows from the memory at hand."""
    ranked_by: str | None = None
    """The column that the rows are in the order of, if that is known."""

    @property
    def has_gains(self) -> bool:
        return "gain" in self.schema.names

    def format_of(self, column: str) -> ColumnFormat:
        return self.formats.get(column, ColumnFormat())
