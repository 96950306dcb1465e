"""Confidence intervals for scores and for their differences, withheld where they would mislead."""

from enum import IntEnum

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.messages import Note, option

FEWEST_UNITS = 10
FEWEST_TIMES = 20
MOST_UNDEFINED_SHARE = 0.01


class Withheld(IntEnum):
    NO = 0
    NO_VALUE = 1
    EXTREME = 2
    FEW_UNITS = 3
    FEW_RESAMPLES = 4
    THIN_TAIL = 5
    UNDEFINED_RESAMPLES = 6
    BIASED_RESAMPLES = 7
    NOT_SEQUENTIAL = 8
    FEW_TIMES = 9
    NO_BUCKETS = 10


# Each message is a clause.
WHY_WITHHELD = {
    Withheld.EXTREME: Note(
        NoteCode.NO_INTERVAL_FOR_EXTREME,
        "a value that rests on the most extreme rows cannot be bootstrapped",
    ),
    Withheld.FEW_UNITS: Note(
        NoteCode.TOO_FEW_ROWS_FOR_INTERVAL,
        f"there are fewer than {FEWEST_UNITS} rows, clusters or series, counting unevenly weighted ones as fewer",
    ),
    Withheld.FEW_RESAMPLES: Note(
        NoteCode.TOO_FEW_RESAMPLES, "there are too few resamples for this confidence"
    ),
    Withheld.BIASED_RESAMPLES: Note(
        NoteCode.BIASED_RESAMPLES,
        "nearly all resamples lie to one side of the value, as with few rows for many outputs",
    ),
    Withheld.NOT_SEQUENTIAL: Note(
        NoteCode.NO_SEQUENTIAL_INTERVAL,
        "only a metric that merges has one that holds at every look",
    ),
    Withheld.FEW_TIMES: Note(
        NoteCode.TOO_FEW_TIMES_FOR_INTERVAL,
        f"the span has fewer than {FEWEST_TIMES} distinct times, or most of its weight lies at a few. That is too "
        "short to tell a lasting difference from a passing one. For a verdict on these times alone, "
        f"give {FEWEST_UNITS} or more {option('series')}",
    ),
    Withheld.NO_BUCKETS: Note(
        NoteCode.NO_INTERVAL_IN_SUMMARY, "some of the summaries were made without confidence"
    ),
    Withheld.THIN_TAIL: Note(
        NoteCode.TOO_FEW_ROWS_FOR_QUANTILE, "too few rows lie beyond the quantile"
    ),
    Withheld.UNDEFINED_RESAMPLES: Note(
        NoteCode.UNDEFINED_RESAMPLES,
        f"the metric is undefined in more than {MOST_UNDEFINED_SHARE:.0%} of the resamples",
    ),
}


def fewest_resamples(tail: float) -> int:
    """With fewer, the interval's end lies beyond the most extreme resample."""
    return int(np.ceil(1 / tail - 1 - 1e-6))
