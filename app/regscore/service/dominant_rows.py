"""Warns of one row that holds most of the squared error, since RMSE and R² then say little about the others."""

from collections.abc import Callable, Iterator

import numpy as np

from regscore.core.data.grouping import Grouping
from regscore.core.messages import Note, quoted
from regscore.core.metrics.catalog import parse_measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.statistics.of_dataset import statistics_of
from regscore.service.prepare import Prepared
from regscore.service.slices import ScoredSlice

_MOST_NOTES = 3


def notes_on_dominant_rows(whole: ScoredSlice, prepared: Prepared, name_row: Callable[[int], str]) -> Iterator[Note]:
    if whole.own_sizes is None and whole.largest_share <= _usual_share(prepared.dataset.n_rows):
        return
    dataset, names, n_notes = prepared.dataset, prepared.columns.model_names, 0
    for model, output in np.ndindex(len(dataset.predictions), dataset.n_outputs) if whole.plan.reads_squares else ():
        with np.errstate(all="ignore"):
            misses = np.abs(dataset.predictions[model].point[output] - dataset.y_true[output])
            squares = np.square(misses / misses.max(initial=0)) * (
                1 if dataset.scaled_weights is None else dataset.scaled_weights[0]
            )
            share = squares.max(initial=0) / squares.sum()
        if share > _usual_share(dataset.n_rows) and (n_notes := n_notes + 1) <= _MOST_NOTES:
            row = int(squares.argmax())
            others = dataset.select(np.delete(np.arange(dataset.n_rows), row), Grouping.single(dataset.n_rows - 1))
            scores = MetricSet((parse_measure("rmse"), parse_measure("r2"))).score(statistics_of(others, model))
            rmse, r2 = scores[:, output + (dataset.n_outputs > 1), 0].tolist()
            whose = f" of {quoted(names[model])}" if names else ""
            whose += f" for output {quoted(whole.plan.output_names[output])}" if dataset.n_outputs > 1 else ""
            without = f"Without it, rmse is {rmse:.4g}" + ("" if np.isnan(r2) else f" and r2 is {r2:.4g}")
            place = name_row(row if prepared.kept is None else int(prepared.kept[row]))
            yield Note("dominant_row", f"{place} holds {_percent(share)} of the squared error{whose}. {without}.")


def note_on_a_dominant_row(whole: ScoredSlice) -> Iterator[Note]:
    """From a summary with no weights, which knows the largest miss but not its row."""
    if whole.largest_share > _usual_share(int(whole.sizes[0])):
        way_out = "max_error gives its size, and a report shows the row."
        yield Note("dominant_row", f"One row holds {_percent(whole.largest_share)} of the squared error. {way_out}")


def _usual_share(n_rows: int) -> float:
    """More than heavy tails alone often give to one row."""
    return 0.5 if n_rows >= 200 else 0.9 if n_rows >= 20 else np.inf


def _percent(share: float) -> str:
    return "over 99.9%" if share > 0.9995 else f"{share:.1%}"
