"""What an engine offers beyond rounds, if it can keep a result on its cluster."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from basketry.baskets.source import BasketSource
from basketry.engines.rounds import Dataset, Engine, Round
from basketry.model.arrays import Array, Block, Blocks
from basketry.system.resources import Resources
from basketry.writers import Format
from basketry.writers.document import Document
from basketry.writers.folder import PartsFolder

DocumentOf = Callable[[Iterable[Block]], Document]
"""Gives the rows in some of a result's blocks, or in none."""


class Parts(NamedTuple):
    """What the tasks write."""

    document_of: DocumentOf
    format: Format
    description: str | None
    """What `load` needs to know of a folder of Parquet. It is written last."""


class SideOutput(tuple[Array, ...]):
    """A block that describes a task's output for the driver, and is no part of that output."""


class Cluster(Engine):
    """An engine that can keep a result's rows after their job has ended, and write them itself."""

    options: Any
    """They open an engine like this one."""
    keeps_results: bool
    """Whether a result for the user stays on the cluster, and not only one within a job."""
    has_quick_rounds: bool
    """Whether a round starts within a second, so that even small steps are worth one."""
    fetch_limit: int
    """A checked result of up to this size comes to the driver."""

    def source_with(
        self, baskets: BasketSource, first: Round
    ) -> tuple[Dataset, list[Block] | None]:
        """Also gives the output of a round with one key, if that could run during the reading."""
        return self.source(baskets), None

    @abstractmethod
    def reopened(self, resources: Resources) -> Cluster:
        """An engine for later work on what this one has kept. The caller closes it."""

    @abstractmethod
    def persist(self, round_: Round, data: Dataset) -> tuple[Dataset, list[Block]]:
        """Runs a round, and gives its output and its side outputs. The caller calls `free`."""

    @abstractmethod
    def dataset_of(self, blocks: list[Block]) -> Dataset:
        """Takes blocks that the driver has. The caller calls `free`."""

    @abstractmethod
    def can_read(self, other: Cluster) -> bool:
        """Whether its rounds can take a dataset that the other has kept."""

    def union(self, one: Dataset, other: Dataset) -> Dataset:
        """The partitions of both. Only an engine with quick rounds is asked."""
        raise NotImplementedError

    @abstractmethod
    def free(self, data: Dataset) -> None: ...

    @abstractmethod
    def fetch(self, data: Dataset, size: int, subject: str) -> Blocks:
        """Brings a dataset of `size` bytes to the driver, or says that `subject` is too large."""

    def to_frame(self, data: Dataset, document_of: DocumentOf, session: Any) -> Any:
        """A Spark DataFrame, if this engine can make one in that session."""
        return None

    @abstractmethod
    def check_folder(self, folder: PartsFolder) -> None:
        """Refuses a place for a folder of parts, before any work is done."""

    @abstractmethod
    def write_parts(self, data: Dataset, parts: Parts, folder: PartsFolder) -> None: ...
