"""How the shuffle of `auto` grows with its groups, on the generated baskets of the Spark benchmark.

It runs on one thread of the local engine, whose mappers and reducers are those of the clusters.
"""

from __future__ import annotations

import basketry as bk
from basketry.api.front import inner_of
from basketry.mining.pfp.grouping import GroupList
from basketry.mining.pfp.sizing import largest_shard
from basketry.mining.pfp.variants import balanced_groups
from basketry.model.errors import format_size
from basketry.model.itemset_options import ItemsetOptions
from basketry.model.options import checked
from basketry.pipeline.itemset_steps import start_job
from basketry.pipeline.run import Run
from benchmarks.harness import machine, print_table

_BASKETS = 5_000_000
_SUPPORT = "1%"
_GROUPS = (2, 16, 64, 256)


def row_of(baskets: bk.Baskets, groups: int) -> list[str]:
    found = bk.mine(baskets, min_support=_SUPPORT, partitions=groups, threads=1)
    search = found.figures.rounds[-1]
    seconds = [group.seconds for group in search.groups]
    with Run({}) as run:
        job, _ = start_job(
            run, inner_of(baskets), checked(ItemsetOptions, {"min_support": _SUPPORT})
        )
        largest = largest_shard(GroupList.of(balanced_groups(job)(groups), job), job)
    return [
        str(groups),
        format_size(search.shuffled_bytes),
        f"{largest / 1e6:.1f} million",
        *(f"{time:.2f} s" for time in (search.seconds - sum(seconds), sum(seconds), max(seconds))),
    ]


def main() -> None:
    print(machine(), end="\n\n")
    baskets = bk.generate(baskets=_BASKETS)
    header = [
        "groups",
        "shuffled",
        "entries of the largest",
        "mapping",
        "searching",
        "slowest group",
    ]
    print_table(header, (row_of(baskets, groups) for groups in _GROUPS))


if __name__ == "__main__":
    main()
