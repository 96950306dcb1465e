"""How one model's scores stand against the baseline's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.arithmetic import nullable
from regscore.core.data.arrays import Floats, Mask
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import Estimate, percent, written

# Two scores that differ by this share or less differ by rounding, and must not earn a verdict.
_ROUNDING = 1e-14
_FAR_WORSE = 0.5  # how far beyond the margin, as a share of the baseline's score
# By a metric's `best`, the sign that turns a difference into "how much worse". A metric with no
# direction is never better or worse.
_SIGN_OF_WORSE = {"lowest": 1.0, "zero": 1.0, "highest": -1.0, "none": np.nan}


class ScoreDifference(NamedTuple):
    """A model's score less the baseline's. If a metric is best at zero, their sizes are taken."""

    measure: Measure
    absolute: Estimate
    relative: Estimate  # as shares of the baseline's score, for a metric with a true zero

    def in_words(self) -> str:
        """Such as "4% lower (1 to 7%)"."""
        shown = self.relative if self._is_relative else self.absolute
        if shown.value is None:
            return "undefined"
        value = self._size_and_direction(shown.value)
        if not any(shown.ends):  # There is no interval, or both its ends are zero.
            return value
        low, high = shown.ends
        if low < 0 < high or shown.value == 0:
            return f"{value} ({self._size_and_direction(low)} to {self._size_and_direction(high)})"
        near, far = sorted(shown.ends, key=abs)
        return f"{value} ({self._size(near).removesuffix('%')} to {self._size(far)})"

    @property
    def loss(self) -> Estimate:
        """The absolute difference, signed to be positive where the model is worse."""
        value, low, high = self.absolute
        if self.measure.metric.best != "highest" or value is None:
            return self.absolute
        if low is None or high is None:
            return Estimate(-value, None, None)
        return Estimate(-value, -high, -low)

    def looks_far_worse(self, margin: float) -> bool:
        """Whether the difference lies far beyond the margin, whatever its interval.

        A few huge errors widen the interval so much that they get no verdict.
        """
        return self.relative.value is not None and self.relative.value > margin + _FAR_WORSE

    @property
    def _is_relative(self) -> bool:
        return self.relative.value is not None

    def _size(self, difference: float) -> str:
        if self._is_relative:
            return percent(abs(difference))
        return written(abs(difference), digits=2)

    def _size_and_direction(self, difference: float) -> str:
        if difference == 0:
            return "the same"
        if self.measure.metric.best == "zero":
            direction = "further from zero" if difference > 0 else "closer to zero"
        else:
            direction = "higher" if difference > 0 else "lower"
        return f"{self._size(difference)} {direction}"


@dataclass(frozen=True)
class Verdicts:
    """Each model against the baseline, shaped (models, measures, 1, groups)."""

    # These two have a further axis in front: the difference, and the two ends of its interval.
    absolute: Floats
    relative: Floats
    verdict: NDArray[np.str_]
    # Both are false where the interval is absent, or lies on both sides of the margin.
    within_margin: Mask
    beyond_margin: Mask
    allowed_loss: Floats  # the margin, in the metric's own unit

    @property
    def difference(self) -> Floats:
        """The absolute difference, without its interval."""
        difference: Floats = self.absolute[0]
        return difference

    def difference_at(self, measure: Measure, at: tuple[int, ...]) -> ScoreDifference:
        absolute, relative = self.numbers(at)
        return ScoreDifference(measure, Estimate(*absolute), Estimate(*relative))

    def with_possible_shares(self, own_low: Floats, baseline_high: Floats) -> "Verdicts":
        """Cuts short a relative interval that reaches −100%, since no error falls by more.

        Such an end comes of taking the baseline's score as exact. The gain is at most that from
        the high end of the baseline's own interval to the low end of the model's.
        """
        share, low, high = self.relative
        with np.errstate(all="ignore"):
            least = np.fmax(own_low / baseline_high - 1, -1)
        possible_low = np.where(low <= -1, np.minimum(least, share), low)
        return replace(self, relative=np.array([share, possible_low, high]))

    def numbers(self, at: tuple[int, ...]) -> tuple[list[float | None], list[float | None]]:
        """The absolute difference with its ends, and the relative one. None is what is absent."""
        index: tuple[slice | int, ...] = (slice(None), *at)
        return nullable(self.absolute[index]), nullable(self.relative[index])


def differences(scores: Floats, measures: Sequence[Measure], baseline: int) -> Floats:
    """Each model's scores less the baseline's, shaped (..., models, measures, outputs, groups).

    For a metric that is best at zero, the scores' sizes are compared. A difference that is only
    rounding is zero, and one that overflows is NaN.
    """
    is_best_at_zero = _by_measure([measure.metric.best == "zero" for measure in measures])
    values = np.where(is_best_at_zero, np.abs(scores), scores)
    of_baseline = values[..., [baseline], :, :, :]
    with np.errstate(over="ignore"):
        difference = values - of_baseline
    is_rounding = np.abs(difference) <= _ROUNDING * np.abs(of_baseline)
    return np.select([np.isinf(difference), is_rounding], [np.nan, 0], difference)


def overall_differences(scores: Floats, measures: Sequence[Measure], baseline: int) -> Floats:
    """As `differences`, for the overall score alone, which is first on the axis of outputs."""
    return differences(scores[..., :1, :], measures, baseline)


def judge_differences(
    difference: Floats,
    low: Floats,
    high: Floats,
    measures: Sequence[Measure],
    baseline: Floats,
    margin: float,
) -> Verdicts:
    """The verdict on each difference, from the ends of its interval.

    `baseline` holds the baseline's scores, and `margin` the share of them that may be lost.
    """
    sign = _by_measure([_SIGN_OF_WORSE[measure.metric.best] for measure in measures])
    least_loss = np.minimum(sign * low, sign * high)
    most_loss = np.maximum(sign * low, sign * high)
    verdict = np.select(
        [np.isnan(most_loss), most_loss < 0, least_loss > 0],
        ["undefined", "better", "worse"],
        default="inconclusive",
    )

    absolute = np.array([difference, low, high])
    has_true_zero = _by_measure([measure.metric.has_true_zero for measure in measures])
    with np.errstate(all="ignore"):
        allowed_loss = margin * np.abs(baseline)
        relative = absolute / np.where(has_true_zero, baseline, np.nan)
    return Verdicts(
        absolute=absolute,
        relative=relative,
        verdict=verdict,
        within_margin=most_loss <= allowed_loss,
        beyond_margin=least_loss > allowed_loss,
        allowed_loss=np.broadcast_to(allowed_loss, difference.shape),
    )


def _by_measure(values: Sequence[float]) -> Floats:
    """A value for each measure, ready to broadcast against scores."""
    return np.array(values)[:, np.newaxis, np.newaxis]
