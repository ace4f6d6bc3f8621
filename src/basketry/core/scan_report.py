"""What a scan learned beside the baskets, so that tasks on a cluster can tell the driver."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass, field


@dataclass
class ScanReport:
    baskets: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    excluded: set[str] = field(default_factory=set)
    """The names in `exclude` that were met."""

    def add(self, other: ScanReport) -> None:
        self.baskets += other.baskets
        self.skipped.update(other.skipped)
        self.excluded |= other.excluded

    def to_json(self) -> str:
        return json.dumps([self.baskets, self.skipped, sorted(self.excluded)], sort_keys=True)

    @classmethod
    def from_json(cls, text: str | bytes) -> ScanReport:
        baskets, skipped, excluded = json.loads(text)
        return cls(baskets, Counter(skipped), set(excluded))
