"""The models of a comparison from best to worst, and which of them are tied for best."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.data.arrays import Floats, Mask
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.slices import WHOLE, ScoredSlice

# Scores a slice by a plan, and judges the models against the baseline that is given.
Rescore = Callable[[str, Plan, Models], ScoredSlice]


class Ranking(NamedTuple):
    metric: str | None  # None where no metric can rank
    order: Sequence[int]  # the best first
    tied_for_best: Sequence[int]
    over_series: Mapping[str, Floats] = MappingProxyType({})  # each model's skill and win rate


def rank_models(whole: ScoredSlice, models: Models, rescore: Rescore) -> Ranking:
    """By the first metric that has a direction and a value. Of equals, the baseline comes first.

    A model is tied for best unless it is shown to be worse than the first. Those verdicts share
    their risk, so the chance of ruling out the true best is at most 1 − confidence.
    """
    everyone = [models.baseline, *models.challengers]
    for label, position in whole.plan.labels.items():
        losses = _losses(whole, models, position)
        if np.isnan(losses).all():
            continue
        order = [everyone[at] for at in np.argsort(losses[everyone], kind="stable")]
        best = order[0]
        is_worse = _worse_than(best, whole, models, position, rescore)
        return Ranking(label, order, [each for each in order if each == best or not is_worse[each]])
    return Ranking(None, everyone, everyone)


def _losses(whole: ScoredSlice, models: Models, position: int) -> Floats:
    """For each model, a number that is lower for a better one; NaN where it cannot be ranked."""
    assert whole.verdicts is not None
    metric = whole.plan.measures[position].metric
    values = whole.scores[:, position, 0, 0]
    sharing = [model for model in models.challengers if (model, position) in models.shared]
    all_share = bool(sharing) and sharing == models.challengers
    if metric.best == "none" or all_share:
        return np.full(len(values), np.nan)
    if np.isnan(values[models.baseline]):
        return np.array([metric.as_loss(value) for value in values.tolist()])
    # By the differences, since variants are compared within strata.
    sign = -1 if metric.best == "highest" else 1
    losses: Floats = sign * whole.verdicts.difference[:, position, 0, 0]
    losses[[models.baseline, *sharing]] = 0
    return losses


def _worse_than(
    best: int, whole: ScoredSlice, models: Models, position: int, rescore: Rescore
) -> Mask:
    verdicts = _verdicts(whole, position)
    is_worse: Mask = verdicts == "worse"
    if best == models.baseline:
        return is_worse
    if len(models.names) == 2:
        is_worse[models.baseline] = True
    else:
        against_best = rescore(WHOLE, whole.plan.only(position), Models(models.names, best))
        is_worse = _verdicts(against_best, position=0) == "worse"
    # The ranking must not be surer than the comparison itself.
    is_worse[models.baseline] &= verdicts[best] == "better"
    return is_worse


def _verdicts(scored: ScoredSlice, position: int) -> NDArray[np.str_]:
    assert scored.verdicts is not None
    return scored.verdicts.verdict[:, position, 0, 0]
