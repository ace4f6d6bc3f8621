"""basketry beside pyfim, on a folder of FIMI files.

basketry is timed from the file's path to the result, warm, on all cores. For pyfim only the call is
timed, on lists that are ready, and the faster of `fpgrowth` and `eclat` counts.
"""

from __future__ import annotations

import argparse
import csv
import os
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import Measurement, machine, measure, measure_within, print_table

JOBS = ("count", "list", "closed", "maximal", "rules")
_TARGETS = {"closed": "c", "maximal": "m", "rules": "r"}
_RULE_SETS = ("retail", "T10I4D100K", "connect")
_CONFIDENCE_PERCENT = 50

Ratios = dict[tuple[str, str], float]
"""By job and data."""


@dataclass(frozen=True)
class Case:
    path: Path
    job: str
    min_count: int


def with_basketry(case: Case, threads: int | None = None, simd: str = "") -> Callable[[], Any]:
    import basketry as bk

    if simd:
        os.environ["BASKETRY_SIMD"] = simd
    options: dict[str, Any] = {"min_count": case.min_count, "threads": threads, "progress": False}
    if case.job == "list":
        return lambda: bk.mine(case.path, **options).to_arrow()
    if case.job == "rules":
        return lambda: bk.rules(
            case.path, min_confidence=f"{_CONFIDENCE_PERCENT}%", **options
        ).to_arrow()
    return lambda: bk.count(case.path, target="all" if case.job == "count" else case.job, **options)


def with_pyfim(case: Case, function: str) -> Callable[[], Any]:
    import fim

    baskets = read_lists(case.path)
    options = {"target": _TARGETS.get(case.job, "s"), "supp": -case.min_count, "report": "#"}
    if case.job == "list":
        options["report"] = "a"
    if case.job == "rules":
        options |= {"report": "ac", "conf": _CONFIDENCE_PERCENT, "zmin": 2, "mode": "o"}
    return lambda: getattr(fim, function)(baskets, **options)


def read_lists(path: Path) -> list[list[int]]:
    with path.open() as lines:
        return [list(map(int, line.split())) for line in lines if line.strip()]


def size_of(result: Any) -> int:
    return round(sum(result.values())) if isinstance(result, dict) else len(result)


def missed_by_pyfim(case: Case) -> int:
    """It leaves out the itemsets whose items are in every basket."""
    with case.path.open() as lines:
        common = set(next(lines).split())
        for line in lines:
            if line.strip() and not (common := common.intersection(line.split())):
                break
    everywhere = len(common)
    return {
        "count": 2**everywhere - 1,
        "list": 2**everywhere - 1,
        "closed": min(everywhere, 1),
    }.get(case.job, 0)


def cases(folder: Path, job: str, min_support: float) -> Iterator[Case]:
    """With the thresholds of the folder's expected.tsv: the higher to list, the lower to count."""
    listed = folder / "expected.tsv"
    rows = (
        list(csv.DictReader(listed.read_text().splitlines(), delimiter="\t"))
        if listed.exists()
        else []
    )
    for path in sorted(folder.glob("*.dat")):
        counts = [int(row["min_count"]) for row in rows if row["dataset"] == path.stem]
        if not counts:
            yield Case(path, job, max(1, round(min_support * len(read_lists(path)))))
        elif job != "rules" or path.stem in _RULE_SETS:
            yield Case(path, job, max(counts) if job in ("list", "rules") else min(counts))


def fastest_pyfim(case: Case, repeats: int) -> Measurement:
    """`eclat` is given up once it has taken twice as long as `fpgrowth`."""
    options: dict[str, Any] = {"repeats": repeats, "summarise": size_of}
    first = measure(with_pyfim, case, "fpgrowth", **options)
    second = measure_within(2 * first.seconds + 0.1, with_pyfim, case, "eclat", **options)
    return second if second and second.seconds < first.seconds else first


def compare(found: list[Case], repeats: int, ratios: Ratios) -> Iterator[list[object]]:
    columns = []
    for case in found:
        theirs = fastest_pyfim(case, repeats)
        right = theirs.answer + missed_by_pyfim(case)
        ours = [
            measure(with_basketry, case, *setting, repeats=repeats, summarise=size_of)
            for setting in settings().values()
        ]
        if any(one.answer != right for one in ours):
            raise SystemExit(f"{case}: pyfim gives {right:,}, and basketry {ours}.")
        columns.append([theirs.seconds / one.seconds for one in ours])
        ratios[case.job, case.path.stem] = columns[-1][0]
        yield [
            case.path.stem,
            f"{case.min_count:,}",
            f"{right:,}",
            *(f"{one.seconds:.3f} s" for one in (ours[0], theirs)),
            *(f"{ratio:.1f}" for ratio in columns[-1]),
            *(f"{one.peak_megabytes:,.0f} MB" for one in (ours[0], theirs)),
        ]
    means = map(statistics.geometric_mean, zip(*columns, strict=True))
    yield ["geometric mean", "", "", "", "", *(f"**{mean:.1f}**" for mean in means), "", ""]


def settings() -> dict[str, tuple[int | None, str]]:
    """The threads and the instruction set for each column of ratios."""
    from basketry import _kernel

    lesser = {name: (None, name) for name in _kernel.instruction_sets()[1:]}
    return {"ratio": (None, ""), "1 thread": (1, ""), **lesser}


def draw(ratios: Ratios, path: Path) -> None:
    import altair as alt

    rows = [{"job": job, "data": data, "ratio": ratio} for (job, data), ratio in ratios.items()]
    bars = alt.Chart(alt.Data(values=rows), width=130).encode(
        alt.X("ratio:Q", title=None), alt.Y("data:N", title=None)
    )
    labels = bars.mark_text(align="left", dx=3).encode(alt.Text("ratio:Q", format=".1f"))
    chart = (bars.mark_bar() + labels).facet(column=alt.Column("job:N", sort=JOBS, title=None))
    chart.properties(title="Times as fast as pyfim").save(path, scale_factor=2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of .dat files")
    parser.add_argument("--job", action="append", choices=JOBS, help="by default, all")
    parser.add_argument("--min-support", type=float, default=0.01, help="without expected.tsv")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--chart", type=Path, help="a .png or .svg to draw")
    arguments = parser.parse_args()
    print(machine())
    header = ["data", "min count", "rows", "basketry", "pyfim", *settings(), "peak", "pyfim's"]
    ratios: Ratios = {}
    for job in arguments.job or JOBS:
        if found := list(cases(arguments.folder, job, arguments.min_support)):
            print(f"\n{job}\n")
            print_table(header, compare(found, arguments.repeats, ratios))
    if arguments.chart:
        draw(ratios, arguments.chart)


if __name__ == "__main__":
    main()
