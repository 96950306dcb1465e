"""One model's rows, with the few questions that every check asks of them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.core.inference.dependence import estimate_uncertainty
from regscore.core.inference.interval_methods import critical_value
from regscore.core.inference.intervals import EffectiveSizes, IntervalOptions, Intervals
from regscore.core.inference.withholding import WHY_WITHHELD, Withheld
from regscore.core.metrics.absolute import bias, mae, rmse
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.statistics.of_dataset import statistics_of
from regscore.core.statistics.terms import TRUTH

MAE, RMSE = Measure(mae), Measure(rmse)

_MOST_SAMPLED_ROWS = 30_000  # enough to be sure of any fault that is worth mending
_BOOTSTRAP = IntervalOptions(confidence=0.9, resamples=200, seed=0, is_about_these_times=True)  # for its standard error alone


@dataclass(frozen=True)
class Evidence:
    dataset: Dataset  # of one model and one output
    asked: tuple[Measure, ...]
    doubts: list[str]  # it gains a clause each time that a check sees a fault, but has no way to be sure of it

    @property
    def y(self) -> Floats:
        return np.ravel(self.dataset.y_true)

    @property
    def p(self) -> Floats:
        return np.ravel(self.dataset.predictions[0].point)

    @cached_property
    def rmse(self) -> float:
        return self.score(RMSE, self.p)

    @cached_property
    def spread(self) -> float:
        """The standard deviation of the truth, which is the RMSE of predicting its mean."""
        return self.score(RMSE, self.mean(self.y))

    @cached_property
    def sampled_rows(self) -> Integers:
        n_rows = self.dataset.n_rows
        return np.sort(np.random.default_rng(0).choice(n_rows, min(n_rows, _MOST_SAMPLED_ROWS), replace=False))

    @cached_property
    def sample(self) -> "Evidence":
        """What checks search and test on. The figures that they report are those of all rows."""
        return self.of_rows(self.sampled_rows)

    def of_rows(self, rows: Integers) -> "Evidence":
        return replace(self, dataset=self.dataset.select(rows, Grouping.single(len(rows))))

    def corrected(self, point: Floats) -> "Evidence":
        return replace(self, dataset=replace(self.dataset, predictions=[self.predicting(point)]))

    def mean(self, values: np.ndarray) -> float:
        weights = self.dataset.scaled_weights
        return float(np.average(values, weights=None if weights is None else weights[0]))

    def median(self, values: Floats) -> float:
        if self.dataset.weights is None:
            return float(np.median(values))  # it need not sort
        return statistics_of(replace(self.dataset, y_true=values[np.newaxis]), 0).quantile(TRUTH, 0.5).item()

    def correlation(self, left: Floats, right: Floats) -> float:
        left, right = left - self.mean(left), right - self.mean(right)
        return float(self.mean(left * right) / np.sqrt(self.mean(left * left)) / np.sqrt(self.mean(right * right)))

    def scores(self, measures: tuple[Measure, ...], prediction: Prediction) -> Floats:
        metric_set, dataset = MetricSet(measures), replace(self.dataset, predictions=[prediction])
        return metric_set.score(statistics_of(dataset, 0, metric_set.usual_reductions)).ravel()

    def score(self, measure: Measure, point: Floats | float) -> float:
        return self.scores((measure,), self.predicting(point)).item()

    def predicting(self, point: Floats | float) -> Prediction:
        """A rival that is sure of its point: its quantiles are that point too."""
        rival = self.dataset.predictions[0].map(lambda own: np.broadcast_to(point, own.shape))
        return rival if rival.crps is None else rival._replace(crps=np.abs(rival.point - self.y))

    def is_surely_positive(self, values: Floats, risk: float) -> bool:
        """Whether the mean of a value of each row is above zero, allowing for weights, clusters and time."""
        row = values[np.newaxis]
        as_errors = replace(self.dataset, y_true=np.zeros_like(row), predictions=[Prediction(row)])
        mean = np.full((1, 1, 1, 1), self.mean(values))
        found, _ = estimate_uncertainty(as_errors, MetricSet((Measure(bias),)), mean, _BOOTSTRAP, baseline=None)
        return bool(mean > self._leeway(found.of_scores, found.sizes, risk))

    def is_surely_beaten(self, measure: Measure, rival: Floats, risk: float) -> bool:
        both = [self.predicting(rival), self.dataset.predictions[0]]
        scores = np.array([self.scores((measure,), each) for each in both]).reshape(2, 1, 1, 1)
        pair = replace(self.dataset, predictions=both)
        found, _ = estimate_uncertainty(pair, MetricSet((measure,)), scores, _BOOTSTRAP, baseline=0)
        assert found.of_differences is not None
        of_rival, own = map(measure.metric.as_loss, scores.ravel().tolist())
        return own - of_rival > self._leeway(found.of_differences, found.sizes, risk)

    def _leeway(self, found: Intervals, sizes: EffectiveSizes, risk: float) -> float:
        """How far chance may carry the last of the estimates."""
        if reason := WHY_WITHHELD.get(Withheld(found.withheld[-1].item())):
            self.doubts.append(reason.message)
            return np.inf
        return float(np.nan_to_num(found.standard_error[-1] * critical_value(risk, sizes.units)).item())


def shortfall(measure: Measure, score: float) -> float:
    """How far a score is from a perfect one, so that "2% better" has a meaning for R² too."""
    least, greatest = measure.metric.range
    return greatest - score if measure.metric.best == "highest" else score - least
