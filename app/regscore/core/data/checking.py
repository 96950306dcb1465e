"""Checks a request's columns against each other, and finds the rows that count."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.arithmetic import all_finite
from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers, Mask, all_true
from regscore.core.data.columns import (
    Columns,
    ModelColumns,
    NumberColumn,
    SampleColumn,
    count_outputs,
)
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import counted, quoted, shortened


class Checked(NamedTuple):
    dataset: Dataset  # it may have no rows
    kept: Integers | None  # the request's index of each row, if any was dropped
    present: Mapping[NumberColumn, Mask]  # for each column with a gap, the rows that have a value


def check_columns(columns: Columns, levels: Sequence[float], *, drop_missing: bool) -> Checked:
    """Refuse what cannot be scored, and leave out the rows with a missing value or a weight of zero.

    Samples become their quantiles at the `levels`.
    """
    _check_shapes(columns)
    times = {field: each.values for field, each in columns.times.items()}
    numbers = [*columns.numbers, *(NumberColumn(field, values) for field, values in times.items())]
    is_complete = all_finite(*(each.values for each in numbers))
    present = {} if is_complete else _present_rows(numbers, columns.models, drop_missing)
    conditions = list(present.values())
    weights = None if columns.weights is None else columns.weights.values.reshape(columns.n_rows)
    if weights is not None:
        refuse_first(
            weights < 0, ErrorCode.NEGATIVE_WEIGHT, "is negative. Weights must be zero or more.", "sample_weight"
        )
        conditions.append(weights > 0)
    keep = np.logical_and.reduce(conditions) if conditions else None
    for field, labels in columns.labels.items():
        _refuse_unlabelled(labels, keep, field)

    y_true = by_output(columns.y_true.values)
    predictions = [_prediction(model, y_true, levels) for model in columns.models]
    dataset = Dataset(y_true, predictions, weights, columns.labels, Grouping.single(columns.n_rows), times)
    if keep is None or all_true(keep):
        return Checked(dataset, None, present)
    kept = np.flatnonzero(keep)
    return Checked(dataset.select(kept, Grouping.single(len(kept))), kept, present)


def by_output(values: Floats) -> Floats:
    return np.ascontiguousarray(values[np.newaxis] if values.ndim == 1 else values.T)


def _prediction(model: ModelColumns, y_true: Floats, levels: Sequence[float]) -> Prediction:
    bounds = None if model.bounds is None else (by_output(model.bounds[0].values), by_output(model.bounds[1].values))
    quantiles = {level: by_output(column.values) for level, column in model.quantiles.items()}
    # With no point, no metric may read one. The checks on neighbouring rows get the middle of the interval.
    point = _middle(bounds or list(quantiles.values())) if model.point is None else by_output(model.point.values)
    if model.samples is None:
        return Prediction(point, bounds, quantiles)
    quantiles = {level: by_output(model.samples.quantile(level)) for level in levels}
    return Prediction(point, bounds, quantiles, by_output(model.samples.crps(y_true)))


@np.errstate(all="ignore")
def _middle(ascending: Sequence[Floats]) -> Floats:
    return np.nan_to_num(ascending[0] / 2 + ascending[-1] / 2, posinf=0, neginf=0)


def check_lengths(lengths: Mapping[str, int], like: str) -> None:
    """Every field must be as long as the field `like`."""
    for field, length in lengths.items():
        if length != lengths[like]:
            detail = f"{shortened(field)} has {counted(length, 'row')} and {like} has {lengths[like]:,}."
            raise InputError(ErrorCode.LENGTH_MISMATCH, f"{detail} Each needs one entry for each row.", field)


def check_outputs(column: NumberColumn, n_outputs: int) -> None:
    if (own := count_outputs(column.values)) != n_outputs:
        detail = f"{shortened(column.field)} has {counted(own, 'output')} and y_true has {n_outputs:,}."
        raise InputError(ErrorCode.SHAPE_MISMATCH, f"{detail} Each needs one column for each output.", column.field)


def _check_shapes(columns: Columns) -> None:
    check_lengths(columns.lengths, like="y_true")
    for column in columns.numbers:
        if isinstance(column, SampleColumn):
            if columns.n_outputs > 1:
                raise InputError(
                    ErrorCode.SHAPE_MISMATCH, "samples serve one output. Score each on its own.", column.field
                )
        elif column is not columns.weights:
            check_outputs(column, columns.n_outputs)
        elif count_outputs(column.values) != 1:
            detail = f"sample_weight takes one number for each row. To weigh outputs, use {option('output_weights')}."
            raise InputError(ErrorCode.SHAPE_MISMATCH, detail, "sample_weight")


def _present_rows(
    numbers: Sequence[NumberColumn], models: Sequence[ModelColumns], drop_missing: bool
) -> dict[NumberColumn, Mask]:
    # A one-sided interval has an infinite end, and a conformal one may have both.
    open_ends = {
        end: side for model in models for end, side in zip(model.bounds or (), (-np.inf, np.inf), strict=False)
    }
    present = {}
    for column in numbers:
        values = column.values
        if all_finite(values):
            continue
        rule = "Only finite numbers can be scored."
        if column in open_ends:
            rule = "Only y_lower may be -inf, and y_upper inf."
        infinite = np.isinf(values) & (values != open_ends.get(column, 0))
        refuse_first(infinite, ErrorCode.INFINITE_VALUE, f"is infinite. {rule}", column.field)
        missing = np.isnan(values)
        if not drop_missing:
            problem = f"is missing. Use {option('missing', 'drop')} to leave such rows out."
            refuse_first(missing, ErrorCode.MISSING_VALUE, problem, column.field)
        present[column] = np.count_nonzero(missing.reshape(len(values), -1), axis=1) == 0
    return present


def _refuse_unlabelled(labels: Labels, keep: Mask | None, field: str) -> None:
    """Only a group may be that of the rows with no label. Elsewhere, such rows would be taken to belong together."""
    if MISSING_LABEL in labels.keys:
        unlabelled = labels.codes == labels.keys.index(MISSING_LABEL)
        problem = "is missing. Give each row a label; a cluster of one row gets a label of its own."
        refuse_first(unlabelled if keep is None else unlabelled & keep, ErrorCode.MISSING_LABEL, problem, field)


def refuse_first(faulty: Mask, code: str, problem: str, field: str) -> None:
    if faulty.any():
        place = np.unravel_index(np.argmax(faulty), faulty.shape)
        raise CellError(code, problem, field, *map(int, place))


class Crossings(NamedTuple):
    """Of one output of one pair of bounds."""

    field: str  # of the lower bound
    output: int | None
    n_crossed: int
    n_rows: int
    first_row: int | None  # in the request; None once batches are pooled

    @property
    def in_words(self) -> str:
        name = quoted(self.field) + ("" if self.output is None else f" of output {self.output}")
        return f"In {self.n_crossed:,} of {counted(self.n_rows, 'row')}, {name} is above its y_upper."


def find_crossings(columns: Columns, dataset: Dataset, kept: Integers | None) -> Iterator[Crossings]:
    """Bounds that models share come once."""
    pairs = {
        model.bounds: prediction.bounds
        for model, prediction in zip(columns.models, dataset.predictions, strict=True)
        if model.bounds and prediction.bounds and dataset.n_rows
    }
    for (sent, _), (lower, upper) in pairs.items():
        for output, crossed in enumerate(lower > upper):
            first = crossed.argmax() if kept is None else kept[crossed.argmax()]
            counts = int(np.count_nonzero(crossed)), dataset.n_rows
            yield Crossings(sent.field, output if len(lower) > 1 else None, *counts, int(first))


def pooled_crossings(parts: Iterable[Crossings]) -> list[Crossings]:
    totals: dict[tuple[str, int | None], Crossings] = {}
    for part in parts:
        key = (part.field.casefold(), part.output)
        if total := totals.get(key):
            part = total._replace(n_crossed=total.n_crossed + part.n_crossed, n_rows=total.n_rows + part.n_rows)
        totals[key] = part._replace(first_row=None)
    return list(totals.values())


def check_crossings(of_all_rows: Iterable[Crossings]) -> list[Note]:
    """A note for each pair of bounds that crosses, or a refusal if it does in most rows."""
    notes: dict[str, Note] = {}
    for found in of_all_rows:
        if 2 * found.n_crossed > found.n_rows:
            if found.first_row is None:
                raise InputError(ErrorCode.CROSSED_BOUNDS, f"{found.in_words} Are the two swapped?", found.field)
            problem = "is above its y_upper, as in most rows. Are the two swapped?"
            raise CellError(ErrorCode.CROSSED_BOUNDS, problem, found.field, found.first_row, found.output)
        if found.n_crossed:
            message = f"{found.in_words} Such a row is a miss, and its width is negative."
            notes.setdefault(found.field, Note(NoteCode.CROSSED_BOUNDS, message))
    return list(notes.values())
