"""One model's rows, with the statistics that the checks ask of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.core.messages import Wording
from regscore.core.metrics.absolute import mae, rmse
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.statistics.of_dataset import statistics_of
from regscore.core.statistics.terms import TRUTH
from regscore.service.rows import CheckedRows

MAE = Measure(mae)
RMSE = Measure(rmse)
Score = TypeVar("Score", float, Floats)

_MOST_SAMPLED_ROWS = 30_000  # enough to be sure of any fault that is worth mending


@dataclass(frozen=True)
class DiagnosedRows:
    """One model's rows. Means, medians and scores allow for the rows' weights."""

    dataset: Dataset  # of one model and one output
    asked: tuple[Measure, ...]  # the metrics that the caller asked for
    # Why some check reached no answer, each as a clause. A sample or a selection of these rows
    # appends to the same list.
    obstacles: list[Wording] = field(default_factory=list)

    @property
    def n_rows(self) -> int:
        return self.dataset.n_rows

    @property
    def prediction(self) -> Prediction:
        return self.dataset.predictions[0]

    @property
    def y_true(self) -> Floats:
        return np.ravel(self.dataset.y_true)

    @property
    def y_pred(self) -> Floats:
        return np.ravel(self.prediction.point)

    @property
    def weights(self) -> Floats | None:
        scaled = self.dataset.scaled_weights
        return None if scaled is None else scaled[0]

    @property
    def total_weight(self) -> float:
        """The sum of the weights as sent. Unlike `weights`, it compares with that of other rows."""
        weights = self.dataset.weights
        return self.n_rows if weights is None else float(weights.sum())

    @cached_property
    def rmse(self) -> float:
        return self.score(RMSE, self.y_pred)

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the truth, which is the RMSE of predicting its mean."""
        return self.score(RMSE, self.mean(self.y_true))

    @cached_property
    def sample_positions(self) -> Integers:
        size = min(self.n_rows, _MOST_SAMPLED_ROWS)
        return np.sort(np.random.default_rng(0).choice(self.n_rows, size, replace=False))

    @cached_property
    def sample(self) -> "DiagnosedRows":
        """A random subset of many rows, or else all rows.

        The checks search and test on it. The figures that they report are those of all rows.
        """
        if self.n_rows <= _MOST_SAMPLED_ROWS:
            return self
        return self.select(self.sample_positions)

    def select(self, positions: Integers) -> "DiagnosedRows":
        dataset = self.dataset.select(positions, Grouping.single(len(positions)))
        return replace(self, dataset=dataset)

    def with_predictions(self, y_pred: Floats) -> "DiagnosedRows":
        dataset = replace(self.dataset, predictions=[self.as_prediction(y_pred)])
        return replace(self, dataset=dataset)

    def mean(self, values: Floats | Mask) -> float:
        return float(np.average(values, weights=self.weights))

    def deviation(self, values: Floats) -> float:
        """The standard deviation."""
        return float(np.sqrt(self.mean(np.square(values - self.mean(values)))))

    def median(self, values: Floats) -> float:
        if self.dataset.weights is None:
            return float(np.median(values))  # quicker, since it need not sort
        as_truth = replace(self.dataset, y_true=values[np.newaxis])
        return statistics_of(as_truth, 0).quantile(TRUTH, 0.5).item()

    def correlation(self, left: Floats, right: Floats) -> float:
        covariance = self.mean((left - self.mean(left)) * (right - self.mean(right)))
        return float(np.divide(covariance, self.deviation(left)) / self.deviation(right))

    def scores(self, measures: tuple[Measure, ...], prediction: Prediction) -> Floats:
        metric_set = MetricSet(measures)
        dataset = replace(self.dataset, predictions=[prediction])
        return metric_set.score(statistics_of(dataset, 0, metric_set.usual_reductions)).ravel()

    def score(self, measure: Measure, y_pred: Floats | float) -> float:
        """The score that the point predictions `y_pred` would get on these rows."""
        return self.scores((measure,), self.as_prediction(y_pred)).item()

    def as_prediction(self, y_pred: Floats | float) -> Prediction:
        """`y_pred` in the model's form, with every bound and quantile equal to the point."""
        prediction = self.prediction.map(lambda values: np.broadcast_to(y_pred, values.shape))
        if prediction.crps is None:
            return prediction
        # The CRPS of a single point is its absolute error.
        return prediction._replace(crps=np.abs(prediction.point - self.y_true))


class RowsOfModel(NamedTuple):
    model: int
    rows: DiagnosedRows
    positions: Integers | slice  # of its rows among those that are scored


def rows_of_each_model(checked: CheckedRows) -> Iterator[RowsOfModel]:
    """For data with one output. A variant has its own rows, and is left out if it has none."""
    dataset = checked.dataset
    plan = checked.plan
    asked = tuple(plan.measures[position] for position in plan.asked)
    if checked.models is None or "variant" not in dataset.labels:
        for model, prediction in enumerate(dataset.predictions):
            dependence = dataset.dependence.of_model(model)
            own = replace(dataset, predictions=[prediction], dependence=dependence)
            yield RowsOfModel(model, DiagnosedRows(own, asked), slice(None))
        return
    model_of_row = dataset.labels["variant"].places_among(checked.models.names)
    for model in np.unique(model_of_row).tolist():
        positions = np.flatnonzero(model_of_row == model)
        yield RowsOfModel(model, DiagnosedRows(dataset, asked).select(positions), positions)


def shortfall(measure: Measure, score: Score) -> Score:
    """How far a score is from a perfect one, so that "2% better" has a meaning for R² too.

    It is meant for a metric that is best at one end of its range, and so not for bias.
    """
    least, greatest = measure.metric.range
    if measure.metric.best == "highest":
        return greatest - score
    return score - least
