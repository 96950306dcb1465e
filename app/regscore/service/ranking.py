"""The models of a comparison from best to worst, and which of them are tied for best."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.slices import WHOLE, ScoredSlice


class Ranking(NamedTuple):
    metric: str | None  # None where no metric can rank
    order: Sequence[int]  # the best first
    tied_for_best: Sequence[int]


def rank_models(whole: ScoredSlice, models: Models, score: Callable[[str, Plan, Models], ScoredSlice]) -> Ranking:
    """By the first metric that has a direction and a value. Of equals, the baseline comes first.

    A model is tied for best unless it is shown to be worse than the first. Those verdicts share their risk as the
    challengers' do, so the chance of ruling out the true best is at most 1 − confidence.
    """
    everyone = [models.baseline, *models.challengers]
    for label, position in whole.plan.labels.items():
        losses = _losses(whole, models, position)
        if np.isnan(losses).all():
            continue
        order = [everyone[at] for at in np.argsort(losses[everyone], kind="stable")]
        best, verdicts = order[0], _verdicts(whole, position)
        if best == models.baseline:
            is_worse = verdicts == "worse"
        else:
            is_worse = np.full(len(order), True)
            if len(order) > 2:
                is_worse = _verdicts(score(WHOLE, whole.plan.only(position), Models(models.names, best)), 0) == "worse"
            is_worse[models.baseline] &= verdicts[best] == "better"
        return Ranking(label, order, [model for model in order if model == best or not is_worse[model]])
    return Ranking(None, everyone, everyone)


def _losses(whole: ScoredSlice, models: Models, position: int) -> Floats:
    """For each model, a number that is lower for a better one; NaN where the measure cannot rank it."""
    assert whole.verdicts is not None
    metric, values = whole.plan.measures[position].metric, whole.scores[:, position, 0, 0]
    is_shared = [(model, position) in models.shared for model in models.challengers]
    if metric.best == "none" or (is_shared and all(is_shared)):
        return np.full(len(values), np.nan)
    if np.isnan(values[models.baseline]):
        return np.array([metric.as_loss(value) for value in values.tolist()])
    # Variants are ranked as they are compared, within strata.
    losses: Floats = whole.verdicts.absolute[0, :, position, 0, 0] * (-1 if metric.best == "highest" else 1)
    losses[[models.baseline, *(model for model, at in models.shared if at == position)]] = 0
    return losses


def _verdicts(scored: ScoredSlice, position: int) -> np.ndarray:
    assert scored.verdicts is not None
    return scored.verdicts.verdict[:, position, 0, 0]
