"""The public functions. docs/reference.md lists them.

What only one of them needs is imported there, since imports are most of a small job's time.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from basketry.analysis.measures import requested
from basketry.core.baskets import Baskets
from basketry.core.errors import OptionError
from basketry.core.names import Item
from basketry.core.settings import DEFAULT_MAX_RESULTS, Method, RuleSelection, Selection
from basketry.core.thresholds import Number, whole_number
from basketry.engines import EngineOptions, choose_engine, read_anywhere
from basketry.readers.options import ReadOptions
from basketry.results.itemsets import Itemsets
from basketry.results.rules import Rules
from basketry.runs import open_run

if TYPE_CHECKING:
    from basketry.runs.explanation import Explanation
    from basketry.runs.inspection import Inspection

FilePath = str | os.PathLike[str]


def read(
    source: object,
    *,
    layout: str | None = None,
    basket: str | int | Sequence[str | int] | None = None,
    item: str | int | None = None,
    quantity: str | int | None = None,
    sep: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    exclude: Item | Iterable[Item] | None = None,
    ignore_case: bool = False,
) -> Baskets:
    """Describes a source of baskets. What is not given is worked out, where it is plain to see.

    Args:
        source: A file, folder, glob or URI; `-` for standard input; an iterable of baskets; a
            pandas or Polars frame; a NumPy or SciPy matrix; or anything with an Arrow stream.
        layout: What a row is: `baskets`, `lines`, `onehot` or `table`.
        basket: The column, or columns, that identify a basket.
        item: The column of items; without `basket`, a column of lists.
        quantity: A column. Order lines where it is not above 0 are dropped.
        sep: The character between cells. A space stands for any run of spaces and tabs.
        header: Whether a row names the columns.
        encoding: Of text that is not UTF-8.
        sheet: Of a workbook: its name, or its position from 0.
        exclude: Items to leave out.
        ignore_case: Whether to merge names that differ only by case.
    """
    if isinstance(source, Itemsets | Rules):
        raise OptionError(f"These are {type(source).__name__}, where baskets are needed.")
    options = ReadOptions.of(
        layout=layout,
        basket=basket,
        item=item,
        quantity=quantity,
        sep=sep,
        header=header,
        encoding=encoding,
        sheet=sheet,
        exclude=exclude,
        ignore_case=ignore_case,
    )
    return read_anywhere(source, options)


def inspect(
    source: object,
    *,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool | None = None,
) -> Inspection:
    """How the source was understood, what is in it, and what some thresholds would give."""
    from basketry.runs.inspection import inspect_baskets

    with open_run(Method(), threads=threads, memory=memory, progress=progress) as run:
        return inspect_baskets(run, read(source))


def mine(
    source: object,
    *,
    min_support: Number | None = None,
    min_count: int | None = None,
    target: str = "all",
    min_length: int | None = None,
    max_length: int | None = None,
    containing: Item | Iterable[Item] | None = None,
    top: int | None = None,
    algorithm: str = "auto",
    engine: str | EngineOptions | None = None,
    partitions: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    max_results: int | None = DEFAULT_MAX_RESULTS,
    keep_rounds: FilePath | None = None,
    progress: bool | None = None,
) -> Itemsets:
    """The frequent itemsets: all of them, or else an error.

    Args:
        source: `Baskets`, or anything that `read` takes with no options.
        min_support: The least share of the baskets, such as `0.01` or `"1%"`.
        min_count: The least number of baskets. With neither, one is chosen and noted.
        target: `all`, `closed`, `maximal` or `largest`.
        min_length: Selects from the target's answer.
        max_length: Likewise.
        containing: Items that every itemset must hold. Only their baskets are searched.
        top: Gives only the first so many in sorted order. It needs no threshold.
        algorithm: `auto`, `apriori`, `son`, `fpgrowth` or `nlist`. All give the same rows.
        engine: Where the rounds run. By default `spark` for a Spark source, and else `local`.
        partitions: How many groups or chunks the work is split into.
        threads: By default, all the cores.
        memory: Bytes, or a size such as `"2GB"`. What does not fit goes to temporary files.
        max_results: A larger result is refused. None lifts the limit.
        keep_rounds: A folder for the finds of each round.
        progress: Whether long work shows a bar. By default, it does on a terminal.
    """
    wanted = Selection.of(
        min_support=min_support,
        min_count=min_count,
        target=target,
        min_length=min_length,
        max_length=max_length,
        containing=containing,
        top=top,
    )
    method = _method(algorithm, partitions, max_results, keep_rounds)
    engine = choose_engine(engine, source)
    with open_run(method, engine=engine, threads=threads, memory=memory, progress=progress) as run:
        return run.itemsets(read(source), wanted).gathered()


def count(
    source: object,
    *,
    min_support: Number | None = None,
    min_count: int | None = None,
    target: str = "all",
    min_length: int | None = None,
    max_length: int | None = None,
    containing: Item | Iterable[Item] | None = None,
    top: int | None = None,
    algorithm: str = "auto",
    engine: str | EngineOptions | None = None,
    partitions: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    max_results: int | None = DEFAULT_MAX_RESULTS,
    keep_rounds: FilePath | None = None,
    progress: bool | None = None,
) -> dict[int, int]:
    """How many itemsets of each length `mine` would give with these options, however many."""
    wanted = Selection.of(
        min_support=min_support,
        min_count=min_count,
        target=target,
        min_length=min_length,
        max_length=max_length,
        containing=containing,
        top=top,
    )
    method = _method(algorithm, partitions, max_results, keep_rounds)
    engine = choose_engine(engine, source)
    with open_run(method, engine=engine, threads=threads, memory=memory, progress=progress) as run:
        return run.count(read(source), wanted)[0]


def rules(
    source: object,
    *,
    min_confidence: Number = 0,
    min_lift: Number | None = None,
    max_consequent: int | None = 1,
    antecedent: Item | Iterable[Item] | None = None,
    consequent: Item | Iterable[Item] | None = None,
    measures: str | Iterable[str] | None = None,
    baskets: object = None,
    min_support: Number | None = None,
    min_count: int | None = None,
    target: str = "all",
    min_length: int | None = None,
    max_length: int | None = None,
    containing: Item | Iterable[Item] | None = None,
    top: int | None = None,
    algorithm: str = "auto",
    engine: str | EngineOptions | None = None,
    partitions: int | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    max_results: int | None = DEFAULT_MAX_RESULTS,
    keep_rounds: FilePath | None = None,
    progress: bool | None = None,
) -> Rules:
    """Association rules. The options that are not described here are those of `mine`.

    Args:
        source: `Itemsets`, or baskets to mine first.
        min_confidence: The least share of the antecedent's baskets that hold the consequent.
        min_lift: The least ratio of that confidence to the consequent's own support.
        max_consequent: The most items in a consequent. None allows any number.
        antecedent: Items that must all be on that side.
        consequent: Likewise.
        measures: More columns, such as `p_value`, or `all`.
        top: Gives only the first so many rules, by falling lift.
        baskets: Where to recount, if the itemsets lack the counts of their subsets.
    """
    wanted = Selection.of(
        min_support=min_support,
        min_count=min_count,
        target=target,
        min_length=min_length,
        max_length=max_length,
        containing=containing,
        top=top,
    )
    wanted_rules = RuleSelection.of(
        min_confidence=min_confidence,
        min_lift=min_lift,
        max_consequent=max_consequent,
        antecedent=antecedent,
        consequent=consequent,
        measures=requested(measures),
    )
    method = _method(algorithm, partitions, max_results, keep_rounds)
    engine = choose_engine(engine, source, baskets)
    with open_run(method, engine=engine, threads=threads, memory=memory, progress=progress) as run:
        given = source if isinstance(source, Itemsets) else read(source)
        recounted = None if baskets is None else read(baskets)
        stream = run.rules(given, wanted, wanted_rules, recounted)
        return stream.first(wanted.top)[0] if wanted.top else stream.gathered()


def explain(
    source: object,
    *,
    antecedent: Item | Iterable[Item],
    consequent: Item | Iterable[Item],
    examples: int = 5,
    threads: int | None = None,
    memory: int | str | None = None,
    progress: bool | None = None,
) -> Explanation:
    """The counts and measures of any rule in some baskets, with that many of the baskets."""
    from basketry.runs.explanation import explain_rule

    examples = whole_number("examples", examples, least=0)
    with open_run(Method(), threads=threads, memory=memory, progress=progress) as run:
        return explain_rule(run, read(source), antecedent, consequent, examples)


def load(path: FilePath) -> Itemsets | Rules:
    """Gives back what `write` saved as Parquet."""
    from basketry.results.saved import load_saved

    return load_saved(os.fspath(path))


def generate(
    *,
    baskets: int = 10_000,
    kind: str = "quest",
    items: int = 1_000,
    mean_size: float = 10,
    patterns: int = 200,
    pattern_size: float = 4,
    correlation: float = 0.5,
    noise: float = 0.25,
    seed: int = 0,
) -> Baskets:
    """Synthetic baskets of the integers from 1. The same options give the same baskets.

    Args:
        baskets: How many.
        kind: `quest` plants patterns, in the manner of IBM's Quest generator. With `divisors`,
            basket n holds the divisors of n, and the other options have no effect.
        items: How many there are to choose from.
        mean_size: Of a basket, before repeated items are merged.
        patterns: How many itemsets are planted.
        pattern_size: Their mean size.
        correlation: The mean share of a pattern's items that come from the pattern before it.
        noise: The share of a basket's items that are drawn singly, with a long tail of rare ones.
        seed: Of the random numbers.
    """
    from basketry.readers import synthetic

    shape = synthetic.Quest(items, mean_size, patterns, pattern_size, correlation, noise, seed)
    return synthetic.generate(kind, baskets, shape)


def _method(
    algorithm: str, partitions: int | None, max_results: int | None, keep_rounds: FilePath | None
) -> Method:
    return Method(
        algorithm, partitions, max_results, None if keep_rounds is None else Path(keep_rounds)
    )
