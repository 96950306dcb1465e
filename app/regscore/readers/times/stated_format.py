"""Reads times by `time_format`. polars does it, once the pattern means what it does to Python."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted


class _Completion(NamedTuple):
    """A period stands for its start, so a pattern that lacks a finer piece gains it."""

    has: str  # the letters of directives
    lacks: str
    directive: str
    start: str


_COMPLETIONS = (
    _Completion(has="mbB", lacks="de", directive="%d", start="1"),
    _Completion(has="VWU", lacks="uwaAde", directive="%u", start="1"),
    _Completion(has="HI", lacks="M", directive="%M", start="00"),
)


def seconds_of(moments: pl.Series) -> Floats:
    return (moments.dt.epoch("us").cast(pl.Float64) / 1e6).to_numpy()


def read_as_stated(texts: pl.Series, time_format: str) -> Floats:
    """NaN where a text does not fit."""
    texts, pattern = _for_polars(texts, time_format)
    if "%f" not in pattern:
        with suppress(pl.exceptions.PolarsError):
            return _read(texts, pattern)
    message = Message(
        "{} is not a pattern for a whole date. Write one such as %d/%m/%Y %H:%M:%S.%f.",
        quoted(time_format),
    )
    raise InputError(ErrorCode.INVALID_VALUE, message, "time_format")


def _for_polars(texts: pl.Series, pattern: str) -> tuple[pl.Series, str]:
    for has, lacks, directive, start in _COMPLETIONS:
        if re.search(f"%[-_0]?[{has}]", pattern) and not re.search(f"%[-_0]?[{lacks}]", pattern):
            texts = texts + f" {start}"
            pattern = f"{pattern} {directive}"
    if "%Z" in pattern and not re.search("%:?z", pattern):  # polars would take any name for UTC.
        texts = texts.str.replace("GMT", "UTC")
        pattern = pattern.replace("%Z", "UTC")
    if re.search("%S[.,:]%f", pattern):  # To polars, %f counts nanoseconds, and a fraction is %.f.
        texts = texts.str.replace(r"(\d:\d\d:\d\d)[,:]", "$1.")
        pattern = re.sub("[.,:]%f", "%.f", pattern)
    return texts, pattern.replace("%z", "%#z")


def _read(texts: pl.Series, pattern: str) -> Floats:
    moments = texts.str.to_datetime(pattern, strict=False, time_unit="us")
    if "%y" in pattern:  # To polars, 69 is 2069.
        moments = moments.zip_with(moments.dt.year() != 2069, moments.dt.offset_by("-100y"))
    has_short_year = moments.dt.year().fill_null(0) < 1000  # To polars, %Y may have two digits.
    return np.where(has_short_year, np.nan, seconds_of(moments))
