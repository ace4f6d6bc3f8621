"""What is asked where no layout is plain to see."""

from collections.abc import Sequence

from basketry.model.errors import InputError, listed
from basketry.readers.detect.sample import Sample
from basketry.readers.detect.words import role_of


def which_layout(
    sample: Sample, cause: str, basket: object = "COLUMN", item: str = "COLUMN"
) -> InputError:
    columns = "" if sample.bare else f" The columns are {listed(sample.names, 30)}."
    return InputError(
        f"{cause}.{columns} For order lines, name them, as in {_no_header(sample)}"
        f"`basket={basket!r}` and `item={item!r}`. Or say what a row is: `layout='baskets'` (its "
        "cells are items), `layout='onehot'` (a column for each item) or `layout='table'` "
        "(attributes)."
    )


def which_lists(sample: Sample, lists: Sequence[int]) -> InputError:
    names = [sample.names[at] for at in lists]
    header = " If the first row names the columns, give `header=True`." * bool(_no_header(sample))
    return InputError(
        f"Of the columns {listed(sample.names, 30)}, {sample.name} has lists in {listed(names)}. "
        f"Name the one with the items, as in {_no_header(sample)}`item={names[-1]!r}`. Or say "
        "what a row is: `layout='baskets'` (its cells are items) or `layout='table'` (attributes)."
        + header
    )


def beside_flags(sample: Sample, amounts: Sequence[int], ids: Sequence[int]) -> str:
    """Ids that no name gives away may be amounts too, so the advice drops them as well."""
    names = sample.names
    unknown = [at for at in ids if not role_of(names[at]) and at not in sample.index_columns]
    return (
        f"{sample.name} has flags, and beside them other values in "
        f"{listed([names[at] for at in amounts])}. "
        f"`drop={[names[at] for at in sorted([*unknown, *amounts])]!r}` reads the flags alone."
    )


def _no_header(sample: Sample) -> str:
    return "`header=False`, " if sample.bare and sample.is_text else ""
