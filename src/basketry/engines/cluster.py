"""What an engine offers beyond rounds, if it can keep a result on its cluster."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from basketry.engines.rounds import Dataset, Engine, Round
from basketry.model.arrays import Array, Block, Blocks

ToBatches = Callable[[Blocks], Iterator[pa.RecordBatch]]
ToText = Callable[[Blocks], Iterator[bytes]]
"""Gives the text of one part, in pieces of whole lines."""


class PartsFolder(NamedTuple):
    """Where the tasks write a result, each a part."""

    path: str
    inputs: Sequence[str]
    overwrite: bool


class SideOutput(tuple[Array, ...]):
    """A block that describes a task's output for the driver, and is no part of that output."""


class Cluster(Engine):
    """An engine that can keep a result's rows after their job has ended, and write them itself."""

    options: Any
    """They open this engine again."""

    @abstractmethod
    def persist(self, round_: Round, data: Dataset) -> tuple[Dataset, list[Block]]:
        """Runs a round, and gives its output and its side outputs. The caller calls `free`."""

    @abstractmethod
    def dataset_of(self, blocks: list[Block]) -> Dataset:
        """Takes blocks that the driver has. They move to the cluster when a round needs that."""

    @abstractmethod
    def can_read(self, other: Any) -> bool:
        """Whether its rounds can take a dataset that an engine with those options has kept."""

    @abstractmethod
    def free(self, data: Dataset) -> None: ...

    @abstractmethod
    def fetch(self, data: Dataset, size: int, subject: str) -> list[Block]:
        """Brings a dataset of `size` bytes to the driver, or says that `subject` is too large."""

    @abstractmethod
    def to_frame(self, data: Dataset, to_batches: ToBatches, schema: pa.Schema) -> Any:
        """The cluster's own kind of table."""

    @abstractmethod
    def check_folder(self, folder: PartsFolder) -> None:
        """Refuses a place for a folder of parts, before any work is done."""

    @abstractmethod
    def write_parquet(self, frame: Any, folder: PartsFolder, description: str) -> None: ...

    @abstractmethod
    def write_text(self, data: Dataset, to_text: ToText, folder: PartsFolder) -> None: ...
