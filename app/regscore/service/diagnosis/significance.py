"""Whether what a check sees is more than chance, allowing for weights, clusters and time.

`risk` is the chance of a false alarm. Where the rows allow no test, the answer is no, and the
reason is added to the rows' `obstacles`.
"""

from dataclasses import replace

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.dataset import Prediction
from regscore.core.inference.interval_methods import critical_value
from regscore.core.inference.intervals import EffectiveSizes, IntervalOptions, Intervals
from regscore.core.inference.schemes import estimate_uncertainty
from regscore.core.inference.withholding import WHY_WITHHELD, Withheld
from regscore.core.metrics.absolute import bias
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows

# Only its standard errors are read, so its confidence plays no part.
_BOOTSTRAP = IntervalOptions(confidence=0.9, resamples=200, seed=0, is_about_these_times=True)


def is_surely_positive(rows: DiagnosedRows, values: Floats, risk: float) -> bool:
    """Whether the mean of some values, one for each row, is above zero."""
    # Their mean is the bias of a model that predicts them where the truth is zero.
    errors = values[np.newaxis]
    dataset = replace(rows.dataset, y_true=np.zeros_like(errors), predictions=[Prediction(errors)])
    mean = rows.mean(values)
    scores = np.full((1, 1, 1, 1), mean)  # (models, measures, outputs, groups)
    metric_set = MetricSet((Measure(bias),))
    uncertainty, _ = estimate_uncertainty(dataset, metric_set, scores, _BOOTSTRAP, baseline=None)
    return mean > _margin_of_error(rows, uncertainty.of_scores, uncertainty.sizes, risk)


def is_surely_beaten(rows: DiagnosedRows, measure: Measure, rival: Floats, risk: float) -> bool:
    """Whether the predictions `rival` score better than the model's, by more than chance."""
    predictions = [rows.as_prediction(rival), rows.prediction]
    dataset = replace(rows.dataset, predictions=predictions)
    rival_score, own_score = (rows.scores((measure,), each).item() for each in predictions)
    scores = np.array([rival_score, own_score]).reshape(2, 1, 1, 1)
    metric_set = MetricSet((measure,))
    uncertainty, _ = estimate_uncertainty(dataset, metric_set, scores, _BOOTSTRAP, baseline=0)
    assert uncertainty.of_differences is not None
    lead = measure.metric.as_loss(own_score) - measure.metric.as_loss(rival_score)
    return lead > _margin_of_error(rows, uncertainty.of_differences, uncertainty.sizes, risk)


def _margin_of_error(
    rows: DiagnosedRows, intervals: Intervals, sizes: EffectiveSizes, risk: float
) -> float:
    """The margin of error of the last model in `intervals`, which is the one under test.

    If its interval was withheld for a reason, the margin is infinite and the reason an obstacle.
    """
    obstacle = WHY_WITHHELD.get(Withheld(intervals.withheld[-1].item()))
    if obstacle is not None:
        rows.obstacles.append(obstacle.message)
        return np.inf
    margin = intervals.standard_error[-1] * critical_value(risk, sizes.units)
    return float(np.nan_to_num(margin).item())
