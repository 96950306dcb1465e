"""Whether each prediction stands beside the truth of some other row."""

from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.diagnosis.ranks import ranks_of
from regscore.core.diagnosis.sorting import are_sorted_separately
from regscore.core.messages import Message, Note, option
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows

FEWEST_ROWS_TO_ALIGN = 50
# Predictions are spread like the truth if their standard deviation, and the gap between the two
# means, are within these. The unit is the truth's standard deviation.
_LEAST_SPREAD = 0.58
_MOST_SPREAD = 1.5
_MOST_GAP_OF_MEANS = 0.5

_MOST_CORRELATION = 0.15  # of shuffled predictions with the truth
_MOST_AUTOCORRELATION = 0.5  # of values that have lost their order
_STANDARD_ERRORS = 5  # by which the correlation must lie below that of a sound model

_REMEDY = Message(
    "Keep each prediction in the row of its truth, or give {} and {} to have them matched.",
    option("truth"),
    option("id"),
)


@dataclass(frozen=True, kw_only=True)
class ShuffledRows:
    correlation: float  # of the ranks

    def note(self) -> Note:
        message = Message(
            "The predictions are spread like the truth but unrelated to it, with a rank "
            "correlation of {:z.2f}. Unless the model has learnt only noise, the rows of one were "
            "shuffled or sorted. {}",
            self.correlation,
            _REMEDY,
        )
        return Note(FindingCode.MISALIGNED_ROWS, message)


@dataclass(frozen=True, kw_only=True)
class SortedRows:
    n_rows: int

    def note(self) -> Note:
        message = Message(
            "All {:,} truths are in order, and so are the predictions. They seem to have been "
            "sorted each on its own, which makes any model score well. {}",
            self.n_rows,
            _REMEDY,
        )
        return Note(FindingCode.MISALIGNED_ROWS, message)


def find_sorted_rows(rows: DiagnosedRows) -> SortedRows | None:
    if rows.n_rows >= FEWEST_ROWS_TO_ALIGN and are_sorted_separately(rows.y_true, rows.y_pred):
        return SortedRows(n_rows=rows.n_rows)
    return None


def find_shuffled_rows(rows: DiagnosedRows) -> ShuffledRows | None:
    """Predictions that are spread like the truth, and yet unrelated to it.

    A model that merely knew so little would stay near the mean.
    """
    if rows.n_rows < FEWEST_ROWS_TO_ALIGN or rows.rmse < rows.spread:
        return None
    sample = rows.sample
    relative_spread = np.divide(sample.deviation(sample.y_pred), sample.spread)
    gap_of_means = np.divide(abs(sample.mean(sample.y_true - sample.y_pred)), sample.spread)
    is_as_wide = _LEAST_SPREAD < relative_spread < _MOST_SPREAD
    if not (is_as_wide and gap_of_means < _MOST_GAP_OF_MEANS):
        return None
    correlation = sample.correlation(ranks_of(sample.y_true), ranks_of(sample.y_pred))
    # A sound model's correlation about equals its relative spread. This must be surely lower.
    least_if_sound = relative_spread - _STANDARD_ERRORS / np.sqrt(sample.n_rows)
    if not abs(correlation) < min(_MOST_CORRELATION, least_if_sound):
        return None
    # A series and a poor forecast of it are unrelated too, but neither has lost its order.
    if _is_smooth(rows.y_true) and _is_smooth(rows.y_pred):
        return None
    return ShuffledRows(correlation=correlation)


def _is_smooth(values: Floats) -> bool:
    return bool(np.corrcoef(values[1:], values[:-1])[0, 1] > _MOST_AUTOCORRELATION)
