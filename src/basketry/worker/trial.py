"""For trying a round in a shell, with no Hadoop: its description, and its output in plain words."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from basketry.api import mine, read
from basketry.core.arrays import Block
from basketry.core.baskets import Baskets
from basketry.core.errors import InputError
from basketry.core.resources import Resources
from basketry.engines.hadoop.description import Description
from basketry.engines.hadoop.records import read_blocks
from basketry.engines.hadoop.sources import grouping_round
from basketry.engines.rounds import Round
from basketry.readers.recipe import text_recipe


class _Asked(Exception):  # noqa: N818
    """Carries a round out of the algorithm that asked for it."""


class _Listener:
    """An engine that goes no further than to hear the first round."""

    parallelism = 1
    task_memory = 1 << 30

    def _start(self, resources: Resources) -> _Listener:
        return self

    def source(self, baskets: Baskets) -> None:
        pass

    def keep(self, round_: Round, data: None) -> NoReturn:
        raise _Asked(round_)

    stream = keep

    def close(self) -> None:
        pass


def first_round(path: str, min_count: int) -> Description:
    """It groups order lines, or else counts items."""
    baskets = read(path)
    recipe = text_recipe(baskets)
    if recipe is None or len(recipe.files) > 1:
        raise InputError(f"{path} is not one file of basket text or CSV, as a trial needs.")
    round_ = grouping_round(1)
    try:
        if not recipe.needs_grouping:
            mine(baskets, min_count=min_count, engine=_Listener(), progress=False)
    except _Asked as asked:
        (round_,) = asked.args
    return Description(1, round_.mapper, round_.reducer, ["0"], _Listener.task_memory, recipe, True)


def show(lines: Iterable[bytes]) -> None:
    for key, block in read_blocks(lines):
        print(json.dumps({"key": key, "arrays": list(_plain(block))}, ensure_ascii=False))


def _plain(block: Block) -> Iterator[list[Any]]:
    """Offsets with the bytes that they cut up are shown as one array of names."""
    arrays = list(block)
    while arrays:
        array = arrays.pop(0)
        is_text = arrays and array.dtype == np.int64 and arrays[0].dtype == np.uint8
        if is_text and _cut_up(array, len(arrays[0])):
            data = arrays.pop(0).tobytes()
            yield [data[a:b].decode(errors="replace") for a, b in pairwise(array.tolist())]
        else:
            yield array.tolist()


def _cut_up(offsets: NDArray[Any], size: int) -> bool:
    return bool(len(offsets) and offsets[0] == 0 and offsets[-1] == size)
