"""Whether more predictions equal the truth than skill or chance can explain."""

from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.messages import Note
from regscore.core.phrases import counted
from regscore.core.rounding import percent
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows

_FEWEST_COPIES = 5
_LEAST_SHARE_OF_COPIES = 0.05
_LEAST_COPIES_PER_NEAR_MISS = 3
_COMMON = 50  # a value is common if more than one row in this many has it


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


def find_leak(rows: DiagnosedRows) -> Leak | None:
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
    """For each sampled row, whether its truth is common, as zero often is, or is a neighbour's."""
    sample = rows.sample
    _, value_of_row, counts = np.unique(sample.y_true, return_inverse=True, return_counts=True)
    is_common = counts[value_of_row] > max(sample.n_rows / _COMMON, 2)

    equals_previous = np.append(False, rows.y_true[1:] == rows.y_true[:-1])
    equals_next = np.roll(equals_previous, -1)
    is_easy: Mask = is_common | (equals_previous | equals_next)[rows.sample_positions]
    return is_easy


def _count_near_misses(misses: Floats) -> int:
    """Those of one step, which is taken to be the smallest miss."""
    real_misses = misses[misses > 0]
    step = real_misses.min(initial=np.inf)
    return int(np.count_nonzero(real_misses <= 1.5 * step))
