"""The small dot-and-whisker marks beside a table's values."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple


class Estimate(NamedTuple):
    value: float | None
    ends: tuple[float, float] | None


class Whisker(NamedTuple):
    """Positions in percent of a cell's width."""

    reference: float | None
    value: float
    ends: tuple[float, float] | None


def whiskers(estimates: Sequence[Estimate], reference: float | None) -> list[Whisker | None]:
    """All on one scale, which takes in the reference."""
    numbers = [reference, *(number for value, ends in estimates for number in (value, *(ends or ())))]
    known = [Fraction(number) for number in numbers if number is not None]  # a float's range could overflow
    low, high = min(known, default=0), max(known, default=0)

    def position(number: float) -> float:
        return round(float((Fraction(number) - low) / (high - low)) * 100, 1) if high > low else 50

    at_reference = None if reference is None else position(reference)
    return [
        None
        if value is None
        else Whisker(at_reference, position(value), ends and (position(ends[0]), position(ends[1])))
        for value, ends in estimates
    ]
