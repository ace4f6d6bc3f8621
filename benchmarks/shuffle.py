"""How the shuffle of `auto` grows with its groups, on the generated baskets of the Spark benchmark.

It runs on one thread of the local engine, whose mappers and reducers are those of the clusters.
"""

from __future__ import annotations

import basketry as bk
from basketry.algorithms.auto import balanced_groups
from basketry.algorithms.routes import Routes
from basketry.core.resources import format_size
from basketry.core.settings import Method, Selection
from basketry.runs import open_run
from benchmarks.harness import machine, print_table

_BASKETS = 5_000_000
_SUPPORT = "1%"
_GROUPS = (2, 16, 64, 256)


def row_of(baskets: bk.Baskets, groups: int) -> list[str]:
    found = bk.mine(baskets, min_support=_SUPPORT, partitions=groups, threads=1)
    search = found.figures.rounds[-1]
    seconds = [group.seconds for group in search.groups]
    with open_run(Method()) as run:
        job, _ = run.start(baskets, Selection.of(min_support=_SUPPORT))
        largest = Routes.to(balanced_groups(job)(groups), job).largest_input(job)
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
