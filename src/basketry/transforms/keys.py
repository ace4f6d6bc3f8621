"""Gives each basket a hash of its key, by which baskets with no date are split."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from basketry import _kernel
from basketry.model.arrays import HASH_MULTIPLIER
from basketry.model.baskets import KEY_HASH, PLAIN, Batch, NamedColumn, Reading
from basketry.model.names import option_names
from basketry.model.scan_report import ScanReport
from basketry.model.transform import Needs, Transform


@dataclass(frozen=True)
class Keys(Transform):
    order = 22

    columns: tuple[str, ...] = ()

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Keys:
        return Keys((PLAIN,)) if needs.key and not given.get("date") else self

    def source_columns(self) -> list[NamedColumn]:
        return [NamedColumn("basket", PLAIN)]

    def prepared(self, reading: Reading) -> Keys | None:
        columns = option_names(reading.choices.get("basket"))
        return Keys(columns) if columns and set(columns) <= reading.carried.keys() else None

    def apply(self, batch: Batch, report: ScanReport) -> Batch:
        hashes = np.zeros(batch.baskets.size, np.uint64)
        for codes, names in map(batch.first_cells, self.columns):
            hashes = hashes * HASH_MULTIPLIER + _kernel.hash_names(names)[codes]
        return batch.with_basket_column(KEY_HASH, hashes)
