"""From any source and the options of `read` to baskets: a reader, and then the transforms."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any

from basketry.engines import cluster_reader_of
from basketry.model.errors import OptionError
from basketry.model.options import checked
from basketry.readers.basket_source import BasketSource
from basketry.readers.options import ReadOptions
from basketry.readers.reading import read_source
from basketry.results.table import ResultTable
from basketry.system.resources import Resources
from basketry.transforms import TRANSFORMS, requested_transforms

READ_GROUPS: tuple[Any, ...] = (ReadOptions, *TRANSFORMS)


def read_baskets(source: object, given: Mapping[str, Any], resources: Resources) -> BasketSource:
    """A source that a cluster holds stays there."""
    if isinstance(source, ResultTable):
        raise OptionError(f"These are {source.origin.kind.title()}, where baskets are needed.")
    if isinstance(source, BasketSource):
        if has_read_options(given):
            raise OptionError(
                "These baskets have been read already. Give the options to that read."
            )
        return source
    transforms = requested_transforms(given)
    carried = tuple(column for transform in transforms for column in transform.source_columns())
    options = replace(checked(ReadOptions, given), carried=carried)
    read = cluster_reader_of(source) or partial(read_source, resources=resources)
    return reduce(BasketSource.with_transform, transforms, read(source, options))


def has_read_options(given: Mapping[str, Any]) -> bool:
    return any(checked(group, given) != group() for group in READ_GROUPS)
