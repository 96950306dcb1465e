"""Signs that the rows depend on each other in a way that the intervals do not allow for."""

from collections.abc import Iterator

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.columns import Columns, by_output
from regscore.core.data.dataset import Dataset
from regscore.core.inference.withholding import FEWEST_TIMES, FEWEST_UNITS
from regscore.core.messages import Message, Note, option
from regscore.service.rows import CheckedRows

_LEAST_CORRELATION = 0.2
_STANDARD_ERRORS = 3.2
_CHANCE_OF_A_DIVISOR = 0.005
_MOST_VALUES = 100_000  # enough to measure a correlation


def notes_on_dependence(rows: CheckedRows) -> Iterator[Note]:
    dataset = rows.dataset
    if "time" in dataset.times:
        yield from _persistent_errors(dataset)
        return
    if dataset.n_rows >= FEWEST_TIMES:
        yield from _autocorrelated_errors(dataset)
    if dataset.n_rows and not dataset.clusters:
        yield from _repeated_rows(rows.columns)


def notes_on_alike_neighbours(dataset: Dataset) -> Iterator[Note]:
    """For a search that has found segments."""
    sizes = np.abs(_errors(dataset, _first_rows(dataset)))
    correlation = _correlation_of_neighbours(sizes)
    if correlation > _STANDARD_ERRORS / np.sqrt(sizes.shape[1]):
        message = Message(
            "Neighbouring rows have errors of like size (correlation {:.2f}). If that is because "
            "rows belong together, a few such sets can pass for a segment: give {}, {} or {}.",
            correlation,
            option("clusters"),
            option("series"),
            option("time"),
        )
        yield Note(NoteCode.AUTOCORRELATED_ERRORS, message)


def _repeated_rows(columns: Columns) -> Iterator[Note]:
    y_true = by_output(columns.y_true.values)[0]  # as sent, since a repeat may lack a prediction
    if columns.variant is not None:
        y_true = y_true[columns.variant.codes == columns.variant.codes[0]]
    n_repeats = _count_repeats(y_true[~np.isnan(y_true)])
    if n_repeats > 1:
        message = Message(
            "The true values come {} times over, as in repeated cross-validation. If rows are "
            "repeated, the intervals are too narrow and verdicts too bold. Give each row's own "
            "number or id as {}.",
            n_repeats,
            option("clusters"),
        )
        yield Note(NoteCode.REPEATED_ROWS, message)


def _count_repeats(y_true: Floats) -> int:
    """The number that divides the count of every value, unless chance would explain that."""
    if np.count_nonzero(y_true == y_true[:1]) < 2:  # Most data is spared the sorting.
        return 1
    _, counts = np.unique(y_true, return_counts=True)
    n_repeats = int(np.gcd.reduce(counts))
    if n_repeats == 1 or len(y_true) // n_repeats <= FEWEST_UNITS:
        return 1
    # The counts of a few values, such as ratings, often share a divisor. But then no stretch of
    # the rows is a copy of the next.
    stretches = np.sort(y_true.reshape(n_repeats, -1))
    are_copies = len(counts) > 2 and not np.diff(stretches, axis=0).any()
    chance = (1 / n_repeats) ** (len(counts) - 1)
    return n_repeats if are_copies or chance < _CHANCE_OF_A_DIVISOR else 1


def _autocorrelated_errors(dataset: Dataset) -> Iterator[Note]:
    rows = _first_rows(dataset)
    errors = _errors(dataset, rows)
    # Neighbours that are resampled together may be as alike as they like.
    are_apart = np.ones(errors.shape[1] - 1, bool)
    if dataset.clusters is not None:
        are_apart = np.diff(dataset.clusters.codes[rows]) != 0
    correlation = _correlation_of_neighbours(errors, are_apart)
    if correlation > max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(max(are_apart.sum(), 1))):
        message = Message(
            "Each error resembles that of the row before (correlation {:.2f}). If the rows follow "
            "each other in time, the intervals are too narrow and verdicts too bold. Give {}, and "
            "{} if any.",
            correlation,
            option("time"),
            option("series"),
        )
        yield Note(NoteCode.AUTOCORRELATED_ERRORS, message)


def _persistent_errors(dataset: Dataset) -> Iterator[Note]:
    _, time_of_row, sizes = np.unique(
        dataset.times["time"], return_inverse=True, return_counts=True
    )
    if len(sizes) < FEWEST_TIMES:
        return
    means = [np.bincount(time_of_row, errors) / sizes for errors in _errors(dataset, slice(None))]
    correlation = _correlation_of_neighbours(np.array(means))
    if len(sizes) * (1 - correlation) / (1 + correlation) < FEWEST_UNITS:
        message = (
            f"Errors persist so long (correlation {correlation:.2f} from one time to the next) "
            f"that the span holds fewer than {FEWEST_UNITS} independent stretches. "
            "The intervals may be too narrow."
        )
        yield Note(NoteCode.PERSISTENT_ERRORS, message)


def _first_rows(dataset: Dataset) -> slice:
    return slice(max(_MOST_VALUES // dataset.n_outputs, 1_000))


@np.errstate(over="ignore")
def _errors(dataset: Dataset, rows: slice) -> Floats:
    """A line for each model and output."""
    y_true = dataset.y_true[:, rows]
    return np.concatenate([each.point[:, rows] - y_true for each in dataset.predictions])


@np.errstate(all="ignore")
def _correlation_of_neighbours(values: Floats, pairs: Mask | slice = slice(None)) -> float:
    """The largest in any line of values, over the chosen pairs; 0 if there is none to measure."""
    centred = values - values.mean(axis=1, keepdims=True)
    left = centred[:, :-1][:, pairs]
    right = centred[:, 1:][:, pairs]
    spreads = np.sqrt(np.square(left).sum(axis=1) * np.square(right).sum(axis=1))
    correlations = (left * right).sum(axis=1) / spreads
    return float(correlations[np.isfinite(correlations)].max(initial=0))
