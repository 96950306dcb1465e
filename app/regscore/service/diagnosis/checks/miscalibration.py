"""Whether a factor, an offset or a straight line would mend the predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Note
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import percent, written_apart, written_in_full
from regscore.service.diagnosis.diagnosed_rows import MAE, RMSE, DiagnosedRows, shortfall
from regscore.service.diagnosis.lines import Line, fit_factor, fit_line, fit_offset, rounded
from regscore.service.diagnosis.parts import Partition
from regscore.service.diagnosis.significance import is_surely_positive
from regscore.service.diagnosis.trials import Fit, cross_validated, harms_a_large_group

_RISK = 0.002  # the chance of a false finding
# A correction is worth making for a clear gain, or for a slight one if the predictions are off by a
# large factor. A gain is a share of the model's distance from a perfect score.
_CLEAR_GAIN = 0.04
_SLIGHT_GAIN = 0.005
_LARGE_FACTOR = 1.1
_LEAD_OF_A_LINE = 0.05  # the share by which a line must beat the plainer factor and offset


@dataclass(frozen=True, kw_only=True)
class Miscalibration:
    correction: Line
    measure: Measure  # that the line improves
    # The scores before the correction and after it: of `measure`, and of MAE if that might suffer.
    scores: Mapping[Measure, tuple[float, float]]

    def note(self) -> Note:
        return Note(FindingCode.MISCALIBRATED, f"{self._remedy()} would {self._gain()}.")

    def _remedy(self) -> str:
        slope, intercept = self.correction
        factor = written_in_full(slope)
        offset = written_in_full(abs(intercept))
        if slope > 0 and not intercept:
            size = percent(abs(1 / slope - 1))
            direction = "low" if slope > 1 else "high"
            return f"The predictions are {size} too {direction}. Multiplying them by {factor}"
        if slope == 1 and intercept > 0:
            return f"The predictions are too low. Adding {offset}"
        if slope == 1:
            return f"The predictions are too high. Subtracting {offset}"

        remedy = f"The predictions {self._fault_of_slope()}. Multiplying them by {factor}"
        if not intercept:
            return remedy
        verb = "adding" if intercept > 0 else "subtracting"
        return f"{remedy} and {verb} {offset}"

    def _fault_of_slope(self) -> str:
        if self.correction.slope > 1:
            return "spread too little"
        if self.correction.slope >= 0:
            return "spread too much"
        return "run against the truth"

    def _gain(self) -> str:
        verb = "raise" if self.measure.metric.best == "highest" else "cut"
        gain = f"{verb} {self.measure.short_title} from {self._figures(self.measure)}"
        if self.measure is RMSE and MAE in self.scores:
            before, after = self.scores[MAE]
            if after > before:
                return f"{gain}, though MAE would rise from {self._figures(MAE)}"
        return gain

    def _figures(self, measure: Measure) -> str:
        return " to ".join(written_apart(self.scores[measure], digits=3))


def find_miscalibration(
    rows: DiagnosedRows, partitions: Sequence[Partition] = (), risk: float = _RISK
) -> Miscalibration | None:
    measure = measure_to_improve(rows.asked)
    if measure is None:
        return None
    fit = _best_fit(rows, measure, partitions, risk)
    if fit is None:
        return None
    line = rounded(fit(rows), rows.sample)
    scores = _before_and_after(rows, measure, line)
    return Miscalibration(correction=line, measure=measure, scores=scores)


def measure_to_improve(asked: Sequence[Measure]) -> Measure | None:
    """The metric that a correction aims at.

    It is RMSE if any metric rewards the mean, or else the first that ranks point predictions, or
    else MAE. It is None for a model of a quantile, whose bias is meant.
    """
    if any(measure.metric.rewards_mean for measure in asked):
        return RMSE
    for measure in asked:
        if measure.metric.reads == "point" and measure.metric.best in ("lowest", "highest"):
            return measure
    # With no levels to read, a metric of a quantile takes the point prediction as that quantile.
    if any(measure.metric.reads == "quantile" and not measure.levels for measure in asked):
        return None
    return MAE


def _best_fit(
    rows: DiagnosedRows, measure: Measure, partitions: Sequence[Partition], risk: float
) -> Fit | None:
    """The kind of correction that helps most on held-out rows and harms no group, if one does."""
    sample = rows.sample
    of_mean = measure is RMSE
    fits: list[Fit] = [partial(fit, of_mean=of_mean) for fit in (fit_factor, fit_offset, fit_line)]
    by_factor, _, by_line = fits
    held_out = dict(zip(fits, cross_validated(sample, fits), strict=True))
    before = shortfall(measure, sample.score(measure, sample.y_pred))

    gains = {}
    for fit, corrected in held_out.items():
        gain = 1 - np.divide(shortfall(measure, sample.score(measure, corrected)), before)
        helps = gain > _SLIGHT_GAIN
        if helps and not harms_a_large_group(rows, corrected, partitions, squared=of_mean):
            gains[fit] = gain
    if not gains:
        return None

    def error_left(fit: Fit) -> float:
        handicap = 1 + _LEAD_OF_A_LINE if fit is by_line else 1
        return float((1 - gains[fit]) * handicap)

    best = min(gains, key=error_left)
    is_off_by_a_large_factor = abs(np.log(by_factor(sample).slope)) > np.log(_LARGE_FACTOR)
    is_worth_making = gains[best] > _CLEAR_GAIN or is_off_by_a_large_factor
    if is_worth_making and _surely_moves_towards_truth(sample, held_out[best], of_mean, risk):
        return best
    return None


def _surely_moves_towards_truth(
    rows: DiagnosedRows, corrected: Floats, of_mean: bool, risk: float
) -> bool:
    """Whether the correction raises the predictions that are too low, and lowers the others.

    A correction of the median goes by the signs of the errors alone.
    """
    misses = rows.y_true - rows.y_pred
    if not of_mean:
        misses = np.sign(misses)
    directions = np.sign(corrected - rows.y_pred)
    return is_surely_positive(rows, directions * misses, risk)


def _before_and_after(
    rows: DiagnosedRows, measure: Measure, line: Line
) -> dict[Measure, tuple[float, float]]:
    # Aiming at the mean can cost a model that is judged by MAE too.
    measures = (RMSE, MAE) if measure is RMSE and MAE in rows.asked else (measure,)
    before = rows.scores(measures, rows.as_prediction(rows.y_pred)).tolist()
    after = rows.scores(measures, rows.as_prediction(line.apply(rows.y_pred))).tolist()
    return dict(zip(measures, zip(before, after, strict=True), strict=True))
