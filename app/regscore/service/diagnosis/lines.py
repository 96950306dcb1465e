"""Straight lines that map a model's predictions to the truth."""

from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows

_PRICE_OF_ROUNDING = 1.01  # the most by which rounding a line may multiply the RMSE
_FEWEST_DIGITS = 3
_MOST_DIGITS = 12
_LEAST_LOG_OF_A_FACTOR = 0.01  # A factor within 1% of 1 is better told as an offset.


class Line(NamedTuple):
    """The correction slope × prediction + intercept. The slope is NaN if no line was fitted."""

    slope: float
    intercept: float

    def apply(self, y_pred: Floats) -> Floats:
        return self.slope * y_pred + self.intercept


def least_squares(rows: DiagnosedRows) -> Line:
    """The line of the truth on the prediction. Constant predictions give NaN."""
    if rows.y_pred.min() == rows.y_pred.max():
        return Line(np.nan, np.nan)
    mean_prediction = rows.mean(rows.y_pred)
    mean_truth = rows.mean(rows.y_true)
    centred = rows.y_pred - mean_prediction
    covariance = rows.mean(centred * (rows.y_true - mean_truth))
    slope = np.divide(covariance, rows.mean(centred * centred))
    return Line(float(slope), float(mean_truth - slope * mean_prediction))


def least_squares_factor(rows: DiagnosedRows) -> float:
    """The slope of the least-squares line through zero."""
    return float(np.divide(rows.mean(rows.y_pred * rows.y_true), rows.mean(rows.y_pred**2)))


def to_digits(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def rounded(line: Line, rows: DiagnosedRows) -> Line:
    """The line with as few digits as still mend the predictions, for a message to give in full."""
    error = rows.score(RMSE, line.apply(rows.y_pred))
    for digits in range(_FEWEST_DIGITS, _MOST_DIGITS + 1):
        short = _with_digits(line, digits, rows)
        if rows.score(RMSE, short.apply(rows.y_pred)) <= _PRICE_OF_ROUNDING * error:
            break
    return short


def _with_digits(line: Line, digits: int, rows: DiagnosedRows) -> Line:
    """Rounds the slope, and moves the intercept so that the mean prediction maps as before."""
    slope = to_digits(line.slope, digits)
    if 0.5 < line.slope < 2:  # what matters is then its distance from one
        distance = to_digits(line.slope - 1, digits - 1)
        slope = round(1 + distance, 14)  # The sum may have float noise in its last digits.
    if not line.intercept:
        return Line(slope, 0)
    intercept = line.intercept + (line.slope - slope) * rows.mean(rows.y_pred)
    usual_error = min(rows.rmse, rows.spread or np.inf)
    decimals = digits - 1 - int(np.floor(np.log10(usual_error)))  # as the error would be written
    return Line(slope, round(intercept, decimals))


# The three corrections below make the mean error zero, or without `of_mean` the median error.


def fit_factor(rows: DiagnosedRows, of_mean: bool) -> Line:
    """A factor alone. It is NaN if any truth is negative, or if the factor is nearly 1."""
    if rows.y_true.min() < 0:  # only amounts can be too low by a percentage
        return Line(np.nan, 0)
    if of_mean:
        factor = np.divide(rows.mean(rows.y_true), rows.mean(rows.y_pred))
    else:
        factor = rows.median(np.where(rows.y_pred > 0, rows.y_true / rows.y_pred, 1))
    if abs(np.log(factor)) > _LEAST_LOG_OF_A_FACTOR:
        return Line(float(factor), 0)
    return Line(np.nan, 0)


def fit_offset(rows: DiagnosedRows, of_mean: bool) -> Line:
    return _with_slope(1, rows, of_mean)


def fit_line(rows: DiagnosedRows, of_mean: bool) -> Line:
    return _with_slope(least_squares(rows).slope, rows, of_mean)


def _with_slope(slope: float, rows: DiagnosedRows, of_mean: bool) -> Line:
    misses = rows.y_true - slope * rows.y_pred
    intercept = rows.mean(misses) if of_mean else rows.median(misses)
    return Line(slope, intercept)
