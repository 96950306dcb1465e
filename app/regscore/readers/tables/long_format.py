"""Makes a table with a row for each quantile or draw into one with a row for each forecast."""

import re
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
# The wide table may have this many cells for each row of the long one, or else this many in all.
_MOST_CELLS_OF_A_ROW = 20
_FEW_CELLS = 10**6
_HUB_OUTPUT_TYPES = {"quantile", "sample", "mean", "median", "cdf", "pmf"}
_FRACTION = re.compile(r"0?[.,]\d*[1-9]\d*")
_KIND_OF_ROLE = {"quantile_level": "quantile", "sample_id": "sample"}


class _Parts(NamedTuple):
    """A part is one quantile or one draw of a forecast."""

    levels: list[str]  # ascending; none for draws
    of_row: Integers  # the place of each row's level, or its draw's code; _ABSENT for neither


def widen(long: Table, duplicates: str, limits: Limits) -> Table:
    """The table with a row for each forecast. Its predictions become `quantiles` or `samples`."""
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

    # All but the predictions is taken from a forecast's first row. Its other rows must agree.
    keys = [array for path, array in others.items() if path[0] in _KEY_ROLES]
    forecast_of_row, firsts = _number_forecasts(keys)
    for path, array in others.items():
        if path[0] not in _KEY_ROLES and not isinstance(array, pl.Series):
            values = array.codes if isinstance(array, Labels) else array
            _refuse_unlike(path, values, values[firsts][forecast_of_row], rows, long.places)
    arrays: Arrays = {
        path: _select(array, firsts) for path, array in others.items() if path[0] != role
    }

    # Each part of each forecast gets a cell, which points at its row of the long table.
    part_of_row = parts.of_row[rows]
    if parts.levels:
        _check_levels_are_shared(len(parts.levels) * len(firsts), len(rows))
        forecasts = Grouping(np.full(len(firsts), len(parts.levels)))
    else:
        part_of_row, forecasts = _places_of_draws(forecast_of_row, part_of_row)
    n_cells = int(forecasts.sizes.sum())
    limits.enforce_values(n_cells * len(predictions))
    cell_of_row = forecasts.starts[forecast_of_row] + part_of_row
    cells = np.full(n_cells, _ABSENT)  # the long row of each part, forecast after forecast
    order = slice(None, None, -1 if duplicates == "first" else 1)  # The one written last stays.
    cells[cell_of_row[order]] = rows[order]

    has_repeats = np.count_nonzero(cells != _ABSENT) < len(rows)
    if has_repeats and duplicates not in ("first", "last"):
        standing = cells[cell_of_row]
        for path, values in predictions.items():
            _refuse_unlike(path, values[rows], values[standing], rows, long.places)
    notes += _on_uneven_draws(forecasts.sizes)

    # The cells pick each model's values: an array for each level, or one of all draws.
    sources = {}
    for path, values in predictions.items():
        filled = np.append(values, np.nan)  # for the index _ABSENT
        model = () if path == ("y_pred",) else path
        for at, level in enumerate(parts.levels):
            of_level = (*model, "quantiles", level)
            arrays[of_level] = filled.take(cells[at :: len(parts.levels)])
            sources[field_name(of_level)] = (field_name(path), at)
        if not parts.levels:
            arrays[*model, "samples"] = samples_of(filled.take(cells), forecasts)
            sources[field_name((*model, "samples"))] = (field_name(path), 0)
    places = _WidePlaces(
        long=long.places, first_rows=rows[firsts], cells=cells, forecasts=forecasts, sources=sources
    )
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
        _refuse_levels_as_draws([labels.keys[code] for code in codes])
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


def _refuse_levels_as_draws(names: Sequence[str]) -> None:
    """The quantiles of a few quantiles lie too close together, so every score would be off."""
    if names and all(_FRACTION.fullmatch(name) for name in names):
        message = Message(
            "{} holds fractions such as {}, which are the levels of quantiles and name no draws. "
            "Give that column as {}.",
            option("sample_id"),
            quoted(names[0]),
            option("quantile_level"),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, "sample_id")


def _read_level(labels: Labels, code: int, places: Places) -> str:
    try:
        return parse_level(labels.keys[code].replace(",", "."), "quantile_level")
    except InputError as error:
        cell = places.cell("quantile_level", int(np.argmax(labels.codes == code)))
        way_out = Message("Leave other kinds of rows out with {}.", option("where"))
        if re.search(r"\d", labels.keys[code]):
            way_out = Message("Write the levels as fractions: 0.1 for 10, 10% or p10.")
        error.message = Message("{}: {} {}", cell, error.message, way_out)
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


def _places_of_draws(forecasts: Integers, draws: Integers) -> tuple[Integers, Grouping]:
    """Forecasts need not call their draws alike, so each counts its own from 0.

    Gives each row's place in its forecast, and the distinct draws by forecast.
    """
    frame = pl.DataFrame({"forecast": forecasts, "draw": draws})
    ranks = frame.select(pl.col("draw").rank("dense").over("forecast")).to_series()
    counts = ranks.to_numpy().astype(np.intp)
    n_draws = np.zeros(forecasts.max(initial=-1) + 1, np.intp)
    np.maximum.at(n_draws, forecasts, counts)
    return counts - 1, Grouping(n_draws)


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
    long: Places
    first_rows: Integers  # of each forecast
    cells: Integers  # the long row of each part
    forecasts: Grouping  # of the cells
    sources: dict[str, tuple[str, int]]  # for each new field, the long field and its first part

    def row_number(self, index: int) -> int:
        return self.long.row_number(int(self.first_rows[index]))

    def cell(self, field: str, index: int, output: int | None = None) -> Message:
        first_row = int(self.first_rows[index])
        if field not in self.sources:
            return self.long.cell(field, first_row, output)
        long_field, first_part = self.sources[field]
        row = int(self.cells[self.forecasts.starts[index] + first_part + (output or 0)])
        if row != _ABSENT:
            return self.long.cell(long_field, row)
        level = field.rpartition("quantiles.")[2]
        first_cell = self.long.cell(long_field, first_row)
        return Message("{} starts a forecast whose level {}", first_cell, quoted(level))
