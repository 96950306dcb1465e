"""Tries a correction before it is advised: on rows that it was not fitted to, and in each part."""

from collections.abc import Callable, Sequence

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Dataset
from regscore.core.diagnosis.by_group import GroupMeans
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows
from regscore.service.diagnosis.lines import Line
from regscore.service.diagnosis.parts import Partition

_FOLDS = 5
# A group is large if it has this many rows, and this share of all rows.
_FEWEST_ROWS = 5
_LEAST_SHARE = 0.05
# A group is harmed if its error grows by more than one of these factors:
_SURE_HARM = 1.05  # where the growth is beyond chance
_PLAIN_HARM = 3  # where it is not
_STANDARD_ERRORS = 2  # to be beyond chance
# In a quarter of the predictions, the error must also grow by this share of the error that is left
# on all rows. The lowest quarter may start with no error, and any growth would be a large factor.
_LEAST_GROWTH_IN_A_QUARTER = 0.2

Fit = Callable[[DiagnosedRows], Line]


def cross_validated(rows: DiagnosedRows, fits: Sequence[Fit]) -> list[Floats]:
    """For each kind of correction, the predictions as a fit to the other folds corrects them."""
    corrected = [rows.y_pred.copy() for _ in fits]
    folds = _folds(rows.dataset)
    if not folds.any():  # All rows are in the first fold, so none are left to fit to.
        return corrected
    for fold in np.unique(folds):
        held_out = np.flatnonzero(folds == fold)
        others = rows.select(np.flatnonzero(folds != fold))
        for fit, y_pred in zip(fits, corrected, strict=True):
            y_pred[held_out] = fit(others).apply(rows.y_pred[held_out])
    return corrected


def _folds(dataset: Dataset) -> Integers:
    """The fold of each row. A block of time or a cluster stays in one, if there are enough."""
    if "time" in dataset.times:
        blocks, times_per_group = SamplingUnits.time_blocks(dataset)
        (n_times,) = times_per_group  # These rows are one group.
        if n_times >= _FOLDS:
            assert blocks.of_row is not None
            return blocks.of_row % _FOLDS
    if dataset.clusters is not None:
        clusters = dataset.clusters.compacted()
        if len(clusters.keys) >= _FOLDS:
            return clusters.codes % _FOLDS
    return np.random.default_rng(0).permutation(dataset.n_rows) % _FOLDS


def harms_a_large_group(
    rows: DiagnosedRows, corrected: Floats, partitions: Sequence[Partition], *, squared: bool
) -> bool:
    """Whether `corrected`, the new predictions of `rows.sample`, are worse in a large group.

    Errors are RMSEs if `squared`, and otherwise MAEs. Each quarter of the predictions counts as
    a group too, which shows up a line that only serves a few wild rows.
    """
    sample = rows.sample
    power = 2 if squared else 1
    before = np.abs(sample.y_true - sample.y_pred) ** power
    after = np.abs(sample.y_true - corrected) ** power
    if sample.y_true.min() >= 0:
        # A factor makes negative predictions worse, but those are a fault with its own remedy.
        after = np.where(sample.y_pred < 0, np.minimum(before, after), after)

    def harms(codes: Integers, least_growth: float) -> bool:
        """Whether any group is harmed. `codes` has the group of each sampled row."""
        groups = GroupMeans(codes, sample.weights)
        error_before = groups.of(before) ** (1 / power)
        error_after = groups.of(after) ** (1 / power)
        is_large = groups.sizes >= max(_FEWEST_ROWS, _LEAST_SHARE * sample.n_rows)
        matters = is_large & (error_after - error_before > least_growth)
        growth = after - before
        is_sure = groups.of(growth) > _STANDARD_ERRORS * groups.standard_errors(growth)
        limit = np.where(is_sure, _SURE_HARM, _PLAIN_HARM) * error_before
        return bool((matters & (error_after > limit)).any())

    if any(harms(each.codes[rows.sample_positions], least_growth=0) for each in partitions):
        return True
    quarters = np.digitize(sample.y_pred, np.quantile(sample.y_pred, [0.25, 0.5, 0.75]))
    error_left = sample.mean(after) ** (1 / power)
    return harms(quarters, least_growth=_LEAST_GROWTH_IN_A_QUARTER * error_left)
