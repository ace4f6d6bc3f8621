"""What a run measured about itself."""

from dataclasses import dataclass, field


@dataclass
class GroupFigures:
    """The size and time of one group of items, which one reducer searches."""

    items: int
    estimated_load: float
    """The group's expected share of the whole search."""
    seconds: float = 0.0


@dataclass
class RoundFigures:
    """The time and size of one round of map and reduce."""

    name: str
    seconds: float = 0.0
    candidates: int | None = None
    finds: int | None = None
    """The number of items, itemsets or rules that the round found."""
    shuffled_bytes: int = 0
    spilled_bytes: int = 0
    groups: list[GroupFigures] = field(default_factory=list)
    job_id: str = ""
    counters: dict[str, int] = field(default_factory=dict)
    """The counters of the cluster's job that ran the round."""


@dataclass
class Figures:
    """The algorithm of a run, and its rounds in order."""

    algorithm: str
    partitions: int = 1
    rounds: list[RoundFigures] = field(default_factory=list)


def add_round(figures: Figures, name: str) -> RoundFigures:
    figures.rounds.append(RoundFigures(name))
    return figures.rounds[-1]
