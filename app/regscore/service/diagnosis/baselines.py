"""What can be predicted with no model at all, and whether that beats the model."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Note, option
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import written, written_apart
from regscore.service.diagnosis.evidence import Evidence, shortfall

_LEAST_LEAD = 0.02
_RISK = 0.01
_MOST_TESTS = 4


class Baseline(NamedTuple):
    name: str
    point: Floats  # NaN for a row that it cannot predict
    n_rows: int  # that it can
    scores: Mapping[Measure, float]  # on those, where they are defined


def score_baselines(evidence: Evidence, naive: Mapping[str, Floats], measures: Sequence[Measure]) -> list[Baseline]:
    constants = {"mean": evidence.mean(evidence.y), "median": evidence.median(evidence.y)}
    points = {name: np.broadcast_to(value, evidence.y.shape) for name, value in constants.items()} | dict(naive)
    without_bounds = tuple(each for each in measures if not each.metric.needs_bounds)
    baselines = []
    for name, point in points.items():
        if not np.isnan(point).all():
            rows, known = _where_known(evidence, point)
            values = rows.scores(without_bounds, rows.predicting(known)).tolist() if without_bounds else []
            scores = {each: value for each, value in zip(without_bounds, values, strict=True) if np.isfinite(value)}
            baselines.append(Baseline(name, point, len(known), scores))
    return baselines


def beaten_by_baseline(evidence: Evidence, baselines: Sequence[Baseline], looks_one_step_back: bool) -> Note | None:
    for measure, baseline, own in islice(_leads(evidence, baselines), _MOST_TESTS):
        rows, known = _where_known(evidence, baseline.point)
        if rows.sample.is_surely_beaten(_loss_behind(measure), known[rows.sampled_rows], _RISK):
            of_baseline, of_model = written_apart([baseline.scores[measure], own], digits=3)
            better = f"a {'higher' if measure.metric.best == 'highest' else 'lower'} {measure.short_title}"
            figures = f"has {better}: {of_baseline} against {of_model}"
            return Note(FindingCode.BEATEN_BY_BASELINE, _in_words(baseline, figures, evidence, looks_one_step_back))
    return None


def _leads(evidence: Evidence, baselines: Sequence[Baseline]) -> Iterator[tuple[Measure, Baseline, float]]:
    """Where a baseline is ahead by enough to matter, with the model's score on the same rows. The best comes first."""
    # The mean has no bias whatever the data, and a lead in an extreme can never be sure.
    directed = (each for each in evidence.asked if each.metric.best in ("lowest", "highest"))
    measures = tuple(each for each in directed if each.metric.rests_on != "extreme")
    if not measures:
        return
    on_all_rows = evidence.scores(measures, evidence.dataset.predictions[0])
    own_scores = {}
    for baseline in baselines:
        rows, _ = _where_known(evidence, baseline.point)
        scores = on_all_rows if rows is evidence else rows.scores(measures, rows.dataset.predictions[0])
        own_scores[baseline.name] = dict(zip(measures, scores.tolist(), strict=True))
    for measure in measures:
        rivals = [each for each in baselines if measure in each.scores]
        for baseline in sorted(rivals, key=lambda each: shortfall(measure, each.scores[measure])):
            own = own_scores[baseline.name][measure]
            if shortfall(measure, baseline.scores[measure]) < (1 - _LEAST_LEAD) * shortfall(measure, own):
                yield measure, baseline, own
                break


def _loss_behind(measure: Measure) -> Measure:
    """A constant's skill is at most zero in every resample, so skill is tested by the loss that it is made of."""
    loss = measure.metric.loss or measure.metric
    return Measure(loss, measure.parameter if loss.parameter else (), measure.levels)


def _where_known(evidence: Evidence, point: Floats) -> tuple[Evidence, Floats]:
    if not (is_unknown := np.isnan(point)).any():
        return evidence, point
    return evidence.of_rows(np.flatnonzero(~is_unknown)), point[~is_unknown]


def _in_words(baseline: Baseline, figures: str, evidence: Evidence, looks_one_step_back: bool) -> str:
    if baseline.name in ("mean", "median"):
        constant = f"Always predicting {written(baseline.point[0])}, the {baseline.name},"
        return f"{constant} {figures}. If that metric matters, train for it, or find better features."
    repeated = "the last value" if baseline.name == "last_value" else "the value of a season before"
    rows = f", on the {baseline.n_rows:,} rows that have one" if baseline.n_rows < len(evidence.y) else ""
    advice = "Give the model that value as a feature."
    if looks_one_step_back:
        advice = f"That assumes forecasts of one step ahead. If they look further, give {option('cutoff')}."
    return f"Repeating {repeated} {figures}{rows}. {advice}"
