"""The best model of a comparison, and whether its lead is certain."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.service.lineup import Lineup
from regscore.service.plan import Plan
from regscore.service.slices import ScoredSlice


class Best(NamedTuple):
    model: str
    metric: str
    certain: bool


def find_best(whole: ScoredSlice, lineup: Lineup, score_again: Callable[[Plan, Lineup], ScoredSlice]) -> Best | None:
    """By the first metric that has a direction and a value. In a tie the baseline stays.

    It is certain if every other model is worse than it. Those verdicts share their risk as the challengers' do, so
    even when all models are equal, the chance that any of them is called certain is at most 1 − confidence.
    """
    assert whole.verdicts is not None
    for label, position in whole.plan.labels.items():
        metric, values = whole.plan.metric_set.measures[position].metric, whole.scores[:, position, 0, 0]
        is_shared = lineup.challengers and lineup.tied[:, position].sum() == len(lineup.challengers)
        if metric.best == "none" or np.isnan(values).all() or is_shared:
            continue
        harms = np.array([metric.as_loss(value) for value in values.tolist()])
        if not np.isnan(harms[lineup.baseline]):
            # Variants are ranked as they are compared, within strata.
            harms = whole.verdicts.difference[:, position, 0, 0] * (-1 if metric.best == "highest" else 1)
            harms[lineup.baseline] = 0
        best = lineup.baseline if harms[lineup.baseline] == np.nanmin(harms) else int(np.nanargmin(harms))
        verdicts = whole.verdicts.verdict[:, position, 0, 0]
        if best == lineup.baseline:
            certain = bool(lineup.challengers) and (np.delete(verdicts, best) == "worse").all()
        elif (certain := verdicts[best] == "better") and len(lineup.names) > 2:
            plan = replace(whole.plan, metric_set=whole.plan.metric_set.only([position]))
            against_best = score_again(
                plan, Lineup(lineup.names, best, np.zeros((len(lineup.names), 1), bool))
            ).verdicts
            certain = against_best is not None and (np.delete(against_best.verdict.ravel(), best) == "worse").all()
        return Best(lineup.names[best], label, bool(certain))
    return None
