"""`SparkEngine`: the options of a job on Spark."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

from basketry.core.errors import OptionError
from basketry.core.resources import Resources, parse_size

if TYPE_CHECKING:
    from basketry.engines.spark.cluster import Cluster


@dataclass(frozen=True)
class SparkEngine:
    """Spark as the `engine`. docs/spark.md says more.

    Args:
        session: Classic or Connect. By default the source's, or the active one, or a new one.
        task_memory: What one task may use, outside the JVM's heap. By default 1GB.
        gather_below: Baskets that take fewer bytes than this, once encoded, are brought to the
            driver, where a round costs no scheduling. With 0 they never are.
        fetch_limit: The most that may pass between the driver and the executors in one piece: a
            result for a method such as `sort`, or baskets that only the driver can read.
    """

    session: Any = None
    _: KW_ONLY
    task_memory: int | str | None = None
    gather_below: int | str = "16MB"
    fetch_limit: int | str = "512MB"

    def __post_init__(self) -> None:
        if self.session is not None and not hasattr(self.session, "createDataFrame"):
            raise OptionError(f"`session` is a SparkSession, not a {type(self.session).__name__}.")
        for option in ("task_memory", "gather_below", "fetch_limit"):
            self._bytes(option)

    def _start(self, resources: Resources) -> Cluster:
        from basketry.engines.spark.cluster import Cluster

        return Cluster(self, resources)

    def _bytes(self, option: str) -> int:
        size = getattr(self, option)
        return 0 if size in (None, 0, "0") else parse_size(option, size)
