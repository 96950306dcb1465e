"""The models of a comparison from best to worst, and which of them are tied for best."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.data.arrays import Floats, Mask
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.slices import OVERALL, WHOLE, ScoredSlice

# Scores a slice by a plan, and judges the models against the baseline that is given.
Rescore = Callable[[str, Plan, Models], ScoredSlice]


class Ranking(NamedTuple):
    metric: str | None  # None where no metric can rank
    order: Sequence[int]  # the best first
    tied_for_best: Sequence[int]
    # Where there are series: "skill" and "win_rate", each shaped (models,).
    over_series: Mapping[str, Floats] = MappingProxyType({})


def rank_models(whole: ScoredSlice, models: Models, rescore: Rescore) -> Ranking:
    """Rank by the first metric that has a direction and a value. The baseline leads its equals.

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
        tied = [model for model in order if model == best or not is_worse[model]]
        return Ranking(label, order, tied)
    return Ranking(metric=None, order=everyone, tied_for_best=everyone)


def _losses(whole: ScoredSlice, models: Models, position: int) -> Floats:
    """For each model, a number that is lower for a better one; NaN where it cannot be ranked."""
    assert whole.verdicts is not None
    metric = whole.plan.measures[position].metric
    values = whole.scores[:, position, OVERALL, 0]
    # These challengers have the baseline's own columns for this measure, so they tie with it.
    sharing = [model for model in models.challengers if (model, position) in models.shared]
    all_share = bool(sharing) and sharing == models.challengers
    if metric.best == "none" or all_share:
        return np.full(len(values), np.nan)
    if np.isnan(values[models.baseline]):
        return np.array([metric.as_loss(value) for value in values.tolist()])
    # The differences rank, and not the scores, since variants are compared within strata.
    sign = -1 if metric.best == "highest" else 1
    losses: Floats = sign * whole.verdicts.difference[:, position, OVERALL, 0]
    losses[[models.baseline, *sharing]] = 0
    return losses


def _worse_than(
    best: int, whole: ScoredSlice, models: Models, position: int, rescore: Rescore
) -> Mask:
    """For each model, whether it is shown to be worse than `best` on one measure."""
    against_baseline = _verdicts(whole, position)
    is_worse: Mask = against_baseline == "worse"
    if best == models.baseline:
        return is_worse

    beats_baseline = against_baseline[best] == "better"
    if len(models.names) == 2:  # The comparison has already judged the only pair.
        is_worse[models.baseline] = beats_baseline
        return is_worse
    against_best = rescore(WHOLE, whole.plan.only(position), Models(models.names, baseline=best))
    is_worse_than_best: Mask = _verdicts(against_best, position=0) == "worse"
    # The ranking must not be surer than the comparison itself.
    is_worse_than_best[models.baseline] &= beats_baseline
    return is_worse_than_best


def _verdicts(whole: ScoredSlice, position: int) -> NDArray[np.str_]:
    """Each model's verdict on one measure."""
    assert whole.verdicts is not None
    return whole.verdicts.verdict[:, position, OVERALL, 0]
