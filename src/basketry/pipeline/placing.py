"""Puts baskets on a job's engine. The halves of a split are made there, where that is possible."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

from basketry.baskets.source import BasketSource
from basketry.baskets.split import (
    Half,
    Holdout,
    check_can_split,
    goes_by_position,
    keys_of,
    one_side,
    split,
)
from basketry.engines.cluster import Cluster
from basketry.engines.rounds import Dataset, Engine, Round, Task
from basketry.engines.surveys import survey_of, with_positions
from basketry.model.arrays import Block, KeyedBlocks
from basketry.model.baskets import Batch
from basketry.model.figures import RoundFigures
from basketry.model.survey import Survey
from basketry.results.cluster_store import ClusterStore
from basketry.results.persisted import FETCHED_IN_MEMORY
from basketry.results.table import ResultTable
from basketry.system.resources import Resources
from basketry.system.spill import BlockStore

_RULE_BYTES_PER_SHARE = 256 << 20


def can_work_in_place(engine: Engine, baskets: BasketSource, *, needs_positions: bool) -> bool:
    """Executors do not know the order of a file's lines, but a DataFrame's is their own."""
    is_quick = isinstance(engine, Cluster) and engine.has_quick_rounds
    return is_quick and not (needs_positions and baskets.engine is None)


def has_many_rules(table: ResultTable) -> bool:
    """Whether they stay on the executors, and the baskets go to them. Those with gains are few."""
    if not isinstance(table.store, ClusterStore) or table.origin.kind.has_gains:
        return False
    kept = table.store.persisted
    return kept.cluster.has_quick_rounds and (
        kept.nbytes > FETCHED_IN_MEMORY or not kept.fits_driver
    )


def shares_of_rules(engine: Engine, table: ResultTable) -> int:
    """How many tasks share out the rules, or 0 if they come to the driver."""
    if not (has_many_rules(table) and isinstance(engine, Cluster)):
        return 0
    assert isinstance(table.store, ClusterStore)
    kept = table.store.persisted
    return engine.can_read(kept.cluster) * max(
        engine.parallelism, kept.nbytes // _RULE_BYTES_PER_SHARE
    )


class Placer:
    """Reads a source that is split only once, for both of its halves."""

    def __init__(self, engine: Engine, resources: Resources) -> None:
        self._engine, self._resources = engine, resources
        self._wholes: dict[BasketSource, Dataset] = {}

    def source(self, baskets: BasketSource) -> Dataset:
        if not (isinstance(baskets, Half) and self._splits_in_place(baskets.whole)):
            return self._engine.source(baskets)
        whole = self._whole(baskets.whole)
        baskets.follow_whole()
        baskets.reading = replace(baskets.reading, size=baskets.whole.reading.size)
        mapper = partial(_take_side, baskets.start, baskets.is_later)
        return self._engine.keep(Round(RoundFigures("split"), mapper), whole)

    def source_with(
        self, baskets: BasketSource, first: Round
    ) -> tuple[Dataset, list[Block] | None]:
        """As `Cluster.source_with`, on any engine."""
        if isinstance(self._engine, Cluster) and not isinstance(baskets, Half):
            return self._engine.source_with(baskets, first)
        return self.source(baskets), None

    def split(self, whole: BasketSource, holdout: Holdout) -> tuple[Half, Half]:
        check_can_split(whole, holdout)
        if self._splits_in_place(whole):
            survey = survey_of(self._engine, self._whole(whole))
            return split(whole, holdout, survey.through(keys_of))
        whole.is_shared = True
        with closing(BlockStore(self._resources.memory // 8)) as spool:
            for keys in keys_of(whole.scan(self._resources)):
                spool.put(0, (keys,))
            return split(whole, holdout, Survey.of(lambda: (keys for (keys,) in spool.read(0))))

    def _splits_in_place(self, whole: BasketSource) -> bool:
        return can_work_in_place(self._engine, whole, needs_positions=goes_by_position(whole))

    def _whole(self, whole: BasketSource) -> Dataset:
        if whole not in self._wholes:
            data = self.source(whole)
            is_numbered = goes_by_position(whole)
            self._wholes[whole] = with_positions(self._engine, data) if is_numbered else data
        return self._wholes[whole]


def _take_side(
    start: int, is_later: bool, task: Task, batches: Iterator[Batch | Block]
) -> KeyedBlocks:
    return ((0, own.to_block()) for own in one_side(start, is_later, map(Batch.of, batches)))
