"""A run on Spark: the same steps as any other, but its result stays on the executors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from basketry.algorithms.spread_rules import MakerOf, SpreadRules
from basketry.core.settings import RuleSelection
from basketry.engines.spark.cluster import Cluster
from basketry.engines.spark.datasets import OnDriver
from basketry.engines.spark.folders import check_folder
from basketry.results.base import Result
from basketry.results.held import HeldItemsets, held_result
from basketry.results.holding import Held, hold_chunks, hold_finds
from basketry.results.itemsets import Itemsets
from basketry.results.limits import Limits
from basketry.results.stream import Stream, WhyEmpty
from basketry.runs.run import Run


@dataclass
class HeldStream(Stream[Any, Any]):
    held: Held
    is_held = True

    def gathered(self) -> Any:
        return held_result(self.empty, self.held, self.why_empty)


class SparkRun(Run):
    holds_results = True
    _engine: Cluster

    def check_folder(self, path: str, inputs: Sequence[str], overwrite: bool) -> None:
        check_folder(self._engine.session, path, inputs, overwrite)

    def _stream(self, empty: Result[Any], found: Any, limits: Limits, why: WhyEmpty) -> HeldStream:
        held = hold_finds(self._engine, empty, found, limits)
        return HeldStream(empty, _fetched(held_result(empty, held)), why, held)

    def _rule_maker(
        self, itemsets: Itemsets, wanted: RuleSelection, baskets: Any, maker_of: MakerOf
    ) -> Any:
        if not itemsets._origin.holds_subsets:  # the driver recounts, and so must hold them
            return super()._rule_maker(itemsets, wanted, baskets, maker_of)
        cluster = self._engine
        if isinstance(itemsets, HeldItemsets) and itemsets._held.engine.session is cluster.session:
            held = itemsets._open()
        else:
            held = hold_chunks(cluster, Itemsets(itemsets._origin, []), itemsets._chunks)
        data = held.data
        if isinstance(data, OnDriver):
            data = cluster.placed([block for partition in data.partitions for block in partition()])
        return SpreadRules(
            cluster, data, held.census, wanted.max_consequent, maker_of, self.figures
        )


def _fetched(result: Any) -> Iterator[Any]:
    """For a caller that takes the rows as they come, and so has no result to close."""
    with result:
        yield from result._chunks
