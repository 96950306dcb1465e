"""What is tested for dependence: each row's loss, and its difference from the baseline's."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.data.dependence import Autocorrelation, Persistence


@dataclass(frozen=True)
class LossSeries:
    """The losses behind the scores, and behind their differences from the baseline's.

    Each array is shaped (models, rows), or (models, periods).
    """

    of_scores: Floats
    of_differences: Floats | None = None  # None with no baseline

    @classmethod
    def against(cls, losses: Floats, baseline: int | None) -> "LossSeries":
        """The losses, with their differences from those of the model at position `baseline`."""
        if baseline is None:
            return cls(losses)
        with np.errstate(all="ignore"):
            return cls(losses, of_differences=losses - losses[baseline])

    @property
    def deciding(self) -> Floats:
        """The series that a verdict or a gate rests on."""
        return self.of_scores if self.of_differences is None else self.of_differences

    def map(self, change: Callable[[Floats], Floats]) -> "LossSeries":
        if self.of_differences is None:
            return LossSeries(change(self.of_scores))
        return LossSeries(change(self.of_scores), change(self.of_differences))

    def persistence(self, test: Callable[[Floats], Autocorrelation]) -> Persistence:
        """Tests both series. With no baseline, the result for the scores stands for both."""
        of_scores = test(self.of_scores)
        if self.of_differences is None:
            return Persistence(of_scores, of_differences=of_scores)
        return Persistence(of_scores, of_differences=test(self.of_differences))


@np.errstate(all="ignore")
def losses_of(dataset: Dataset, *, signed: bool = False) -> Floats:
    """Each model's absolute or `signed` error, summed over the outputs. Shaped (models, rows)."""
    errors = np.array([prediction.point - dataset.y_true for prediction in dataset.predictions])
    losses: Floats = (errors if signed else np.abs(errors)).sum(axis=1)
    return losses


@np.errstate(all="ignore")
def squashed(series: Floats) -> Floats:
    """The series centred and bounded by tanh, so that a few large losses do not hide the rest."""
    deviations = series - series.mean(axis=-1, keepdims=True)
    usual_size = np.abs(deviations).mean(axis=-1, keepdims=True)
    # The array is reused, since on many rows making new ones would take most of the time.
    deviations /= 2 * usual_size
    bounded: Floats = np.tanh(deviations, out=deviations)
    bounded[np.isnan(bounded)] = 0  # A constant series gives 0 / 0.
    bounded -= bounded.mean(axis=-1, keepdims=True)
    return bounded


def centred_within(series: Floats, codes: Integers) -> Floats:
    """Each model's series less its mean among the rows that share a code."""
    centred: Floats = series - _means_by_code(series, codes).take(codes, axis=1)
    return centred


def means_by_time(series: Floats, time_of_row: Integers) -> Floats:
    """The mean at each time, centred and shaped (models, distinct times).

    `time_of_row` numbers the times in order.
    """
    means = _means_by_code(series, time_of_row)
    centred: Floats = means - means.mean(axis=1, keepdims=True)
    return centred


def _means_by_code(series: Floats, codes: Integers) -> Floats:
    sizes = np.bincount(codes).clip(1)
    return np.array([np.bincount(codes, line) / sizes for line in series])


def contrast_of(
    losses: Floats, model_of_row: Integers, is_challenger: Mask, strata: Integers
) -> Floats:
    """What each row adds to the difference between variants, which have rows of their own.

    That is its centred loss, with a plus for a challenger's row and a minus for the baseline's.
    Where rows are assigned at random, a drift that both variants share cancels out. Where the
    variants come one after another they share no drift, and the centred loss takes no sign.
    """
    residuals = centred_within(centred_within(losses, strata), model_of_row)
    n_switches = np.count_nonzero(np.diff(model_of_row))
    come_one_after_another = n_switches <= model_of_row.max()  # k variants need k − 1 switches
    if come_one_after_another:
        return residuals
    sides = centred_within(is_challenger[np.newaxis].astype(np.float64), strata)
    return residuals * sides
