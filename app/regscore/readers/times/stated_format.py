"""Reads times by `time_format`, as Python's `strptime` does."""

import re
from datetime import UTC, datetime

import numpy as np
import polars as pl

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted

_WEEKS = {"%V", "%W", "%U"}
_DAYS = {"%u", "%w", "%a", "%A", "%d", "%j"}
# What strftime writes by a directive of its own, and strptime reads by another.
_SHORTHANDS = {"%F": "%Y-%m-%d", "%D": "%m/%d/%y", "%T": "%H:%M:%S", "%R": "%H:%M", "%e": "%d"}
_DIRECTIVE = re.compile(r"%[-_0:]?(.)", re.DOTALL)
_FIXED_WIDTHS = {"%Y", "%m", "%d", "%H", "%M", "%S"}
_SECONDS_SINCE_1970 = "%s"
_EXAMPLE = datetime(2021, 11, 22, 13, 14, 15, tzinfo=UTC)


def seconds_of(moments: pl.Series) -> Floats:
    return (moments.dt.epoch("us").cast(pl.Float64) / 1e6).to_numpy()


def read_as_stated(texts: pl.Series, time_format: str) -> Floats:
    """The seconds since 1970 of each text, or NaN where it does not fit the pattern."""
    if time_format == _SECONDS_SINCE_1970:
        numbers = texts.cast(pl.Float64, strict=False).to_numpy()
        return np.where(np.isfinite(numbers), numbers, np.nan)

    pattern = _DIRECTIVE.sub(_as_strptime_has_it, time_format)
    directives = {found[0] for found in _DIRECTIVE.finditer(pattern)}
    if directives & _WEEKS and not directives & _DAYS:
        # strptime ignores a week that has no day, so Monday is added.
        pattern += " %u"
        texts = texts + " 1"
    _check_pattern(pattern, time_format)
    if "%Z" in directives:  # strptime knows this machine's own zone too, and takes it for UTC.
        texts = texts.str.replace("GMT", "UTC")
        pattern = pattern.replace("%Z", "UTC")

    seconds = np.full(len(texts), np.nan)
    if {"%Y", "%m", "%d"} <= directives <= _FIXED_WIDTHS:
        seconds = _read_plain_texts(texts, pattern)
    unread = np.flatnonzero(np.isnan(seconds) & texts.is_not_null().to_numpy())
    seconds[unread] = [_read_one(text, pattern) for text in texts.gather(unread)]
    return seconds


def _as_strptime_has_it(directive: re.Match[str]) -> str:
    bare = f"%{directive[1]}"
    return _SHORTHANDS.get(bare, bare)


def _check_pattern(pattern: str, time_format: str) -> None:
    """Refuses a pattern that cannot read back what it writes, or that has no year."""
    try:
        is_whole = datetime.strptime(_EXAMPLE.strftime(pattern), pattern).year == _EXAMPLE.year
    except (ValueError, re.error):
        is_whole = False
    if not is_whole:
        message = Message(
            "{} is not a pattern for a whole date. Write one such as %d/%m/%Y %H:%M:%S.%f.",
            quoted(time_format),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, "time_format")


def _read_plain_texts(texts: pl.Series, pattern: str) -> Floats:
    """Reads with polars, which is many times faster than `strptime`.

    The two agree on any text that the pattern writes back exactly. The others get NaN.
    """
    try:
        moments = texts.str.to_datetime(pattern, strict=False, time_unit="us")
    except pl.exceptions.PolarsError:  # polars takes no hour without its minutes.
        return np.full(len(texts), np.nan)
    is_plain = (moments.dt.strftime(pattern) == texts) & moments.dt.year().is_between(1, 9999)
    return np.where(is_plain.fill_null(False), seconds_of(moments), np.nan)


def _read_one(text: str, pattern: str) -> float:
    check_cancelled()
    try:
        moment = datetime.strptime(text, pattern)
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
