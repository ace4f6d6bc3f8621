"""The options that say how a job is run. None of them changes its rows."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from basketry.model.options import COUNT, FOLDER, SIZE, SWITCH, Kind, choice, option, unchecked

DEFAULT_MAX_RESULTS = 100_000_000


@dataclass(frozen=True)
class MachineOptions:
    threads: int | None = option(COUNT, "How many threads to use. By default, one for each core.")
    memory: int | None = option(
        SIZE,
        "How much memory to use, such as 512MB or 2GB. What does not fit goes to temporary files. "
        "By default, half of what is free.",
    )
    progress: bool | None = option(
        SWITCH, "Whether long work shows a progress bar. By default, it does on a terminal."
    )


@dataclass(frozen=True)
class EngineChoice:
    engine: Any = option(
        Kind("str | EngineOptions", unchecked, "NAME"),
        "Where to run: local, spark or hadoop. By default, local unless Spark holds the source.",
    )


@dataclass(frozen=True)
class MethodOptions(EngineChoice):
    algorithm: str = option(
        choice("auto", "apriori", "son", "fpgrowth", "nlist"),
        "How to mine: auto, apriori, son, fpgrowth or nlist. All give the same rows.",
        default="auto",
    )
    partitions: int | None = option(COUNT, "How many groups or chunks to split the work into.")
    max_results: int | None = option(
        COUNT._replace(spelled_none=0),
        "Refuse a result of more rows than this. None (0 on the command line) lifts the limit.",
        default=DEFAULT_MAX_RESULTS,
    )
    keep_rounds: Path | None = option(FOLDER, "Save what each round finds in this folder.")
