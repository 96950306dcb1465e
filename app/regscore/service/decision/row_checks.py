"""Looks in the rows for what must stop a model from shipping, however good its scores."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from regscore.core.codes import ReasonCode
from regscore.core.codes.base import Code
from regscore.core.data.arrays import Floats
from regscore.core.messages import Wording
from regscore.core.rounding import percent, written_apart
from regscore.service.cautions import Caution
from regscore.service.decision.on_evidence import LEAST_ANSWER_RATE
from regscore.service.diagnosis.checks.leak import find_leak, unexplained_share
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows, rows_of_each_model
from regscore.service.models import judged_models
from regscore.service.rows import CheckedRows
from regscore.service.slices import WHOLE

# Shares of the truth's variance. A leak is suspected if a challenger leaves less than the first
# unexplained, while the baseline leaves more than the second.
_LEAST_UNEXPLAINED = 1e-4
_UNEXPLAINED_BY_AN_ORDINARY_MODEL = 0.1
_FEWEST_ROWS = 20  # to set a challenger against the baseline
# By this factor, a challenger's total may be further from the true total than the baseline's is.
_LARGEST_FACTOR_OF_A_TOTAL = 4 / 3


@np.errstate(all="ignore")
def cautions_in(checked: CheckedRows) -> list[Caution]:
    return [*_on_predictions(checked), *_on_unanswered_weight(checked)]


def _on_unanswered_weight(checked: CheckedRows) -> Iterator[Caution]:
    """`answer_rate` counts rows, though the few that a model lacks may hold much of the weight."""
    n_rows = checked.dataset.n_rows
    if checked.columns.weights is None or not checked.n_dropped or not n_rows:
        return
    rate_by_rows = _answer_rates(checked, by_weight=False)
    rate_by_weight = _answer_rates(checked, by_weight=True)
    models = checked.models
    for model in judged_models(models):
        if rate_by_weight[model] < LEAST_ANSWER_RATE <= rate_by_rows[model]:
            share = percent(rate_by_weight[model], digits=3)
            yield Caution(
                code=ReasonCode.FEW_ANSWERS,
                model=models.names[model] if models else "",
                n_rows=n_rows,
                message=f"has a prediction for {share} of the weight",
            )


def _answer_rates(checked: CheckedRows, *, by_weight: bool) -> Floats:
    """For each model, the share of the rows with a truth that it answered."""
    answered, with_truth = checked.count_answers(WHOLE, by_weight=by_weight)
    return answered[:, 0] / with_truth[:, 0]


def _on_predictions(checked: CheckedRows) -> list[Caution]:
    """At most one caution for each code and model, from the first output that shows it."""
    if not checked.plan.has_points:
        return []
    found: dict[tuple[Code, int], Caution] = {}
    for output in range(checked.dataset.n_outputs):
        rows_by_model = _rows_by_model(checked, output)
        for model, rows in rows_by_model.items():
            for code, message in _warnings_on(model, rows_by_model, checked):
                name = checked.models.names[model] if checked.models else ""
                caution = Caution(code=code, model=name, n_rows=rows.n_rows, message=message)
                found.setdefault((code, model), caution)
    return list(found.values())


def _rows_by_model(checked: CheckedRows, output: int) -> dict[int, DiagnosedRows]:
    dataset = checked.dataset
    if not dataset.n_rows:
        return {}

    def of_output(values: Floats) -> Floats:
        return values[output : output + 1]

    if dataset.n_outputs > 1:
        predictions = [prediction.map(of_output) for prediction in dataset.predictions]
        one_output = replace(dataset, y_true=of_output(dataset.y_true), predictions=predictions)
        checked = replace(checked, dataset=one_output)
    return {model: rows for model, rows, _ in rows_of_each_model(checked)}


def _warnings_on(
    model: int, rows_by_model: Mapping[int, DiagnosedRows], checked: CheckedRows
) -> Iterator[tuple[Code, Wording]]:
    """The code and the message of each check that the model's predictions fail."""
    rows = rows_by_model[model]
    baseline = None  # Only a challenger is set against the baseline's rows.
    if checked.models is not None and model != checked.models.baseline:
        baseline = rows_by_model.get(checked.models.baseline)

    if not checked.options.allows(ReasonCode.POSSIBLE_LEAK):
        if leak := find_leak(rows):
            yield ReasonCode.POSSIBLE_LEAK, leak.note().message
        elif baseline is not None and (leap := _suspicious_leap(baseline, rows)):
            yield ReasonCode.POSSIBLE_LEAK, leap
    if baseline is not None and (total := _total_off(baseline, rows)):
        yield ReasonCode.TOTAL_OFF, total


def _suspicious_leap(baseline: DiagnosedRows, rows: DiagnosedRows) -> str | None:
    """A warning if the model is nearly perfect, where the baseline is far from it."""
    if min(rows.n_rows, baseline.n_rows) < _FEWEST_ROWS:
        return None
    of_baseline = unexplained_share(baseline)
    own = unexplained_share(rows)
    if not (own < _LEAST_UNEXPLAINED and of_baseline > _UNEXPLAINED_BY_AN_ORDINARY_MODEL):
        return None
    before, after = written_apart([1 - of_baseline, 1 - own], landmarks=[1])
    return f"It takes R² from {before} to {after}. Check that no feature holds the truth."


def _total_off(baseline: DiagnosedRows, rows: DiagnosedRows) -> str | None:
    """A warning if the model's total is much further from the true total than the baseline's.

    On a skewed target, MAE rewards a model that predicts far too little in all.
    """
    if min(rows.n_rows, baseline.n_rows) < _FEWEST_ROWS or rows.y_true.min() < 0:
        return None
    share = _share_of_total(rows)
    allowed = np.log(_LARGEST_FACTOR_OF_A_TOTAL) + _log_distance(_share_of_total(baseline))
    if _log_distance(share) > allowed and np.isfinite(share):
        return f"predicts {percent(share)} of the true total"
    return None


def _log_distance(share: float) -> float:
    """How far a share is from 1, such that a half and a double are equally far."""
    return float(np.abs(np.log(np.maximum(share, 0))))


def _share_of_total(rows: DiagnosedRows) -> float:
    """The total of the predictions, as a share of the total of the truths."""
    return float(np.divide(rows.mean(rows.y_pred), rows.mean(rows.y_true)))
