"""How a metric is declared: its formula, with its direction, range and preconditions beside it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from regscore.core.codes import UndefinedCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import ABSOLUTE_TRUTH, PREDICTION, TRUTH, Term

Best = Literal["lowest", "highest", "zero", "none"]

NON_NEGATIVE = (0.0, math.inf)
SHARE = (0.0, 1.0)


@dataclass(frozen=True)
class Parameter:
    """What follows `@`. With no default it must be given."""

    name: str
    allowed: str
    allows: Callable[[float], bool]
    example: float
    default: float | None = None
    is_optional: bool = False  # whether the metric has a meaning of its own without it


def fraction(name: str, example: float, default: float | None = None) -> Parameter:
    return Parameter(name, "strictly between 0 and 1", lambda value: 0 < value < 1, example, default)


@dataclass(frozen=True)
class UndefinedCase:
    """A state of the data in which a metric has no value.

    `holds` takes the statistics and the metric's parameter, and is nonzero where the metric is undefined.
    A count of rows that it returns fills `{rows}` in the message, and the number of a forecast fills `{series}`.
    """

    code: str
    summary: str
    message: str
    holds: Callable[..., Floats | Mask]
    reads_levels: bool = False  # `holds` then takes the levels of the quantiles, in place of the parameter


@dataclass(frozen=True, eq=False)
class Metric:
    compute: Callable[..., Floats]
    title: str
    formula: str
    reading: str
    best: Best = "lowest"
    range: tuple[float, float] = NON_NEGATIVE
    aliases: tuple[str, ...] = ()
    parameter: Parameter | None = None
    undefined_when: tuple[UndefinedCase, ...] = ()
    # "interval" reads two quantiles if they are given, and otherwise the bounds. "quantile" uses y_pred when no
    # quantiles are given.
    # A formula that reads quantiles is told which levels, in its keyword `levels`.
    reads: Literal["point", "bounds", "interval", "quantile", "quantiles"] = "point"
    needs_symmetry: bool = False  # of its levels, about the median
    needs_history: bool = False
    is_fraction: bool = False  # whether people often give it in percent, though its range does not show that
    follows_variance_weighting: bool = False
    # What the bootstrap must know: an extreme has no interval, a quantile needs rows beyond it,
    # and a share of 0 or 1 is the same in every resample.
    rests_on: Literal["means", "extreme", "quantile", "share"] = "means"

    @property
    def name(self) -> str:
        return self.compute.__name__

    @property
    def needs_bounds(self) -> bool:
        return self.reads in ("bounds", "interval")

    @property
    def has_true_zero(self) -> bool:
        """Whether "4% better" means something, as it does for an error but not for R²."""
        return self.range[0] == 0 and self.best != "none"

    def as_loss(self, value: float) -> float:
        """A number that grows as the value gets worse. With no direction, no value is worse than another."""
        return {"lowest": value, "highest": -value, "zero": abs(value), "none": 0.0}[self.best]

    def __call__(self, statistics: Statistics, *parameter: float, levels: tuple[float, ...] = ()) -> Floats:
        return self.compute(statistics, *parameter, levels=levels) if levels else self.compute(statistics, *parameter)


def metric(**declaration: Any) -> Callable[[Callable[..., Floats]], Metric]:
    """Declare a formula as a metric, named after its function. The keywords are the fields of `Metric`."""
    return lambda compute: Metric(compute, **declaration)


# Reasons for a metric to be undefined that several families share.
TRUTH_IS_ZERO = Term("y_true_is_zero", lambda rows: np.equal(rows.y_true, 0))


def negligible_mean(s: Statistics) -> Floats:
    """The size below which the mean of y_true is rounding noise, as it is for standardised targets."""
    size = s.mean(ABSOLUTE_TRUTH)
    return np.where(np.isfinite(size), 1e-12 * size, np.nan)


CONSTANT_TARGET = UndefinedCase(
    UndefinedCode.CONSTANT_TARGET,
    "y is constant",
    "y_true has the same value in every row, so there is no variation to judge against; MAE and RMSE need none.",
    lambda s, *_: s.is_constant(TRUTH),
)
CONSTANT_PREDICTION = UndefinedCase(
    UndefinedCode.CONSTANT_PREDICTION,
    "p is constant",
    "The prediction has the same value in every row, so it has no correlation with y_true; R² allows that.",
    lambda s, *_: s.is_constant(PREDICTION),
)
ALL_ZERO_TARGET = UndefinedCase(
    UndefinedCode.ALL_ZERO_TARGET,
    "all y = 0",
    "y_true is zero in every row, so no error can be relative to it; MAE allows that.",
    lambda s: s.count(TRUTH_IS_ZERO) == s.row_count(),
)
ZERO_MEAN_TARGET = UndefinedCase(
    UndefinedCode.ZERO_MEAN_TARGET,
    "mean y = 0",
    "The mean of y_true is zero, so nothing can be measured relative to it; WAPE and nrmse_std allow that.",
    lambda s, *_: np.abs(s.mean(TRUTH)) <= negligible_mean(s),
)
OUT_OF_RANGE = UndefinedCase(
    UndefinedCode.OUT_OF_RANGE,
    "a step of the calculation leaves the range or precision of float64",
    "A step of the calculation is too large or too small for float64. Check for stray values, or rescale the data.",
    lambda *_: np.ones(1),
)

# Kinds of metric that are declared alike.
_TOLERANCE = Parameter("t", "0 or more", lambda value: value >= 0, example=0.1)
skill_score = partial(metric, best="highest", range=(-math.inf, 1.0), undefined_when=(CONSTANT_TARGET,))
signed_error = partial(metric, best="zero", range=(-math.inf, math.inf))
share_within = partial(metric, best="highest", range=SHARE, parameter=_TOLERANCE, rests_on="share")
