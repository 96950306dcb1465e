"""How a metric is declared: its formula, with all else that is known of it beside that."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Concatenate, Literal, ParamSpec

from regscore.core.data.arrays import Floats
from regscore.core.metrics.undefined import CONSTANT_TARGET, UndefinedCase
from regscore.core.statistics.base import Statistics

# It takes the `Statistics`, then the metric's parameter if there is one. A formula that reads
# quantiles is also told their levels, in its keyword `levels`.
Formula = Callable[..., Floats]
Levels = tuple[float, ...]
Best = Literal["lowest", "highest", "zero", "none"]

NON_NEGATIVE = (0.0, math.inf)
SHARE = (0.0, 1.0)


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """What follows `@`. It must be given, unless it has a default or is optional."""

    name: str
    allowed: str  # the values that `allows` takes, in words
    allows: Callable[[float], bool]
    example: float
    default: float | None = None
    is_optional: bool = False  # whether the metric has a meaning of its own without it

    @property
    def is_required(self) -> bool:
        return self.default is None and not self.is_optional


def fraction(name: str, example: float, default: float | None = None) -> Parameter:
    return Parameter(
        name=name,
        allowed="strictly between 0 and 1",
        allows=lambda value: 0 < value < 1,
        example=example,
        default=default,
    )


@dataclass(frozen=True, eq=False)
class Metric:
    compute: Formula
    _: KW_ONLY

    # How it is named and described
    title: str
    abbreviation: str | None = None  # for sentences and tables, where its name will not do
    aliases: tuple[str, ...] = ()
    formula: str
    reading: str  # what a value tells the reader

    # Its values
    best: Best = "lowest"
    range: tuple[float, float] = NON_NEGATIVE
    is_fraction: bool = False  # whether people give it in percent, though its range is open
    is_ratio: bool = False  # whether it has no unit, yet is seldom given in percent
    undefined_when: tuple[UndefinedCase, ...] = ()

    # What it takes
    parameter: Parameter | None = None
    # "interval" reads two quantiles if they are given, and otherwise the bounds. "quantile" reads
    # one if any are given, and otherwise y_pred. "quantiles" reads them all.
    reads: Literal["point", "bounds", "interval", "quantile", "quantiles"] = "point"
    needs_symmetry: bool = False  # whether its levels must be symmetric about the median
    needs_history: bool = False
    follows_variance_weighting: bool = False  # whether multioutput=variance_weighted applies

    # What the bootstrap must know. An extreme has no interval, a quantile needs rows beyond it,
    # and a share of 0 or 1 is the same in every resample.
    rests_on: Literal["means", "extreme", "quantile", "share"] = "means"
    needs_ranks: bool = False  # Ranks cost the most in a resample.

    # What the diagnosis must know
    rewards_mean: bool = False  # whether the best prediction is the mean, and not a quantile
    loss: "Metric | None" = None  # of a skill score: the loss that it compares with a constant's

    @property
    def name(self) -> str:
        return self.compute.__name__

    @property
    def needs_bounds(self) -> bool:
        return self.reads in ("bounds", "interval")

    @property
    def has_true_zero(self) -> bool:
        """Whether "4% better" means something, as it does for an error but not for R²."""
        least, _ = self.range
        return least == 0 and self.best != "none"

    def as_loss(self, value: float) -> float:
        """A number that grows as the value gets worse. With no direction, no value is worse."""
        return {"lowest": value, "highest": -value, "zero": abs(value), "none": 0.0}[self.best]

    def __call__(self, statistics: Statistics, *parameter: float, levels: Levels = ()) -> Floats:
        if levels:
            return self.compute(statistics, *parameter, levels=levels)
        return self.compute(statistics, *parameter)


_Fields = ParamSpec("_Fields")


def _as_decorator(
    make: Callable[Concatenate[Formula, _Fields], Metric],
) -> Callable[_Fields, Callable[[Formula], Metric]]:
    """Turns `make(compute, **fields)` into a decorator that takes the fields.

    The type checker then knows the decorator's keywords from those of `make`.
    """

    def declare(*args: _Fields.args, **fields: _Fields.kwargs) -> Callable[[Formula], Metric]:
        return lambda compute: make(compute, *args, **fields)

    return declare


# `@metric(...)` declares a formula as a `Metric`, which is named after the function.
metric = _as_decorator(Metric)

# Kinds of metric that are declared alike.
_TOLERANCE = Parameter(name="t", allowed="0 or more", allows=lambda t: t >= 0, example=0.1)
share_within = partial(metric, best="highest", range=SHARE, parameter=_TOLERANCE, rests_on="share")
signed_error = partial(metric, best="zero", range=(-math.inf, math.inf))
skill_score = partial(
    metric, best="highest", range=(-math.inf, 1.0), undefined_when=(CONSTANT_TARGET,)
)
