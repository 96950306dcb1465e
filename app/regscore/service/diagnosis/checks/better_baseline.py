"""Whether a baseline, which needs no model, does better than the model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Note, Wording, sentences
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import counted
from regscore.core.rounding import written, written_apart
from regscore.service.diagnosis.baselines import (
    CONSTANT_BASELINES,
    KnownUntil,
    ScoredBaseline,
    advice_on_naive,
    naive_in_words,
    where_known,
)
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows, shortfall
from regscore.service.diagnosis.significance import is_surely_beaten

LEAST_LEAD = 0.02  # of a baseline, as a share of the model's distance from a perfect score
_RISK = 0.01  # the chance of a false finding
_MOST_TESTS = 4  # since each runs a bootstrap
_MOST_WILD_SHARE = 0.5  # of the rows. With more, the wild predictions are no exception.


@dataclass(frozen=True, kw_only=True)
class BetterBaseline:
    baseline: ScoredBaseline
    measure: Measure
    model_score: float  # on the rows that the baseline can predict
    known_until: KnownUntil
    wild_predictions: Floats  # empty unless the model is ahead without them

    def note(self) -> Note:
        return Note(FindingCode.BEATEN_BY_BASELINE, sentences(self._fact(), self._advice()))

    def _advice(self) -> Wording:
        wild = self.wild_predictions
        if len(wild):
            return (
                f"That comes of {counted(len(wild), 'prediction')} far beyond every truth, such as "
                f"{written(wild[np.abs(wild).argmax()])}. On the other rows the model is ahead, so "
                "look at the inputs and the unit of these."
            )
        if self.baseline.name in CONSTANT_BASELINES:
            return "If that metric matters, train for it, or find better features."
        return advice_on_naive(self.known_until)

    def _fact(self) -> str:
        if self.baseline.name in CONSTANT_BASELINES:
            constant = f"{written(self.baseline.y_pred[0])}, the {self.baseline.name}"
            return f"Always predicting {constant}, has {self._lead()}."
        value = naive_in_words(self.baseline.name, self.known_until)
        lead = self._lead()
        if self.baseline.n_rows < len(self.baseline.y_pred):
            lead += f", on the {self.baseline.n_rows:,} rows that have one"
        return f"Repeating {value} has {lead}."

    def _lead(self) -> str:
        """Such as "a lower MAE: 3.1 against 4.2"."""
        direction = "higher" if self.measure.metric.best == "highest" else "lower"
        scores = [self.baseline.scores[self.measure], self.model_score]
        figures = " against ".join(written_apart(scores, digits=3))
        return f"a {direction} {self.measure.short_title}: {figures}"


def find_better_baseline(
    rows: DiagnosedRows, baselines: Sequence[ScoredBaseline], known_until: KnownUntil
) -> BetterBaseline | None:
    """The best baseline by the first of the caller's metrics on which one is surely ahead."""
    for measure, baseline, model_score in islice(_leads(rows, baselines), _MOST_TESTS):
        known_rows, y_pred = where_known(rows, baseline.y_pred)
        sampled = y_pred[known_rows.sample_positions]
        if is_surely_beaten(known_rows.sample, loss_behind(measure), sampled, _RISK):
            return BetterBaseline(
                baseline=baseline,
                measure=measure,
                model_score=model_score,
                known_until=known_until,
                wild_predictions=_wild_predictions(known_rows, measure, rival=y_pred),
            )
    return None


def _wild_predictions(rows: DiagnosedRows, measure: Measure, rival: Floats) -> Floats:
    """The wild predictions, if the model beats `rival` on the other rows. Otherwise empty.

    A prediction is wild if it lies outside the truths' range by more than the width of that range.
    """
    nearest_possible = rows.y_pred.clip(rows.y_true.min(), rows.y_true.max())
    is_wild = np.abs(rows.y_pred - nearest_possible) > np.ptp(rows.y_true)
    if not 0 < is_wild.mean() < _MOST_WILD_SHARE:
        return np.empty(0)
    others = rows.select(np.flatnonzero(~is_wild))
    of_model = shortfall(measure, others.score(measure, others.y_pred))
    of_rival = shortfall(measure, others.score(measure, rival[~is_wild]))
    return rows.y_pred[is_wild] if of_model < of_rival else np.empty(0)


def _leads(
    rows: DiagnosedRows, baselines: Sequence[ScoredBaseline]
) -> Iterator[tuple[Measure, ScoredBaseline, float]]:
    """For each metric, the best baseline that is ahead by enough, and the model's score."""
    measures = tuple(measure for measure in rows.asked if can_show_a_lead(measure))
    if not measures:
        return
    model_scores = _model_scores(rows, baselines, measures)
    for measure in measures:
        rivals = [baseline for baseline in baselines if measure in baseline.scores]
        rivals.sort(key=lambda baseline: shortfall(measure, baseline.scores[measure]))
        for baseline in rivals:
            model_score = model_scores[baseline.name][measure]
            to_beat = (1 - LEAST_LEAD) * shortfall(measure, model_score)
            if shortfall(measure, baseline.scores[measure]) < to_beat:
                yield measure, baseline, model_score
                break


def can_show_a_lead(measure: Measure) -> bool:
    """Whether a baseline's lead by this metric would say anything of the model.

    A lead in bias would not, since the mean has none whatever the data. A lead in an extreme,
    such as the largest error, can never be sure.
    """
    return measure.metric.best in ("lowest", "highest") and measure.metric.rests_on != "extreme"


def _model_scores(
    rows: DiagnosedRows, baselines: Sequence[ScoredBaseline], measures: tuple[Measure, ...]
) -> dict[str, dict[Measure, float]]:
    """By the name of each baseline, the model's scores on the rows that it can predict."""
    on_all_rows = rows.scores(measures, rows.prediction)
    by_baseline = {}
    for baseline in baselines:
        scores = on_all_rows
        if baseline.n_rows < rows.n_rows:
            known_rows, _ = where_known(rows, baseline.y_pred)
            scores = known_rows.scores(measures, known_rows.prediction)
        by_baseline[baseline.name] = dict(zip(measures, scores.tolist(), strict=True))
    return by_baseline


def loss_behind(measure: Measure) -> Measure:
    """The loss that a skill rests on, such as MSE for R². Any other measure stays as it is.

    A constant's skill is at most zero in every resample, so a lead is tested on the loss.
    """
    loss = measure.metric.loss or measure.metric
    parameter = measure.parameter if loss.parameter else ()
    return Measure(loss, parameter, measure.levels)
