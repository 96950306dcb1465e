"""How a typed value is spelled as a label, as a person would type it: 7, 0.5, true, 2026-01-31 03:00:00.

Stored summaries hold these spellings, so none may change. A call with two arrays passes here, so no table library is
imported: the functions for whole columns use only the methods of the polars column that they are given.
"""

import json
import re
from datetime import date, datetime, time
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np

from regscore.core.spellings import DECIMAL_PADDING
from regscore.schemas.arrays import PLAIN_LABEL_TYPES, is_pandas_gap

if TYPE_CHECKING:
    from polars import Series

# The zeros that end a fraction of a second. The two groups are what stays of a match.
_TIME_PADDING = r"\.0*(\D|$)|(\.\d*[1-9])0*"
_MIDNIGHT = " 00:00:00"


def spell_object(item: Any) -> Any:
    """A Python value as text. A whole number, or a value with no spelling, stays for JSON's rules to judge."""
    if type(item) in PLAIN_LABEL_TYPES:
        return item
    if isinstance(item, np.datetime64):
        return None if np.isnat(item) else _trim_time(str(item.astype(np.result_type(item, "M8[s]"))))
    if is_pandas_gap(item):
        return None
    if isinstance(item, bool | np.bool_):
        return str(item).lower()
    if isinstance(item, float | np.floating):
        if item != item or item.is_integer():
            return float(item)
        if abs(float(item)) < 1e-5:
            return np.format_float_scientific(item, trim="-", exp_digits=1)
        return np.format_float_positional(item)
    if isinstance(item, datetime) and item.tzinfo is not None:
        zone = "Z" if str(item.tzinfo) == "UTC" else item.strftime("%z")
        return _trim_time(item.replace(tzinfo=None).isoformat() + zone)
    if isinstance(item, date | time):
        return _trim_time(item.isoformat())
    if isinstance(item, Decimal):
        return re.sub(DECIMAL_PADDING, r"\1\2", str(item)) if item else "0"
    is_bin_or_period = type(item).__name__ in ("Interval", "Period") and type(item).__module__.startswith("pandas")
    return str(item) if is_bin_or_period or isinstance(item, UUID) else item


def spell_json_value(value: object) -> str | None:
    """A value of a log's record. A small fraction is spelled as JSON writes it: 1e-07, where the others have 1e-7."""
    if type(value) is str or type(value) is int:
        return str(value)
    if value is None or value != value:
        return None
    if type(value) is float:
        return str(int(value)) if value.is_integer() else repr(value)
    return json.dumps(value, default=str)


def spell_cells(cells: "Series") -> "Series":
    """An integer column with a gap in it becomes floats in pandas: 7.0 is the label 7, and NaN is the gap."""
    if not cells.dtype.is_float():
        return cells.cast(str)
    whole = cells.cast(int, strict=False)
    return whole.cast(str).zip_with(cells.eq_missing(whole), cells.fill_nan(None).cast(str))


def trim_decimals(texts: "Series") -> "Series":
    return texts.str.replace(r"^0E.*", "0").str.replace(DECIMAL_PADDING, "$1$2")


def trim_times(texts: "Series") -> "Series":
    return texts.str.replace(_TIME_PADDING, "$1$2").str.strip_suffix(_MIDNIGHT)


def _trim_time(text: str) -> str:
    return re.sub(_TIME_PADDING, r"\1\2", text.replace("T", " ")).removesuffix(_MIDNIGHT)
