"""The rows that one model was scored on: all of them, or a variant's own."""

from operator import itemgetter
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.service.prepare import Prepared


class ModelRows(NamedTuple):
    """On one output, so each array is flat."""

    y_true: Floats
    prediction: Prediction
    dataset: Dataset  # for the weights, labels and times of these rows
    sent: Integers  # each row's index in the request


def rows_of(prepared: Prepared, model: int, output: int) -> ModelRows:
    dataset = prepared.dataset
    sent = np.arange(dataset.n_rows) if prepared.kept is None else prepared.kept
    if prepared.lineup is not None and "variant" in dataset.labels:
        own = np.flatnonzero(dataset.labels["variant"].places_among(prepared.lineup.names) == model)
        dataset, sent, model = dataset.select(own, Grouping.single(len(own))), sent[own], 0
    return ModelRows(dataset.y_true[output], dataset.predictions[model].map(itemgetter(output)), dataset, sent)
