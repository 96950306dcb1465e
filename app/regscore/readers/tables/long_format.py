"""Tables with a row for each quantile or draw: made into a row for each forecast, or warned of if no option asks."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.columns import NO_DRAW, FieldPath, field_name, flattened, nested
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import counted, quoted
from regscore.readers.tables.number_spellings import MISSING_WORDS
from regscore.readers.tables.table import AnyTable, Batch
from regscore.schemas.fields import COMPANIONS, LONG_OPTIONS
from regscore.schemas.kinds import MOST_COLUMNS, parse_level
from regscore.schemas.limits import Limits

# Each revision of a forecast is one of its own, until the join chooses among them.
_KEY_FIELDS = ("id", "cutoff", "variant", "revision")
_ABSENT = -1
TELLING_NAME = re.compile(
    r"\.?(quantile|percentile|sample|draw|(ensemble_)?member|ensemble|sim(ulation)?|reali[sz]ation|trajectory|path"
    r"|scenario|rep(licate)?)s?_?(level|id|idx|index|number|no)?|q|prob(ability)?|tau|alpha|level|output_type_id"
)

_ROWS_LOOKED_AT_CLOSELY = 20_000
_MOST_LEVELS = 10_000


class WideTable(AnyTable):
    """Its fields are ordinary `quantiles` or `samples`."""

    def __init__(self, long: AnyTable, duplicates: str | None, limits: Limits) -> None:
        self._long, self.columns, self.units, self.notes = long, long.columns, long.units, list(long.notes)
        companions = {name: long.fields[name] for name in COMPANIONS if name in long.fields}
        columns = {path: column for path, column in flattened(long.fields) if path[0] not in companions}
        values = {path: columns.pop(path) for path in list(columns) if path[0] in ("y_pred", "models")}
        field = next((name for name in LONG_OPTIONS if (name,) in columns), None)
        if field is None or not values or any(each.ndim > 1 or path[2:] for path, each in values.items()):
            detail = f"A long table needs one column of values for each model, beside its {option('id')} and levels."
            raise InputError(ErrorCode.SHAPE_MISMATCH, detail, "y_pred")
        levels, parts = self._read_parts(columns.pop((field,)), field)
        self._rows = np.flatnonzero(parts != _ABSENT)  # of the long table, those that are read
        if n_left_out := len(parts) - len(self._rows):
            cause = f"no {LONG_OPTIONS[field]}, such as a mean or a point forecast"
            self.notes.append(Note(NoteCode.ROWS_WITHOUT_LEVEL, f"Left out {counted(n_left_out, 'row')} with {cause}."))
            columns = {path: _select(each, self._rows) for path, each in columns.items()}
        forecasts, wide = self._one_row_each(columns)
        parts = parts[self._rows] if levels else _places_of_draws(forecasts, parts[self._rows])
        shape = int(parts.max(initial=0)) + 1, len(self._firsts)
        limits.enforce_values(shape[0] * shape[1] * len(values))

        grid = np.full(shape, _ABSENT)  # the long row of each part of each forecast
        order = slice(None, None, -1 if duplicates == "first" else 1)  # Of two rows for one place, the later stays.
        grid.ravel()[(parts * shape[1] + forecasts)[order]] = self._rows[order]
        has_rivals = duplicates not in ("first", "last") and np.count_nonzero(grid != _ABSENT) < len(parts)
        self._sources: dict[str, tuple[str, Integers]] = {}  # for each new field, the long one and its rows
        for path, column in values.items():
            if has_rivals:
                self._refuse_unlike(path, column[self._rows], column[grid[parts, forecasts]])
            wide |= self._spread(path, column, grid, levels)
        if not levels and (grid == _ABSENT).any():
            cause = f"The forecasts have from {np.sum(grid != _ABSENT, axis=0).min():,} to {len(grid):,} draws."
            self.notes.append(
                Note(NoteCode.UNEVEN_SAMPLES, f"{cause} Each is scored on its own, and fewer score worse.")
            )
        self.fields = nested(wide) | companions

    def _one_row_each(self, columns: dict[FieldPath, Any]) -> tuple[Integers, dict[FieldPath, Any]]:
        """Each row's forecast, and what the rows of each forecast have in common."""
        forecasts, firsts = _number_groups([each for path, each in columns.items() if path[0] in _KEY_FIELDS])
        self._firsts = self._rows[firsts]
        for path, column in columns.items():
            if path[0] not in _KEY_FIELDS and not isinstance(column, pl.Series):
                values = column.codes if isinstance(column, Labels) else column
                self._refuse_unlike(path, values, values[firsts][forecasts])
        return forecasts, {path: _select(column, firsts) for path, column in columns.items()}

    def _spread(self, path: FieldPath, values: Floats, grid: Integers, levels: list[str]) -> dict[FieldPath, Floats]:
        """One model's values, under its new fields."""
        model = () if path == ("y_pred",) else path
        fields = {(*model, "quantiles", level): grid[at] for at, level in enumerate(levels)}
        fields = fields or {(*model, "samples"): grid.T}
        self._sources |= {field_name(new): (field_name(path), rows) for new, rows in fields.items()}
        filled = np.append(values, np.nan if levels else NO_DRAW)  # for the index _ABSENT
        return {new: filled.take(rows) for new, rows in fields.items()}

    def _read_parts(self, parts: Labels, field: str) -> tuple[list[str], Integers]:
        """The levels, and each row's place among them. Draws have no levels, and keep their codes."""
        given = {code: key for code, key in enumerate(parts.keys) if key.lower() not in MISSING_WORDS}
        places = np.full(len(parts.keys), _ABSENT)
        if field == "draw_of_row":
            places[list(given)] = list(given)
            return [], places.take(parts.codes)
        for code, key in given.items():
            try:
                given[code] = parse_level(key.replace(",", "."), "quantile_level")
            except InputError as error:
                place = self._long.place(field, int(np.argmax(parts.codes == code)))
                error.message = f"{place}: {error.message} Leave other kinds of rows out with {option('where')}."
                raise
        levels = sorted(set(given.values()), key=float)
        if len(levels) > MOST_COLUMNS:
            detail = f"{option('quantile_level')} has more than {MOST_COLUMNS:,} levels. Is it the right column?"
            raise InputError(ErrorCode.INVALID_VALUE, detail, "quantile_level")
        places[list(given)] = [levels.index(level) for level in given.values()]
        return levels, places.take(parts.codes)

    def _refuse_unlike(self, path: FieldPath, own: np.ndarray, other: np.ndarray) -> None:
        if len(unlike := np.nonzero((own != other) & ((own == own) | (other == other)))[0]):
            row, keys = int(self._rows[unlike[0]]), f"{option('id')}, {option('cutoff')} or {option('variant')}"
            cause = f"{self._long.place(field_name(path), row)} is at odds with another row of the same forecast."
            or_choose = f"or keep some rows with {option('where')}"
            way_out = f"Name each column that tells forecasts apart as {keys}, {or_choose}."
            raise InputError(ErrorCode.DUPLICATE_ID, f"{cause} {way_out}", "id", row)

    def row_number(self, index: int) -> int:
        return self._long.row_number(int(self._firsts[index]))

    def place(self, field: str, index: int, output: int | None = None) -> str:
        if field not in self._sources:
            is_own = field.partition(".")[0] not in COMPANIONS
            return self._long.place(field, int(self._firsts[index]) if is_own else index, output)
        source, rows = self._sources[field]
        if (row := int(rows[index] if output is None else rows[index, output])) != _ABSENT:
            return self._long.place(source, row)
        first = self._long.place(source, int(self._firsts[index]))
        return f"{first} starts a forecast whose level {quoted(field.rpartition('quantiles.')[2])}"


def _select(column: Any, rows: Integers) -> Any:
    return column.select(rows).compacted() if isinstance(column, Labels) else column[rows]


def _number_groups(keys: list[Any]) -> tuple[Integers, Integers]:
    """Each row's group, and the first row of each group. Rows mostly come in runs, of which one row is enough."""
    frame = pl.DataFrame({str(at): each.codes if isinstance(each, Labels) else each for at, each in enumerate(keys)})
    differs = frame.select(pl.any_horizontal(pl.all().ne_missing(pl.all().shift()) | (pl.int_range(pl.len()) == 0)))
    starts = differs.to_series().arg_true()
    of_runs = frame[starts].with_row_index().select(pl.first("index").over(frame.columns)).to_series().to_numpy()
    is_first = of_runs == np.arange(len(of_runs))
    groups = np.repeat((np.cumsum(is_first) - 1)[of_runs], np.diff(starts.to_numpy(), append=frame.height))
    return groups, starts.to_numpy()[is_first]


def _places_of_draws(forecasts: Integers, draws: Integers) -> Integers:
    """Forecasts need not call their draws alike, so each counts its own from 0."""
    places = pl.DataFrame({"forecast": forecasts, "draw": draws}).select(pl.col("draw").rank("dense").over("forecast"))
    return places.to_series().to_numpy().astype(np.intp) - 1


def watch_for_long_format(batches: Iterable[Batch]) -> Iterator[Batch]:
    """The batches; and if the note is due, one more that has no rows."""
    tallies: dict[tuple[int, str], _LevelTally] = defaultdict(_LevelTally)
    for batch in batches:
        check_cancelled()
        for at in batch.labels.keys() & set(batch.selection.watched):
            for field, values in _what_would_repeat(batch):
                tallies[at, field].add(pl.DataFrame({"level": batch.labels[at], "truth": values}))
        yield batch
    if found := [at for (at, field), tally in tallies.items() if tally.is_long(of_ids=field == "id")]:
        yield replace(batch.select(np.zeros(len(batch.rows), bool)), notes=[_note(batch.selection.names[found[0]])])


def _what_would_repeat(batch: Batch) -> Iterator[tuple[str, Floats]]:
    """The truth, and the ids, as numbers whose sums are exact."""
    fields = batch.selection.fields
    if "y_true" in fields:
        yield "y_true", batch.numbers[fields["y_true"][0]]
    if "id" in fields:
        ids = pl.DataFrame({str(at): batch.labels[at] for at in fields["id"]})
        yield "id", (ids.hash_rows() % 2**24).cast(pl.Float64).to_numpy()


def _note(column: str) -> Note:
    message = (
        f"The same cases come again for each value of {quoted(column)}, as in a file with a row for each quantile or "
        f"draw. Those are no point forecasts: name that column as {option('quantile_level')} or {option('sample_id')}, "
        f"and the columns that tell forecasts apart as {option('id')}."
    )
    return Note(NoteCode.POSSIBLE_LONG_FORMAT, message)


class _LevelTally:
    """The count and the sum of the true values under each value of a column, while it has few values."""

    def __init__(self) -> None:
        self._first_rows: pl.DataFrame | None = None
        self._levels = pl.DataFrame()

    def add(self, rows: pl.DataFrame) -> None:
        if self._first_rows is None:
            self._first_rows = rows.drop_nans("truth").head(_ROWS_LOOKED_AT_CLOSELY)
        if max(self._first_rows["level"].n_unique(), self._levels.height) <= _MOST_LEVELS:
            summed = rows.drop_nans("truth").group_by("level").agg(pl.len().cast(pl.Int64), pl.sum("truth"))
            self._levels = pl.concat([self._levels, summed], how="diagonal").group_by("level").sum()

    def is_long(self, *, of_ids: bool) -> bool:
        """Either most levels have the very same truths, or each truth comes once under each of several levels."""
        levels, rows = self._levels, self._first_rows
        if rows is None or levels.height < 2:
            return False
        sums = levels.filter(pl.col("len") > 1, pl.col("truth") != 0).select("len", pl.col("truth").round_sig_figs(10))
        most_alike = sums.group_by("len", "truth").agg(alike=pl.len())["alike"].to_numpy().max(initial=0)
        n_pairs = rows.n_unique()
        both_repeat = 1.8 * max(rows["truth"].n_unique(), rows["level"].n_unique()) <= n_pairs
        return bool(most_alike > max(1, levels.height / 2)) or (both_repeat and (of_ids or n_pairs >= 0.95 * len(rows)))
