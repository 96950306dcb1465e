"""Reads columns of times, which may be typed dates, plain numbers or text."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.data.times import Times
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Message, Wording, option
from regscore.core.phrases import quoted, shortened
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_spellings import MISSING_WORDS
from regscore.readers.times.date_order import ORDERS, OrderClues
from regscore.readers.times.spellings import pattern_of, readings_of
from regscore.readers.times.stated_format import seconds_of
from regscore.schemas.arrays.cells import Cells

_FIRST_CELLS = 100  # which are tried before a whole column is read
_OFFSET = r"(?i)(?<clock>\d:\d\d(?:[.,]\d+)? ?(?:[ap]m)? ?(?:UTC|GMT)?)[-+]\d\d:?(?:\d\d)?\s*$"
# Numbers that may be months, by their time_format. 2025.01 is not among them: with its zero, such a
# month sorts as its number does.
_MONTHS_WITH_A_POINT = {
    "%m.%Y": r"^(?<month>0?[1-9]|1[0-2])\.(?<year>(?:19|20)\d\d)$",
    "%Y.%m": r"^(?<year>(?:19|20)\d\d)\.(?<month>[1-9]|1[0-2])$",
}

_Texts = Mapping[str, pl.Series]  # by field


def read_times(columns: Mapping[str, Cells], time_format: str | None) -> dict[str, Times]:
    """The times of each field. They are read together, so that 02/03 is the same day in each.

    Refuses dates whose order of day, month and year stays in doubt.
    """
    times, clues = read_times_in_order(columns, time_format, date_order=None)
    clues.check_settled()
    return times


def read_times_in_order(
    columns: Mapping[str, Cells], time_format: str | None, date_order: str | None
) -> tuple[dict[str, Times], OrderClues]:
    """The times of each field, and what their text shows of the order of day, month and year.

    With no `date_order`, dates are read in the first order that fits them all. It is for the caller
    to refuse an order that stays in doubt.
    """
    times: dict[str, Times] = {}
    numbers: dict[str, pl.Series] = {}
    texts: dict[str, pl.Series] = {}
    for field, cells in columns.items():
        series = _as_series(cells)
        if series.dtype in (pl.Date, pl.Datetime):
            times[field] = Times(seconds_of(series), dated=True)
        elif time_format is None and (values := _as_numbers(series)) is not None:
            times[field] = Times(values)
            numbers[field] = series
        else:
            texts[field] = series.cast(pl.String)

    if numbers:
        _refuse_months_as_numbers(numbers)
    clues = OrderClues()
    if time_format is not None:
        for field, column in texts.items():
            of_texts, _ = _read_texts({field: column}, time_format, date_order=None)
            times |= of_texts
    elif texts:
        of_texts, clues = _read_texts(texts, time_format, date_order)
        times |= of_texts
    _refuse_dates_beside_numbers(times)
    return times, clues


def on_own_clock(cells: Cells) -> pl.Series:
    """The times as their own clocks show them, as if every zone were UTC."""
    series = _as_series(cells)
    if series.dtype == pl.Datetime:
        return series.dt.replace_time_zone(None)
    # Dates alone have no zone, and a look for a colon takes a tenth of the pattern's time.
    if series.dtype == pl.String and series.str.contains(":", literal=True).any():
        return series.str.replace(_OFFSET, "${clock}+00:00")
    return series


def _as_series(cells: Cells) -> pl.Series:
    if isinstance(cells, list):
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    if isinstance(cells, np.ndarray) and cells.dtype.kind == "M":
        return pl.Series(cells.astype("datetime64[us]"))
    return pl.Series(cells)


def _as_numbers(cells: pl.Series) -> Floats | None:
    """None unless every cell is a finite number, or missing."""
    if not cells.dtype.is_numeric():
        first = _trimmed(cells.head(_FIRST_CELLS).cast(pl.String))
        if first.cast(pl.Float64, strict=False).null_count() > first.null_count():
            return None
        cells = _trimmed(cells.cast(pl.String))
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count() or numbers.is_infinite().any():
        return None
    return numbers.to_numpy()


def _trimmed(texts: pl.Series) -> pl.Series:
    """The texts without their padding, and with null for a word such as NA."""
    texts = texts.str.strip_chars(PADDING)
    is_missing = texts.str.to_lowercase().is_in([*MISSING_WORDS, "nat"]).fill_null(False)
    return texts.set(is_missing, None)


def _distinct(texts: _Texts) -> pl.Series:
    return pl.concat(texts.values()).drop_nulls().unique(maintain_order=True)


def _refuse_dates_beside_numbers(times: Mapping[str, Times]) -> None:
    filled = {field: each for field, each in times.items() if not np.isnan(each.values).all()}
    dates = [field for field, each in filled.items() if each.dated]
    numbers = [field for field, each in filled.items() if not each.dated]
    if dates and numbers:
        message = Message(
            "{} holds dates, and {} plain numbers. Write both in the same way.",
            shortened(dates[-1]),
            shortened(numbers[-1]),
        )
        raise InputError(ErrorCode.INVALID_TIME, message, numbers[-1])


def _refuse_months_as_numbers(columns: Mapping[str, pl.Series]) -> None:
    """Refuses times that could be months, if they would sort otherwise as numbers.

    As a number, 01.2026 comes before 12.2025.
    """
    firsts = [_trimmed(cells.head(_FIRST_CELLS).cast(pl.String)) for cells in columns.values()]
    for pattern, shape in _MONTHS_WITH_A_POINT.items():
        if not all(each.str.contains(shape).all() for each in firsts):
            continue
        texts = {field: cells.cast(pl.String) for field, cells in columns.items()}
        written = _distinct(texts)
        trimmed = _trimmed(written)
        parts = trimmed.str.extract_groups(shape).struct.unnest().cast(pl.Int32)
        rank_as_months = (parts["year"] * 12 + parts["month"]).rank("dense")
        differs = rank_as_months != trimmed.cast(pl.Float64).rank("dense")
        if trimmed.str.contains(shape).all() and differs.any():
            problem = Message(
                "which could be a number or a month. "
                "Use {} to read months, or count in whole numbers.",
                option("time_format", pattern),
            )
            raise _refusal(texts, written.filter(differs)[0], ErrorCode.AMBIGUOUS_TIME, problem)


def _read_texts(
    texts: _Texts, time_format: str | None, date_order: str | None
) -> tuple[dict[str, Times], OrderClues]:
    written = _distinct(texts)
    trimmed = _trimmed(written)
    readings = readings_of(trimmed, time_format)
    is_filled = trimmed.is_not_null().to_numpy()
    unread = {order: np.isnan(seconds) & is_filled for order, seconds in readings.items()}
    misfits = _misfits(texts, written, unread, time_format)
    fitting = {order: seconds for order, seconds in readings.items() if order not in misfits}
    clues = OrderClues(misfits, _ambiguities(texts, written, fitting))

    seconds = pl.Series(readings[date_order or clues.choose_order()])
    times = {}
    for field, cells in texts.items():
        values = cells.replace_strict(written, seconds, default=None).cast(pl.Float64)
        times[field] = Times(values.to_numpy(), dated=True)
    return times, clues


def _misfits(
    texts: _Texts, written: pl.Series, unread: Mapping[str, Mask], time_format: str | None
) -> dict[str, InputError]:
    """For each order that some text does not fit, the refusal of the first such text.

    The order that fits the most texts comes last, as `OrderClues` expects.
    """
    ruled_out = [order for order in ORDERS if unread[order].any()]
    likeliest_first = sorted(ruled_out, key=lambda order: unread[order].sum())
    misfits: dict[str, InputError] = {}
    for order in reversed(likeliest_first):
        at = int(unread[order].argmax())
        fitting = [other for other in ORDERS if not unread[other][at]]
        cause = f"has the {fitting[0]} first, unlike other times" if fitting else "is not a time"
        problem = Message("which {}. {}", cause, _way_out_of_a_misfit(time_format))
        misfits[order] = _refusal(texts, written[at], ErrorCode.INVALID_TIME, problem)
    return misfits


def _way_out_of_a_misfit(time_format: str | None) -> Message:
    if time_format is None:
        return Message(
            "Write all times in one way, such as 2026-01-31, or set {} to a pattern such as "
            "%d/%m/%Y.",
            option("time_format"),
        )
    way_out = Message(
        "It does not fit {}, which is {}.", option("time_format"), quoted(time_format)
    )
    if "%Z" in time_format:
        way_out += " Of the names of zones, %Z reads only UTC and GMT."
        way_out += " Write offsets such as -0800, for %z."
    return way_out


def _ambiguities(
    texts: _Texts, written: pl.Series, readings: Mapping[str, Floats]
) -> dict[tuple[str, str], InputError]:
    """For each two orders that read some text differently, the refusal of the first such text."""
    ambiguities: dict[tuple[str, str], InputError] = {}
    for order, other in combinations(readings, 2):
        differs = np.abs(readings[order] - readings[other]) > 0
        if differs.any():
            text = written[int(differs.argmax())]
            problem = Message(
                "which could be {} first or {} first. Set {}, such as {} or {}.",
                order,
                other,
                option("time_format"),
                pattern_of(text, order),
                pattern_of(text, other),
            )
            ambiguities[order, other] = _refusal(texts, text, ErrorCode.AMBIGUOUS_TIME, problem)
    return ambiguities


def _refusal(texts: _Texts, text: str, code: ErrorCode, problem: Wording) -> CellError:
    """The refusal of the first cell that holds the text."""
    for field, cells in texts.items():
        index = cells.index_of(text)
        if index is not None:
            return CellError(code, Message("holds {}, {}", quoted(text), problem), field, index)
    raise LookupError("the text is in none of the columns")
