"""The usual spellings of dates and times of day."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from regscore.core.data.arrays import Floats
from regscore.readers.times.date_order import ORDERS
from regscore.readers.times.stated_format import read_as_stated, seconds_of

_DATE_AND_CLOCK = (
    r"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
    r"(?<date>.*?)"
    r"(?:(?:,? +|T)(?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?<half>[ap]m)?"
    r" ?(?<zone>Z|UTC|GMT|(?:UTC|GMT)?(?<sign>[-+])(?<zone_hour>\d\d):?(?<zone_minute>\d\d)?)?"
    r")?$"
)

# Dates are first brought to one spelling, with a space between their pieces.
# Each table maps the regular expression that a date must fit to the pattern that reads it.
_IN_ANY_ORDER = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d{4} w\d\d? \d": "%G w%V %u",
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
# A month, a week or a quarter stands for its first day.
_FIRST_DAYS = {
    r"^(\d{4} (?:\d\d?|[a-z]{3}))$": "$1 1",
    r"^(\d\d?|[a-z]{3}) (\d{4})$": "$2 $1 1",
    r"^(\d{4}) ?(w\d\d?)$": "$1 $2 1",
    r"^(\d{4}) ?q1$|^q1 (\d{4})$": "${1}${2} 1 1",
    r"^(\d{4}) ?q2$|^q2 (\d{4})$": "${1}${2} 4 1",
    r"^(\d{4}) ?q3$|^q3 (\d{4})$": "${1}${2} 7 1",
    r"^(\d{4}) ?q4$|^q4 (\d{4})$": "${1}${2} 10 1",
}
# The periods that a time may name, by polars' word for their length.
_PERIODS = {
    "1y": r"\d{4}",
    "1q": r"\d{4} ?q\d|q\d \d{4}",
    "1mo": r"\d{4} (\d\d?|[a-z]{3})|(\d\d?|[a-z]{3}) \d{4}",
    "1w": r"\d{4} ?w\d\d?",
}
_ISO_DATE = r"^\d{4}-(\d\d-\d\d|W\d\d)"
_DAY_AFTER_YEAR = re.compile(r"%Y-%-?d")  # Such dates look like ISO 8601, and are not.
_MONTH_NAME = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"


def readings_of(texts: pl.Series, time_format: str | None) -> dict[str, Floats]:
    """The seconds under each order of day, month and year. NaN where a text does not fit.

    With a `time_format`, the texts are those of one column.
    """
    if time_format is not None:
        return dict.fromkeys(ORDERS, _stated_or_iso(texts, time_format))

    parts = _as_starts(texts).str.extract_groups(_DATE_AND_CLOCK).struct.unnest()
    clock = _seconds_since_midnight(parts)
    days = parts["date"].drop_nulls().unique()
    plain = _in_one_spelling(days)

    def seconds(dates: pl.Series) -> Floats:
        of_rows = parts["date"].replace_strict(days, dates, default=None, return_dtype=pl.Date)
        return seconds_of(of_rows) + clock

    certain = _dates(plain, _IN_ANY_ORDER)
    if not certain.has_nulls():
        return dict.fromkeys(ORDERS, seconds(certain))
    has_points = days.str.contains(r"^\d\d?\. ?\d\d?\.")  # as in 02.03., which is day first
    candidates = {"day": plain, "month": plain.set(has_points, None), "year": plain}
    return {
        order: seconds(certain.fill_null(_dates(candidates[order], _BY_ORDER[order])))
        for order in ORDERS
    }


def readings_of_column(texts: pl.Series, time_format: str | None) -> dict[str, Floats]:
    """As `readings_of`, but a pattern that fits no text is taken to be another column's."""
    readings = readings_of(texts, time_format)
    if time_format is not None and np.isnan(readings[ORDERS[0]]).all():
        return readings_of(texts, None)
    return readings


def fullest_readings(readings: Mapping[str, Floats]) -> dict[str, Floats]:
    """The readings of only those orders that read the most texts."""
    n_unread = {order: np.isnan(seconds).sum() for order, seconds in readings.items()}
    fewest = min(n_unread.values())
    return {order: readings[order] for order in readings if n_unread[order] == fewest}


def period_named(text: str, time_format: str | None) -> str | None:
    """The length of the year, quarter, month or week that a text names, such as "1mo".

    None for any other text, and for one that `time_format` reads.
    """
    texts = pl.Series([text])
    if time_format is not None and not np.isnan(read_as_stated(texts, time_format)).all():
        return None  # By that pattern, 2026-05 may be a week.
    plain = _without_marks(texts).item()
    return next((length for length, shape in _PERIODS.items() if re.fullmatch(shape, plain)), None)


def starts_of_periods(seconds: Floats, length: str) -> Floats:
    """Where the period of each time starts. `length` is as `period_named` gives it."""
    microseconds = pl.Series(seconds * 1e6).cast(pl.Int64, strict=False)
    return seconds_of(microseconds.cast(pl.Datetime("us")).dt.truncate(length))


def _stated_or_iso(texts: pl.Series, time_format: str) -> Floats:
    """The seconds by `time_format`, or as ISO 8601 if all the texts are so and some misfit it.

    Typed dates come as ISO 8601, so a column that is wholly so needs no pattern. The two readings
    must agree wherever the pattern fits.
    """
    stated = read_as_stated(texts, time_format)
    is_read = ~np.isnan(stated)
    fits = np.count_nonzero(is_read) == texts.count()
    if fits or _DAY_AFTER_YEAR.match(time_format) or not texts.str.contains(_ISO_DATE).all():
        return stated
    as_iso = readings_of(texts, None)[ORDERS[0]]
    return as_iso if np.array_equal(as_iso[is_read], stated[is_read]) else stated


def pattern_of(text: str, order: str) -> str:
    """The time_format that reads a date of three numbers in that order."""
    year = "%Y" if re.search(r"\d\D+\d\d?\D+\d{4}", text[:12]) else "%y"
    pieces = {"day": ("%d", "%m", year), "month": ("%m", "%d", year), "year": (year, "%m", "%d")}
    separator = next((mark for mark in text if mark in "/.-"), " ")
    return separator.join(pieces[order]) + _pattern_of_clock(text)


def _pattern_of_clock(text: str) -> str:
    """The pattern of the time of day, with the space or T before it. Empty if there is none."""
    clock = re.search(r"(,? +|T)\d\d?:\d\d(:\d\d)?([.,]\d+)?( ?[ap]m)?", text, re.IGNORECASE)
    if clock is None:
        return ""
    gap, seconds, fraction, half = clock.groups("")
    pattern = gap + ("%I:%M" if half else "%H:%M")
    if seconds:
        pattern += ":%S"
    if fraction:
        pattern += f"{fraction[0]}%f"
    if half:
        pattern += f"{half[:-2]}%p"
    return pattern


def _as_starts(texts: pl.Series) -> pl.Series:
    """Writes an hour such as 2026-01-31T03, or pandas' week 2026-01-26/2026-02-01, as its start."""
    with_minutes = texts.str.replace(r"(\dT\d\d)$", "$1:00")
    return with_minutes.str.replace(r"^(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d$", "$1")


def _seconds_since_midnight(parts: pl.DataFrame) -> Floats:
    """The time of day in UTC, or NaN if it is invalid. One with no zone is taken as it stands."""

    def number(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    half = pl.col("half").str.to_lowercase()
    hours_before_half = pl.when(half == "pm").then(12).otherwise(0)
    hour_of_24 = hours_before_half + number("hour") % 12
    hour = pl.when(half.is_null()).then(number("hour")).otherwise(hour_of_24)
    zone_sign = pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    minutes_ahead = (number("zone_hour") * 60 + number("zone_minute")) * zone_sign
    seconds = (hour * 60 + number("minute") - minutes_ahead) * 60 + number("second")
    # 24:00 is the end of a day, and :60 a leap second.
    is_valid = (number("hour") <= 24) & (number("minute") < 60) & (number("second") < 61)
    return parts.select(pl.when(is_valid).then(seconds)).to_series().to_numpy()


def _in_one_spelling(days: pl.Series) -> pl.Series:
    plain = _without_marks(days)
    for period, first_day in _FIRST_DAYS.items():
        plain = plain.str.replace(period, first_day)
    return plain


def _without_marks(days: pl.Series) -> pl.Series:
    """Dates in lower case, with single spaces between their pieces and months in three letters."""
    plain = days.str.to_lowercase()
    plain = plain.str.replace_all(r"(\d)(?:st|nd|rd|th)\b", "$1")
    plain = plain.str.replace_all(_MONTH_NAME, " $1 ")
    return plain.str.replace_all(r"[-/., 年月日]+", " ").str.strip_chars()


def _dates(plain: pl.Series, patterns: Mapping[str, str]) -> pl.Series:
    dates = pl.Series(dtype=pl.Date).clear(len(plain))
    for shape, pattern in patterns.items():
        fits = plain.str.contains(f"^{shape}$").fill_null(False)
        if fits.any():
            dates = dates.fill_null(plain.set(~fits, None).str.to_date(pattern, strict=False))
    return dates
