"""Whether the predictions of a skewed target are typical values, which add up to far too little."""

from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.messages import Note, sentences
from regscore.core.rounding import percent
from regscore.service.diagnosis.checks.miscalibration import Miscalibration, measure_to_improve
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows
from regscore.service.diagnosis.lines import Line, fit_factor
from regscore.service.diagnosis.significance import is_surely_positive

_LEAST_FACTOR = 1.1  # from the predictions' total to the truths' total
_LEAST_SKEWNESS = 1  # of the truth
_RISK = 0.002  # the chance of a false finding
_CAUSE = (
    "The likely cause is a logarithm undone without a correction, or else a loss that aims at the "
    "median. Either gives the typical value of a skewed target, which lies below its mean."
)


@dataclass(frozen=True, kw_only=True)
class LowTotal:
    missing_share: float  # of the truths' total
    remedy: Miscalibration | None  # if a correction was found that helps

    @property
    def correction(self) -> Line | None:
        return None if self.remedy is None else self.remedy.correction

    def note(self) -> Note:
        total = f"The predictions add up to {percent(self.missing_share)} less than the truths."
        if self.remedy is None:
            advice = "No straight line mends that: if totals matter, train for the mean."
            return Note(FindingCode.MISCALIBRATED, sentences(total, _CAUSE, advice))
        if not self.remedy.correction.intercept:  # the advice of a factor gives the share
            total = ""
        return Note(FindingCode.MISCALIBRATED, sentences(self.remedy.note().message, total, _CAUSE))


def find_low_total(rows: DiagnosedRows, remedy: Miscalibration | None) -> LowTotal | None:
    """Looked for only if a metric rewards the mean. `remedy` is passed on to the fault."""
    if measure_to_improve(rows.asked) is not RMSE:
        return None
    sample = rows.sample
    factor = fit_factor(sample, of_mean=True).slope
    if not factor > _LEAST_FACTOR:
        return None
    z_scores = (sample.y_true - sample.mean(sample.y_true)) / sample.spread
    skewness = sample.mean(z_scores**3)
    if skewness < _LEAST_SKEWNESS or not _are_typical_values(sample, factor):
        return None
    if not is_surely_positive(sample, sample.y_true - sample.y_pred, _RISK):
        return None
    return LowTotal(
        missing_share=1 - rows.mean(rows.y_pred) / rows.mean(rows.y_true), remedy=remedy
    )


def _are_typical_values(rows: DiagnosedRows, factor: float) -> bool:
    """Whether the typical row needs far less of a factor than the total does."""
    ratios = np.where(rows.y_pred > 0, rows.y_true / rows.y_pred, 1)
    return bool(rows.median(ratios) < np.sqrt(factor))
