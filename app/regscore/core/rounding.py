"""Numbers for people: short, but never rounded into saying something else."""

from collections.abc import Sequence
from decimal import Context, Decimal
from typing import NamedTuple

USUAL_DIGITS = 4
_ALL_DIGITS = 17
_PLAIN_EXPONENTS = range(-4, 9)


class Estimate(NamedTuple):
    value: float | None
    low: float | None = None
    high: float | None = None

    @property
    def ends(self) -> tuple[float, ...]:
        return () if self.low is None or self.high is None else (self.low, self.high)


def written(number: float | Decimal, digits: int = USUAL_DIGITS) -> str:
    """To `digits` significant digits. Trailing zeros stay only where digits were rounded away."""
    return _text(_rounded(number, digits))


def written_in_full(number: float | Decimal) -> str:
    return written(number, _ALL_DIGITS)


def written_apart(values: Sequence[float], landmarks: Sequence[float] = (), digits: int = USUAL_DIGITS) -> list[str]:
    """With as many more digits as keep the values distinct, and each on its own side of every landmark."""

    def sides(numbers: Sequence[float]) -> list[tuple[bool, bool]]:
        return [(number < other, number > other) for number in numbers for other in (*numbers, *landmarks)]

    while sides([float(_rounded(value, digits)) for value in values]) != sides(values):
        digits += 1
    return [written(value, digits) for value in values]


def written_miss(y_true: float, y_pred: float) -> tuple[str, str, str, int]:
    """The truth, the prediction and their difference, with the number of digits that the first two need to show it."""
    error = _exact(y_pred) - _exact(y_true)  # as floats it could overflow
    shared_digits = _exact(y_true).adjusted() - error.adjusted() if error else _ALL_DIGITS
    digits = USUAL_DIGITS + max(shared_digits, 1)
    return written(y_true, digits), written(y_pred, digits), ("+" if error > 0 else "") + written(error), digits


def written_estimate(estimate: Estimate, landmarks: Sequence[float] = ()) -> tuple[str, str]:
    """The value, and its interval or nothing."""
    if estimate.value is None:
        return "undefined", ""
    value, *ends = written_apart([estimate.value, *estimate.ends], landmarks)
    return value, " to ".join(ends)


def percent(share: float, digits: int = 2, landmarks: Sequence[float] = ()) -> str:
    """Only none is 0%, and only all is 100%."""
    in_percent = [float(_exact(each) * 100) for each in (share, 0, 1, *landmarks)]
    return f"{written_apart(in_percent[:1], in_percent[1:], digits)[0]}%"


def exact_percent(share: float) -> str:
    """For a share that the caller chose, such as a confidence level."""
    return percent(share, _ALL_DIGITS)


def _exact(number: float | Decimal) -> Decimal:
    return Decimal(str(number)).normalize() if number else Decimal(0)


def _rounded(number: float | Decimal, digits: int) -> Decimal:
    exact = _exact(number)
    if exact.adjusted() in _PLAIN_EXPONENTS:
        digits = max(digits, exact.adjusted() + 1)  # 123,457 reads better than 1.235e5
    return Context(prec=digits).plus(exact)


def _text(number: Decimal) -> str:
    if number.is_infinite():
        return "∞" if number > 0 else "-∞"
    is_plain = number.adjusted() in _PLAIN_EXPONENTS or 0 <= number.adjusted() < len(number.as_tuple().digits)
    return format(number, ",f" if is_plain else "e").replace("e+", "e")
