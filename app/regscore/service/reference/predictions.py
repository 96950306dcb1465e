"""Sets the mean prediction against the reference's. That needs no labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.inference.interval_methods import critical_value
from regscore.core.inference.unpaired import error_of_difference
from regscore.core.inference.withholding import FEWEST_UNITS
from regscore.core.messages import Message, Note, option
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.terms import PREDICTION
from regscore.service.reference.pooled_reference import PooledReference
from regscore.service.reference.served import ServedSlice
from regscore.service.summaries.summary import PREDICTION_MOMENTS

_LEAST_SHIFT = 0.25  # of the reference's standard deviation
# No margin guards this alarm, so it takes only this share of the usual risk.
_SHARE_OF_THE_RISK = 0.2

_NOT_IN_REFERENCE = Note(
    NoteCode.NO_PREDICTION_MOMENTS,
    Message(
        "The reference does not hold the mean of its predictions, so a shift in them cannot be "
        "seen. Summarize it again, with {}.",
        option("y_pred"),
    ),
)
_NOT_IN_WINDOW = Note(
    NoteCode.NO_PREDICTION_MOMENTS,
    "These summaries do not hold the mean of all their predictions, so a shift in them cannot be "
    "seen. Evaluate the rows.",
)


@dataclass(frozen=True, kw_only=True)
class PredictionShifts:
    """The mean predictions of one slice, in the groups that the reference has too.

    All arrays but `sizes` are shaped (outputs, groups).
    """

    by: str
    keys: Sequence[str]
    sizes: Integers
    mean: Floats  # in the window
    reference: Floats  # the mean in the reference
    reference_deviation: Floats  # the standard deviation of the reference's predictions
    half_width: Floats  # of the difference's interval; NaN where there are too few rows

    @property
    def difference(self) -> Floats:
        return self.mean - self.reference

    @property
    def moved(self) -> Mask:
        """Where the shift is both beyond chance and large enough to matter."""
        distance = np.abs(self.difference)
        return (distance > self.half_width) & (distance > _LEAST_SHIFT * self.reference_deviation)


def find_shifts(
    served: Sequence[ServedSlice], reference: PooledReference
) -> tuple[list[PredictionShifts], list[Note]]:
    """The shifts of each slice; or none, with a note if either side lacks its mean prediction."""
    if not reference.plan.has_points:
        return [], []
    if not reference.summary.has_prediction_moments:
        return [], [_NOT_IN_REFERENCE]
    if served[0].predictions is None:
        return [], [_NOT_IN_WINDOW]

    matches = [reference.counterparts(each.by, each.keys) for each in served]
    n_tests = sum(int(each.exist.sum()) for each in matches) * len(reference.plan.output_names)
    tail = reference.interval_options.tail(max(n_tests, 1)) * _SHARE_OF_THE_RISK
    shifts = []
    for window, counterparts in zip(served, matches, strict=True):
        assert window.predictions is not None
        matched = np.flatnonzero(counterparts.exist)
        (stored,) = reference.summary.slices[counterparts.by].pooled_by_group(PREDICTION_MOMENTS)
        keys = [window.keys[group] for group in matched.tolist()]
        before = stored.select(counterparts.places[matched])
        now = window.predictions.select(matched)
        shifts.append(_shifts(window.by, keys, before, now, tail))
    return shifts, []


@np.errstate(all="ignore")
def _shifts(
    by: str, keys: Sequence[str], before: Moments, now: Moments, tail: float
) -> PredictionShifts:
    # The first axis of these two arrays has the reference, and then the window.
    deviations = np.sqrt([each.covariance(PREDICTION, PREDICTION) for each in (before, now)])
    n_rows = np.array([before.sizes, now.sizes], np.float64)[:, np.newaxis]
    fewest_rows = n_rows.min(axis=0)
    error = error_of_difference(deviations / np.sqrt(n_rows), n_rows)
    half_width = critical_value(tail, fewest_rows) * error
    return PredictionShifts(
        by=by,
        keys=keys,
        sizes=now.sizes,
        mean=now.mean(PREDICTION),
        reference=before.mean(PREDICTION),
        reference_deviation=deviations[0],
        half_width=np.where(fewest_rows >= FEWEST_UNITS, half_width, np.nan),
    )
