"""Screens the columns for fill values, such as -999, which stand in for a missing value.

With `missing=drop` a fill value is taken as missing. Otherwise it raises a doubt.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from regscore.core.codes import DoubtCode, NoteCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.columns import Columns, NumberColumn, SampleColumn
from regscore.core.data.fill_values import find_fill_values, may_be_fill_value
from regscore.core.data.uneven_samples import UnevenSamples
from regscore.core.doubts import Doubt
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import counted
from regscore.core.rounding import written
from regscore.schemas.options import Options

# Restates an error about a cell with the place that the sender knows, such as a file's row.
Locate = Callable[[CellError], InputError]

HISTORY_TRUTH = "history.y_true"


class Screening(NamedTuple):
    notes: list[Note]
    mended: dict[str, Floats | UnevenSamples]  # by field, with NaN in place of the fill values


def screen_fill_values(columns: Columns, options: Options, locate: Locate) -> Screening:
    """A note or a doubt for each column with fill values, and the columns to use in their place."""
    screening = Screening(notes=[], mended={})
    for column in _screened_columns(columns):
        if not _may_hold_fill_value(column):
            continue
        cells, problem = _fill_values_in(column, _weightless_cells(column, columns))
        if not cells.any():
            continue
        row_and_output = column.place_of_first(cells)
        first = locate(CellError(DoubtCode.FILL_VALUE, problem, column.field, *row_and_output))
        if options.missing == "drop" and not options.allows(DoubtCode.FILL_VALUE):
            screening.mended[column.field] = column.with_gaps_at(cells)
            screening.notes.append(_taken_as_missing(first, int(cells.sum())))
        else:
            screening.notes.append(_doubt(first))
    return screening


def _screened_columns(columns: Columns) -> list[NumberColumn]:
    screened = [column for column in columns.numbers if column is not columns.weights]
    if columns.history is not None and columns.history.y_true is not None:
        screened.append(NumberColumn(HISTORY_TRUTH, columns.history.y_true))
    return screened


def _may_hold_fill_value(column: NumberColumn) -> bool:
    """A quick test, by the extremes that the check for finite values needs in any case."""
    if column.values.ndim > 1 or not column.is_finite:
        return True
    return any(map(may_be_fill_value, column.outermost))


def _weightless_cells(column: NumberColumn, columns: Columns) -> Mask | None:
    """The cells of rows with a weight of zero, which the sender has already marked as missing."""
    if columns.weights is None or column.field == HISTORY_TRUTH:
        return None
    # Lengths that differ are refused later.
    return column.cells_of(columns.weights.values.ravel() == 0)


def _fill_values_in(column: NumberColumn, passed_over: Mask | None) -> tuple[Mask, str]:
    """The cells that hold a fill value, and the problem of the first, as a `CellError` words it."""
    values = column.values
    if passed_over is not None:
        values = values.copy()
        values[passed_over] = np.nan
    has_outputs = values.ndim > 1 and not isinstance(column, SampleColumn)
    if has_outputs:
        return _search_each_output(values)
    found = find_fill_values(values)
    if found is None:
        return np.zeros(values.shape, bool), ""
    return found.cells, _problem(values[found.cells][0], found.others)


def _search_each_output(values: Floats) -> tuple[Mask, str]:
    """As `_fill_values_in`, for values shaped (rows, outputs). Each output has its own range."""
    cells = np.zeros(values.shape, bool)
    range_of_others = {}
    for output in _outputs_to_search(values):
        if found := find_fill_values(values[:, output]):
            cells[:, output] = found.cells
            range_of_others[output] = found.others
    if not range_of_others:
        return cells, ""
    row, output = map(int, np.unravel_index(cells.argmax(), cells.shape))
    return cells, _problem(values[row, output], range_of_others[output])


def _problem(fill_value: float, range_of_others: tuple[float, float] | None) -> str:
    problem = f"is {fill_value:.10g}, a usual stand-in for a missing value"
    if range_of_others is None:
        return f"{problem}."
    low, high = map(written, range_of_others)
    return f"{problem}, and the other values lie from {low} to {high}."


def _outputs_to_search(values: Floats) -> list[int]:
    """The outputs with an extreme that may be a fill value, or is infinite and hides one."""
    lows = np.fmin.reduce(values, axis=0, initial=np.inf).tolist()
    highs = np.fmax.reduce(values, axis=0, initial=-np.inf).tolist()
    return [
        output
        for output, ends in enumerate(zip(lows, highs, strict=True))
        if any(may_be_fill_value(end) or abs(end) == np.inf for end in ends)
    ]


def _taken_as_missing(first: InputError, n_cells: int) -> Note:
    message = Message(
        "{} It was taken as missing, {} in all. If it is a real value, use {}.",
        first.message,
        counted(n_cells, "time"),
        option("allow", DoubtCode.FILL_VALUE),
    )
    return Note(NoteCode.FILL_VALUES_DROPPED, message)


def _doubt(first: InputError) -> Doubt:
    way_out = Message("Use {} to take it as missing.", option("missing", "drop"))
    return Doubt(DoubtCode.FILL_VALUE, first.message, way_out, first.field, first.index)
