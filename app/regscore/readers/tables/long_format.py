"""Makes a table with a row for each quantile or draw into one with a row for each forecast."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.columns import NO_DRAW
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, FieldPath, field_name
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import counted, listed, quoted
from regscore.readers.tables.number_spellings import MISSING_WORDS
from regscore.readers.tables.places import Places
from regscore.readers.tables.selection import HUB_KINDS
from regscore.readers.tables.table import Table
from regscore.schemas.arrays.named import MOST_COLUMNS
from regscore.schemas.levels import parse_level
from regscore.schemas.limits import Limits
from regscore.schemas.table_options import LONG_OPTIONS

# Each revision of a forecast is one of its own, until the join chooses among them.
_KEY_ROLES = ("id", "cutoff", "variant", "duplicates")
_ABSENT = -1
_HUB_OUTPUT_TYPES = {"quantile", "sample", "mean", "median", "cdf", "pmf"}
_KIND_OF_ROLE = {"quantile_level": "quantile", "sample_id": "sample"}


class _Parts(NamedTuple):
    """A part is one quantile or one draw of a forecast."""

    levels: list[str]  # ascending; none for draws
    of_row: Integers  # the place of each row's level, or its draw's code; _ABSENT for neither


def widen(long: Table, duplicates: str, limits: Limits) -> Table:
    """Its predictions become ordinary `quantiles` or `samples`."""
    others = dict(long.arrays)
    predictions = {
        path: others.pop(path) for path in long.arrays if path[0] in ("y_pred", "models")
    }
    role = _role_of_the_parts(others, predictions)
    labels = _of_wanted_kind(others.pop((role,)), others.pop((role, HUB_KINDS), None), role)
    parts = _read_parts(labels, role, long.places)

    rows = np.flatnonzero(parts.of_row != _ABSENT)  # of the long table, those that are read
    notes = list(long.notes)
    if len(rows) < long.n_rows:
        notes.append(_left_out(long.n_rows - len(rows), role))
        others = {path: _select(array, rows) for path, array in others.items()}

    keys = [array for path, array in others.items() if path[0] in _KEY_ROLES]
    forecast_of_row, firsts = _number_forecasts(keys)
    for path, array in others.items():
        if path[0] not in _KEY_ROLES and not isinstance(array, pl.Series):
            values = array.codes if isinstance(array, Labels) else array
            _refuse_unlike(path, values, values[firsts][forecast_of_row], rows, long.places)
    arrays = {path: _select(array, firsts) for path, array in others.items() if path[0] != role}

    part_of_row = parts.of_row[rows]
    if not parts.levels:
        part_of_row = _places_of_draws(forecast_of_row, part_of_row)
    n_parts = int(part_of_row.max(initial=0)) + 1
    limits.enforce_values(n_parts * len(firsts) * len(predictions))
    grid = np.full((n_parts, len(firsts)), _ABSENT)  # the long row of each part of each forecast
    order = slice(None, None, -1 if duplicates == "first" else 1)  # The one written last stays.
    grid.ravel()[(part_of_row * len(firsts) + forecast_of_row)[order]] = rows[order]

    has_repeats = np.count_nonzero(grid != _ABSENT) < len(rows)
    if has_repeats and duplicates not in ("first", "last"):
        standing = grid[part_of_row, forecast_of_row]
        for path, values in predictions.items():
            _refuse_unlike(path, values[rows], values[standing], rows, long.places)
    if not parts.levels and (grid == _ABSENT).any():
        notes.append(_uneven_draws(grid))

    places = _WidePlaces(long.places, first_rows=rows[firsts], sources={})
    for path, values in predictions.items():
        filled = np.append(values, np.nan if parts.levels else NO_DRAW)  # for the index _ABSENT
        for new_path, long_rows in _wide_fields(path, grid, parts.levels).items():
            arrays[new_path] = filled.take(long_rows)
            places.sources[field_name(new_path)] = (field_name(path), long_rows)
    return replace(long, arrays=arrays, n_rows=len(firsts), notes=notes, places=places)


def _role_of_the_parts(others: Arrays, predictions: Arrays) -> str:
    roles = [name for name in LONG_OPTIONS if (name,) in others]
    are_plain = all(values.ndim == 1 and len(path) <= 2 for path, values in predictions.items())
    if not (roles and predictions and are_plain):
        message = Message(
            "A long table needs one column of values for each model, beside its {} and levels.",
            option("id"),
        )
        raise InputError(ErrorCode.SHAPE_MISMATCH, message, "y_pred")
    return roles[0]


def _of_wanted_kind(labels: Labels, kinds: Labels | None, role: str) -> Labels:
    """The levels or draws, but none in a hub's rows of other kinds, such as probabilities."""
    if kinds is None:
        return labels
    wanted = _KIND_OF_ROLE[role]
    is_other = np.isin([key.lower() for key in kinds.keys], list(_HUB_OUTPUT_TYPES - {wanted}))
    if not is_other.any():
        return labels
    if is_other.all():
        message = Message(
            "{} reads the rows whose {} is {}, and the table has only {}.",
            option(role),
            HUB_KINDS,
            wanted,
            listed(kinds.keys),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, role)
    codes = np.where(is_other[kinds.codes], len(labels.keys), labels.codes.astype(np.intp))
    return Labels.from_codes(codes, [*labels.keys, None], ordered=False).compacted()


def _read_parts(labels: Labels, role: str, places: Places) -> _Parts:
    codes = [code for code, key in enumerate(labels.keys) if key.lower() not in MISSING_WORDS]
    part_of_code = np.full(len(labels.keys), _ABSENT)
    if role == "sample_id":
        part_of_code[codes] = codes
        return _Parts([], part_of_code.take(labels.codes))

    written = [_read_level(labels, code, places) for code in codes]
    levels = sorted(set(written), key=float)
    if len(levels) > MOST_COLUMNS:
        message = Message(
            "{} has more than {:,} levels. Is it the right column?", option(role), MOST_COLUMNS
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, role)
    part_of_code[codes] = [levels.index(level) for level in written]
    return _Parts(levels, part_of_code.take(labels.codes))


def _read_level(labels: Labels, code: int, places: Places) -> str:
    try:
        return parse_level(labels.keys[code].replace(",", "."), "quantile_level")
    except InputError as error:
        cell = places.cell("quantile_level", int(np.argmax(labels.codes == code)))
        error.message = Message(
            "{}: {} Leave other kinds of rows out with {}.", cell, error.message, option("where")
        )
        raise


def _select(array: Labels | pl.Series | Floats, rows: Integers) -> Labels | pl.Series | Floats:
    if isinstance(array, Labels):
        return array.select(rows).compacted()
    return array[rows]


def _number_forecasts(keys: Sequence[Labels | pl.Series]) -> tuple[Integers, Integers]:
    """Each row's forecast, and the first row of each forecast.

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
    return np.repeat(forecast_of_run, run_lengths), starts[opens_forecast]


def _places_of_draws(forecasts: Integers, draws: Integers) -> Integers:
    """Forecasts need not call their draws alike, so each counts its own from 0."""
    frame = pl.DataFrame({"forecast": forecasts, "draw": draws})
    ranks = frame.select(pl.col("draw").rank("dense").over("forecast")).to_series()
    return ranks.to_numpy().astype(np.intp) - 1


def _wide_fields(path: FieldPath, grid: Integers, levels: list[str]) -> dict[FieldPath, Integers]:
    """The new fields of one model, each with the long rows that fill it."""
    model = () if path == ("y_pred",) else path
    if not levels:
        return {(*model, "samples"): grid.T}
    return {(*model, "quantiles", level): grid[at] for at, level in enumerate(levels)}


def _refuse_unlike(
    path: FieldPath, own: np.ndarray, other: np.ndarray, rows: Integers, places: Places
) -> None:
    both_are_missing = (own != own) & (other != other)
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


def _uneven_draws(grid: Integers) -> Note:
    fewest = np.sum(grid != _ABSENT, axis=0).min()
    message = (
        f"The forecasts have from {fewest:,} to {len(grid):,} draws. "
        "Each is scored on its own, and fewer score worse."
    )
    return Note(NoteCode.UNEVEN_SAMPLES, message)


@dataclass(frozen=True)
class _WidePlaces:
    long: Places
    first_rows: Integers  # of each forecast
    sources: dict[str, tuple[str, Integers]]  # for each new field, the long field and its rows

    def row_number(self, index: int) -> int:
        return self.long.row_number(int(self.first_rows[index]))

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        first_row = int(self.first_rows[index])
        if field not in self.sources:
            return self.long.cell(field, first_row, output)
        long_field, rows = self.sources[field]
        row = int(rows[index] if output is None else rows[index, output])
        if row != _ABSENT:
            return self.long.cell(long_field, row)
        level = field.rpartition("quantiles.")[2]
        first_cell = self.long.cell(long_field, first_row)
        return Message("{} starts a forecast whose level {}", first_cell, quoted(level))
