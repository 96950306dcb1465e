"""A stand-in for a missing value is one under `missing=drop`, and otherwise a doubt."""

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

# Gives a cell's fault the place that its sender knows it by.
Locate = Callable[[CellError], InputError]

HISTORY_TRUTH = "history.y_true"


class Screening(NamedTuple):
    notes: list[Note]
    mended: dict[str, Floats | UnevenSamples]  # by field, with NaN in place of the stand-ins


def screen_fill_values(columns: Columns, options: Options, locate: Locate) -> Screening:
    screening = Screening([], {})
    for column in _screened_columns(columns):
        if not _may_hold_one(column):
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


def _may_hold_one(column: NumberColumn) -> bool:
    """The plain call gets no further than this, which reads what its other checks need too."""
    if column.values.ndim > 1 or not column.is_finite:
        return True
    return any(map(may_be_fill_value, column.outermost))


def _weightless_cells(column: NumberColumn, columns: Columns) -> Mask | None:
    """A weight of zero is another way to mark a row as missing."""
    if columns.weights is None or column.field == HISTORY_TRUTH:
        return None
    # Lengths that differ are refused later.
    return column.cells_of(columns.weights.values.ravel() == 0)


def _fill_values_in(column: NumberColumn, passed_over: Mask | None) -> tuple[Mask, str]:
    """Where they are, and what is to be said of the first."""
    values = column.values
    if passed_over is not None:
        values = values.copy()
        values[passed_over] = np.nan
    cells = np.zeros(values.shape, bool)
    has_outputs = values.ndim > 1 and not isinstance(column, SampleColumn)
    ranges = {}
    for output in _outputs_to_search(values) if has_outputs else [None]:
        where = np.s_[...] if output is None else np.s_[:, output]
        if found := find_fill_values(values[where]):
            cells[where] = found.cells
            ranges[output] = found.others
    if not ranges:
        return cells, ""

    first = np.unravel_index(cells.argmax(), cells.shape)
    problem = f"is {values[first]:.10g}, a usual stand-in for a missing value"
    others = ranges[int(first[1]) if has_outputs else None]
    if others is None:
        return cells, f"{problem}."
    low, high = map(written, others)
    return cells, f"{problem}, and the other values lie from {low} to {high}."


def _outputs_to_search(values: Floats) -> list[int]:
    """Those with an end that is a stand-in, or an infinity that could hide one."""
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
