"""Checks a request's columns against each other, and finds the rows that count."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask, all_finite, all_true
from regscore.core.data.columns import WEIGHTS, Y_TRUE, Columns, FieldPath, Sources, count_outputs, field_name
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.errors import CellError, InputError
from regscore.core.messages import counted, shortened

# A one-sided interval has such an end, and a conformal one may have both.
_OPEN_ENDS = {"y_lower": -np.inf, "y_upper": np.inf}


class Checked(NamedTuple):
    dataset: Dataset  # it may have no rows
    kept: Integers | None  # the request's index of each row, if any was dropped
    present: Mapping[FieldPath, Mask]  # for each column with a missing value, the rows that have one


def check(columns: Columns, *, drop_missing: bool) -> Checked:
    """Refuse what cannot be scored, and leave out the rows with a missing value or a weight of zero."""
    _check_shapes(columns)
    n_rows = len(columns.y_true)
    numbers = columns.numbers | {path: each.values for path, each in columns.times.items()}
    present = {} if all_finite(*numbers.values()) else _present_rows(numbers, columns.models, drop_missing)
    conditions = list(present.values())
    weights = columns.numbers[WEIGHTS].reshape(n_rows) if WEIGHTS in columns.numbers else None
    if weights is not None:
        refuse_first(weights < 0, "negative_weight", "is negative. Weights must be zero or more.", WEIGHTS)
        conditions.append(weights > 0)
    keep = np.logical_and.reduce(conditions) if conditions else None

    predictions = [_prediction(columns.numbers, model) for model in columns.models]
    labels = {path[0]: each for path, each in columns.labels.items() if path[0] != "groups"}
    for field, each in labels.items():
        _refuse_unlabelled(each, keep, field)
    times = {path[0]: each.values for path, each in columns.times.items()}
    dataset = Dataset(by_output(columns.y_true), predictions, weights, labels, Grouping.single(n_rows), times)
    kept = None if keep is None or all_true(keep) else np.flatnonzero(keep)
    if kept is not None:
        dataset = dataset.select(kept, Grouping.single(len(kept)))
    return Checked(dataset, kept, present)


def refuse_empty(columns: Columns) -> None:
    for path, values in columns.numbers.items():
        if not len(values):
            field = field_name(path)
            raise InputError("empty_array", f"{shortened(field)} holds no numbers. Send at least one row.", field)


def by_output(values: Floats) -> Floats:
    return np.ascontiguousarray(values[np.newaxis] if values.ndim == 1 else values.T)


def _prediction(numbers: Mapping[FieldPath, Floats], model: Sources) -> Prediction:
    point = by_output(numbers[model["y_pred"]])
    quantiles = {level: by_output(numbers[path]) for level, path in model.items() if isinstance(level, float)}
    if "y_lower" not in model:
        return Prediction(point, None, quantiles)
    lower, upper = numbers[model["y_lower"]], numbers[model["y_upper"]]
    return Prediction(point, (by_output(lower), by_output(upper)), quantiles)


def _check_shapes(columns: Columns) -> None:
    for model in columns.models:
        for given, absent in (("y_lower", "y_upper"), ("y_upper", "y_lower")):
            if given in model and absent not in model:
                field = field_name((*model[given][:-1], absent))
                detail = f"{shortened(field)} is absent. Give both y_lower and y_upper, or neither."
                raise InputError("missing_field", detail, field)
    n_rows, n_outputs = len(columns.y_true), count_outputs(columns.y_true)
    for path, column in (columns.numbers | columns.labels | columns.times | columns.others).items():
        if len(column) != n_rows:
            field = field_name(path)
            detail = f"{shortened(field)} has {counted(len(column), 'row')} and y_true has {n_rows:,}."
            raise InputError("length_mismatch", f"{detail} Each needs one entry for each row.", field)
    for path, values in columns.numbers.items():
        if path == WEIGHTS and count_outputs(values) != 1:
            detail = "sample_weight takes one number for each row. To weigh outputs, use output_weights."
            raise InputError("shape_mismatch", detail, "sample_weight")
        if path not in (Y_TRUE, WEIGHTS) and count_outputs(values) != n_outputs:
            field = field_name(path)
            detail = f"{shortened(field)} has {counted(count_outputs(values), 'output')} and y_true has {n_outputs:,}."
            raise InputError("shape_mismatch", f"{detail} Each needs one column for each output.", field)


def _present_rows(
    numbers: Mapping[FieldPath, Floats], models: Sequence[Sources], drop_missing: bool
) -> dict[FieldPath, Mask]:
    open_ends = {model[end]: side for model in models for end, side in _OPEN_ENDS.items() if end in model}
    present = {}
    for path, values in numbers.items():
        if all_finite(values):
            continue
        way_out = (
            "Only y_lower may be -inf, and y_upper inf." if path in open_ends else "Only finite numbers can be scored."
        )
        infinite = np.isinf(values) & (values != open_ends.get(path, 0))
        refuse_first(infinite, "infinite_value", f"is infinite. {way_out}", path)
        missing = np.isnan(values)
        if not drop_missing:
            refuse_first(missing, "missing_value", "is missing. Set missing to 'drop' to leave such rows out.", path)
        present[path] = np.count_nonzero(missing.reshape(len(values), -1), axis=1) == 0
    return present


def _refuse_unlabelled(labels: Labels, keep: Mask | None, field: str) -> None:
    """Only a group may be that of the rows with no label. Elsewhere, such rows would be taken to belong together."""
    if MISSING_LABEL in labels.keys:
        unlabelled = labels.codes == labels.keys.index(MISSING_LABEL)
        problem = "is missing. Give each row a label; a cluster of one row gets a label of its own."
        refuse_first(unlabelled if keep is None else unlabelled & keep, "missing_label", problem, (field,))


def refuse_first(faulty: Mask, code: str, problem: str, path: FieldPath) -> None:
    if faulty.any():
        place = np.unravel_index(np.argmax(faulty), faulty.shape)
        raise CellError(code, problem, field_name(path), *map(int, place))
