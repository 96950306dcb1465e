"""How closely the predictions move with the truth."""

import numpy as np

from regscore.core.data.arrays import Floats, ratio
from regscore.core.metrics.absolute import bias, mae
from regscore.core.metrics.conditions import CONSTANT_PREDICTION, CONSTANT_TARGET, ZERO_MEAN_TARGET
from regscore.core.metrics.definition import CORRELATION, SHARE, UP_TO_ONE, UndefinedCase, metric
from regscore.core.statistics.base import Statistics
from regscore.core.statistics.terms import PREDICTION, TRUTH

_EITHER_CONSTANT = (CONSTANT_TARGET, CONSTANT_PREDICTION)
_SAME_CONSTANT = UndefinedCase(
    "constant_target",
    "y and p are the same constant",
    "y_true and the prediction have one and the same value in every row, so there is no variation to agree on.",
    lambda s: s.is_constant(TRUTH) & (mae(s) == 0),
)


def _spread_ratio(s: Statistics) -> Floats:
    return ratio(s.deviation(PREDICTION), s.deviation(TRUTH))


@metric(
    title="Pearson correlation",
    formula="correlation of y and p",
    reading="1 means that the points lie on a rising line, which need not be the ideal one: it ignores bias and scale.",
    best="highest",
    range=CORRELATION,
    undefined_when=_EITHER_CONSTANT,
)
def pearson(s: Statistics) -> Floats:
    # The slope over the ratio of spreads: the product of two variances could overflow.
    return ratio(ratio(s.covariance(TRUTH, PREDICTION), s.variance(TRUTH)), _spread_ratio(s))


@metric(
    title="Squared correlation",
    formula="pearson²",
    reading="What Excel's RSQ and yardstick's rsq give. Unlike R², it ignores bias and scale.",
    best="highest",
    range=SHARE,
    undefined_when=_EITHER_CONSTANT,
)
def squared_correlation(s: Statistics) -> Floats:
    return np.square(pearson(s))


@metric(
    title="Spearman rank correlation",
    formula="pearson of the mid-ranks",
    reading="1 means that the model puts the rows in the right order.",
    best="highest",
    range=CORRELATION,
    undefined_when=_EITHER_CONSTANT,
)
def spearman(s: Statistics) -> Floats:
    return pearson(s.ranked())


@metric(
    title="Concordance correlation",
    formula="2 cov / (var y + var p + bias²)",
    reading="1 means that the points lie on the ideal line. Unlike pearson, it punishes bias and scale.",
    best="highest",
    range=CORRELATION,
    undefined_when=(_SAME_CONSTANT,),
)
def ccc(s: Statistics) -> Floats:
    return 2 * ratio(s.covariance(TRUTH, PREDICTION), s.variance(TRUTH) + s.variance(PREDICTION) + bias(s) ** 2)


@metric(
    title="Kling–Gupta efficiency (2009)",
    formula="1 − distance of (pearson, sd p / sd y, mean p / mean y) from (1, 1, 1)",
    reading="1 means that correlation, spread and mean all match.",
    best="highest",
    range=UP_TO_ONE,
    undefined_when=(*_EITHER_CONSTANT, ZERO_MEAN_TARGET),
)
def kge(s: Statistics) -> Floats:
    distance: Floats = np.hypot(np.hypot(pearson(s) - 1, _spread_ratio(s) - 1), ratio(bias(s), s.mean(TRUTH)))
    return 1 - distance
