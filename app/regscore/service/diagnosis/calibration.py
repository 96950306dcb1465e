"""Whether a straight line through the predictions would mend them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.messages import Note
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import percent, written_apart, written_in_full
from regscore.service.diagnosis.evidence import MAE, RMSE, Evidence, shortfall

_FOLDS = 5
_RISK = 0.002
# A correction is worth making for a clear gain, or for a slight one where it also moves the total by much.
_CLEAR_GAIN, _SLIGHT_GAIN, _LARGE_FACTOR = 0.04, 0.005, 1.1
_LEAD_OF_A_LINE = 0.05  # by which it must beat a factor and an offset, which are plainer


class Line(NamedTuple):
    slope: float
    intercept: float

    def apply(self, predictions: Floats) -> Floats:
        return self.slope * predictions + self.intercept


class Correction(NamedTuple):
    line: Line
    note: Note


Fit = Callable[[Evidence, bool], Line]  # told whether to aim at the mean, or else at the median


def least_squares(evidence: Evidence) -> Line:
    """Of the truth on the prediction. Constant predictions have no slope."""
    mean_p, mean_y = evidence.mean(evidence.p), evidence.mean(evidence.y)
    centred = evidence.p - mean_p
    slope = np.divide(evidence.mean(centred * (evidence.y - mean_y)), evidence.mean(centred * centred))
    slope = np.nan if evidence.p.min() == evidence.p.max() else slope
    return Line(float(slope), float(mean_y - slope * mean_p))


def miscalibrated(evidence: Evidence) -> Correction | None:
    judge = _judge(evidence)
    if judge is None:
        return None
    sample, of_mean = evidence.sample, judge is RMSE
    before, folds = shortfall(judge, sample.score(judge, sample.p)), _folds(sample)
    held_out = _held_out(sample, folds, of_mean)
    gains = {fit: 1 - np.divide(shortfall(judge, sample.score(judge, each)), before) for fit, each in held_out.items()}
    gains = {fit: gain for fit, gain in gains.items() if gain > _SLIGHT_GAIN}
    if not gains:
        return None
    fit = max(gains, key=lambda each: (gains[each] - 1) * (1 + _LEAD_OF_A_LINE * (each is _fit_line)))
    moves_the_total = abs(np.log(_fit_factor(sample, of_mean).slope)) > np.log(_LARGE_FACTOR)
    # It is sure if the truth lies on the side that the correction moves to.
    misses = sample.y - sample.p if of_mean else np.sign(sample.y - sample.p)
    pulls = np.sign(held_out[fit] - sample.p) * misses
    if not (gains[fit] > _CLEAR_GAIN or moves_the_total) or not sample.is_surely_positive(pulls, _RISK):
        return None
    line = _rounded(fit(evidence, of_mean), evidence)
    return Correction(line, Note(FindingCode.MISCALIBRATED, f"{_remedy(line)} would {_gain(evidence, judge, line)}."))


def _judge(evidence: Evidence) -> Measure | None:
    """The metric that a correction must improve. None for a model of a quantile, which is meant to miss."""
    if any(each.metric.rewards_mean for each in evidence.asked):
        return RMSE
    for measure in evidence.asked:
        if measure.metric.reads == "point" and measure.metric.best in ("lowest", "highest"):
            return measure
    is_a_quantile = any(each.metric.reads == "quantile" and not each.levels for each in evidence.asked)
    return None if is_a_quantile else MAE


def _folds(evidence: Evidence) -> Integers:
    """Rows that belong together stay in one fold."""
    dataset = evidence.dataset
    if "time" in dataset.times and (blocks := SamplingUnits.time_blocks(dataset))[1] >= _FOLDS:
        assert blocks[0].of_row is not None
        return blocks[0].of_row % _FOLDS
    if dataset.clusters is not None and len((clusters := dataset.clusters.compacted()).keys) >= _FOLDS:
        return clusters.codes % _FOLDS
    return np.random.default_rng(0).permutation(dataset.n_rows) % _FOLDS


def _held_out(evidence: Evidence, folds: Integers, of_mean: bool) -> dict[Fit, Floats]:
    """Each row as a correction leaves it that was fitted to the other folds."""
    corrected: dict[Fit, Floats] = {fit: evidence.p.copy() for fit in (_fit_factor, _fit_offset, _fit_line)}
    for fold in np.unique(folds) if folds.any() else ():
        own, others = np.flatnonzero(folds == fold), evidence.of_rows(np.flatnonzero(folds != fold))
        for fit, values in corrected.items():
            values[own] = fit(others, of_mean).apply(evidence.p[own])
    return corrected


def _fit_factor(evidence: Evidence, of_mean: bool) -> Line:
    """Only amounts can be too low by a percentage. A factor within 1% of 1 is better told as an offset."""
    if evidence.y.min() < 0:
        return Line(np.nan, 0)
    if of_mean:
        factor = np.divide(evidence.mean(evidence.y), evidence.mean(evidence.p))
    else:
        factor = evidence.median(np.where(evidence.p > 0, evidence.y / evidence.p, 1))
    return Line(float(factor) if abs(np.log(factor)) > 0.01 else np.nan, 0)


def _fit_offset(evidence: Evidence, of_mean: bool, slope: float = 1) -> Line:
    misses = evidence.y - slope * evidence.p
    return Line(slope, evidence.mean(misses) if of_mean else evidence.median(misses))


def _fit_line(evidence: Evidence, of_mean: bool) -> Line:
    return _fit_offset(evidence, of_mean, least_squares(evidence).slope)


def _rounded(line: Line, evidence: Evidence) -> Line:
    """To the digits that matter. The line keeps its height at the mean prediction."""
    slope = round(1 + float(f"{line.slope - 1:.2g}"), 14)
    if not line.intercept:
        return Line(slope, 0)
    intercept = line.intercept + (line.slope - slope) * evidence.mean(evidence.p)
    return Line(slope, round(intercept, 2 - int(np.floor(np.log10(min(evidence.rmse, evidence.spread or np.inf))))))


def _remedy(line: Line) -> str:
    slope, size = written_in_full(line.slope), written_in_full(abs(line.intercept))
    if not line.intercept and line.slope > 0:
        fault = f"{percent(abs(1 / line.slope - 1))} too {'low' if line.slope > 1 else 'high'}"
        return f"The predictions are {fault}. Multiplying them by {slope}"
    if line.slope == 1:
        fault, verb = ("low", "Adding") if line.intercept > 0 else ("high", "Subtracting")
        return f"The predictions are too {fault}. {verb} {size}"
    fault = "spread too little" if line.slope > 1 else "spread too much" if line.slope >= 0 else "run against the truth"
    step = f" and {'adding' if line.intercept > 0 else 'subtracting'} {size}" if line.intercept else ""
    return f"The predictions {fault}. Multiplying them by {slope}{step}"


def _gain(evidence: Evidence, judge: Measure, line: Line) -> str:
    measures = (judge, MAE) if judge is RMSE and MAE in evidence.asked else (judge,)
    before = evidence.scores(measures, evidence.predicting(evidence.p))
    after = evidence.scores(measures, evidence.predicting(line.apply(evidence.p)))
    figures = [" to ".join(written_apart(pair, digits=3)) for pair in zip(before.tolist(), after.tolist(), strict=True)]
    gain = f"{'raise' if judge.metric.best == 'highest' else 'cut'} {judge.short_title} from {figures[0]}"
    return f"{gain}, though MAE would rise from {figures[1]}" if figures[1:] and after[1] > before[1] else gain
