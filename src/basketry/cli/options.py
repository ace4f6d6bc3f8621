"""The groups of options that commands share. A field's name is its flag."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from basketry import api
from basketry.cli.hadoop import HadoopFlags
from basketry.cli.parser import argument, option
from basketry.core.baskets import Baskets
from basketry.core.errors import OptionError
from basketry.core.settings import DEFAULT_MAX_RESULTS, Method, Selection
from basketry.readers.sources import Paths, is_workbook
from basketry.runs import open_run
from basketry.runs.run import Run


@dataclass
class Input:
    source: Annotated[
        list[str],
        argument("SOURCE", "Files, a folder, a glob or a URI; - is standard input."),
    ]
    layout: Annotated[
        str | None, option("Input", "NAME", "What a row is: baskets, lines, onehot or table.")
    ] = None
    basket: Annotated[
        list[str] | None,
        option("Input", "COLUMN", "Identifies a basket. Repeat it for a key of several columns."),
    ] = None
    item: Annotated[
        str | None, option("Input", "COLUMN", "Holds the item; without --basket, lists of items.")
    ] = None
    quantity: Annotated[
        str | None, option("Input", "COLUMN", "Drop the lines where this is not above 0.")
    ] = None
    sep: Annotated[
        str | None, option("Input", "CHAR", "Between cells: a character, tab or space.")
    ] = None
    header: Annotated[
        bool | None,
        option("Input", None, "Whether a row names the columns."),
    ] = None
    encoding: Annotated[
        str | None, option("Input", "NAME", "Of text that is not UTF-8, such as cp1252.")
    ] = None
    sheet: Annotated[str | None, option("Input", "NAME", "Of a workbook.")] = None
    exclude: Annotated[
        list[str] | None, option("Input", "ITEM", "Leave this item out. May be repeated.")
    ] = None
    ignore_case: Annotated[bool, option("Input", None, "Merge names that differ only by case.")] = (
        False
    )

    def read(self) -> Baskets:
        options = dict(vars(self))
        return api.read(Paths(options.pop("source")), **options)

    def read_other(self, paths: list[str]) -> Baskets:
        """With the same options, but for the sheet where only the source is a workbook."""
        has_own_sheet = is_workbook(self.source[0]) and not is_workbook(paths[0])
        return replace(self, source=paths, sheet=None if has_own_sheet else self.sheet).read()


@dataclass
class Wanted:
    min_support: Annotated[
        str | None,
        option(
            "Itemsets",
            "SHARE",
            "The least share of the baskets: 0.005 or 0.5%. With no threshold, one is chosen.",
        ),
    ] = None
    min_count: Annotated[int | None, option("Itemsets", "N", "The least number of baskets.")] = None
    target: Annotated[
        str, option("Itemsets", "NAME", "all (the default), closed, maximal or largest.")
    ] = "all"
    min_length: Annotated[int | None, option("Itemsets", "N", "The fewest items.")] = None
    max_length: Annotated[int | None, option("Itemsets", "N", "The most items.")] = None

    containing: Annotated[
        list[str] | None, option("Itemsets", "ITEM", "Only those with this item. May be repeated.")
    ] = None
    top: Annotated[
        int | None,
        option("Itemsets", "K", "Only the first K: the most frequent itemsets, or the best rules."),
    ] = None

    def selection(self) -> Selection:
        return Selection.of(**vars(self))


@dataclass
class Machine:
    threads: Annotated[int | None, option("Running", "N", "By default, all the cores.")] = None
    memory: Annotated[
        str | None,
        option("Running", "SIZE", "Such as 512MB or 2GB. The rest goes to temporary files."),
    ] = None
    progress: Annotated[
        bool | None,
        option(
            "Running",
            None,
            "By default, long work shows a bar on a terminal.",
        ),
    ] = None


@dataclass
class Running(HadoopFlags, Machine):
    algorithm: Annotated[
        str, option("Running", "NAME", "auto (the default), apriori, son, fpgrowth or nlist.")
    ] = "auto"
    engine: Annotated[str, option("Running", "NAME", "local (the default), spark or hadoop.")] = (
        "local"
    )
    master: Annotated[
        str | None, option("Running", "URL", "Of Spark, such as yarn, local[4] or sc://host.")
    ] = None
    partitions: Annotated[
        int | None, option("Running", "N", "How many groups or chunks to split the work into.")
    ] = None
    max_results: Annotated[
        int,
        option(
            "Running", "N", "Refuse a larger result: 100 million by default; 0 lifts the limit."
        ),
    ] = DEFAULT_MAX_RESULTS
    keep_rounds: Annotated[
        Path | None, option("Running", "DIR", "Save the finds of each round here.")
    ] = None
    verbose: Annotated[bool, option("Running", None, "Print the figures of each round.", "-v")] = (
        False
    )

    @contextmanager
    def open(self, *, in_memory: bool) -> Iterator[Run]:
        method = Method(self.algorithm, self.partitions, self.max_results or None, self.keep_rounds)
        with (
            self._engine() as engine,
            open_run(
                method,
                engine=engine,
                threads=self.threads,
                memory=self.memory,
                progress=self.progress,
                in_memory=in_memory,
            ) as run,
        ):
            yield run

    def _engine(self) -> AbstractContextManager[Any]:
        hadoop = self.hadoop_engine(self.engine)
        if self.engine == "spark":
            from basketry.cli.spark import spark_engine

            return spark_engine(self.master)
        if self.master:
            raise OptionError("`master` is for Spark. Give `engine='spark'` too.")
        return nullcontext(hadoop or self.engine)
