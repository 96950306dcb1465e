"""The models of a comparison from best to worst, and which of them are tied for best."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Note
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.rows import CheckedRows
from regscore.service.slices import WHOLE, ScoredSlice, score_rows


class Ranking(NamedTuple):
    metric: str | None  # None where no metric can rank
    order: Sequence[int]  # the best first
    tied_for_best: Sequence[int]
    over_series: Mapping[str, Floats] = MappingProxyType({})  # each model's skill and win rate


def rank_models(
    whole: ScoredSlice, models: Models, score: Callable[[str, Plan, Models], ScoredSlice]
) -> Ranking:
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
                is_worse = (
                    _verdicts(
                        score(WHOLE, whole.plan.only(position), Models(models.names, best)), 0
                    )
                    == "worse"
                )
            is_worse[models.baseline] &= verdicts[best] == "better"
        return Ranking(
            label, order, [model for model in order if model == best or not is_worse[model]]
        )
    return Ranking(None, everyone, everyone)


def with_series(ranking: Ranking, rows: CheckedRows, notes: list[Note]) -> Ranking:
    """Adds the two measures of the fev benchmark, where an error ranks models that all forecast each series."""
    if (
        ranking.metric is None
        or rows.models is None
        or not rows.columns.model_names
        or not rows.dataset.n_rows
    ):
        return ranking
    plan = rows.plan.only(rows.plan.labels[ranking.metric])
    if plan.measures[0].metric.best == "highest":
        return ranking
    scored = score_rows(plan, "series", *rows.dataset.grouped(rows.dataset.labels["series"]))
    errors = np.abs(scored.scores[:, 0, 0])
    if (is_undefined := np.isnan(errors.max(axis=0))).any():
        cause = f"{plan.measures[0].short_title} is undefined{scored.where(is_undefined)}"
        notes.append(
            Note(NoteCode.NO_SKILL, f"The ranking has no skill or win rate, since {cause}.")
        )
        return ranking
    return ranking._replace(
        over_series={"skill": _skill(errors, rows.models.baseline), "win_rate": _win_rate(errors)}
    )


@np.errstate(all="ignore")
def _skill(errors: Floats, baseline: int) -> Floats:
    """`errors` is shaped (models, series). The ratios are bounded, so that no one series outweighs the others."""
    ratios = np.where(errors == errors[baseline], 1, errors / errors[baseline]).clip(0.01, 100)
    skill: Floats = 1 - np.exp(np.log(ratios).mean(axis=1))
    return skill


def _win_rate(errors: Floats) -> Floats:
    wins = [
        np.count_nonzero(own < errors) + np.count_nonzero(own == errors) / 2 - len(own) / 2
        for own in errors
    ]
    return np.array(wins) / errors[1:].size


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
    losses: Floats = whole.verdicts.absolute[0, :, position, 0, 0] * (
        -1 if metric.best == "highest" else 1
    )
    losses[[models.baseline, *(model for model, at in models.shared if at == position)]] = 0
    return losses


def _verdicts(scored: ScoredSlice, position: int) -> np.ndarray:
    assert scored.verdicts is not None
    return scored.verdicts.verdict[:, position, 0, 0]
