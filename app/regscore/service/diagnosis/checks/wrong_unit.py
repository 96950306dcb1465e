"""Whether the predictions are in another unit than the truth: by a factor, an offset or both."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Note
from regscore.core.rounding import written_in_full
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows
from regscore.service.diagnosis.lines import (
    Line,
    fit_factor,
    fit_offset,
    least_squares,
    least_squares_factor,
    rounded,
    to_digits,
)
from regscore.service.diagnosis.parts import Partition
from regscore.service.diagnosis.remedies import fits_well, follows_truth, gain_in_words
from regscore.service.diagnosis.trials import Fit, cross_validated, harms_a_large_group

_LEAST_FACTOR = 4  # A smaller one is a matter of calibration.
_MOST_ERROR_LEFT = 0.8  # by a power of ten, as a share of the RMSE before
_NEAR_A_POWER_OF_TEN = 0.15  # the most by which a factor's log10 may miss a whole number
# A plainer correction is preferred while it leaves at most this many times the error of the best.
_PRICE_OF_PLAINNESS = 1.05
_PRICE_OF_A_POWER_OF_TEN = 1.25
# The predictions of a standardised target have a mean near 0, and a deviation of 1 or so at most.
_MOST_STANDARDISED_MEAN = 0.3
_LEAST_STANDARDISED_DEVIATION = 0.1
_MOST_STANDARDISED_DEVIATION = 1.5
# How far the mean prediction must be from the mean truth, in standard deviations of the truth:
_LEAST_GAP = 4
_LEAST_GAP_IF_STANDARDISED = 1
_LEAST_GAP_WITH_A_FACTOR = 0.25


@dataclass(frozen=True, kw_only=True)
class WrongUnit:
    correction: Line
    are_standardised: bool  # whether the predictions look like those of a standardised target
    rmse: float
    rmse_if_mended: float

    def note(self) -> Note:
        cause = "The predictions seem to be in another unit than the truth."
        if self.are_standardised:
            cause = "The predictions seem to be of a standardised target, and not scaled back."
        gain = gain_in_words(self.rmse, self.rmse_if_mended)
        return Note(FindingCode.WRONG_UNIT, f"{cause} {self._remedy()} would {gain}.")

    def _remedy(self) -> str:
        slope, intercept = self.correction
        offset = written_in_full(abs(intercept))
        if slope == 1:
            return f"Adding {offset}" if intercept > 0 else f"Subtracting {offset}"
        divisor = to_digits(1 / slope, 3)
        if not intercept and divisor > 1 and math.isclose(divisor * slope, 1):
            return f"Dividing them by {written_in_full(divisor)}"
        remedy = f"Multiplying them by {written_in_full(slope)}"
        if not intercept:
            return remedy
        verb = "adding" if intercept > 0 else "subtracting"
        return f"{remedy} and {verb} {offset}"


def find_wrong_unit(
    rows: DiagnosedRows, partitions: Sequence[Partition] = (), spread: float | None = None
) -> WrongUnit | None:
    """A large factor or offset that mends the predictions, and harms no group of `partitions`.

    An offset is large or small beside `spread`, by default that of these rows' truths. For the rows
    of one group, give the spread of all rows.
    """
    if fits_well(rows):
        return None
    sample = rows.sample
    if not follows_truth(sample, least_squares(sample).apply(sample.y_pred)):
        return None
    fit, held_out = _plainest_fit(sample)
    line = fit(rows)
    if not _is_a_change_of_unit(rows, line, spread or rows.spread):
        return None
    helps = sample.score(RMSE, held_out) < sample.rmse
    if not (helps and follows_truth(sample, line.apply(sample.y_pred))):
        return None
    if harms_a_large_group(rows, held_out, partitions, squared=True):
        return None

    if fit is _line_through_zero:
        correction = _round_factor(sample, line.slope)
    else:
        correction = rounded(line, sample)
    return WrongUnit(
        correction=correction,
        are_standardised=bool(correction.intercept) and _look_standardised(sample),
        rmse=rows.rmse,
        rmse_if_mended=rows.score(RMSE, correction.apply(rows.y_pred)),
    )


def find_power_of_ten(rows: DiagnosedRows) -> WrongUnit | None:
    """A factor of 100, 1,000 and so on, or its inverse, by the size of the predictions alone.

    It is for one group, within which even a good model may hardly follow the truth.
    """
    if rows.y_pred.min() == rows.y_pred.max():  # One value for all rows is a fallback, not a unit.
        return None
    exponent = np.log10(fit_factor(rows.sample, of_mean=False).slope)
    power = np.round(exponent)
    if not (abs(power) >= 2 and abs(exponent - power) < _NEAR_A_POWER_OF_TEN):
        return None
    correction = Line(float(f"1e{power:.0f}"), 0)
    rmse_if_mended = rows.score(RMSE, correction.apply(rows.y_pred))
    if not rmse_if_mended < _MOST_ERROR_LEFT * rows.rmse:
        return None
    return WrongUnit(
        correction=correction, are_standardised=False, rmse=rows.rmse, rmse_if_mended=rmse_if_mended
    )


def _line_through_zero(rows: DiagnosedRows) -> Line:
    return Line(least_squares_factor(rows), 0)


def _plainest_fit(rows: DiagnosedRows) -> tuple[Fit, Floats]:
    """The plainest fit that is nearly the best, and its predictions for held-out rows.

    A factor is plainer than an offset, and either is plainer than both.
    """
    fits: list[Fit] = [_line_through_zero, partial(fit_offset, of_mean=True), least_squares]
    held_out = cross_validated(rows, fits)
    errors = np.nan_to_num([rows.score(RMSE, each) for each in held_out], nan=np.inf)
    first = int(np.argmax(errors <= _PRICE_OF_PLAINNESS * errors.min()))
    return fits[first], held_out[first]


def _is_a_change_of_unit(rows: DiagnosedRows, line: Line, spread: float) -> bool:
    """Whether the line moves the predictions further than a mere calibration would."""
    if not line.slope > 0:
        return False
    has_large_factor = not 1 / _LEAST_FACTOR <= line.slope <= _LEAST_FACTOR
    if not line.intercept:
        return has_large_factor
    gap = abs(rows.mean(rows.y_true - rows.y_pred)) / spread
    if has_large_factor:
        return gap > _LEAST_GAP_WITH_A_FACTOR
    if _look_standardised(rows.sample):
        return gap > _LEAST_GAP_IF_STANDARDISED
    return gap > _LEAST_GAP


def _look_standardised(rows: DiagnosedRows) -> bool:
    is_centred = abs(rows.mean(rows.y_pred)) < _MOST_STANDARDISED_MEAN
    deviation = rows.deviation(rows.y_pred)
    has_unit_scale = _LEAST_STANDARDISED_DEVIATION < deviation < _MOST_STANDARDISED_DEVIATION
    return is_centred and has_unit_scale


def _round_factor(rows: DiagnosedRows, factor: float) -> Line:
    """A power of ten if one is near and mends the predictions too, or else a short number."""
    power = round(np.log10(factor))
    if abs(np.log10(factor) - power) < _NEAR_A_POWER_OF_TEN:
        power_of_ten = float(f"1e{power}")
        error = rows.score(RMSE, power_of_ten * rows.y_pred)
        if error <= _PRICE_OF_A_POWER_OF_TEN * rows.score(RMSE, factor * rows.y_pred):
            return Line(power_of_ten, 0)
    return rounded(Line(factor, 0), rows)
