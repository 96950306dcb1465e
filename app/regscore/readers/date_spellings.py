"""The spellings of dates and times, as seconds since 1970."""

import re
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import polars as pl

from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.core.messages import quoted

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
    raise InputError("invalid_value", detail, "time_format")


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
