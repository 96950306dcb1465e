"""One side of a join, and its ids as whole numbers. No id is rounded, and times on both sides meet by instant."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.checking import check_lengths
from regscore.core.data.columns import FieldPath, field_name, flattened
from regscore.core.data.labels import Labels
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Note, option
from regscore.core.phrases import quoted, shortened
from regscore.readers.labels.spellings import spell_cells
from regscore.readers.times import ORDERS, read_times, readings_of
from regscore.schemas.arrays import Cells
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Request, latest_column

_SCORED = ("y_true", "models", *MODEL_FIELDS)
_FIRST_IDS = 100
_MAY_BE_DATE = r"(?:^|\D)(?:19|20)\d\d\D|\D(?:19|20)\d\d$|^\d\d?\W+\w+\W+\d\d\b"
_WHOLE_DATE = r":|\d{4}\W+\w+\W+\d|\w\W+\w+\W+\d{4}"
_ZONE = r"\d:\d\d.*?(Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)$"
_BELOW_MICROSECONDS = r"(:\d\d[.,]\d{6})(\d+)"


class Side:
    def __init__(self, fields: Mapping[str, Any], prefix: str, request: Request) -> None:
        """`prefix` stands before its fields in a refusal."""
        self.prefix, self._request = prefix, request
        if fields.get("id") is None:
            detail = f"{f'{prefix}id' if prefix else option('id')} is required: it says which rows belong together."
            raise InputError(ErrorCode.MISSING_FIELD, detail, f"{prefix}id")
        self.columns = dict(flattened(fields))
        first_id = next(self.name(path) for path in self.columns if path[0] == "id")
        check_lengths({self.name(path): len(column) for path, column in self.columns.items()}, like=first_id)
        ids = {self.name(path): self.columns.pop(path) for path in list(self.columns) if path[0] == "id"}
        self.id_fields, self.id_field, self.ids = list(ids), next(iter(ids)), id_table(ids)
        self.revisions = self.columns.pop(("revision",), None)
        if self.revisions is None and (latest := latest_column(request.duplicates)):
            self.revisions = self.columns.get((latest,), self.columns.get(("groups", latest)))

    def __len__(self) -> int:
        return self.ids.height

    def name(self, path: FieldPath) -> str:
        return self.prefix + field_name(path)

    def resolve_duplicates(self, keys: Integers) -> Integers:
        """The row that stands for each key, in the order in which the keys first come. Keys are small numbers."""
        counts = np.bincount(keys)
        if counts.max(initial=0) <= 1:
            return np.arange(len(keys))
        rows = np.flatnonzero(counts[keys] > 1)
        rank, policy = self._rank(rows), self._request.duplicates
        in_order = np.lexsort((rows if policy == "last" else -rows, rank, keys[rows]))
        rows, rank = rows[in_order], rank[in_order]
        closes_key = np.append(keys[rows][1:] != keys[rows][:-1], True)
        last = np.flatnonzero(closes_key)
        sizes = np.diff(last, prepend=-1)
        if policy not in ("first", "last"):
            winner = np.repeat(last, sizes)
            rivals = rank == rank[winner]
            self.refuse_disagreement(rows[rivals], rows[winner][rivals])
        standing = np.where(counts[keys] > 1, -1, np.arange(len(keys)))
        standing[np.minimum.reduceat(rows, last - sizes + 1)] = rows[last]
        return standing[standing >= 0]

    def _rank(self, rows: Integers) -> Floats:
        """Of the records of one id, the highest counts."""
        rank = np.zeros(len(rows))
        if self.revisions is not None:
            cells = self.revisions
            cells = [cells.keys[code] for code in cells.codes.tolist()] if isinstance(cells, Labels) else cells
            (times,) = read_times({f"{self.prefix}revision": cells}, self._request.time_format).values()
            rank = np.nan_to_num(times.values[rows], nan=-np.finfo(float).max)
        # A failed call gives way to its retry. But a correction may take a truth back.
        numbers = [values[rows] for path, values in self.columns.items() if path[0] in _SCORED]
        if numbers and not (self.prefix and self._request.duplicates != "error"):
            predicted = [values[rows] for path, values in self.columns.items() if path[0] in _SCORED[1:]]
            rank[np.logical_and.reduce([_for_every_output(np.isnan(each)) for each in predicted or numbers])] = -np.inf
        return rank

    def refuse_disagreement(self, rows: Integers, others: Integers, skipped: tuple[str, ...] = ()) -> None:
        for path, column in self.columns.items():
            if path[0] in skipped or (DATA_FIELDS[path[0]].holds_labels and path != ("variant",)):
                continue
            values = column.codes if isinstance(column, Labels) else column
            left, right = values[rows], values[others]
            if not (agree := _for_every_output((left == right) | ((left != left) & (right != right)))).all():
                row = int(np.maximum(rows, others)[~agree].min())
                problem = (
                    f"repeats the id {quoted(format_id(self.ids, row))} with another {shortened(field_name(path))}. "
                    f"Set {option('duplicates')} to first, last or latest:COLUMN to say which record counts."
                )
                raise CellError(ErrorCode.DUPLICATE_ID, problem, self.id_field, row)


def _for_every_output(holds: Mask) -> Mask:
    return holds if holds.ndim == 1 else np.logical_and.reduce(holds, axis=1)


def id_table(parts: Mapping[str, Cells]) -> pl.DataFrame:
    """A column for each part of the key, of integers or of text. `parts` are by field."""
    return pl.DataFrame({str(at): _id_column(cells, field) for at, (field, cells) in enumerate(parts.items())})


def first_rows(tables: Sequence[pl.DataFrame]) -> Integers:
    """For each row of the tables, end to end, the first row with its id. A row with no id stands alone."""
    types = {name: {table.schema[name] for table in tables} for name in tables[0].columns}
    ids = pl.concat([table.cast({name: pl.String for name in types if len(types[name]) > 1}) for table in tables])
    # Sorting hashes, each with its row's number in its last bits, is far quicker than grouping text.
    ids, rows = ids.rechunk(), np.arange(ids.height)
    row_bits = np.uint64(ids.height.bit_length())
    packed = np.sort((ids.hash_rows().to_numpy() << row_bits) | rows.view(np.uint64))
    hashes, in_order = packed >> row_bits, (packed & ((1 << row_bits) - 1)).view(np.intp)
    opens, firsts = np.append(True, hashes[1:] != hashes[:-1])[: len(rows)], np.empty_like(rows)
    firsts[in_order] = in_order[opens][np.cumsum(opens) - 1]
    repeats = np.flatnonzero(firsts != rows)
    differs = (ids[repeats] != ids[firsts[repeats]]).select(pl.any_horizontal(pl.all().fill_null(True))).to_series()
    if len(collided := repeats[differs.to_numpy()]):
        exact = ids[collided].with_columns(row=collided).select(pl.first("row").over(ids.columns))
        firsts[collided] = exact.to_series().to_numpy()
    if any(column.has_nulls() for column in ids):
        lacking = lacking_ids(ids)
        firsts[lacking] = lacking
    return firsts


def lacking_ids(ids: pl.DataFrame) -> Integers:
    return ids.select(pl.any_horizontal(pl.all().is_null())).to_series().arg_true().to_numpy()


def first_of_equals(keys: Integers) -> Integers:
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]


def near_misses(ids: pl.DataFrame, others: pl.DataFrame) -> list[tuple[str, str]]:
    """Pairs of ids that differ only in leading zeros, letter case, spacing or a closing .0."""
    if all(kind.is_integer() for kind in (*ids.dtypes, *others.dtypes)):
        return []
    parts = pl.all().cast(pl.String)
    look = parts.str.to_lowercase().str.replace_all(r"(^|[^\d.])0+(\d)", "$1$2").str.replace_all(r"\s|\.0+$", "")
    written = {"look": pl.concat_str(look, separator="\0"), "id": pl.concat_str(parts, separator=", ")}
    known = others.select(**written).unique("look", keep="first")
    return ids.select(**written).join(known, "look", maintain_order="left").select("id", "id_right").rows()


def format_id(ids: pl.DataFrame, row: int) -> str:
    return ", ".join("" if part is None else str(part) for part in ids.row(row))


def _id_column(cells: Cells, field: str) -> pl.Series:
    if isinstance(cells, list):
        cells = pl.Series([cell if cell is None else str(cell) for cell in cells], dtype=pl.String)
    column = pl.Series(cells)
    if column.dtype.is_integer():
        return column
    if column.dtype.is_float():
        is_inexact = column.fill_nan(None).abs() >= 2.0 ** (53 if column.dtype == pl.Float64 else 24)
        if is_inexact.any():
            problem = "is too large for a float to hold exactly, so it may be another id by now. Store ids as text."
            raise CellError(ErrorCode.INVALID_LABEL, problem, field, is_inexact.arg_true()[0])
    texts = spell_cells(column).str.strip_chars()
    if texts.str.len_bytes().sum() != texts.str.len_chars().sum():
        texts = texts.str.normalize("NFC")
    is_blank = texts.str.len_bytes() == 0
    return texts.set(is_blank.fill_null(False), None) if is_blank.any() else texts


class _TimeColumn:
    """One side's distinct ids, and their readings in the orders of day, month and year that fit the most."""

    def __init__(self, ids: pl.Series, time_format: str | None) -> None:
        self.ids = ids.cast(pl.String)
        self.texts = self.ids.drop_nulls().unique(maintain_order=True)
        rounded = self.texts.str.replace(_BELOW_MICROSECONDS, "$1")
        readings = readings_of(rounded, time_format)
        if time_format is not None and np.isnan(readings[ORDERS[0]]).all():  # The pattern is another column's.
            readings = readings_of(rounded, None)
        self.n_unread = min(np.isnan(seconds).sum() for seconds in readings.values())
        self.readings = {order: each for order, each in readings.items() if np.isnan(each).sum() == self.n_unread}
        self.zones = self.texts.str.extract(_ZONE).drop_nulls()

    def varies(self, orders: list[str]) -> bool:
        return any((np.abs(self.readings[order] - self.readings[orders[0]]) > 0).any() for order in orders)

    def mixes_periods(self, seconds: Floats) -> bool:
        """2026Q1, 2026-01 and 2026-01-01 start together, but side by side they are three ids."""
        starts = seconds[~np.isnan(seconds) & ~self.texts.str.contains(_WHOLE_DATE).to_numpy()]
        return bool(np.isin(seconds, starts).sum() > len(np.unique(starts)))

    def instants(self, seconds: Floats) -> pl.Series:
        """An id that is no time stays as it is. A float does not hold nanoseconds, so those stay text."""
        microseconds = pl.Series(np.round(seconds * 1e6)).cast(pl.Int64, strict=False).cast(pl.String)
        rest = self.texts.str.extract(_BELOW_MICROSECONDS, 2).str.strip_chars_end("0").fill_null("")
        return self.ids.replace_strict(self.texts, ("\0" + microseconds + "." + rest).fill_null(self.texts))


def by_instant(
    tables: list[pl.DataFrame], fields: list[list[str]], time_format: str | None
) -> tuple[list[pl.DataFrame], list[Note]]:
    """The ids of two sides, with the times among them in one spelling. `fields` names each side's parts."""
    notes = []
    for at, part in enumerate(tables[0].columns):
        if not _hold_times([table[part] for table in tables], time_format):
            continue
        columns = [_TimeColumn(table[part], time_format) for table in tables]
        shared = [order for order in ORDERS if all(order in column.readings for column in columns)]
        for names, column, other in zip(fields, columns, reversed(columns), strict=True):
            if column.varies(shared) and not other.varies(shared):
                read_times({names[at]: column.ids}, None)  # It refuses, and names both readings.
        seconds = [column.readings[(shared or list(column.readings))[0]] for column in columns]
        are_codes = not shared and any(column.n_unread for column in columns)
        if not are_codes and not any(map(_TimeColumn.mixes_periods, columns, seconds)):
            notes += _check_zones(columns)
            instants = map(_TimeColumn.instants, columns, seconds)
            tables = [table.with_columns(each) for table, each in zip(tables, instants, strict=True)]
    return tables, notes


def _hold_times(ids: list[pl.Series], time_format: str | None) -> bool:
    """Whether most of each side's first ids are times, and reading them could find a truth for more predictions."""
    firsts = [each.drop_nulls().head(_FIRST_IDS).cast(pl.String) for each in ids]
    if not all(map(len, firsts)) or not any(each.str.contains(_MAY_BE_DATE).sum() > len(each) / 2 for each in firsts):
        return False
    own, others = (each.cast(pl.String) for each in ids)
    if _share_a_spelling(pl.concat([own, others])) or own.is_in(others.implode()).all():
        return False
    as_times = (_TimeColumn(each, time_format) for each in firsts)
    return all(column.n_unread <= len(column.texts) / 2 for column in as_times)


def _share_a_spelling(texts: pl.Series) -> bool:
    """Then equal times have equal text, and the slow reading is spared. A typed midnight is spelled as its date."""
    plain = " {}" if texts.str.ends_with(" 00:00:00").any() else "( {})?"
    clocks = (spelling.format(r"\d\d:\d\d:\d\d") for spelling in (plain, " {}Z", "T{}", "T{}Z"))
    return any(texts.str.contains(rf"^\d{{4}}-\d\d-\d\d{clock}$").all() for clock in clocks)


def _check_zones(columns: list[_TimeColumn]) -> list[Note]:
    """Local times that were taken for UTC would meet the wrong rows, and most would find one."""
    zoned = [column.zones for column in columns if len(column.zones)]
    if len(zoned) != 1:
        return []
    if len(offsets := zoned[0].filter(zoned[0].str.contains("[1-9]"))):
        cause = f"The ids of one side are times with a zone such as {quoted(offsets[0])}, and the other's have no zone."
        raise InputError(ErrorCode.AMBIGUOUS_TIME, f"{cause} Write the zone on both sides, or on neither.", "id")
    return [
        Note(NoteCode.ZONE_ASSUMED, "One side's ids are times in UTC. The other's have no zone, and were taken as UTC.")
    ]
