"""The base of the steps from baskets to baskets, and what a job can ask of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from basketry.model.arrays import Texts
from basketry.model.baskets import Batch, NamedColumn, Reading
from basketry.model.columns import Columns
from basketry.model.errors import ColumnError, LimitError, format_size, quoted
from basketry.model.options import settings_of
from basketry.model.scan_report import ScanReport
from basketry.model.survey import Survey

_LONGEST_NAME = 64 << 10


class Needs(NamedTuple):
    """What a job needs of its baskets beside the items, where the source has it."""

    date: bool = False
    key: bool = False
    are_carts: bool = False
    """Carts keep their keys as text, where a hash is enough for `key`. They may hold few items."""
    value: bool = False
    customer: bool = False
    stratum: str | None = None
    """The column whose values divide the baskets into strata."""
    attributes: tuple[NamedColumn, ...] = ()
    """The columns whose values are to be kept with the items."""

    def joined(self, other: Needs) -> Needs:
        both = Needs._make(theirs or ours for ours, theirs in zip(self, other, strict=True))
        return both._replace(attributes=tuple(dict.fromkeys(self.attributes + other.attributes)))


class Transform(ABC):
    """A step from baskets to baskets. It is a dataclass that declares its options of `read`.

    Its methods are called in the order in which they stand here, and `apply` may run in a
    cluster's task. A transform that equals its default does not run at all.
    """

    order: ClassVar[int]
    """Transforms run in rising order. docs/architecture.md lists those that are in use."""
    hides_rows: ClassVar[bool] = False
    """Whether the later transforms are first shown all the rows, through `informed`."""

    def needs(self) -> Needs:
        """What this transform needs of those that run before it."""
        return Needs()

    def serving(self, needs: Needs, given: Mapping[str, Any]) -> Self:
        """The transform for a job with those needs and options, before the source is opened."""
        return self

    def source_columns(self) -> Sequence[NamedColumn]:
        """The source's columns that `apply` needs. `Batch.cells` gives each as a `TextColumn`."""
        return ()

    def way_out(self, error: ColumnError) -> str:
        """What else to try, where the source lacks one of those columns."""
        return ""

    def prepared(self, reading: Reading) -> Self | None:
        """The transform for the opened source, or None if that leaves it nothing to do."""
        return self

    def choices(self) -> dict[str, Any]:
        """Its options as the summary and a result's settings give them."""
        return {name: value for name, value in settings_of(self).items() if value}

    @property
    def is_fitted(self) -> bool:
        """False if it must see all the baskets before it can change any."""
        return True

    def informed(self, survey: Survey[Batch]) -> Self:
        """The transform that knows how whole columns are written, in case the kept rows hide it."""
        return self

    def fitted(self, survey: Survey[Batch]) -> Self:
        """The transform that has learned what it needs from any number of questions."""
        return self

    @abstractmethod
    def apply(self, batch: Batch, report: ScanReport) -> Batch: ...

    def item_columns(self, names: Texts) -> Columns:
        """Columns to keep with these frequent items, such as their category."""
        return Columns()

    def notes(self, report: ScanReport) -> Sequence[str]:
        """What to tell the user once all the baskets have been scanned."""
        return ()


def fit_all(
    transforms: Sequence[Transform], survey_after: Callable[[Sequence[Transform]], Survey[Batch]]
) -> tuple[Transform, ...]:
    """Fits each in turn, to a survey of the baskets as the earlier ones leave them."""
    steps = list(transforms)
    for at, transform in enumerate(steps):
        if not transform.is_fitted:
            survey = survey_after(steps[:at])
            steps[at] = transform.fitted(survey)
            if transform.hides_rows:
                steps[at + 1 :] = [later.informed(survey) for later in steps[at + 1 :]]
    return tuple(steps)


def transformed(
    batches: Iterable[Batch], transforms: Sequence[Transform], report: ScanReport
) -> Iterator[Batch]:
    """Applies the transforms, and counts the baskets that come out in the report."""
    for batch in batches:
        for transform in transforms:
            batch = transform.apply(batch, report)
        _check_names(batch.names)
        report.baskets += batch.baskets.size
        yield batch


def _check_names(names: Texts) -> None:
    lengths = np.diff(names.offsets)
    if lengths.max(initial=0) > _LONGEST_NAME:
        (name,) = names.take(np.array([lengths.argmax()])).to_strings()
        raise LimitError(
            f"The item {quoted(name)} is longer than the limit of {format_size(_LONGEST_NAME)} for "
            "a name. Check `sep` and `item`."
        )
