"""Two models with rows of their own are compared like with like: within strata of those rows.

`is_second` marks the rows of the second model.
"""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.dependence.neighbours import blocks_differ

_ROWS_IN_A_PERIOD = 5  # of the model with fewer rows, for each label
_MOST_PERIODS = 200
_STANDARD_ERRORS = 3.5  # by which the models' mixes of the groups must differ
_LEAST_SHARE_COMPARED = 0.5  # of the rarer model's rows


def strata_of(dataset: Dataset, is_second: Mask) -> Integers:
    """Each row's stratum: its label, its period of time, or both.

    Periods are short, so that they follow a ramp in the second model's share of the traffic.
    """
    labels = np.zeros(dataset.n_rows, np.int64)
    if "strata" in dataset.labels:
        labels += dataset.labels["strata"].codes
    if "time" not in dataset.times:
        return labels

    times = dataset.times["time"]
    fewest_rows = min(np.count_nonzero(is_second), np.count_nonzero(~is_second))
    n_periods = fewest_rows // (_ROWS_IN_A_PERIOD * len(np.unique(labels)))
    ends = _ends_of_periods(times, int(np.clip(n_periods, 2, _MOST_PERIODS)))
    # One code for each pair of a label and a period.
    return labels * (len(ends) + 1) + np.searchsorted(ends, times)


def periods_of_a_ramp(is_second: Mask) -> Integers | None:
    """Each row's period, if the second model's share changes from the first rows to the last.

    Such a ramp shows that the rows are in the order of a log. None if the share is steady, or if
    the models seldom take turns, as when one's rows all come before the other's.
    """
    n_rows = len(is_second)
    n_switches = int(np.count_nonzero(is_second[1:] != is_second[:-1]))
    # A row of the rarer model makes two switches: one to that model, and one back.
    n_periods = min(n_switches // (2 * _ROWS_IN_A_PERIOD), _MOST_PERIODS)
    if n_periods < 2:
        return None
    (share_changes,) = blocks_differ(is_second[np.newaxis] - is_second.mean())
    if not share_changes:
        return None
    return np.arange(n_rows) * n_periods // n_rows


def shares_differ_by_group(model_of_row: Integers, group_of_row: Integers) -> bool:
    """Whether the models surely got unlike mixes of the groups, by Pearson's chi-squared test."""
    counts = _counts(model_of_row, group_of_row)
    n_models, n_groups = counts.shape
    freedom = (n_models - 1) * (n_groups - 1)
    if not freedom:
        return False
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chi_squared = (np.square(counts - expected) / expected).sum()
    # The cube root is nearly normal (Wilson and Hilferty).
    variance = 2 / (9 * freedom)
    z_score = (np.cbrt(chi_squared / freedom) - 1 + variance) / np.sqrt(variance)
    return bool(z_score > _STANDARD_ERRORS)


def can_be_compared_within(strata: Integers, is_second: Mask) -> bool:
    """Whether most rows of the rarer model have the other beside them in their stratum.

    Labels such as a host's name only tell the models apart.
    """
    counts = _counts(is_second, strata)
    of_rarer = counts[counts.sum(axis=1).argmin()]
    has_both = counts.all(axis=0)
    return bool(of_rarer[has_both].sum() >= _LEAST_SHARE_COMPARED * of_rarer.sum())


def _counts(model_of_row: Integers | Mask, group_of_row: Integers) -> Integers:
    """The number of rows, shaped (models, groups). A model or group with no rows is left out."""
    models, model_codes = np.unique(model_of_row, return_inverse=True)
    groups, group_codes = np.unique(group_of_row, return_inverse=True)
    cells = model_codes * len(groups) + group_codes
    return np.bincount(cells, minlength=len(models) * len(groups)).reshape(len(models), -1)


def _ends_of_periods(times: Floats, n_periods: int) -> Floats:
    """The times at which periods end.

    Each distinct time is a period. If that makes too many, the periods get about equally many rows.
    """
    distinct = np.unique(times)
    if len(distinct) <= n_periods:
        return distinct
    levels = np.arange(1, n_periods) / n_periods
    return np.unique(np.quantile(times, levels, method="inverted_cdf"))


def balancing_weights(strata: Integers, is_second: Mask, weights: Floats) -> Floats:
    """Weights that give both models one mix of the strata, and 0 to a stratum that either lacks.

    The mix is Mantel and Haenszel's, which weighs a stratum by how well it compares the two.
    """
    _, stratum_of_row = np.unique(strata, return_inverse=True)
    of_first = np.bincount(stratum_of_row, weights * ~is_second)
    of_second = np.bincount(stratum_of_row, weights * is_second)
    of_other_model = np.where(is_second, of_first[stratum_of_row], of_second[stratum_of_row])
    with np.errstate(invalid="ignore"):
        share_of_other_model = of_other_model / (of_first + of_second)[stratum_of_row]
    balanced: Floats = weights * np.nan_to_num(share_of_other_model)
    return balanced
