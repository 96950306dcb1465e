"""Times as people write them. Text with one reading is read; text with two is refused."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from regscore.core.data.columns import FieldPath, field_name, flattened, nested
from regscore.core.data.labels import Labels
from regscore.core.data.slicing import parse_slicing
from regscore.core.data.times import Times
from regscore.core.errors import CellError, InputError
from regscore.core.messages import option, quoted
from regscore.readers.date_spellings import ORDERS, pattern_of, readings_of, seconds_of
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_spellings import MISSING_WORDS
from regscore.schemas.arrays import Cells
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import COMPANIONS, DATA_FIELDS, Request

_FORMAT = option("time_format")
# Numbers that may be months, by their time_format. With a zero before it, as in 2025.01, a month sorts as its number.
_MONTHS_WITH_A_POINT = {
    "%m.%Y": r"^(?<month>0?[1-9]|1[0-2])\.(?<year>(?:19|20)\d\d)$",
    "%Y.%m": r"^(?<year>(?:19|20)\d\d)\.(?<month>[1-9]|1[0-2])$",
}
_TimesAndClues = tuple[dict[str, Times], "OrderClues"]


@dataclass(frozen=True)
class OrderClues:
    """What some dates show of their order. All the rows decide, also when they come in batches.

    Each clue is the refusal of the first cell that gives it. `misfits` are by the order that is ruled out, the
    likeliest last, and `doubts` by two orders that read a cell unalike.
    """

    misfits: dict[str, InputError] = dataclasses.field(default_factory=dict)
    doubts: dict[tuple[str, str], InputError] = dataclasses.field(default_factory=dict)

    def choose_order(self) -> str:
        """The first that fits every date. Raises if none does."""
        if len(self.misfits) == len(ORDERS):
            raise [*self.misfits.values()][-1]
        return next(order for order in ORDERS if order not in self.misfits)

    def check_settled(self) -> None:
        """Ask once all rows are in."""
        order = self.choose_order()
        for (first, other), refusal in self.doubts.items():
            if first == order and other not in self.misfits:
                raise refusal

    @property
    def was_misread(self) -> bool:
        """Whether a batch may have been read in an order that others then ruled out."""
        return any(other == self.choose_order() for _, other in self.doubts)

    def followed_by(self, later: "OrderClues") -> "OrderClues":
        """The earlier clue of each kind stays, and in its place."""
        return OrderClues(self.misfits | later.misfits | self.misfits, self.doubts | later.doubts | self.doubts)

    def reword(self, reword: Callable[[Any], InputError]) -> "OrderClues":
        misfits = {order: reword(refusal) for order, refusal in self.misfits.items()}
        return OrderClues(misfits, {orders: reword(refusal) for orders, refusal in self.doubts.items()})


def with_times(request: Request) -> Request:
    """The request, with its times read."""
    request, clues = with_times_of_batch(request, None)
    clues.check_settled()
    return request


def with_times_of_batch(request: Request, order: str | None) -> tuple[Request, OrderClues]:
    """With no `order`, dates are read in the first that fits them. The other batches must bear it out."""
    columns = dict(flattened(request.data))
    for name in [cut.name for written in request.by or () for cut in parse_slicing(written) if cut.period]:
        labels = columns.get(("features", name), columns.get(("groups", name), columns.get((name,))))
        if isinstance(labels, Labels):
            columns.setdefault(("by_times", name), pl.Series(labels.keys, dtype=pl.String).gather(labels.codes))
    paths = {field_name(path): path for path in columns if _holds_times(path)}
    times, clues = _read({field: columns[path] for field, path in paths.items()}, request.time_format, order)
    return request.changed(**nested(columns | {paths[field]: each for field, each in times.items()})), clues


def _holds_times(path: FieldPath) -> bool:
    field = path[1] if path[0] in COMPANIONS else path[0]
    return DATA_FIELDS[field] is Kind.times or field == "by_times"


def read_times(columns: Mapping[str, Cells], time_format: str | None) -> dict[str, Times]:
    """The columns by field. They are read together, so that 02/03 is the same day in each."""
    times, clues = _read(columns, time_format, None)
    clues.check_settled()
    return times


def _read(columns: Mapping[str, Cells], time_format: str | None, order: str | None) -> _TimesAndClues:
    series = {field: _as_series(cells) for field, cells in columns.items()}
    times = {field: found for field, each in series.items() if (found := _plain_times(each, time_format)) is not None}
    if numbers := {field: series[field] for field, each in times.items() if not each.dated}:
        _refuse_months_as_numbers(numbers)
    clues = OrderClues()
    if texts := {field: each.cast(pl.String) for field, each in series.items() if field not in times}:
        of_texts, clues = _from_text(texts, time_format, order)
        times |= of_texts
    kinds = {each.dated: field for field, each in times.items() if not np.isnan(each.values).all()}
    if len(kinds) > 1:
        detail = f"{kinds[True]} holds dates, and {kinds[False]} plain numbers. Write both in the same way."
        raise InputError("invalid_time", detail, kinds[False])
    return times, clues


def _as_series(cells: Cells) -> pl.Series:
    if isinstance(cells, np.ndarray):
        return pl.Series(cells.astype("datetime64[us]") if cells.dtype.kind == "M" else cells)
    if isinstance(cells, list):
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    return pl.Series(cells)


def _plain_times(cells: pl.Series, time_format: str | None) -> Times | None:
    """Of a column that is typed as dates, or that holds numbers."""
    if cells.dtype in (pl.Date, pl.Datetime):
        return Times(seconds_of(cells), dated=True)
    if time_format is not None:
        return None
    if not cells.dtype.is_numeric():
        cells = _trim(cells.cast(pl.String))
        if cells.head(100).cast(pl.Float64, strict=False).null_count() > cells.head(100).null_count():
            return None
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count() or numbers.is_infinite().any():
        return None
    return Times(numbers.to_numpy())


def _trim(texts: pl.Series) -> pl.Series:
    texts = texts.str.strip_chars(PADDING)
    return texts.set(texts.str.to_lowercase().is_in([*MISSING_WORDS, "nat"]).fill_null(False), None)


def _refuse_months_as_numbers(series: Mapping[str, pl.Series]) -> None:
    """01.2026 is less than 12.2025, and 2025.10 is 2025.1. Where the order is the same, so are the scores."""
    for pattern, shape in _MONTHS_WITH_A_POINT.items():
        if not all(_trim(cells.head(100).cast(pl.String)).str.contains(shape).all() for cells in series.values()):
            continue
        texts = {field: cells.cast(pl.String) for field, cells in series.items()}
        written = pl.concat(texts.values()).drop_nulls().unique(maintain_order=True)
        distinct = _trim(written)
        parts = distinct.str.extract_groups(shape).struct.unnest().cast(pl.Int32)
        differs = (parts["year"] * 12 + parts["month"]).rank("dense") != distinct.cast(pl.Float64).rank("dense")
        if distinct.str.contains(shape).all() and differs.any():
            way_out = f"Use {option('time_format', pattern)} to read months, or count in whole numbers."
            problem = f"which could be a number or a month. {way_out}"
            raise _cell_error(texts, written.filter(differs)[0], "ambiguous_time", problem)


def _from_text(texts: Mapping[str, pl.Series], time_format: str | None, order: str | None) -> _TimesAndClues:
    written = pl.concat(texts.values()).drop_nulls().unique(maintain_order=True)
    distinct = _trim(written)
    readings = readings_of(distinct, time_format)
    unread = {each: np.isnan(seconds) & distinct.is_not_null().to_numpy() for each, seconds in readings.items()}
    clues = OrderClues()
    ruled_out = [each for each in ORDERS if unread[each].any()]
    for each in sorted(ruled_out, key=lambda each: unread[each].sum())[::-1]:
        at = int(unread[each].argmax())
        fitting = next((other for other in ORDERS if not unread[other][at]), None)
        cause = f"has the {fitting} first, unlike other times" if fitting else "is not a time"
        way_out = f"Write all times in one way, such as 2026-01-31, or set {_FORMAT} to a pattern such as %d/%m/%Y."
        if time_format is not None:
            way_out = f"It does not fit {_FORMAT}, which is {quoted(time_format)}."
            if "%Z" in time_format:
                way_out += " Of the names of zones, %Z reads only UTC and GMT. Write offsets such as -0800, for %z."
        clues.misfits[each] = _cell_error(texts, written[at], "invalid_time", f"which {cause}. {way_out}")
    for first, other in combinations([each for each in ORDERS if each not in clues.misfits], 2):
        if (differs := np.abs(readings[first] - readings[other]) > 0).any():
            text = written[int(differs.argmax())]
            patterns = f"{pattern_of(text, first)} or {pattern_of(text, other)}"
            problem = f"which could be {first} first or {other} first. Set {_FORMAT}, such as {patterns}."
            clues.doubts[first, other] = _cell_error(texts, text, "ambiguous_time", problem)
    seconds = pl.Series(readings[order or clues.choose_order()])
    read = {field: cells.replace_strict(written, seconds, default=None) for field, cells in texts.items()}
    return {field: Times(each.cast(pl.Float64).to_numpy(), dated=True) for field, each in read.items()}, clues


def _cell_error(texts: Mapping[str, pl.Series], text: str, code: str, problem: str) -> CellError:
    field, index = next((field, at) for field, cells in texts.items() if (at := cells.index_of(text)) is not None)
    return CellError(code, f"holds {quoted(text)}, {problem}", field, index)
