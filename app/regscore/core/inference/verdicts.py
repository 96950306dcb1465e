"""How one model's scores stand against the baseline's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.arithmetic import nullable
from regscore.core.data.arrays import Floats, Mask
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import Estimate, percent, written

_ROUNDING = 1e-14
# The sign that turns a difference into "how much worse". A metric with no direction is never better or worse.
_WORSE = {"lowest": 1.0, "zero": 1.0, "highest": -1.0, "none": np.nan}


class ScoreDifference(NamedTuple):
    """A model's score less the baseline's. For a metric that is best at zero, that of their sizes."""

    measure: Measure
    absolute: Estimate
    relative: Estimate  # as shares of the baseline's score, where those have a meaning

    def in_words(self) -> str:
        """Such as "4% lower (1 to 7%)"."""
        is_relative = self.relative.value is not None
        change = self.relative if is_relative else self.absolute
        if change.value is None:
            return "undefined"
        is_best_at_zero = self.measure.metric.best == "zero"
        down, up = (
            ("closer to zero", "further from zero") if is_best_at_zero else ("lower", "higher")
        )

        def size(step: float) -> str:
            return percent(abs(step)) if is_relative else written(abs(step), digits=2)

        def way(step: float) -> str:
            return f"{size(step)} {up if step > 0 else down}" if step else "the same"

        if not any(change.ends):
            return way(change.value)
        low, high = change.ends
        if low < 0 < high or not change.value:
            return f"{way(change.value)} ({way(low)} to {way(high)})"
        near, far = sorted(change.ends, key=abs)
        return f"{way(change.value)} ({size(near).removesuffix('%')} to {size(far)})"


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

    def difference_at(self, measure: Measure, at: tuple[int, ...]) -> ScoreDifference:
        return ScoreDifference(measure, *(Estimate(*each) for each in self.numbers(at)))

    def numbers(self, at: tuple[int, ...]) -> tuple[list[Any], list[Any]]:
        """The absolute difference with its ends, and the relative one, with None for what is absent."""
        index: Any = (slice(None), *at)
        return nullable(self.absolute[index]), nullable(self.relative[index])


def differences(scores: Floats, measures: Sequence[Measure], baseline: int) -> Floats:
    """Each model's scores less the baseline's, both shaped (..., models, measures, outputs, groups)."""
    best_at_zero = _by_measure([measure.metric.best == "zero" for measure in measures])
    values = np.where(best_at_zero, np.abs(scores), scores)
    reference = values[..., [baseline], :, :, :]
    with np.errstate(over="ignore"):
        difference = values - reference
    # Two models that differ by rounding alone must not earn a verdict.
    is_rounding = np.abs(difference) <= _ROUNDING * np.abs(reference)
    return np.select([np.isinf(difference), is_rounding], [np.nan, 0], difference)


def judge_differences(
    difference: Floats,
    low: Floats,
    high: Floats,
    measures: Sequence[Measure],
    baseline: Floats,
    margin: float,
) -> Verdicts:
    worse = _by_measure([_WORSE[measure.metric.best] for measure in measures])
    least_loss, most_loss = (
        np.minimum(worse * low, worse * high),
        np.maximum(worse * low, worse * high),
    )
    cases = [np.isnan(most_loss), most_loss < 0, least_loss > 0]
    verdict = np.select(cases, ["undefined", "better", "worse"], "inconclusive")
    absolute, has_true_zero = (
        np.array([difference, low, high]),
        [measure.metric.has_true_zero for measure in measures],
    )
    with np.errstate(all="ignore"):
        allowed = margin * np.abs(baseline)
        relative = absolute / np.where(_by_measure(has_true_zero), baseline, np.nan)
    return Verdicts(
        absolute,
        relative,
        verdict,
        within_margin=most_loss <= allowed,
        beyond_margin=least_loss > allowed,
    )


def _by_measure(values: Sequence[float]) -> Floats:
    return np.array(values)[:, np.newaxis, np.newaxis]
