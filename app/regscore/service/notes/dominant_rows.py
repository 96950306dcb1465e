"""Where one row holds most of the squared error, RMSE and R² say little about the others."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import Grouping
from regscore.core.messages import Message, Note, Wording
from regscore.core.metrics.absolute import rmse
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.metrics.skill import r2
from regscore.core.phrases import quoted
from regscore.core.rounding import percent, written
from regscore.core.statistics.of_dataset import statistics_of
from regscore.service.result import Origin, Result
from regscore.service.rows import CheckedRows

_MOST_NOTES = 3
_NEARLY_ALL = 0.999


def notes_on_dominant_rows(result: Result) -> list[Note]:
    whole = result.whole
    usual_share = _usual_share_of_a_row(whole.n_rows)
    are_variants = whole.own_sizes is not None  # Variants have no `largest_share`.
    may_have_dominant_row = are_variants or whole.largest_share > usual_share
    if not (whole.plan.reads_squares and may_have_dominant_row):
        return []
    if result.rows is None:
        message = (
            f"One row holds {_share_in_words(whole.largest_share)} of the squared error. "
            "max_error gives its size, and a report shows the row."
        )
        return [Note(NoteCode.DOMINANT_ROW, message)]
    return list(islice(_notes_naming_rows(result.rows, result.origin, usual_share), _MOST_NOTES))


def _usual_share_of_a_row(n_rows: int) -> float:
    """The most of the squared error that one row usually holds, even if errors have heavy tails."""
    if n_rows >= 200:
        return 0.5
    if n_rows >= 20:
        return 0.9
    return math.inf


def _notes_naming_rows(rows: CheckedRows, origin: Origin, usual_share: float) -> Iterator[Note]:
    dataset = rows.dataset
    for model, output in np.ndindex(len(dataset.predictions), dataset.n_outputs):
        squares = _relative_squares(dataset, model, output)
        with np.errstate(all="ignore"):
            share = squares.max(initial=0) / squares.sum()
        if not share > usual_share:  # The share is NaN where every prediction is exact.
            continue
        row = int(squares.argmax())
        of_output = Message()
        if dataset.n_outputs > 1:
            of_output = Message(" for output {}", quoted(rows.plan.output_names[output]))
        message = Message(
            "{} holds {} of the squared error{}{}. Without it, {}.",
            _name_of_row(rows.index_as_sent(row), rows, origin),
            _share_in_words(share),
            rows.whose(model),
            of_output,
            _scores_without(row, dataset, model, output),
        )
        yield Note(NoteCode.DOMINANT_ROW, message)


def _name_of_row(index: int, rows: CheckedRows, origin: Origin) -> Wording:
    if rows.summation is not None:
        return Message("The sum {}", quoted(rows.summation.name_of(index)))
    number = origin.row_number(index)
    return f"The row at index {number}" if origin.counts_from_zero else f"Row {number}"


@np.errstate(all="ignore")
def _relative_squares(dataset: Dataset, model: int, output: int) -> Floats:
    """Each row's weighted squared error, scaled by the largest miss so that none overflows."""
    misses = np.abs(dataset.predictions[model].point[output] - dataset.y_true[output])
    squares: Floats = np.square(misses / misses.max(initial=0))
    return squares if dataset.scaled_weights is None else squares * dataset.scaled_weights[0]


def _scores_without(row: int, dataset: Dataset, model: int, output: int) -> str:
    """In words, the RMSE and R² that the model would have without the row."""
    others = np.delete(np.arange(dataset.n_rows), row)
    rest = dataset.select(others, Grouping.single(len(others)))
    scores = MetricSet((Measure(rmse), Measure(r2))).score(statistics_of(rest, model))
    place = output + 1 if dataset.n_outputs > 1 else 0  # The average of the outputs comes first.
    own_rmse, own_r2 = scores[:, place, 0].tolist()
    if math.isnan(own_r2):
        return f"RMSE is {written(own_rmse)}"
    return f"RMSE is {written(own_rmse)} and R² is {written(own_r2)}"


def _share_in_words(share: float) -> str:
    return "over 99.9%" if share > _NEARLY_ALL else percent(share, digits=3)
