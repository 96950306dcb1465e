"""Whether a factor, an offset or a straight line would mend the predictions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Dataset
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.messages import Note
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import percent, written_apart, written_in_full
from regscore.service.diagnosis.diagnosed_rows import MAE, RMSE, DiagnosedRows, shortfall
from regscore.service.diagnosis.lines import Line, fit_factor, fit_line, fit_offset
from regscore.service.diagnosis.significance import is_surely_positive

_FOLDS = 5
_RISK = 0.002
# A correction is worth making for a clear gain, or for a slight one if the total moves by much.
_CLEAR_GAIN = 0.04
_SLIGHT_GAIN = 0.005
_LARGE_FACTOR = 1.1
_LEAD_OF_A_LINE = 0.05  # by which it must beat a factor and an offset, which are plainer

_Fit = Callable[[DiagnosedRows, bool], Line]
_FITS: Sequence[_Fit] = (fit_factor, fit_offset, fit_line)


@dataclass(frozen=True, kw_only=True)
class Miscalibration:
    line: Line
    measure: Measure  # that the line improves
    # The scores before the correction and after it: that one, and MAE if it might suffer.
    scores: Mapping[Measure, tuple[float, float]]

    def note(self) -> Note:
        return Note(FindingCode.MISCALIBRATED, f"{self._remedy()} would {self._gain()}.")

    def _remedy(self) -> str:
        slope, intercept = self.line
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
        if self.line.slope > 1:
            return "spread too little"
        if self.line.slope >= 0:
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


def find_miscalibration(rows: DiagnosedRows) -> Miscalibration | None:
    measure = _measure_to_improve(rows.asked)
    if measure is None:
        return None
    of_mean = measure is RMSE
    fit = _best_fit(rows.sample, measure, of_mean)
    if fit is None:
        return None
    line = _rounded(fit(rows, of_mean), rows)
    return Miscalibration(line=line, measure=measure, scores=_before_and_after(rows, measure, line))


def _measure_to_improve(asked: Sequence[Measure]) -> Measure | None:
    """None for a model of a quantile, which is meant to miss."""
    if any(measure.metric.rewards_mean for measure in asked):
        return RMSE
    for measure in asked:
        if measure.metric.reads == "point" and measure.metric.best in ("lowest", "highest"):
            return measure
    if any(measure.metric.reads == "quantile" and not measure.levels for measure in asked):
        return None
    return MAE


def _best_fit(rows: DiagnosedRows, measure: Measure, of_mean: bool) -> _Fit | None:
    """The kind of correction that helps most on rows that it was not fitted to, if one does."""
    held_out = _cross_validated(rows, of_mean)
    before = shortfall(measure, rows.score(measure, rows.y_pred))
    gains = {}
    for fit, corrected in held_out.items():
        after = shortfall(measure, rows.score(measure, corrected))
        gain = 1 - np.divide(after, before)
        if gain > _SLIGHT_GAIN:
            gains[fit] = gain
    if not gains:
        return None

    def error_left(fit: _Fit) -> float:
        handicap = 1 + _LEAD_OF_A_LINE if fit is fit_line else 1
        return float((1 - gains[fit]) * handicap)

    best = min(gains, key=error_left)
    moves_the_total = abs(np.log(fit_factor(rows, of_mean).slope)) > np.log(_LARGE_FACTOR)
    is_worth_making = gains[best] > _CLEAR_GAIN or moves_the_total
    if is_worth_making and _surely_moves_towards_truth(rows, held_out[best], of_mean):
        return best
    return None


def _surely_moves_towards_truth(rows: DiagnosedRows, corrected: Floats, of_mean: bool) -> bool:
    misses = rows.y_true - rows.y_pred
    if not of_mean:
        misses = np.sign(misses)
    directions = np.sign(corrected - rows.y_pred)
    return is_surely_positive(rows, directions * misses, _RISK)


def _cross_validated(rows: DiagnosedRows, of_mean: bool) -> dict[_Fit, Floats]:
    """For each kind of correction, the predictions as a fit to the other folds corrects them."""
    corrected = {fit: rows.y_pred.copy() for fit in _FITS}
    folds = _folds(rows.dataset)
    if not folds.any():  # all rows are in the first, so there are none to fit to
        return corrected
    for fold in np.unique(folds):
        held_out = np.flatnonzero(folds == fold)
        others = rows.select(np.flatnonzero(folds != fold))
        for fit in _FITS:
            corrected[fit][held_out] = fit(others, of_mean).apply(rows.y_pred[held_out])
    return corrected


def _folds(dataset: Dataset) -> Integers:
    """The fold of each row. Rows that belong together stay in one."""
    if "time" in dataset.times:
        blocks, n_times = SamplingUnits.time_blocks(dataset)
        if n_times >= _FOLDS:
            assert blocks.of_row is not None
            return blocks.of_row % _FOLDS
    if dataset.clusters is not None:
        clusters = dataset.clusters.compacted()
        if len(clusters.keys) >= _FOLDS:
            return clusters.codes % _FOLDS
    return np.random.default_rng(0).permutation(dataset.n_rows) % _FOLDS


def _rounded(line: Line, rows: DiagnosedRows) -> Line:
    """To the digits that matter. The line keeps its height at the mean prediction."""
    distance_from_one = float(f"{line.slope - 1:.2g}")
    slope = round(1 + distance_from_one, 14)
    if not line.intercept:
        return Line(slope, 0)
    intercept = line.intercept + (line.slope - slope) * rows.mean(rows.y_pred)
    usual_error = min(rows.rmse, rows.spread or np.inf)
    decimals = 2 - int(np.floor(np.log10(usual_error)))  # as many as give the error three digits
    return Line(slope, round(intercept, decimals))


def _before_and_after(
    rows: DiagnosedRows, measure: Measure, line: Line
) -> dict[Measure, tuple[float, float]]:
    # Aiming at the mean can cost a model that is judged by MAE too.
    measures = (RMSE, MAE) if measure is RMSE and MAE in rows.asked else (measure,)
    before = rows.scores(measures, rows.as_prediction(rows.y_pred)).tolist()
    after = rows.scores(measures, rows.as_prediction(line.apply(rows.y_pred))).tolist()
    return dict(zip(measures, zip(before, after, strict=True), strict=True))
