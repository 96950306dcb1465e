"""Times as people write them, as seconds since 1970. Text with one reading is read; text with two is refused."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.data.columns import FieldPath, field_name, flattened, nested
from regscore.core.data.labels import Labels
from regscore.core.data.slicing import parse_slicing
from regscore.core.data.times import Times
from regscore.core.errors import CellError, InputError
from regscore.core.messages import option
from regscore.core.phrases import quoted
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
ORDERS = ("day", "month", "year")  # what a date such as 02/03/04 may have first

# Text is first brought to one spelling, in which a space parts the pieces of a date.
_SHAPE = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?(?<date>.*?)"
    r"(?:(?:,? +|T)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))? ?(?<half>[ap]m)?"
    r" ?(?<zone>Z|UTC|GMT|(?:UTC|GMT)?(?<sign>[-+])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?)?)?$"
)
# The pattern for a date, after the regular expression that its text must fit.
_ISO = {r"\d{4} \d\d? \d\d?": "%Y %m %d", r"\d{4} w\d\d? \d": "%G w%V %u"}
_IN_ANY_ORDER = _ISO | {
    r"\d{8}": "%Y%m%d",
    r"\d\d? [a-z]{3} \d{4}": "%d %b %Y",
    r"\d\d? [a-z]{3} \d\d": "%d %b %y",
    r"[a-z]{3} \d\d? \d{4}": "%b %d %Y",
    r"\d{4} [a-z]{3} \d\d?": "%Y %b %d",
}
_BY_ORDER = {
    "day": {r"\d\d? \d\d? \d{4}": "%d %m %Y", r"\d\d? \d\d? \d\d": "%d %m %y"},
    "month": {r"\d\d? \d\d? \d{4}": "%m %d %Y", r"\d\d? \d\d? \d\d": "%m %d %y"},
    "year": {r"\d\d \d\d? \d\d": "%y %m %d"},
}
_MONTH_ALONE = {r"^(\d{4} (?:\d\d?|[a-z]{3}))$": "$1 1", r"^((?:\d\d?|[a-z]{3})) (\d{4})$": "$2 $1 1"}
_WEEK_ALONE = {r"^(\d{4}) ?(w\d\d?)$": "$1 $2 1"}
_QUARTERS = {f"^(\\d{{4}}) ?q{at + 1}$|^q{at + 1} (\\d{{4}})$": f"${{1}}${{2}} {3 * at + 1} 1" for at in range(4)}
# A period is its start. For a pattern that has the first piece and lacks the second: what to add, and to each text.
_STARTS = [("[mbB]", "[de]", "%d", "1"), ("[VWU]", "[uwaAde]", "%u", "1"), ("[HI]", "M", "%M", "00")]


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
        raise InputError(ErrorCode.INVALID_TIME, detail, kinds[False])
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
            raise _cell_error(texts, written.filter(differs)[0], ErrorCode.AMBIGUOUS_TIME, problem)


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
        clues.misfits[each] = _cell_error(texts, written[at], ErrorCode.INVALID_TIME, f"which {cause}. {way_out}")
    for first, other in combinations([each for each in ORDERS if each not in clues.misfits], 2):
        if (differs := np.abs(readings[first] - readings[other]) > 0).any():
            text = written[int(differs.argmax())]
            patterns = f"{pattern_of(text, first)} or {pattern_of(text, other)}"
            problem = f"which could be {first} first or {other} first. Set {_FORMAT}, such as {patterns}."
            clues.doubts[first, other] = _cell_error(texts, text, ErrorCode.AMBIGUOUS_TIME, problem)
    seconds = pl.Series(readings[order or clues.choose_order()])
    read = {field: cells.replace_strict(written, seconds, default=None) for field, cells in texts.items()}
    return {field: Times(each.cast(pl.Float64).to_numpy(), dated=True) for field, each in read.items()}, clues


def _cell_error(texts: Mapping[str, pl.Series], text: str, code: str, problem: str) -> CellError:
    field, index = next((field, at) for field, cells in texts.items() if (at := cells.index_of(text)) is not None)
    return CellError(code, f"holds {quoted(text)}, {problem}", field, index)


def readings_of(texts: pl.Series, time_format: str | None) -> dict[str, Floats]:
    """By what a date such as 02/03/04 has first, with NaN for the texts that do not fit."""
    # The key of an hour is 2026-01-31T03, and pandas writes a week as 2026-01-26/2026-02-01.
    starts = texts.str.replace(r"(\dT\d\d)$", "$1:00").str.replace(r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$", "$1")
    parts = starts.str.extract_groups(_SHAPE).struct.unnest()
    clock = _clock_seconds(parts)
    days = parts["date"].drop_nulls().unique()
    plain = _in_one_spelling(days)

    def seconds(dates: pl.Series) -> Floats:
        return seconds_of(parts["date"].replace_strict(days, dates, default=None, return_dtype=pl.Date)) + clock

    if time_format is not None:
        stated = _as_stated(texts, time_format)
        # A sheet's typed dates come as ISO 8601, whatever its dates in text look like.
        return dict.fromkeys(ORDERS, np.where(np.isnan(stated), seconds(_dates(plain, _ISO)), stated))
    if not (certain := _dates(plain, _IN_ANY_ORDER)).has_nulls():
        return dict.fromkeys(ORDERS, seconds(certain))
    # Nobody writes the month first with points.
    undotted = plain.set(days.str.contains(r"^\d\d?\. ?\d\d?\."), None)
    texts_by_order = {"day": plain, "month": undotted, "year": plain}
    return {order: seconds(certain.fill_null(_dates(texts_by_order[order], _BY_ORDER[order]))) for order in ORDERS}


def pattern_of(text: str, order: str) -> str:
    """The time_format that reads a date of three numbers in that order."""
    year = "%Y" if re.search(r"\d\D+\d\d?\D+\d{4}", text[:12]) else "%y"
    pieces = {"day": ("%d", "%m", year), "month": ("%m", "%d", year), "year": (year, "%m", "%d")}[order]
    return next((mark for mark in text if mark in "/.-"), " ").join(pieces)


def seconds_of(moments: pl.Series) -> Floats:
    return (moments.dt.epoch("us").cast(pl.Float64) / 1e6).to_numpy()


def _as_stated(texts: pl.Series, time_format: str) -> Floats:
    """polars reads them, once the pattern is made to mean what it does to Python's strptime."""
    pattern = time_format
    for piece, finer, directive, start in _STARTS:
        if re.search(f"%[-_0]?{piece}", pattern) and not re.search(f"%[-_0]?{finer}", pattern):
            texts, pattern = texts + f" {start}", f"{pattern} {directive}"
    if "%Z" in pattern and not re.search("%:?z", pattern):  # polars would take any name for UTC.
        texts, pattern = texts.str.replace("GMT", "UTC"), pattern.replace("%Z", "UTC")
    if re.search("%S[.,:]%f", pattern):  # To polars, %f counts nanoseconds, and a fraction is %.f.
        texts, pattern = texts.str.replace(r"(\d:\d\d:\d\d)[,:]", "$1."), re.sub("[.,:]%f", "%.f", pattern)
    if "%f" not in pattern:
        with suppress(pl.exceptions.PolarsError):
            moments = texts.str.to_datetime(pattern.replace("%z", "%#z"), strict=False, time_unit="us")
            if "%y" in pattern:  # To polars, 69 is 2069.
                moments = moments.zip_with(moments.dt.year() != 2069, moments.dt.offset_by("-100y"))
            # And to polars, %Y may have two digits.
            return np.where(moments.dt.year().fill_null(0) < 1000, np.nan, seconds_of(moments))
    detail = f"{quoted(time_format)} is not a pattern for a whole date. Write one such as %d/%m/%Y %H:%M:%S.%f."
    raise InputError(ErrorCode.INVALID_VALUE, detail, "time_format")


def _clock_seconds(parts: pl.DataFrame) -> Floats:
    """Since midnight in UTC. A time with no zone is taken as it stands."""

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    half = pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(number("hour") % 12 + 12 * (half == "pm"))
    ahead = (number("zone_hour") * 60 + number("zone_minute")) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    is_valid = (number("hour") <= 24) & (number("minute") < 60) & (number("second") < 61)
    seconds = pl.when(is_valid).then((hour * 60 + number("minute") - ahead) * 60 + number("second"))
    return parts.select(seconds).to_series().to_numpy()


def _in_one_spelling(days: pl.Series) -> pl.Series:
    plain = days.str.to_lowercase().str.replace_all(r"(\d)(?:st|nd|rd|th)\b", "$1")
    plain = plain.str.replace_all(r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", " $1 ")
    plain = plain.str.replace_all(r"[-/., 年月日]+", " ").str.strip_chars()
    for shape, whole_date in (_MONTH_ALONE | _WEEK_ALONE | _QUARTERS).items():
        plain = plain.str.replace(shape, whole_date)
    return plain


def _dates(plain: pl.Series, patterns: Mapping[str, str]) -> pl.Series:
    dates = pl.Series(dtype=pl.Date).clear(len(plain))
    for shape, pattern in patterns.items():
        if (fits := plain.str.contains(f"^{shape}$").fill_null(False)).any():
            dates = dates.fill_null(plain.set(~fits, None).str.to_date(pattern, strict=False))
    return dates
