from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated

from basketry import api
from basketry.cli.messages import say
from basketry.cli.output import Output
from basketry.cli.parser import option
from basketry.core.errors import plural
from basketry.core.resources import Resources


@dataclass
class Shape:
    baskets: Annotated[int, option("Shape", "N", "How many.")] = 10_000
    kind: Annotated[
        str,
        option(
            "Shape",
            "NAME",
            "quest plants patterns; with divisors, basket n holds the divisors of n.",
        ),
    ] = "quest"
    items: Annotated[int, option("Shape", "N", "How many items there are to choose from.")] = 1_000
    mean_size: Annotated[float, option("Shape", "NUMBER", "Of a basket.")] = 10
    patterns: Annotated[int, option("Shape", "N", "How many itemsets are planted.")] = 200
    pattern_size: Annotated[float, option("Shape", "NUMBER", "Their mean size.")] = 4
    correlation: Annotated[
        float, option("Shape", "NUMBER", "The share of a pattern that comes from the one before.")
    ] = 0.5
    noise: Annotated[
        float, option("Shape", "NUMBER", "The share of a basket that is drawn singly.")
    ] = 0.25
    seed: Annotated[int, option("Shape", "N", "The same seed gives the same baskets.")] = 0


def generate(shape: Shape, output: Output) -> None:
    """Make synthetic baskets, as FIMI text unless another format is asked for."""
    from basketry.writers.baskets import write_baskets

    is_plain = output.format is None and not PurePath(output.path or "").suffix
    format_name = "fimi" if is_plain else output.chosen().name
    baskets = api.generate(**vars(shape))
    resources = Resources.of(progress=False if output.is_terminal else None)
    with resources.progress as progress, output.open() as stream:
        progress.stage("Generate", shape.baskets)
        batches = baskets._scanner(resources, baskets._skipped)
        write_baskets(
            progress.passing(batches, lambda batch: batch.baskets.size), format_name, stream
        )
    say(f"Made {plural(shape.baskets, 'synthetic basket')}.")
