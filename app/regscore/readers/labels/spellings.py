"""How a typed value is spelled as a label, as a person would type it: 7, 0.5, true, 2026-01-31.

Stored summaries hold these spellings, so none may change. A call with two arrays passes here, so
no table library is imported: the functions for whole columns use only the methods of the polars
column that they are given.
"""

import json
import re
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING
from uuid import UUID

import numpy as np

from regscore.core.spellings import DECIMAL_PADDING
from regscore.schemas.arrays.items import is_gap
from regscore.schemas.arrays.labels import PLAIN_LABEL_TYPES

if TYPE_CHECKING:
    from polars import Series

_SMALLEST_WITHOUT_EXPONENT = 1e-5
_LARGEST_INT64 = 2.0**63
# The zeros that end a fraction of a second. The two groups are what stays of a match.
_TIME_PADDING = (
    r"\.0*(\D|$)"  # nothing but zeros, and then the zone or the end
    r"|(\.\d*[1-9])0*"  # zeros after other digits
)
_MIDNIGHT = " 00:00:00"


def spell_float(number: float | np.floating) -> str | None:
    """The label of a float: 7 for 7.0, and otherwise its fewest digits, as in 0.25 and 1e-7.

    pandas makes floats of an integer column that has a gap, so NaN is the missing label, None.
    """
    if number != number:
        return None
    if number.is_integer():
        return str(int(number))
    if abs(float(number)) < _SMALLEST_WITHOUT_EXPONENT:
        return np.format_float_scientific(number, trim="-", exp_digits=1)
    return np.format_float_positional(number)


def spell_object(item: object) -> object:
    """The label of a Python value: text, or None for a gap.

    A whole number, NaN and a value with no spelling are given back, so that they are accepted
    or refused just as in a JSON request.
    """
    if type(item) in PLAIN_LABEL_TYPES:
        return item
    if is_gap(item):
        return None
    if isinstance(item, bool | np.bool_):
        return str(item).lower()
    if isinstance(item, float | np.floating):
        if item != item or item.is_integer():
            return float(item)
        return spell_float(item)
    if isinstance(item, np.datetime64 | date | time):
        return _spell_time(item)
    if isinstance(item, Decimal):
        return _spell_decimal(item)
    if isinstance(item, UUID) or _is_pandas_bin_or_period(item):
        return str(item)
    return item


def spell_json_value(value: object) -> str | None:
    """The text of any value in a log's record, or None for a null."""
    if type(value) is str or type(value) is int:
        return str(value)
    if value is None:
        return None
    if type(value) is float:
        return spell_float(value)
    return json.dumps(value, default=str)


def spell_cells(cells: "Series") -> "Series":
    """The labels of a polars column, as text. Floats come out as `spell_float` has them."""
    if not cells.dtype.is_float():
        return cells.cast(str)
    floats = cells.fill_nan(None)
    integers = floats.cast(int, strict=False)
    is_whole = floats.eq_missing(integers)
    texts = integers.cast(str).zip_with(is_whole, floats.cast(str))

    # polars is far quicker, and writes the same but for its own ideas of when to use an exponent.
    is_ordinary = floats.abs().is_between(_SMALLEST_WITHOUT_EXPONENT, _LARGEST_INT64, closed="none")
    extreme = (~is_whole & ~is_ordinary).arg_true()
    if extreme.is_empty():
        return texts
    return texts.scatter(extreme, [spell_float(each) for each in floats.gather(extreme).to_numpy()])


def trim_decimals(texts: "Series") -> "Series":
    """Decimals as Arrow writes them, without the zeros of their scale: 7.00 is 7, and 0E-8 is 0."""
    return texts.str.replace(r"^0E.*", "0").str.replace(DECIMAL_PADDING, "$1$2")


def trim_times(texts: "Series") -> "Series":
    """Times as Arrow writes them, without closing zeros. At midnight only the date remains."""
    return texts.str.replace(_TIME_PADDING, "$1$2").str.strip_suffix(_MIDNIGHT)


def _spell_decimal(number: Decimal) -> str:
    if not number:
        return "0"
    return re.sub(DECIMAL_PADDING, r"\1\2", str(number))


def _spell_time(moment: np.datetime64 | date | time) -> str | None:
    if isinstance(moment, np.datetime64):
        if np.isnat(moment):
            return None
        seconds_or_finer = np.result_type(moment, "M8[s]")
        return _trim_time(str(moment.astype(seconds_or_finer)))
    if isinstance(moment, datetime) and moment.tzinfo is not None:
        zone = "Z" if str(moment.tzinfo) == "UTC" else moment.strftime("%z")
        return _trim_time(moment.replace(tzinfo=None).isoformat() + zone)
    return _trim_time(moment.isoformat())


def _trim_time(iso_text: str) -> str:
    text = iso_text.replace("T", " ")
    return re.sub(_TIME_PADDING, r"\1\2", text).removesuffix(_MIDNIGHT)


def _is_pandas_bin_or_period(item: object) -> bool:
    kind = type(item)
    return kind.__name__ in ("Interval", "Period") and kind.__module__.startswith("pandas")
