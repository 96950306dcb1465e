"""Whether the predictions equal the truth more often, or more closely, than skill explains."""

from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.messages import Note
from regscore.core.phrases import counted
from regscore.core.rounding import percent, written_apart
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows

# A copy is a prediction that equals its truth exactly.
_FEWEST_COPIES = 5
_LEAST_SHARE_OF_COPIES = 0.05
_LEAST_COPIES_PER_NEAR_MISS = 3
_LARGEST_NEAR_MISS = 1.5  # in steps of rounding: one step, with room for float error
_COMMON_IS_ONE_IN = 50  # a value is common if more than one row in this many has it

_FEWEST_ROWS_TO_BE_TOO_GOOD = 30
_LEAST_UNEXPLAINED = 1e-7  # An honest model leaves at least this share of the truth's variance.
_LEAST_UNEXPLAINED_IN_A_USUAL_ROW = 10 * _LEAST_UNEXPLAINED
# A truth that moves by less than this share of its spread from row to row is a smooth curve, which
# is easy to fit.
_SMOOTH_STEP = 0.1


@dataclass(frozen=True, kw_only=True)
class Leak:
    n_equal: int  # the predictions that equal their truth
    n_rows: int

    def note(self) -> Note:
        share = percent(self.n_equal / self.n_rows)
        return Note(
            FindingCode.POSSIBLE_LEAK,
            f"{counted(self.n_equal, 'prediction')} ({share}) equal the truth exactly, though its "
            "values seldom repeat. Check that those rows were not in the training data, and that "
            "no feature holds the truth.",
        )


@dataclass(frozen=True, kw_only=True)
class TooGood:
    r2: float

    def note(self) -> Note:
        (r2,) = written_apart([self.r2], landmarks=[1])
        return Note(
            FindingCode.POSSIBLE_LEAK,
            f"R² is {r2}, which a model of real data seldom reaches. Check that no feature holds "
            "the truth, and that these rows were not in the training data.",
        )


def find_leak(rows: DiagnosedRows) -> Leak | TooGood | None:
    return _find_copies(rows) or _find_near_copies(rows)


@np.errstate(all="ignore")
def unexplained_share(rows: DiagnosedRows) -> float:
    """The share of the truth's variance that the model leaves unexplained: 1 − R²."""
    mse = rows.mean(np.square(rows.y_pred - rows.y_true))
    return float(np.divide(mse, np.square(rows.deviation(rows.y_true))))


def _find_near_copies(rows: DiagnosedRows) -> TooGood | None:
    unexplained = unexplained_share(rows)
    if rows.n_rows < _FEWEST_ROWS_TO_BE_TOO_GOOD or not 0 < unexplained < _LEAST_UNEXPLAINED:
        return None
    # R² is near 1 also where a few vast truths hold all the variance. So the usual row must be
    # nearly exact too.
    sample = rows.sample
    usual_miss = np.median(np.abs(sample.y_pred - sample.y_true))
    usual_deviation = np.median(np.abs(sample.y_true - np.median(sample.y_true)))
    usual_step = np.median(np.abs(np.diff(rows.y_true)))
    if usual_step < _SMOOTH_STEP * usual_deviation:
        return None
    if not np.square(usual_miss / usual_deviation) < _LEAST_UNEXPLAINED_IN_A_USUAL_ROW:
        return None
    return TooGood(r2=1 - unexplained)


def _find_copies(rows: DiagnosedRows) -> Leak | None:
    n_equal = int(np.count_nonzero(rows.y_pred == rows.y_true))
    if n_equal < _FEWEST_COPIES:
        return None
    sample = rows.sample
    misses = np.abs(sample.y_pred - sample.y_true)[~_is_easy_to_hit(rows)]
    n_copies = np.count_nonzero(misses == 0)
    if n_copies < max(_FEWEST_COPIES, _LEAST_SHARE_OF_COPIES * sample.n_rows):
        return None
    # Rounded predictions hit by chance about as often as they miss by one step.
    if n_copies < _LEAST_COPIES_PER_NEAR_MISS * _count_near_misses(misses):
        return None
    return Leak(n_equal=n_equal, n_rows=rows.n_rows)


def _is_easy_to_hit(rows: DiagnosedRows) -> Mask:
    """For each sampled row, whether its truth is common, or is that of an adjacent row."""
    sample = rows.sample
    _, value_of_row, counts = np.unique(sample.y_true, return_inverse=True, return_counts=True)
    is_common = counts[value_of_row] > max(sample.n_rows / _COMMON_IS_ONE_IN, 2)

    equals_previous = np.append(False, rows.y_true[1:] == rows.y_true[:-1])
    equals_next = np.roll(equals_previous, -1)
    is_easy: Mask = is_common | (equals_previous | equals_next)[rows.sample_positions]
    return is_easy


def _count_near_misses(misses: Floats) -> int:
    """How many misses are by one step of rounding. The smallest miss is taken to be that step."""
    real_misses = misses[misses > 0]
    step = real_misses.min(initial=np.inf)
    return int(np.count_nonzero(real_misses <= _LARGEST_NEAR_MISS * step))
