"""All the rows that the model served in a window, whether or not their truth has come."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.columns import Columns, by_output
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import Labels
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.of_dataset import moments_of
from regscore.service.reference.pooled_reference import PooledReference
from regscore.service.rows import CheckedRows
from regscore.service.slices import WHOLE
from regscore.service.summaries.summary import PREDICTION_MOMENTS, Summary


class ServedSlice(NamedTuple):
    by: str
    n_asked: Mapping[str, float]  # the rows of each group, those without a prediction too
    keys: Sequence[str]  # of the groups that have a prediction
    predictions: Moments | None  # of those groups; None where they are not known


def served_rows(rows: CheckedRows) -> list[ServedSlice]:
    """The slice of all rows, and then one for each label list.

    A list that comes from the truth's table, or a slicing of `y_true`, covers only the rows
    whose truth has come.
    """
    all_rows = rows.with_unlabelled or rows.columns
    one_group = Labels(np.zeros(all_rows.n_rows, np.uint8), [WHOLE])
    slices = [_of_list(WHOLE, one_group, all_rows)]
    for by in rows.columns.groups:
        is_known_for_all = by in all_rows.groups and not rows.is_cut_by_truth(by)
        columns = all_rows if is_known_for_all else rows.columns
        slices.append(_of_list(by, columns.groups[by], columns))
    return slices


def _of_list(by: str, labels: Labels, columns: Columns) -> ServedSlice:
    counts = np.bincount(labels.codes, minlength=len(labels.keys)).tolist()
    n_asked = dict(zip(labels.keys, counts, strict=True))
    point = columns.models[0].point
    if point is None:
        return ServedSlice(by, n_asked, [], None)

    y_pred = by_output(point.values)
    weights = None if columns.weights is None else columns.weights.values.ravel()
    counts_towards_mean = np.isfinite(y_pred).all(axis=0)
    if weights is not None:
        counts_towards_mean &= weights > 0
    kept = np.flatnonzero(counts_towards_mean)
    # The moments read no truth, so the predictions stand in for it.
    dataset = Dataset(y_pred, [Prediction(y_pred)], weights, {}, Grouping.single(len(labels)))
    with_predictions = dataset.select(kept, Grouping.single(len(kept)))
    keys, by_group = with_predictions.grouped(labels.select(kept))
    return ServedSlice(by, n_asked, keys, moments_of(by_group, 0, PREDICTION_MOMENTS))


def served_summary(summary: Summary, reference: PooledReference) -> list[ServedSlice]:
    """As `served_rows`, for a window that is a summary.

    A summary knows how many rows it left out, but not their groups. So a group that only the
    reference has is taken to have the same share of the rows as there, though no more rows than
    were left out.
    """
    n_left_out = summary.n_dropped
    if summary.join:
        n_left_out += summary.join["predictions_without_truth"]
    has_all_predictions = summary.has_prediction_moments and not n_left_out

    slices = []
    for by, part in summary.slices.items():
        sizes = np.bincount(part.groups, part.models[0].sizes).tolist()
        n_all = summary.n_rows + n_left_out
        of_reference = reference.shares_of_groups(by)
        expected = {key: min(share * n_all, n_left_out) for key, share in of_reference.items()}
        n_asked = expected | dict(zip(part.keys, sizes, strict=True))
        predictions = None
        if has_all_predictions and part.keys:
            (predictions,) = part.pooled_by_group(PREDICTION_MOMENTS)
        slices.append(ServedSlice(by, n_asked, part.keys, predictions))
    return slices
