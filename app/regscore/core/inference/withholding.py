"""When an interval would mislead, and is withheld with a reason."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.messages import Message, Note, option
from regscore.core.metrics.measure import Measure

# What an interval must rest on: sampling units, and distinct times if the rows have times.
FEWEST_UNITS = 10
FEWEST_TIMES = 20
# Beside many series, this many times will do. Fewer would all favour one model by chance too often.
FEWEST_SHARED_TIMES = 6
MOST_UNDEFINED_SHARE = 0.01  # of the resamples
# Past this, one end of a bias-corrected interval lies beyond the resamples.
MOST_MEDIAN_BIAS = 1.0


class Withheld(IntEnum):
    """Why there is no interval. Of two models' reasons, their difference takes the greater."""

    NO = 0
    NO_VALUE = 1
    EXTREME = 2
    FEW_UNITS = 3
    FEW_RESAMPLES = 4
    THIN_TAIL = 5
    UNDEFINED_RESAMPLES = 6
    BIASED_RESAMPLES = 7
    PERSISTENT = 8
    FEW_TIMES = 9
    NO_BUCKETS = 10


# Each message is a clause, to follow "No interval for MAE: ".
WHY_WITHHELD = {
    Withheld.EXTREME: Note(
        NoteCode.NO_INTERVAL_FOR_EXTREME,
        "a value that rests on the most extreme rows cannot be bootstrapped",
    ),
    Withheld.FEW_UNITS: Note(
        NoteCode.TOO_FEW_ROWS_FOR_INTERVAL,
        f"there are fewer than {FEWEST_UNITS} rows, clusters or series, "
        "counting unevenly weighted ones as fewer",
    ),
    Withheld.FEW_RESAMPLES: Note(
        NoteCode.TOO_FEW_RESAMPLES,
        "there are too few resamples for this confidence",
    ),
    Withheld.BIASED_RESAMPLES: Note(
        NoteCode.BIASED_RESAMPLES,
        "nearly all resamples lie to one side of the value, as with few rows for many outputs",
    ),
    Withheld.PERSISTENT: Note(
        NoteCode.PERSISTENT_ERRORS,
        "each error resembles those before it for so long that the rows hold too few independent "
        "stretches. It takes a longer span to tell a lasting difference from a passing one",
    ),
    Withheld.FEW_TIMES: Note(
        NoteCode.TOO_FEW_TIMES_FOR_INTERVAL,
        Message(
            "the span has fewer than {times} distinct times, or most of its weight lies at a few. "
            "That is too short to tell a lasting difference from a passing one. "
            "For a verdict on these times alone, give {units} or more {series}",
            times=FEWEST_TIMES,
            units=FEWEST_UNITS,
            series=option("series"),
        ),
    ),
    Withheld.NO_BUCKETS: Note(
        NoteCode.NO_INTERVAL_IN_SUMMARY,
        "some of the summaries were made without confidence",
    ),
    Withheld.THIN_TAIL: Note(
        NoteCode.TOO_FEW_ROWS_FOR_QUANTILE,
        "too few rows lie beyond the quantile",
    ),
    Withheld.UNDEFINED_RESAMPLES: Note(
        NoteCode.UNDEFINED_RESAMPLES,
        f"the metric is undefined in more than {MOST_UNDEFINED_SHARE:.0%} of the resamples",
    ),
}


def fewest_resamples(tail: float) -> int:
    """With fewer, the interval's end lies beyond the most extreme resample."""
    slack = 1e-6  # so that rounding in `tail` does not ask for one more
    return int(np.ceil(1 / tail - 1 - slack))


def withheld_in_advance(
    estimates: Floats,
    measures: Sequence[Measure],
    n_units: Floats,
    *,
    tail: float,
    resamples: int,
    fewest_units: float,
) -> Integers:
    """For each estimate, the reason that is known before any resample is drawn, if there is one."""
    withheld = np.full(estimates.shape, Withheld.NO, np.int8)
    # A later reason overrides an earlier one.
    for position, measure in enumerate(measures):
        of_measure = withheld[:, position]
        if measure.metric.rests_on == "quantile":
            (q,) = measure.parameter or (0.5,)  # A metric with no parameter takes the median.
            chance_of_no_row_beyond = max(q, 1 - q) ** n_units
            of_measure[..., chance_of_no_row_beyond > tail] = Withheld.THIN_TAIL
        if resamples < fewest_resamples(tail):
            of_measure[:] = Withheld.FEW_RESAMPLES
        of_measure[..., n_units < fewest_units] = Withheld.FEW_UNITS
        if measure.metric.rests_on == "extreme":
            of_measure[:] = Withheld.EXTREME
    withheld[np.isnan(estimates)] = Withheld.NO_VALUE
    return withheld
