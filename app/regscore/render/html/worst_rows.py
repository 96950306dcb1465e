"""The rows with the largest errors, as the report's table shows them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regscore.core.rounding import written, written_apart, written_miss
from regscore.render.html.plotted_rows import PlottedRows, errors_of
from regscore.render.html.time_axis import written_time
from regscore.service.rows import CheckedRows

_MOST_LABEL_LISTS = 3


class WorstRow(NamedTuple):
    name: str  # the number by which its sender knows it, or the key of a sum
    y_true: str
    y_pred: str
    error: str
    weight: str | None
    bounds: str | None
    labels: list[tuple[str, str]]  # pairs of a heading and this row's label or time


def worst_rows(
    checked: CheckedRows, rows: PlottedRows, most: int, row_number: Callable[[int], int]
) -> list[WorstRow]:
    return [_worst_row(checked, rows, row, row_number) for row in _largest_misses(rows, most)]


def _largest_misses(rows: PlottedRows, most: int) -> list[int]:
    """The rows with the largest errors, in that order. Of equal errors, the earliest row is first.

    An exact prediction is no miss.
    """
    (errors,), _ = errors_of([(rows.y_true, rows.y_pred)])
    sizes = np.abs(errors)
    least = np.partition(sizes, -most)[-most] if len(sizes) > most else 0
    candidates = np.flatnonzero((sizes >= least) & (sizes > 0))
    largest_first = candidates[np.argsort(-sizes[candidates], kind="stable")]
    return [int(row) for row in largest_first[:most]]


def _worst_row(
    checked: CheckedRows, rows: PlottedRows, row: int, row_number: Callable[[int], int]
) -> WorstRow:
    truth = float(rows.y_true[row])
    miss = written_miss(truth, float(rows.y_pred[row]))
    y_true = miss.y_true
    bounds = None
    if rows.prediction.bounds:
        # The truth may need more digits, to show on which side of a bound it lies.
        ends = [float(bound[row]) for bound in rows.prediction.bounds]
        y_true, lower, upper = written_apart([truth, *ends], digits=miss.digits)
        bounds = f"{lower} to {upper}"
    weights = rows.dataset.weights
    index = int(rows.sent[row])
    summation = checked.summation
    return WorstRow(
        name=summation.name_of(index) if summation else str(row_number(index)),
        y_true=y_true,
        y_pred=miss.y_pred,
        error=miss.error,
        weight=None if weights is None else written(float(weights[row])),
        bounds=bounds,
        labels=_labels_of_row(checked, index),
    )


def _labels_of_row(checked: CheckedRows, index: int) -> list[tuple[str, str]]:
    """The row's times, series and first few groups, each after its heading."""
    columns = checked.columns
    times = [
        (field, written_time(float(column.values[index]), column.dated))
        for field, column in columns.times.items()
    ]
    label_lists = list(columns.groups.items())[:_MOST_LABEL_LISTS]
    if "series" in columns.labels:
        label_lists.insert(0, ("series", columns.labels["series"]))
    return times + [(by, labels.keys[labels.codes[index]]) for by, labels in label_lists]
