"""What a run measured about itself."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class GroupFigures:
    """One reducer's share of a search."""

    items: int
    estimated_load: float
    """As a fraction of the whole."""
    seconds: float = 0.0


@dataclass
class RoundFigures:
    name: str
    seconds: float = 0.0
    candidates: int | None = None
    finds: int | None = None
    shuffled_bytes: int = 0
    spilled_bytes: int = 0
    groups: list[GroupFigures] = field(default_factory=list)
    job_id: str = ""
    counters: dict[str, int] = field(default_factory=dict)
    """Of the Hadoop job that ran it."""


@dataclass
class Figures:
    algorithm: str
    partitions: int = 1
    rounds: list[RoundFigures] = field(default_factory=list)
