"""The rows that the plots of one model and one output are drawn from."""

from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.service.rows import CheckedRows


class PlottedRows(NamedTuple):
    """The rows that one model was scored on, for one output. Each array is flat."""

    y_true: Floats
    prediction: Prediction
    dataset: Dataset  # for the weights, labels and times of these rows
    sent: Integers  # each row's index in the request
    has_points: bool  # False where a model gives only bounds or quantiles

    @property
    def y_pred(self) -> Floats:
        return self.prediction.point


def plotted_rows(checked: CheckedRows, model: int, output: int) -> PlottedRows:
    dataset = checked.dataset
    sent = np.arange(dataset.n_rows) if checked.kept is None else checked.kept
    if checked.models is not None and "variant" in dataset.labels:
        model_of_row = dataset.labels["variant"].places_among(checked.models.names)
        own = np.flatnonzero(model_of_row == model)
        dataset = dataset.select(own, Grouping.single(len(own)))
        sent = sent[own]
        prediction = dataset.predictions[0]  # variants share one column of predictions
    else:
        prediction = dataset.predictions[model]
    of_output = prediction.map(itemgetter(output))
    return PlottedRows(dataset.y_true[output], of_output, dataset, sent, checked.plan.has_points)


def errors_of(pairs: Sequence[tuple[Floats, Floats]]) -> tuple[list[Floats], int]:
    """For each pair of truths and predictions, the predictions less the truths.

    Also gives the power of ten that all errors had to be divided by to stay finite.
    """
    with np.errstate(over="ignore"):
        errors = [y_pred - y_true for y_true, y_pred in pairs]
    if all(np.isfinite(each).all() for each in errors):
        return errors, 0
    return [y_pred / 10 - y_true / 10 for y_true, y_pred in pairs], 1
