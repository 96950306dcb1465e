"""Quick sums over each of very many groups, to tell which of them deserve a closer look."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask


class GroupMeans:
    """Weighted means by the code of each row. A code that no row has gets NaN."""

    def __init__(self, codes: Integers, weights: Floats | None) -> None:
        self.codes = codes
        self.sizes = np.bincount(codes)
        self._weights = np.ones(len(codes)) if weights is None else weights
        self._totals = np.bincount(codes, self._weights)

    def of(self, values: Floats) -> Floats:
        return np.bincount(self.codes, self._weights * values) / self._totals

    def centred(self, values: Floats) -> Floats:
        """Each row's value less the mean of its group."""
        return values - self.of(values)[self.codes]

    def standard_errors(self, values: Floats) -> Floats:
        """The standard error of each group's mean, with the rows taken as independent."""
        squares = np.square(self._weights * self.centred(values))
        errors: Floats = np.sqrt(np.bincount(self.codes, squares)) / self._totals
        return errors


def error_left_by_lines(y_true: Floats, y_pred: Floats, groups: GroupMeans) -> Floats:
    """The RMSE of each group after its own least-squares line, as a share of its RMSE before."""
    truths = groups.centred(y_true)
    predictions = groups.centred(y_pred)
    covariance = groups.of(truths * predictions)
    explained = np.nan_to_num(covariance**2 / groups.of(predictions**2))
    left = (groups.of(truths**2) - explained).clip(0)
    shares: Floats = np.sqrt(left / groups.of((y_true - y_pred) ** 2))
    return shares


def do_not_overlap(values: Floats, codes: Integers) -> bool:
    """Whether no group's range of values overlaps another's. `codes` has each row's group."""
    lowest = np.full(int(codes.max()) + 1, np.inf)
    highest = np.full(len(lowest), -np.inf)
    np.minimum.at(lowest, codes, values)
    np.maximum.at(highest, codes, values)
    has_rows: Mask = np.isfinite(lowest)
    starts = np.sort(lowest[has_rows])
    ends = np.sort(highest[has_rows])
    return bool((ends[:-1] < starts[1:]).all())
