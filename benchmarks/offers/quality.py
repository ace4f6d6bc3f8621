"""Hit rates in the last quarter of the baskets, by what was learned from the rest."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import basketry as bk
from benchmarks.harness import print_table
from benchmarks.offers.baselines import TOP, Baselines
from benchmarks.public_data import Baskets, baskets_in, earlier_and_later, exports

_EASE_PENALTIES = (100, 500)
_METHODS = ("best-sellers", "default", "by evidence", "pairs", "EASE")


def data_sets(folder: Path) -> Iterator[tuple[str, Baskets]]:
    yield from exports(folder / "files", "product_type")
    for name in ("BMS-WebView-2", "T10I4D100K"):
        yield name, baskets_in(folder / "benchmark" / f"{name}.dat")


def hit_rates(baskets: Baskets) -> list[float]:
    earlier, later = earlier_and_later(baskets)
    few, many = bk.related(earlier), bk.related(earlier, top=100)
    baselines = Baselines(earlier)
    return [
        (found := few.evaluate(later, top=TOP)).best_seller_hit_rate,
        found.hit_rate,
        many.evaluate(later, top=TOP, by="evidence").hit_rate,
        baselines.hit_rate(baselines.pairs(), later),
        max(baselines.hit_rate(baselines.ease(penalty), later) for penalty in _EASE_PENALTIES),
    ]


def report(folder: Path) -> None:
    rates = {name: hit_rates(baskets) for name, baskets in data_sets(folder)}
    rows = [[name, *(f"{100 * rate:.1f}" for rate in own)] for name, own in rates.items()]
    means = list(map(geometric_mean, zip(*rates.values(), strict=True)))
    rows.append(["share of EASE's, geometric mean", *(f"{m / means[-1]:.1%}" for m in means)])
    print_table(["data", *_METHODS], rows)
    print()
