"""States of the data in which a metric has no value, and those that several families share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import ABSOLUTE_TRUTH, PREDICTION, TRUTH, Term

_NEGLIGIBLE_SHARE = 1e-12  # of the mean of |y|


@dataclass(frozen=True, kw_only=True)
class UndefinedCase:
    """A state of the data in which a metric has no value.

    `holds` takes the statistics and the metric's parameter, and is nonzero where the case holds.
    It may give a count of rows, which fills `{rows}` in the message. Or it may give the number of
    a forecast, whose series fills `{series}`.
    """

    code: UndefinedCode
    summary: str  # for the catalog
    message: str  # for a reply
    holds: Callable[..., Floats | Mask]
    reads_levels: bool = False  # whether `holds` takes the quantiles' levels, not the parameter


TRUTH_IS_ZERO = Term("y_true_is_zero", lambda rows: np.equal(rows.y_true, 0))


def negligible_mean(s: Statistics) -> Floats:
    """The size below which the mean of y_true is rounding noise, as for standardised targets."""
    size = s.mean(ABSOLUTE_TRUTH)
    return np.where(np.isfinite(size), _NEGLIGIBLE_SHARE * size, np.nan)


CONSTANT_TARGET = UndefinedCase(
    code=UndefinedCode.CONSTANT_TARGET,
    summary="y is constant",
    message=(
        "y_true has the same value in every row, so there is no variation to judge against; "
        "MAE and RMSE need none."
    ),
    holds=lambda s, *_: s.is_constant(TRUTH),
)
CONSTANT_PREDICTION = UndefinedCase(
    code=UndefinedCode.CONSTANT_PREDICTION,
    summary="p is constant",
    message=(
        "The prediction has the same value in every row, so it has no correlation with y_true; "
        "R² allows that."
    ),
    holds=lambda s, *_: s.is_constant(PREDICTION),
)
ALL_ZERO_TARGET = UndefinedCase(
    code=UndefinedCode.ALL_ZERO_TARGET,
    summary="all y = 0",
    message="y_true is zero in every row, so no error can be relative to it; MAE allows that.",
    holds=lambda s: s.count(TRUTH_IS_ZERO) == s.row_count(),
)
ZERO_MEAN_TARGET = UndefinedCase(
    code=UndefinedCode.ZERO_MEAN_TARGET,
    summary="mean y = 0",
    message=(
        "The mean of y_true is zero, so nothing can be measured relative to it; "
        "WAPE and nrmse_std allow that."
    ),
    holds=lambda s, *_: np.abs(s.mean(TRUTH)) <= negligible_mean(s),
)
OUT_OF_RANGE = UndefinedCase(
    code=UndefinedCode.OUT_OF_RANGE,
    summary="a step of the calculation leaves the range or precision of float64",
    message=(
        "A step of the calculation is too large or too small for float64. "
        "Check for stray values, or rescale the data."
    ),
    holds=lambda *_: np.ones(1),
)
