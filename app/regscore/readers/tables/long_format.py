"""Makes a table with a row for each quantile or draw into one with a row for each forecast."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, FieldPath, field_name
from regscore.core.data.uneven_samples import samples_of
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import counted, quoted
from regscore.readers.tables.long_parts import ABSENT, Parts, of_wanted_kind, read_parts
from regscore.readers.tables.places import Places
from regscore.readers.tables.selection import HUB_KINDS
from regscore.readers.tables.table import Table
from regscore.schemas.limits import Limits
from regscore.schemas.table_options import LONG_OPTIONS

# Rows that agree in these roles are one forecast. The column of `duplicates` is among them, so each
# revision is a forecast of its own until the join chooses one.
_KEY_ROLES = ("id", "cutoff", "variant", "duplicates")
# The wide table may have this many cells for each row of the long one, or else this many in all.
_MOST_CELLS_OF_A_ROW = 20
_FEW_CELLS = 10**6


class _Forecasts(NamedTuple):
    """The forecasts of the rows that are read, numbered in the order in which they first come."""

    of_row: Integers
    first_rows: Integers  # of each forecast, as indices among the rows that are read


class _Cells(NamedTuple):
    """A cell for each part of each forecast, laid out forecast after forecast."""

    by_forecast: Grouping
    of_row: Integers  # the cell of each row that is read

    @property
    def size(self) -> int:
        return int(self.by_forecast.sizes.sum())


class _LongField(NamedTuple):
    """Where the values of a field of the wide table came from."""

    name: str
    first_part: int  # the place of the field's level, or 0 for draws


def widen(long: Table, duplicates: str, limits: Limits) -> Table:
    """The table with a row for each forecast. Its predictions become `quantiles` or `samples`.

    `duplicates` is the option of that name. It decides between two rows for the same part.
    """
    predictions = {path: array for path, array in long.arrays.items() if _is_prediction(path)}
    others = {path: array for path, array in long.arrays.items() if not _is_prediction(path)}
    role = _role_of_the_parts(others, predictions)
    labels = others.pop((role,))
    hub_kinds = others.pop((role, HUB_KINDS), None)
    parts = read_parts(of_wanted_kind(labels, hub_kinds, role), role, long.places)

    # Only the rows that hold a part are read.
    rows = np.flatnonzero(parts.of_row != ABSENT)
    notes = list(long.notes)
    if len(rows) < long.n_rows:
        notes.append(_left_out(long.n_rows - len(rows), role))
        others = {path: _select(array, rows) for path, array in others.items()}

    # All but the predictions is taken from a forecast's first row.
    keys = [array for path, array in others.items() if path[0] in _KEY_ROLES]
    forecasts = _number_forecasts(keys)
    _check_rows_agree(others, forecasts, rows, long.places)
    of_forecasts = {
        path: _select(array, forecasts.first_rows)
        for path, array in others.items()
        # A hub's `target`, which has this role, was read only to check that the rows agree.
        if path[0] != role
    }

    # Each part of each forecast gets a cell, and each cell the row that fills it.
    cells = _lay_out_cells(parts, forecasts, rows)
    limits.enforce_values(cells.size * len(predictions))
    row_of_cell = _choose_rows(cells, rows, duplicates)
    if duplicates not in ("first", "last"):
        _check_repeats_agree(predictions, cells, row_of_cell, rows, long.places)
    notes += _on_uneven_draws(cells.by_forecast.sizes)

    wide_predictions, sources = _spread(predictions, parts.levels, cells, row_of_cell)
    places = _WidePlaces(
        long=long.places,
        first_rows=rows[forecasts.first_rows],
        row_of_cell=row_of_cell,
        forecasts=cells.by_forecast,
        sources=sources,
    )
    arrays = of_forecasts | wide_predictions
    return replace(long, arrays=arrays, n_rows=cells.by_forecast.count, notes=notes, places=places)


def _is_prediction(path: FieldPath) -> bool:
    return path[0] in ("y_pred", "models")


def _check_rows_agree(
    arrays: Arrays, forecasts: _Forecasts, rows: Integers, places: Places
) -> None:
    """Refuses a row whose number or label differs from that in its forecast's first row."""
    for path, array in arrays.items():
        if path[0] in _KEY_ROLES or isinstance(array, pl.Series):
            continue
        values = array.codes if isinstance(array, Labels) else array
        of_forecasts = values[forecasts.first_rows]
        _refuse_unlike(path, values, of_forecasts[forecasts.of_row], rows, places)


def _lay_out_cells(parts: Parts, forecasts: _Forecasts, rows: Integers) -> _Cells:
    """Every forecast gets a cell for each level of the table, or for each draw of its own."""
    place_of_row = parts.of_row[rows]
    if parts.levels:
        n_forecasts = len(forecasts.first_rows)
        _check_levels_are_shared(len(parts.levels) * n_forecasts, len(rows))
        by_forecast = Grouping(np.full(n_forecasts, len(parts.levels)))
    else:
        place_of_row, by_forecast = _places_of_draws(forecasts.of_row, place_of_row)
    return _Cells(by_forecast, of_row=by_forecast.starts[forecasts.of_row] + place_of_row)


def _choose_rows(cells: _Cells, rows: Integers, duplicates: str) -> Integers:
    """The row of the long table that fills each cell, or ABSENT for a cell that has none."""
    row_of_cell = np.full(cells.size, ABSENT)
    # Where several rows have one cell, numpy keeps the one that it assigns last.
    if duplicates == "first":
        row_of_cell[cells.of_row[::-1]] = rows[::-1]
    else:
        row_of_cell[cells.of_row] = rows
    return row_of_cell


def _check_repeats_agree(
    predictions: Arrays, cells: _Cells, row_of_cell: Integers, rows: Integers, places: Places
) -> None:
    """Refuses two rows that give different predictions for the same part of a forecast."""
    has_repeats = np.count_nonzero(row_of_cell != ABSENT) < len(rows)
    if not has_repeats:
        return
    chosen_rows = row_of_cell[cells.of_row]
    for path, values in predictions.items():
        _refuse_unlike(path, values[rows], values[chosen_rows], rows, places)


def _spread(
    predictions: Arrays, levels: Sequence[str], cells: _Cells, row_of_cell: Integers
) -> tuple[Arrays, dict[str, _LongField]]:
    """Each model's predictions as an array for each level, or as one array of all its draws.

    Gives those arrays, and by each one's field name, where its values came from.
    """
    arrays: Arrays = {}
    sources = {}
    for path, values in predictions.items():
        padded = np.append(values, np.nan)  # The index ABSENT picks this NaN.
        model = () if path == ("y_pred",) else path
        if levels:
            for place, level in enumerate(levels):
                wide_path = (*model, "quantiles", level)
                arrays[wide_path] = padded.take(row_of_cell[place :: len(levels)])
                sources[field_name(wide_path)] = _LongField(field_name(path), first_part=place)
        else:
            wide_path = (*model, "samples")
            arrays[wide_path] = samples_of(padded.take(row_of_cell), cells.by_forecast)
            sources[field_name(wide_path)] = _LongField(field_name(path), first_part=0)
    return arrays, sources


def _role_of_the_parts(others: Arrays, predictions: Arrays) -> str:
    """Which option names the parts: "quantile_level" or "sample_id".

    Refuses a table whose predictions are not one column for each model.
    """
    roles = [name for name in LONG_OPTIONS if (name,) in others]
    # The paths of plain columns are ("y_pred",) and ("models", name).
    are_plain = all(values.ndim == 1 and len(path) <= 2 for path, values in predictions.items())
    if not (roles and predictions and are_plain):
        message = Message(
            "A long table needs one column of values for each model, beside its {} and levels.",
            option("id"),
        )
        raise InputError(ErrorCode.SHAPE_MISMATCH, message, "y_pred")
    return roles[0]


def _select(array: Labels | pl.Series | Floats, rows: Integers) -> Labels | pl.Series | Floats:
    if isinstance(array, Labels):
        return array.select(rows).compacted()
    return array[rows]


def _number_forecasts(keys: Sequence[Labels | pl.Series]) -> _Forecasts:
    """Rows with the same keys are one forecast.

    A forecast's rows mostly come in a run, of which only the first row need be looked up.
    """
    columns = [key.codes if isinstance(key, Labels) else key for key in keys]
    frame = pl.DataFrame({str(at): column for at, column in enumerate(columns)})
    opens_run = pl.all().ne_missing(pl.all().shift()) | (pl.int_range(pl.len()) == 0)
    starts = frame.select(pl.any_horizontal(opens_run)).to_series().arg_true().to_numpy()
    runs = frame[starts].with_row_index()
    first_like_run = runs.select(pl.first("index").over(frame.columns)).to_series().to_numpy()
    opens_forecast = first_like_run == np.arange(len(starts))
    forecast_of_run = (np.cumsum(opens_forecast) - 1)[first_like_run]
    run_lengths = np.diff(starts, append=frame.height)
    return _Forecasts(np.repeat(forecast_of_run, run_lengths), first_rows=starts[opens_forecast])


def _places_of_draws(forecasts: Integers, draws: Integers) -> tuple[Integers, Grouping]:
    """Forecasts need not call their draws alike, so each counts its own from 0.

    Gives each row's place in its forecast, and a grouping with a cell for each forecast's draws.
    """
    frame = pl.DataFrame({"forecast": forecasts, "draw": draws})
    ranks = frame.select(pl.col("draw").rank("dense").over("forecast")).to_series()
    places_from_1 = ranks.to_numpy().astype(np.intp)
    n_draws = np.zeros(forecasts.max(initial=-1) + 1, np.intp)
    np.maximum.at(n_draws, forecasts, places_from_1)
    return places_from_1 - 1, Grouping(n_draws)


def _check_levels_are_shared(n_cells: int, n_rows: int) -> None:
    """A forecast gets a gap for each level that it lacks, and those could dwarf the table."""
    if n_cells > max(_MOST_CELLS_OF_A_ROW * n_rows, _FEW_CELLS):
        message = Message(
            "Most forecasts lack most levels of {}, and only those with all can be scored. "
            "Keep the levels that they share with {}.",
            option("quantile_level"),
            option("where"),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, "quantile_level")


def _refuse_unlike(
    path: FieldPath, own: np.ndarray, other: np.ndarray, rows: Integers, places: Places
) -> None:
    """Refuses the first of the `rows` whose value in `own` differs from that in `other`."""
    both_are_missing = (own != own) & (other != other)  # Only NaN differs from itself.
    unlike = np.nonzero((own != other) & ~both_are_missing)[0]
    if not len(unlike):
        return
    row = int(rows[unlike[0]])
    message = Message(
        "{} is at odds with another row of the same forecast. Name each column that tells "
        "forecasts apart as {}, {} or {}, or keep some rows with {}.",
        places.cell(field_name(path), row),
        option("id"),
        option("cutoff"),
        option("variant"),
        option("where"),
    )
    raise InputError(ErrorCode.DUPLICATE_ID, message, "id", row)


def _left_out(n_rows: int, role: str) -> Note:
    rows = counted(n_rows, "row")
    message = f"Left out {rows} with no {role}, such as a mean, a point or a probability."
    return Note(NoteCode.ROWS_WITHOUT_LEVEL, message)


def _on_uneven_draws(n_parts: Integers) -> list[Note]:
    if not len(n_parts) or n_parts.min() == n_parts.max():
        return []
    message = (
        f"The forecasts have from {n_parts.min():,} to {n_parts.max():,} draws. "
        "Each is scored on its own, and fewer score worse."
    )
    return [Note(NoteCode.UNEVEN_SAMPLES, message)]


@dataclass(frozen=True, kw_only=True)
class _WidePlaces:
    """The `Places` of the wide table, which lead back to the rows of the long one."""

    long: Places
    first_rows: Integers  # of each forecast
    row_of_cell: Integers  # the long row that holds each part of each forecast
    forecasts: Grouping  # of the cells
    sources: dict[str, _LongField]  # by the name of each field of predictions

    def row_number(self, index: int) -> int:
        return self.long.row_number(int(self.first_rows[index]))

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        first_row = int(self.first_rows[index])
        if field not in self.sources:
            return self.long.cell(field, first_row, output)
        long_field, first_part = self.sources[field]
        part = first_part + (output or 0)
        row = int(self.row_of_cell[self.forecasts.starts[index] + part])
        if row != ABSENT:
            return self.long.cell(long_field, row)
        # No row holds this level. The refusal's own words, such as "is missing", end the sentence.
        level = field.rpartition("quantiles.")[2]
        first_cell = self.long.cell(long_field, first_row)
        return Message("{} starts a forecast whose level {}", first_cell, quoted(level))
