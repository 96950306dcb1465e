"""Numbers for people: short, but never rounded into saying something else."""

from collections.abc import Sequence
from decimal import Context, Decimal
from itertools import product
from typing import NamedTuple

USUAL_DIGITS = 4
_ALL_DIGITS = 17  # enough to tell any two floats apart
_PLAIN_EXPONENTS = range(-4, 9)  # of the numbers that are written with no exponent


class Estimate(NamedTuple):
    """A value and its confidence interval, with None for what is absent."""

    value: float | None
    low: float | None = None
    high: float | None = None

    @property
    def ends(self) -> tuple[float, ...]:
        """Both ends of the interval, or neither."""
        if self.low is None or self.high is None:
            return ()
        return self.low, self.high


def written(number: float | Decimal, digits: int = USUAL_DIGITS) -> str:
    """The number to `digits` significant digits. Trailing zeros show that it was rounded."""
    return _text(_rounded(number, digits))


def written_in_full(number: float | Decimal) -> str:
    return written(number, _ALL_DIGITS)


def written_apart(
    values: Sequence[float], landmarks: Sequence[float] = (), digits: int = USUAL_DIGITS
) -> list[str]:
    """The values as text, with more than `digits` digits if that is needed to tell them apart.

    Each value also stays on its own side of every landmark, such as the limit of a gate.
    """
    true_order = _comparisons(values, landmarks)
    while True:
        rounded = [float(_rounded(value, digits)) for value in values]
        if _comparisons(rounded, landmarks) == true_order:
            return [written(value, digits) for value in values]
        digits += 1


def _comparisons(values: Sequence[float], landmarks: Sequence[float]) -> list[tuple[bool, bool]]:
    """Whether each value is below, and whether above, each other value and each landmark."""
    pairs = product(values, [*values, *landmarks])
    return [(value < other, value > other) for value, other in pairs]


class WrittenMiss(NamedTuple):
    y_true: str
    y_pred: str
    error: str  # with its sign
    digits: int  # the significant digits of the truth and the prediction


def written_miss(y_true: float, y_pred: float) -> WrittenMiss:
    """A truth and its prediction, with enough digits to show the error between them."""
    error = _exact(y_pred) - _exact(y_true)  # as floats it could overflow
    shared_digits = _ALL_DIGITS
    if error:
        # `adjusted` is the exponent of the leading digit.
        shared_digits = _exact(y_true).adjusted() - error.adjusted()
    digits = USUAL_DIGITS + max(shared_digits, 1)
    sign = "+" if error > 0 else ""
    return WrittenMiss(
        y_true=written(y_true, digits),
        y_pred=written(y_pred, digits),
        error=sign + written(error),
        digits=digits,
    )


def written_estimate(
    estimate: Estimate, landmarks: Sequence[float] = (), *, in_percent: bool = False
) -> tuple[str, str]:
    """The value as text, and its interval as "1.2 to 3.4" or as an empty string."""
    if estimate.value is None:
        return "undefined", ""
    write = percents_apart if in_percent else written_apart
    value, *ends = write([estimate.value, *estimate.ends], landmarks)
    return value, " to ".join(ends)


def percents_apart(
    shares: Sequence[float], landmarks: Sequence[float] = (), digits: int = USUAL_DIGITS
) -> list[str]:
    """As `written_apart`, with each share as a percentage."""
    values = [_times_100(share) for share in shares]
    texts = written_apart(values, [_times_100(landmark) for landmark in landmarks], digits)
    return [f"{text}%" for text in texts]


def percent(share: float, digits: int = 2, landmarks: Sequence[float] = ()) -> str:
    """The share as a percentage, which is never rounded to 0% or to 100%."""
    (text,) = percents_apart([share], [0, 1, *landmarks], digits)
    return text


def exact_percent(share: float) -> str:
    """A percentage with all its digits, for a share that the caller chose, such as a margin."""
    return percent(share, _ALL_DIGITS)


def _times_100(share: float) -> float:
    return float(_exact(share) * 100)


def _exact(number: float | Decimal) -> Decimal:
    """The shortest decimal that stands for the number. Zero has no sign."""
    if not number:
        return Decimal(0)
    return Decimal(str(number)).normalize()


def _rounded(number: float | Decimal, digits: int) -> Decimal:
    exact = _exact(number)
    if exact.adjusted() in _PLAIN_EXPONENTS:
        digits = max(digits, exact.adjusted() + 1)  # 123,457 reads better than 1.235e5
    return Context(prec=digits).plus(exact)


def _text(number: Decimal) -> str:
    if number.is_infinite():
        return "∞" if number > 0 else "-∞"
    exponent = number.adjusted()
    has_all_whole_digits = 0 <= exponent < len(number.as_tuple().digits)
    if exponent in _PLAIN_EXPONENTS or has_all_whole_digits:
        return f"{number:,f}"
    return f"{number:e}".replace("e+", "e")
