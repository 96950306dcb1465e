"""Checks a request's columns against each other, and finds the rows to score."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers, Mask, all_true
from regscore.core.data.columns import (
    Columns,
    ModelColumns,
    NumberColumn,
    SampleColumn,
    by_output,
    count_outputs,
)
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Message, Wording, option
from regscore.core.phrases import counted, shortened

IS_MISSING = Message("is missing. Use {} to leave such rows out.", option("missing", "drop"))


class CheckedColumns(NamedTuple):
    dataset: Dataset  # It may have no rows.
    kept: Integers | None  # the request's index of each row, if any was dropped
    present: Mapping[NumberColumn, Mask]  # for each column with a gap, the rows that have a value


def check_columns(
    columns: Columns, levels: Sequence[float], *, drop_missing: bool
) -> CheckedColumns:
    """Refuse what cannot be scored, and leave out rows with a missing value or a weight of zero.

    Samples become their quantiles at the `levels`.
    """
    present = check_values(columns, drop_missing=drop_missing)
    conditions = list(present.values())
    weights = _checked_weights(columns)
    if weights is not None:
        conditions.append(weights > 0)
    keep = np.logical_and.reduce(conditions) if conditions else None
    for field, labels in columns.labels.items():
        _refuse_unlabelled(labels, keep, field)

    y_true = by_output(columns.y_true.values)
    dataset = Dataset(
        y_true=y_true,
        predictions=[_prediction(model, y_true, levels) for model in columns.models],
        weights=weights,
        labels=columns.labels,
        grouping=Grouping.single(columns.n_rows),
        times={field: times.values for field, times in columns.times.items()},
    )
    if keep is None or all_true(keep):
        return CheckedColumns(dataset, None, present)
    kept = np.flatnonzero(keep)
    return CheckedColumns(dataset.select(kept, Grouping.single(len(kept))), kept, present)


def check_values(columns: Columns, *, drop_missing: bool) -> dict[NumberColumn, Mask]:
    """Refuse wrong shapes, infinities and, unless `drop_missing`, missing values.

    Gives for each column with a gap the rows that have a value.
    """
    _check_shapes(columns)
    return _rows_with_values(columns, drop_missing)


def check_lengths(lengths: Mapping[str, int], like: str) -> None:
    """Every field must be as long as the field `like`."""
    for field, length in lengths.items():
        if length != lengths[like]:
            message = Message(
                "{} has {} and {} has {:,}. Each needs one entry for each row.",
                shortened(field),
                counted(length, "row"),
                shortened(like),
                lengths[like],
            )
            raise InputError(ErrorCode.LENGTH_MISMATCH, message, field)


def check_outputs(column: NumberColumn, n_outputs: int) -> None:
    n_own = count_outputs(column.values)
    if n_own != n_outputs:
        message = Message(
            "{} has {} and y_true has {:,}. Each needs one column for each output.",
            shortened(column.field),
            counted(n_own, "output"),
            n_outputs,
        )
        raise InputError(ErrorCode.SHAPE_MISMATCH, message, column.field)


def refuse_first(faulty: Mask, code: ErrorCode, problem: Wording, field: str) -> None:
    """Raise a `CellError` for the first faulty cell, if there is one."""
    if faulty.any():
        row_and_output = np.unravel_index(np.argmax(faulty), faulty.shape)
        raise CellError(code, problem, field, *map(int, row_and_output))


def _check_shapes(columns: Columns) -> None:
    check_lengths(columns.lengths, like="y_true")
    n_outputs = columns.n_outputs
    for column in columns.numbers:
        if column is columns.weights:
            _check_one_weight_a_row(column)
        elif not isinstance(column, SampleColumn):
            check_outputs(column, n_outputs)
        elif n_outputs > 1:
            message = "samples serve one output. Score each on its own."
            raise InputError(ErrorCode.SHAPE_MISMATCH, message, column.field)


def _check_one_weight_a_row(weights: NumberColumn) -> None:
    if count_outputs(weights.values) != 1:
        message = Message(
            "sample_weight takes one number for each row. To weigh outputs, use {}.",
            option("output_weights"),
        )
        raise InputError(ErrorCode.SHAPE_MISMATCH, message, "sample_weight")


def _checked_weights(columns: Columns) -> Floats | None:
    if columns.weights is None:
        return None
    weights = columns.weights.values.reshape(columns.n_rows)
    problem = "is negative. Weights must be zero or more."
    refuse_first(weights < 0, ErrorCode.NEGATIVE_WEIGHT, problem, "sample_weight")
    return weights


def _rows_with_values(columns: Columns, drop_missing: bool) -> dict[NumberColumn, Mask]:
    """For each column that is not all finite, the rows that have a value, or else a refusal."""
    times = [NumberColumn(field, each.values) for field, each in columns.times.items()]
    with_gaps = [column for column in (*columns.numbers, *times) if not column.is_finite]
    if not with_gaps:
        return {}

    open_ends = _open_ends(columns.models)
    present = {}
    for column in with_gaps:
        _refuse_infinite(column, open_ends.get(column))
        missing = np.isnan(column.values)
        if not drop_missing and missing.any():
            place = column.place_of_first(missing)
            raise CellError(ErrorCode.MISSING_VALUE, IS_MISSING, column.field, *place)
        present[column] = ~column.rows_with(missing)
    return present


def _open_ends(models: Sequence[ModelColumns]) -> dict[NumberColumn, float]:
    """The infinity that each bound may hold, as a one-sided or a conformal interval does."""
    open_ends = {}
    for model in models:
        if model.bounds is not None:
            lower, upper = model.bounds
            open_ends[lower] = -np.inf
            open_ends[upper] = np.inf
    return open_ends


def _refuse_infinite(column: NumberColumn, open_end: float | None) -> None:
    infinite = np.isinf(column.values)
    problem = "is infinite. Only finite numbers can be scored."
    if open_end is not None:
        infinite &= column.values != open_end
        problem = "is infinite. Only y_lower may be -inf, and y_upper inf."
    if infinite.any():
        place = column.place_of_first(infinite)
        raise CellError(ErrorCode.INFINITE_VALUE, problem, column.field, *place)


def _refuse_unlabelled(labels: Labels, keep: Mask | None, field: str) -> None:
    """Refuse a kept row with no label.

    Unlabelled rows can be a group, but as one cluster or series they would seem to be related.
    """
    if MISSING_LABEL not in labels.keys:
        return
    unlabelled = labels.codes == labels.keys.index(MISSING_LABEL)
    if keep is not None:
        unlabelled &= keep
    problem = "is missing. Give each row a label; a cluster of one row gets a label of its own."
    refuse_first(unlabelled, ErrorCode.MISSING_LABEL, problem, field)


def _prediction(model: ModelColumns, y_true: Floats, levels: Sequence[float]) -> Prediction:
    bounds = None
    if model.bounds is not None:
        lower, upper = model.bounds
        bounds = (by_output(lower.values), by_output(upper.values))
    quantiles = {level: by_output(column.values) for level, column in model.quantiles.items()}

    if model.point is not None:
        point = by_output(model.point.values)
    else:
        # No metric reads this stand-in, but the search for dependence needs a point.
        point = _middle(bounds or list(quantiles.values()))

    if model.samples is None:
        return Prediction(point, bounds, quantiles)
    of_samples = zip(levels, model.samples.quantiles(levels), strict=True)
    quantiles = {level: by_output(values) for level, values in of_samples}
    return Prediction(point, bounds, quantiles, crps=by_output(model.samples.crps(y_true)))


@np.errstate(all="ignore")
def _middle(ascending: Sequence[Floats]) -> Floats:
    """Halfway between the first array and the last, or 0 where either is not finite."""
    return np.nan_to_num(ascending[0] / 2 + ascending[-1] / 2, posinf=0, neginf=0)
