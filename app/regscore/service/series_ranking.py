"""Skill and win rate over many series, as the fev benchmark defines them."""

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Message, Note
from regscore.service.ranking import Ranking
from regscore.service.rows import CheckedRows
from regscore.service.slices import OVERALL, score_rows

# A ratio of two errors is clipped to this and its inverse, so that no series outweighs the rest.
_LARGEST_RATIO = 100


def with_skill_and_win_rate(ranking: Ranking, rows: CheckedRows) -> tuple[Ranking, list[Note]]:
    """The ranking with each model's skill and win rate, or with a note on why it has none.

    They apply where the models forecast the same series, and are ranked by an error.
    """
    models = rows.models
    dataset = rows.dataset
    if ranking.metric is None or models is None or models.are_variants or not dataset.n_rows:
        return ranking, []
    plan = rows.plan.only(rows.plan.labels[ranking.metric])
    (measure,) = plan.measures
    if measure.metric.best == "highest":
        return ranking, []

    scored = score_rows(plan, "series", *dataset.grouped(dataset.labels["series"]))
    errors = np.abs(scored.scores[:, 0, OVERALL])  # (models, series)
    is_undefined = np.isnan(errors.max(axis=0))
    if is_undefined.any():
        message = Message(
            "The ranking has no skill or win rate, since {} is undefined{}.",
            measure.short_title,
            scored.where(is_undefined),
        )
        return ranking, [Note(NoteCode.NO_SKILL, message)]
    over_series = {"skill": _skill(errors, models.baseline), "win_rate": _win_rate(errors)}
    return ranking._replace(over_series=over_series), []


@np.errstate(all="ignore")
def _skill(errors: Floats, baseline: int) -> Floats:
    """For each model, 1 less the geometric mean of its errors over the baseline's."""
    ratios = np.where(errors == errors[baseline], 1, errors / errors[baseline])
    ratios = ratios.clip(1 / _LARGEST_RATIO, _LARGEST_RATIO)
    skill: Floats = 1 - np.exp(np.log(ratios).mean(axis=1))
    return skill


def _win_rate(errors: Floats) -> Floats:
    """For each model, the share of its contests that it wins. A tie is half a win.

    It has a contest with each other model on each series.
    """
    n_models, n_series = errors.shape
    wins = []
    for own in errors:
        n_ties = np.count_nonzero(own == errors) - n_series  # It always ties with itself.
        wins.append(np.count_nonzero(own < errors) + n_ties / 2)
    rates: Floats = np.array(wins) / ((n_models - 1) * n_series)
    return rates
