"""The checks that need the rows themselves. Summarizing runs them too, since a merge cannot."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.columns import by_output
from regscore.core.data.crossings import check_crossings, find_crossings
from regscore.core.data.dataset import Dataset
from regscore.core.inference.withholding import FEWEST_TIMES, FEWEST_UNITS
from regscore.core.messages import Note, option
from regscore.core.phrases import counted
from regscore.service.rows import CheckedRows

_LEAST_CORRELATION = 0.2
_STANDARD_ERRORS = 3.2
_CHANCE_OF_A_DIVISOR = 0.005
_MOST_VALUES = 100_000  # enough to measure a correlation


def notes_on_rows(rows: CheckedRows, *, is_batch: bool = False) -> list[Note]:
    """Swapped bounds are refused here, but not in a batch: only the whole file can show them."""
    on_bounds = (
        [] if is_batch else check_crossings(find_crossings(rows.columns, rows.dataset, rows.kept))
    )
    return [*on_bounds, *(note for check in _CHECKS for note in check(rows))]


def _crossed_quantiles(rows: CheckedRows) -> Iterator[Note]:
    for model, prediction in enumerate(rows.dataset.predictions):
        crossings = [
            (low > high).any(axis=0) for low, high in pairwise(prediction.quantiles.values())
        ]
        if crossings and (n_crossed := int(np.count_nonzero(np.logical_or.reduce(crossings)))):
            message = f"In {counted(n_crossed, 'row')}, a quantile{rows.whose(model)} is above that of a higher level."
            yield Note(NoteCode.CROSSED_QUANTILES, f"{message} They are scored as given.")


def _seen_times(rows: CheckedRows) -> Iterator[Note]:
    time, cutoff = rows.dataset.times.get("time"), rows.dataset.times.get("cutoff")
    if (
        time is not None
        and cutoff is not None
        and (n_seen := int(np.count_nonzero(time <= cutoff)))
    ):
        message = (
            f"In {counted(n_seen, 'row')}, time is not after cutoff, the last time that the model saw. Such a row is "
            "no forecast, and its truth may enter its own scale. Leave it out, or move its cutoff back."
        )
        yield Note(NoteCode.TIME_NOT_AFTER_CUTOFF, message)


def _dependent_errors(rows: CheckedRows) -> Iterator[Note]:
    dataset = rows.dataset
    if rows.options.level is not None and dataset.n_rows >= FEWEST_TIMES:
        yield from (
            _persistent_errors(dataset)
            if "time" in dataset.times
            else _autocorrelated_errors(dataset)
        )


def _repeated_rows(rows: CheckedRows) -> Iterator[Note]:
    dataset, variant = rows.dataset, rows.columns.variant
    if (
        rows.options.level is None
        or dataset.clusters
        or "time" in dataset.times
        or not dataset.n_rows
    ):
        return
    y_true = by_output(rows.columns.y_true.values)[
        0
    ]  # as it was sent, since one repeat may lack a prediction
    y_true = y_true if variant is None else y_true[variant.codes == variant.codes[0]]
    if (n_repeats := _count_repeats(y_true[~np.isnan(y_true)])) > 1:
        message = (
            f"The true values come {n_repeats} times over, as in repeated cross-validation. If rows are repeated, the "
            f"intervals are too narrow and verdicts too bold. Give each row's own number or id as {option('clusters')}."
        )
        yield Note(NoteCode.REPEATED_ROWS, message)


_CHECKS = (_crossed_quantiles, _seen_times, _dependent_errors, _repeated_rows)


def _count_repeats(y_true: Floats) -> int:
    """The number that divides the count of every value, unless chance or a balanced design would explain that."""
    if np.count_nonzero(y_true == y_true[:1]) < 2:  # most data is spared the sorting
        return 1
    counts = np.unique(y_true, return_counts=True)[1]
    n_repeats = int(np.gcd.reduce(counts))
    if n_repeats == 1 or len(y_true) // n_repeats <= FEWEST_UNITS:
        return 1
    # The counts of a few values, such as ratings, often share a divisor. But then no stretch is a copy of the next.
    are_copies = (
        len(counts) > 2 and not np.diff(np.sort(y_true.reshape(n_repeats, -1)), axis=0).any()
    )
    return (
        n_repeats
        if are_copies or (1 / n_repeats) ** (len(counts) - 1) < _CHANCE_OF_A_DIVISOR
        else 1
    )


def _autocorrelated_errors(dataset: Dataset) -> Iterator[Note]:
    rows = slice(max(_MOST_VALUES // dataset.n_outputs, 1_000))
    errors = _errors(dataset, rows)
    # Neighbours that are resampled together may be as alike as they like.
    together = dataset.clusters
    apart = (
        np.ones(errors.shape[1] - 1, bool)
        if together is None
        else np.diff(together.codes[rows]) != 0
    )
    correlation = _correlation_of_neighbours(errors, apart)
    if correlation > max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(max(apart.sum(), 1))):
        message = (
            f"Each error resembles that of the row before (correlation {correlation:.2f}). If the rows follow each "
            "other in time, the intervals are too narrow and verdicts too bold. "
            f"Give {option('time')}, and {option('series')} if any."
        )
        yield Note(NoteCode.AUTOCORRELATED_ERRORS, message)


def _persistent_errors(dataset: Dataset) -> Iterator[Note]:
    times, at_time, sizes = np.unique(
        dataset.times["time"], return_inverse=True, return_counts=True
    )
    if len(times) < FEWEST_TIMES:
        return
    means = np.array(
        [np.bincount(at_time, errors) / sizes for errors in _errors(dataset, slice(None))]
    )
    correlation = _correlation_of_neighbours(means, np.ones(len(times) - 1, bool))
    if len(times) * (1 - correlation) / (1 + correlation) < FEWEST_UNITS:
        message = (
            f"Errors persist so long (correlation {correlation:.2f} from one time to the next) that the span holds "
            f"fewer than {FEWEST_UNITS} independent stretches. The intervals may be too narrow."
        )
        yield Note(NoteCode.PERSISTENT_ERRORS, message)


def notes_on_alike_neighbours(dataset: Dataset) -> Iterator[Note]:
    """For a search that has found segments."""
    sizes = np.abs(_errors(dataset, slice(max(_MOST_VALUES // dataset.n_outputs, 1_000))))
    correlation = _correlation_of_neighbours(sizes, np.ones(sizes.shape[1] - 1, bool))
    if correlation > _STANDARD_ERRORS / np.sqrt(sizes.shape[1]):
        message = (
            f"Neighbouring rows have errors of like size (correlation {correlation:.2f}). If that is because rows "
            "belong together, a few such sets can pass for a segment: "
            f"give {option('clusters')}, {option('series')} or {option('time')}."
        )
        yield Note(NoteCode.AUTOCORRELATED_ERRORS, message)


def _errors(dataset: Dataset, rows: slice) -> Floats:
    """A row for each model and output."""
    with np.errstate(over="ignore"):
        return np.concatenate(
            [each.point[:, rows] - dataset.y_true[:, rows] for each in dataset.predictions]
        )


def _correlation_of_neighbours(values: Floats, pairs: Mask) -> float:
    """The largest in any row of values, over the chosen pairs; 0 if there is none to measure."""
    with np.errstate(all="ignore"):
        centred = values - values.mean(axis=1, keepdims=True)
        left, right = centred[:, :-1][:, pairs], centred[:, 1:][:, pairs]
        found = (left * right).sum(axis=1) / np.sqrt(
            np.square(left).sum(axis=1) * np.square(right).sum(axis=1)
        )
    return float(found[np.isfinite(found)].max(initial=0))
