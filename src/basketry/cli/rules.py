import time
from dataclasses import dataclass, replace
from typing import Annotated

from basketry import api
from basketry.cli.messages import summarise
from basketry.cli.options import Input, Running, Sort, Wanted, option
from basketry.cli.output import Output
from basketry.core.baskets import Baskets
from basketry.core.errors import InputError, SavedResultError
from basketry.core.settings import RuleSelection
from basketry.results.itemsets import Itemsets


@dataclass
class WantedRules:
    min_confidence: Annotated[
        str, option("Rules", "SHARE", "The least confidence: 0.3 or 30%. By default 0.")
    ] = "0"
    min_lift: Annotated[str | None, option("Rules", "RATIO", "The least lift.")] = None
    max_consequent: Annotated[
        int,
        option("Rules", "N", "The most items in a consequent: 1 by default; 0 allows any number."),
    ] = 1
    baskets: Annotated[
        str | None,
        option("Rules", "PATH", "Where to recount, for saved itemsets that lack their subsets."),
    ] = None


def rules(
    given: Input,
    wanted: Wanted,
    wanted_rules: WantedRules,
    output: Output,
    running: Running,
    sort: Sort = False,
) -> None:
    """Find association rules, in baskets or in itemsets that were saved as Parquet."""
    started = time.perf_counter()
    selection = wanted.selection()
    rule_selection = RuleSelection.of(
        min_confidence=wanted_rules.min_confidence,
        min_lift=wanted_rules.min_lift,
        max_consequent=wanted_rules.max_consequent or None,
    )
    with running.open(in_memory=output.needs_memory(sort)) as run:
        source = _baskets_or_itemsets(given)
        recounted = (
            replace(given, source=[wanted_rules.baskets]).read() if wanted_rules.baskets else None
        )
        baskets = source if isinstance(source, Baskets) else None
        output.check(
            [
                *given.source,
                *(file for b in (baskets, recounted) if b is not None for file in b._reading.files),
            ],
            run,
        )
        stream = run.rules(source, selection, rule_selection, recounted)
        result, rows = output.write(stream, sort, run.resources.progress)
    summarise(baskets, result, rows, time.perf_counter() - started, verbose=running.verbose)


def _baskets_or_itemsets(given: Input) -> Baskets | Itemsets:
    try:
        return given.read()
    except SavedResultError:
        if len(given.source) > 1:
            raise
    saved = api.load(given.source[0])
    if not isinstance(saved, Itemsets):
        raise InputError(f"{given.source[0]} holds rules already. Give baskets or saved itemsets.")
    return saved
