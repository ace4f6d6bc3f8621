"""Thresholds that are inclusive, and that rounding never costs a row.

Text, `Decimal`, `Fraction` and integers are taken exactly. A float is usually the nearest thing to
what was meant (0.07, or 5 / 9464), so whatever is within a few ulps of it meets it.
"""

from __future__ import annotations

import math
import numbers
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np

from basketry.model.arrays import Flags, Int64s
from basketry.model.errors import OptionError, quoted

Number = float | str | Decimal | Fraction

_ULPS = 4
_ROUNDING_BAND = 1e-14  # wider than the error of a few float operations
_LARGEST_EXPONENT = 400  # 1e-999999999 would take minutes to write as a fraction


@dataclass(frozen=True)
class Threshold:
    least: Fraction
    """The smallest value that meets it."""
    given: Fraction

    @classmethod
    def parse(cls, option: str, value: Number) -> Threshold:
        try:
            if isinstance(value, float | np.floating):
                given = Fraction(float(value))
                ulp = Fraction(float(np.finfo(type(value)).eps))
                return cls(given * (1 - _ULPS * ulp), given)
            given = _exactly(value)
        except (ValueError, TypeError, ArithmeticError):
            raise OptionError(
                f"`{option}` is a number such as 0.05 or 5%, not {quoted(value)}."
            ) from None
        return cls(given, given)

    @classmethod
    def share(cls, option: str, value: Number, *, may_be_zero: bool) -> Threshold:
        threshold = cls.parse(option, value)
        if threshold.least > 1 or threshold.least < 0 or not (threshold.least or may_be_zero):
            lowest = "from 0 to 1" if may_be_zero else "above 0 and at most 1"
            advice = " For a number of baskets use `min_count`." if option == "min_support" else ""
            raise OptionError(
                f"`{option}` is a fraction {lowest}, such as 0.05 or 5%, not {value}.{advice}"
            )
        return threshold

    def least_count(self, total: int) -> int:
        return max(1, math.ceil(self.least * total))

    @property
    def surely_below(self) -> float:
        """A float under which a computed ratio cannot meet the threshold."""
        return float(self.least) * (1 - _ROUNDING_BAND)

    def met_by(
        self,
        numerators: Int64s,
        denominators: Int64s,
        *,
        times: int = 1,
        over: Int64s | None = None,
    ) -> Flags:
        """Where `numerators * times / (denominators * over)` meets the threshold."""
        ratios = numerators * float(times) / denominators
        if over is not None:
            ratios /= over
        met: Flags = ratios >= self.surely_below
        close = np.flatnonzero(met & (ratios <= float(self.least) * (1 + _ROUNDING_BAND)))
        # Floats cannot decide these, so they are compared in Python's integers.
        left = numerators[close].astype(object) * (times * self.least.denominator)
        right = denominators[close].astype(object) * self.least.numerator
        met[close] = left >= (right if over is None else right * over[close].astype(object))
        return met


def _exactly(value: object) -> Fraction:
    if isinstance(value, str):
        text = value.strip()
        if text.endswith("%"):
            return _exactly(Decimal(text[:-1])) / 100
        return Fraction(text) if "/" in text else _exactly(Decimal(text))
    if isinstance(value, Decimal) and abs(value.adjusted()) <= _LARGEST_EXPONENT:
        return Fraction(value)
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))
    raise TypeError


def whole_number(option: str, value: object, least: int = 1) -> int:
    whole = isinstance(value, numbers.Integral) or (isinstance(value, float) and value.is_integer())
    if whole and not isinstance(value, bool) and (number := int(value)) >= least:  # type: ignore[call-overload]
        return int(number)
    raise OptionError(f"`{option}` is a whole number of {least} or more, not {value!r}.")
