"""Gives each basket a hash of its key, for a split with no date, or the key itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from basketry import _kernel
from basketry.model.arrays import HASH_MULTIPLIER
from basketry.model.baskets import KEY, KEY_HASH, PLAIN, Batch, NamedColumn, Reading
from basketry.model.columns import TextColumn
from basketry.model.scan_report import ScanReport
from basketry.model.transform import Needs, Transform


@dataclass(frozen=True)
class Keys(Transform):
    order = 22

    columns: tuple[str, ...] = ()
    hashes: bool = False
    keeps_text: bool = False

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Keys:
        return Keys((), needs.key and not given.get("date"), needs.are_carts)

    def source_columns(self) -> list[NamedColumn]:
        """The reader carries a `basket` only for order lines with no date, and a `key` always."""
        return [NamedColumn("key" if self.keeps_text else "basket", PLAIN)]

    def prepared(self, reading: Reading) -> Keys | None:
        hashes = self.hashes and reading.layout == "lines"
        is_there = reading.keys and set(reading.keys) <= reading.carried.keys()
        is_needed = is_there and (hashes or self.keeps_text)
        return replace(self, columns=reading.keys, hashes=hashes) if is_needed else None

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        parts = list(map(batch.first_cells, self.columns))
        if self.hashes:
            hashes = np.zeros(batch.baskets.size, np.uint64)
            for codes, names in parts:
                hashes = hashes * HASH_MULTIPLIER + _kernel.hash_names(names)[codes]
            batch = batch.with_basket_column(KEY_HASH, hashes)
        return batch.with_basket_column(KEY, _joined(parts)) if self.keeps_text else batch


def _joined(parts: list[TextColumn]) -> TextColumn:
    if len(parts) == 1:
        return parts[0]
    return TextColumn.of(map(", ".join, zip(*(part.to_strings() for part in parts), strict=True)))
