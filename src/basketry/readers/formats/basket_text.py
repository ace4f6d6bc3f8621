"""Text with one basket on each line, which the kernel parses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from basketry import _kernel
from basketry.model.arrays import Lists, Texts
from basketry.model.baskets import Batch
from basketry.model.errors import InputError
from basketry.model.names import tidy_name
from basketry.model.scan_report import Skipped
from basketry.readers.cells import Coded, flatten, tidy
from basketry.readers.formats.asides import AMONG_NUMBERS, COMMENT_MARKS, without_asides
from basketry.readers.formats.quotes import mended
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
    leading = len(plan.keys) + len(plan.dropped)
    header = [] if plan.header_row is None else plan.columns[leading:]

    def parse(job: tuple[BasketText, TextBlock]) -> tuple[Batch, Skipped]:
        text, block = job
        block, doubtful = mended(block, dialect)
        if doubtful:
            raise doubtful[0].error(block)
        skipped = Skipped()
        baskets, names = _split_items(block, dialect, leading, skipped)
        if header:
            baskets = _without_basket(baskets, names, header)
        if text.item_names is not None:
            names = Texts.of(text.item_names.get(name, name) for name in names.to_strings())
        elif not (scan.options.ignore_case or block.has_quotes) and tidy(names) is names:
            return Batch(baskets, names), skipped
        return make_batch(baskets.offsets, Coded(baskets.items, names), scan), skipped

    blocks = (
        (text, block)
        for text in texts
        for block in text.file.blocks(text.offset, dialect, text.file.block_size(resources))
    )
    for batch, skipped in resources.map(parse, blocks):
        scan.report.skipped.update(skipped)
        yield batch


def _split_items(
    block: TextBlock, dialect: Dialect, leading: int, skipped: Skipped
) -> tuple[Lists, Texts]:
    """Few blocks have comments, and the distinct names tell that sooner than the text does."""
    if not (dialect.annotations or (dialect.comments and (leading or block.has_quotes))):
        baskets, names = _split(block, dialect, leading)
        first_bytes = names.data[names.offsets[:-1]] if dialect.comments else names.data[:0]
        if not any((first_bytes == ord(mark)).any() for mark in COMMENT_MARKS):
            return baskets, names
    block = without_asides(block, dialect, skipped)
    if dialect.comments == AMONG_NUMBERS and b"@ITEM=" in block.data.tobytes():
        raise InputError(f"{block.file.name} has @ lines among its baskets. Move them to the top.")
    return _split(block, dialect, leading)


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
