"""Reasons for a metric to be undefined that several families share."""

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.metrics.definition import UndefinedCase
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import ABSOLUTE_TRUTH, PREDICTION, TRUTH, Term

TRUTH_IS_ZERO = Term("y_true_is_zero", lambda rows: np.equal(rows.y_true, 0))


def negligible_mean(s: Statistics) -> Floats:
    """The size below which the mean of y_true is rounding noise, as it is for standardised targets."""
    size = s.mean(ABSOLUTE_TRUTH)
    return np.where(np.isfinite(size), 1e-12 * size, np.nan)


CONSTANT_TARGET = UndefinedCase(
    "constant_target",
    "y is constant",
    "y_true has the same value in every row, so there is no variation to judge against; MAE and RMSE need none.",
    lambda s, *_: s.is_constant(TRUTH),
)
CONSTANT_PREDICTION = UndefinedCase(
    "constant_prediction",
    "p is constant",
    "The prediction has the same value in every row, so it has no correlation with y_true; R² allows that.",
    lambda s, *_: s.is_constant(PREDICTION),
)
ALL_ZERO_TARGET = UndefinedCase(
    "all_zero_target",
    "all y = 0",
    "y_true is zero in every row, so no error can be relative to it; MAE allows that.",
    lambda s: s.count(TRUTH_IS_ZERO) == s.row_count(),
)
ZERO_MEAN_TARGET = UndefinedCase(
    "zero_mean_target",
    "mean y = 0",
    "The mean of y_true is zero, so nothing can be measured relative to it; WAPE and nrmse_std allow that.",
    lambda s, *_: np.abs(s.mean(TRUTH)) <= negligible_mean(s),
)
OUT_OF_RANGE = UndefinedCase(
    "out_of_range",
    "a step of the calculation leaves the range or precision of float64",
    "A step of the calculation is too large or too small for float64. Check for stray values, or rescale the data.",
    lambda *_: np.ones(1),
)
