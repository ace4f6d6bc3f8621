"""Text with one basket on each line, which the kernel parses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Lists, Texts
from basketry.model.baskets import Batch
from basketry.model.errors import InputError
from basketry.model.names import tidy_name
from basketry.readers.cells import Coded, flatten, tidy
from basketry.readers.formats.text import Dialect, TextBlock, TextFile
from basketry.readers.layouts.batches import make_batch
from basketry.readers.table import Scan


@dataclass(frozen=True)
class BasketText:
    file: TextFile
    offset: int
    item_names: dict[str, str] | None
    """SPMF's names for the ids in the text."""


def scan_basket_text(texts: Sequence[BasketText], dialect: Dialect, scan: Scan) -> Iterator[Batch]:
    plan, resources = scan.plan, scan.resources
    header = [] if plan.header_row is None else plan.columns[len(plan.keys) :]

    def parse(job: tuple[BasketText, TextBlock]) -> Batch:
        text, block = job
        baskets, names = _split(block, dialect, len(plan.keys))
        if header:
            baskets = _without_basket(baskets, names, header)
        if text.item_names is not None:
            names = _renamed(names, text.item_names, block)
        elif not (scan.options.ignore_case or block.has_quotes) and tidy(names) is names:
            return Batch(baskets, names)
        return make_batch(baskets.offsets, Coded(baskets.items, names), scan)

    blocks = (
        (text, block)
        for text in texts
        for block in text.file.blocks(text.offset, dialect, text.file.block_size(resources))
    )
    return resources.map(parse, blocks)


def _split(block: TextBlock, dialect: Dialect, skipped_fields: int) -> tuple[Lists, Texts]:
    if block.has_quotes:
        rows = (cells for _, cells in block.rows(dialect) if any(map(tidy_name, cells)))
        offsets, cells = flatten([row[skipped_fields:] for row in rows])
        return Lists(offsets, cells.codes), cells.names
    lists, texts = _kernel.parse_baskets(block.checked(), dialect.separator, skipped_fields)
    return Lists(*lists), Texts(*texts)


def _without_basket(baskets: Lists, names: Texts, header: Sequence[str]) -> Lists:
    """Files that were joined end to end repeat their header."""
    code_of = {name: code for code, name in enumerate(tidy(names).to_strings())}
    if not all(name in code_of for name in header):
        return baskets
    is_header = baskets.hold_all(code_of[name] for name in header) & (
        baskets.lengths == len(header)
    )
    return baskets.take(np.flatnonzero(~is_header))


def _renamed(ids: Texts, item_names: dict[str, str], block: TextBlock) -> Texts:
    names = ids.to_strings()
    if any(name.startswith("@") for name in names):
        raise InputError(f"{block.file.name} has @ lines among its baskets. Move them to the top.")
    return Texts.of(item_names.get(name, name) for name in names)
