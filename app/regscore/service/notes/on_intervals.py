"""Why an interval is absent, and what those that are given rest on."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.inference.intervals import IntervalOptions, Uncertainty
from regscore.core.inference.withholding import WHY_WITHHELD, Withheld, fewest_resamples
from regscore.core.messages import Message, Note, option
from regscore.core.metrics.measure import listed_metrics
from regscore.service.plan import interval_options
from regscore.service.result import Result
from regscore.service.slices import WHOLE, ScoredSlice

_AMPLE_UNITS = 30  # An interval that rests on fewer tends to be too narrow.
# These reasons hold for every slice alike, so only the slice of all rows gets a note.
_ALIKE_IN_EVERY_SLICE = (
    Withheld.EXTREME,
    Withheld.FEW_RESAMPLES,
    Withheld.PERSISTENT,
    Withheld.NO_BUCKETS,
)


def notes_on_intervals(result: Result) -> Iterator[Note]:
    options = interval_options(result.options)
    for scored in result.slices:
        yield from scored.notes
        if options is None or scored.uncertainty is None:
            continue
        withheld = _all_withheld(scored.uncertainty)
        yield from _on_absent_intervals(scored, withheld, options)
        yield from _on_given_times(scored)
        yield from _on_small_samples(scored, scored.uncertainty, withheld)


def _all_withheld(uncertainty: Uncertainty) -> Integers:
    """Why each interval is withheld, shaped (models, measures, outputs, groups).

    In a comparison the first axis is twice as long: the scores, and then their differences.
    """
    shape = uncertainty.of_scores.withheld.shape
    return np.concatenate(
        [np.broadcast_to(each.withheld, shape) for each in uncertainty.all_intervals]
    )


def _on_absent_intervals(
    scored: ScoredSlice, withheld: Integers, options: IntervalOptions
) -> Iterator[Note]:
    for reason, (code, cause) in WHY_WITHHELD.items():
        if scored.by != WHOLE and reason in _ALIKE_IN_EVERY_SLICE:
            continue
        is_affected = (withheld == reason).any(axis=(0, 2))  # (measures, groups)
        if not is_affected.any():
            continue
        measures = list(compress(scored.plan.measures, is_affected.any(axis=1)))
        where = scored.where(is_affected.any(axis=0))
        message = Message("No interval for {}{}: {}.", listed_metrics(measures), where, cause)
        if reason == Withheld.FEW_RESAMPLES:
            n_challengers = max(scored.n_models - 1, 1)
            enough = fewest_resamples(options.tail(n_challengers))
            message += Message(" Lower it, or set {} to at least {}.", option("resamples"), enough)
        yield Note(code, message)


def _on_given_times(scored: ScoredSlice) -> Iterator[Note]:
    if scored.resampling and scored.resampling.at_given_times:
        groups = np.isin(range(len(scored.keys)), scored.resampling.at_given_times)
        message = Message(
            "The times are too few, or too alike, for the intervals{} to hold at others. A shock "
            "to all rows at once could then turn a verdict.",
            scored.where(groups),
        )
        yield Note(NoteCode.THESE_TIMES_ONLY, message)


def _on_small_samples(
    scored: ScoredSlice, uncertainty: Uncertainty, withheld: Integers
) -> Iterator[Note]:
    if scored.resampling and "block" in scored.resampling.unit:
        return  # Blocks are always few, and the intervals allow for that.
    has_interval = (withheld == Withheld.NO).any(axis=(0, 1, 2))  # (groups,)
    is_small = has_interval & (uncertainty.sizes.units < _AMPLE_UNITS)
    if is_small.any():
        message = Message(
            "The intervals{} rest on fewer than {} rows or clusters, and run narrow.",
            scored.where(is_small),
            _AMPLE_UNITS,
        )
        yield Note(NoteCode.SMALL_SAMPLE, message)
