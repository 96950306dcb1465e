"""Whether a naive forecast beats the model in most series, whatever their size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.messages import Message, Note
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import percent
from regscore.service.diagnosis.baselines import (
    CONSTANT_BASELINES,
    KnownUntil,
    ScoredBaseline,
    advice_on_naive,
    naive_in_words,
    where_known,
)
from regscore.service.diagnosis.checks.better_baseline import (
    LEAST_LEAD,
    can_show_a_lead,
    loss_behind,
)
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows, shortfall

# The model must lose in more than this share of the series, and in more than half of them by this
# many standard errors.
_LEAST_SHARE = 0.6
_STANDARD_ERRORS = 2


@dataclass(frozen=True, kw_only=True)
class BeatenInMostSeries:
    baseline: str
    known_until: KnownUntil
    measure: Measure
    n_lost: int  # the series in which the baseline is ahead by enough
    n_series: int  # in which both the model and the baseline have a score

    @property
    def share_lost(self) -> float:
        return self.n_lost / self.n_series

    def note(self) -> Note:
        message = Message(
            "Repeating {value} has a better {metric} in {n_lost:,} of the {n_series:,} series "
            "({share}). The scores on all rows hide that, since the largest errors count most. "
            "{advice}",
            value=naive_in_words(self.baseline, self.known_until),
            metric=self.measure.short_title,
            n_lost=self.n_lost,
            n_series=self.n_series,
            share=percent(self.share_lost),
            advice=advice_on_naive(self.known_until),
        )
        return Note(FindingCode.BEATEN_BY_BASELINE, message)


def find_beaten_in_most_series(
    rows: DiagnosedRows, baselines: Sequence[ScoredBaseline], known_until: KnownUntil
) -> BeatenInMostSeries | None:
    """The naive forecast that wins the largest share of the series, if that is clearly most.

    Each forecast is judged by the first of the caller's metrics in which it can show a lead.
    """
    if "series" not in rows.dataset.labels:
        return None
    tallies = []
    for baseline in baselines:
        measures = [
            each for each in rows.asked if each in baseline.scores and can_show_a_lead(each)
        ]
        if measures and baseline.name not in CONSTANT_BASELINES:
            tallies.append(_tally(rows, baseline, measures[0], known_until))
    return max(filter(_is_most, tallies), key=lambda tally: tally.share_lost, default=None)


def _tally(
    rows: DiagnosedRows, baseline: ScoredBaseline, measure: Measure, known_until: KnownUntil
) -> BeatenInMostSeries:
    known_rows, y_pred = where_known(rows, baseline.y_pred)
    both = [known_rows.prediction, known_rows.as_prediction(y_pred)]
    dataset = replace(known_rows.dataset, predictions=both)
    _, by_series = dataset.grouped(dataset.labels["series"])
    loss = loss_behind(measure)
    in_series = replace(rows, dataset=by_series)
    of_model, of_baseline = (
        shortfall(loss, in_series.scores((loss,), prediction))
        for prediction in by_series.predictions
    )
    return BeatenInMostSeries(
        baseline=baseline.name,
        known_until=known_until,
        measure=measure,
        n_lost=int(np.count_nonzero(of_baseline < (1 - LEAST_LEAD) * of_model)),
        n_series=int(np.count_nonzero(np.isfinite(of_model + of_baseline))),
    )


def _is_most(tally: BeatenInMostSeries) -> bool:
    """Whether the model loses in clearly more than half of the series, by a sign test."""
    beyond_chance = tally.n_series / 2 + _STANDARD_ERRORS * np.sqrt(tally.n_series) / 2
    return bool(tally.n_lost > max(beyond_chance, _LEAST_SHARE * tally.n_series))
