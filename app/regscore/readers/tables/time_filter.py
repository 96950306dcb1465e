"""A rule of `where` whose value is a time. It compares instants, however they are spelled."""

import re

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, option
from regscore.core.phrases import quoted
from regscore.core.spellings import NUMBER_PATTERN
from regscore.readers.labels.spellings import trim_times
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.rules import Rule
from regscore.readers.times.date_order import ORDERS
from regscore.readers.times.spellings import (
    fullest_readings,
    pattern_of,
    period_named,
    readings_of,
    readings_of_column,
    starts_of_periods,
)
from regscore.readers.times.stated_format import read_as_stated

_PLAIN_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+00:?00)?)?$"
_CLOCK = r"^(\d\d?:\d\d)"
_FIRST_CELLS = 100
_ANY_DAY = "2000-01-01"  # is put before a bare time of day, such as 09:30, to make it an instant
_OFFSET = r"(:\d\d(?:[.,]\d+)?(?: ?[apAP][mM])?) ?(?:Z|UTC|GMT|(?:UTC|GMT)?[-+]\d\d:?(?:\d\d)?)$"
_YEAR = re.compile(r"\d{4}")
_TIME_OF_DAY = re.compile(r"\d:\d\d|\dT\d\d")
_TIME_OF_DAY_IN_PATTERN = re.compile(r"%-?[HIklMSRTXrcs+]")
_ISO_DATE_LENGTH = len(_ANY_DAY)

# By order of day, month and year: the seconds of each cell, and after them of the rule's value.
_Readings = dict[str, Floats]


def satisfies_as_time(texts: pl.Series, rule: Rule, time_format: str | None) -> Mask | None:
    """Which cells satisfy the rule, or None if the rule is not about times.

    A cell with no digit, such as NA, is no time, and satisfies only `!=`.
    """
    if re.match(_CLOCK, rule.value):
        texts = texts.str.replace(_CLOCK, f"{_ANY_DAY} $1")
        rule = rule._replace(value=f"{_ANY_DAY} {rule.value}")
        time_format = None
    if not (_may_be_time(rule, time_format) or _sets_year_against_dates(texts, rule)):
        return None

    has_digit = texts.str.contains(r"\d")
    cells = texts.filter(has_digit)
    of_cells = _comparison(cells, rule, time_format)
    if of_cells is None:
        return None
    satisfied = np.full(len(texts), rule.sign == "!=")
    satisfied[has_digit.to_numpy()] = of_cells
    return satisfied


def _may_be_time(rule: Rule, time_format: str | None) -> bool:
    if not re.search(r"\d", rule.value):
        return False
    value = pl.Series([rule.value])
    if time_format is not None and _all_are_read(read_as_stated(value, time_format)):
        return True
    # 1.2.10 may be a version, which equals only itself.
    is_label = rule.is_equality and not _YEAR.search(rule.value)
    if is_label or re.fullmatch(NUMBER_PATTERN, rule.value):
        return False
    return any(map(_all_are_read, readings_of(value, None).values()))


def _sets_year_against_dates(texts: pl.Series, rule: Rule) -> bool:
    """Whether the rule is one such as date>=2026, on a column that holds dates and not numbers."""
    if rule.is_equality or not _YEAR.fullmatch(rule.value):
        return False
    first_cells = texts.head(_FIRST_CELLS)
    with_year = first_cells.filter(first_cells.str.contains(_YEAR.pattern))
    return len(with_year) > 0 and not any(map(looks_numeric, with_year))


def _comparison(cells: pl.Series, rule: Rule, time_format: str | None) -> Mask | None:
    """Which cells satisfy the rule, or None if the cells turn out to be no times.

    Refuses a value, or under < and > a cell, that cannot be read as the others are.
    """
    value = pl.Series([rule.value])
    if time_format is None and pl.concat([cells, value]).str.contains(_PLAIN_ISO).all():
        if _is_date(rule.value, time_format):
            cells = cells.str.head(_ISO_DATE_LENGTH)
        as_text: Mask = rule.holds(_sortable(cells), _sortable(value).item()).to_numpy()
        return as_text  # Logs have such times by the million, and this is far quicker.

    distinct = cells.unique(maintain_order=True)
    readings = _readings(distinct, value, time_format)
    seconds = next(iter(readings.values()))
    is_unread = np.isnan(seconds[:-1])
    if np.isnan(seconds[-1]) and not is_unread.all():
        raise _refusal(rule, rule.value, ErrorCode.INVALID_TIME, _why_unread(time_format))
    if is_unread.any():
        is_plain_date = re.match(_PLAIN_ISO, rule.value)
        if is_unread.all() and (rule.is_equality or not is_plain_date):
            return None
        if not rule.is_equality:
            cell = distinct[int(is_unread.argmax())]
            raise _refusal(rule, cell, ErrorCode.INVALID_TIME, _why_unread(time_format))

    satisfied = _in_every_order(readings, distinct, rule)
    _refuse_zone_on_one_side(satisfied, distinct, rule, time_format)
    return cells.is_in(distinct.filter(satisfied).implode()).to_numpy()


def _is_date(text: str, time_format: str | None) -> bool:
    """Whether a time is written with no time of day."""
    if time_format is not None and _all_are_read(read_as_stated(pl.Series([text]), time_format)):
        return not _TIME_OF_DAY_IN_PATTERN.search(time_format)
    return not _TIME_OF_DAY.search(text)


def _sortable(texts: pl.Series) -> pl.Series:
    """Times in ISO 8601 and UTC, brought to one spelling whose text sorts in the order of time."""
    bare = texts.str.replace(r"^(.{10})T", "$1 ").str.replace(r"(Z|\+00:?00)$", "")
    return trim_times(bare.str.replace(r"^(.{10} \d\d:\d\d)$", "$1:00"))


def _readings(cells: pl.Series, value: pl.Series, time_format: str | None) -> _Readings:
    """The cells and the value as seconds, in the orders of day, month and year that fit best.

    Against a period such as 2026-01 or a date, each cell stands for the period that it lies in.
    """
    of_cells = readings_of_column(cells, time_format)
    text = value.item()
    length = period_named(text, time_format)
    if length is None and _is_date(text, time_format):
        length = "1d"
    if re.match(_PLAIN_ISO, text):  # A pattern such as %Y-%d-%m is for the cells alone.
        of_value = readings_of(value, None)
    elif length and _YEAR.fullmatch(text):
        of_value = readings_of(value + "-01", None)
    else:
        of_value = readings_of_column(value, time_format)
    readings = {order: np.append(of_cells[order], of_value[order]) for order in ORDERS}
    if length:
        readings = {order: starts_of_periods(each, length) for order, each in readings.items()}
    return fullest_readings(readings)


def _in_every_order(readings: _Readings, cells: pl.Series, rule: Rule) -> Mask:
    """Which cells satisfy the rule. Dates with two readings are refused only if that matters."""
    (order, seconds), *others = readings.items()
    satisfied = _against_the_rules_value(seconds, rule)
    for other, other_seconds in others:
        differs = _against_the_rules_value(other_seconds, rule) != satisfied
        if differs.any():
            row = int(differs.argmax())
            # If the cell reads alike in both orders, it is the rule's value that is ambiguous.
            text = rule.value if seconds[row] == other_seconds[row] else cells[row]
            problem = Message(
                "could be {} first or {} first. Use {} or {}.",
                order,
                other,
                option("time_format", pattern_of(text, order)),
                option("time_format", pattern_of(text, other)),
            )
            raise _refusal(rule, text, ErrorCode.AMBIGUOUS_TIME, problem)
    return satisfied


def _refuse_zone_on_one_side(
    satisfied: Mask, cells: pl.Series, rule: Rule, time_format: str | None
) -> None:
    """Refuses a zone on only the cells or only the rule, if it changes which rows are kept.

    The side without a zone may be in UTC, or on the other side's clock.
    """
    value = pl.Series([rule.value])
    zoned = cells.filter(cells.str.contains(_OFFSET))
    cells_have_a_zone = not zoned.is_empty()
    if cells_have_a_zone == value.str.contains(_OFFSET).item():
        return
    clock_format = time_format and re.sub(r" ?%z", "", time_format)
    on_the_clock = _readings(_without_zone(cells), _without_zone(value), clock_format)
    for seconds in on_the_clock.values():
        if np.array_equal(_against_the_rules_value(seconds, rule), satisfied):
            return
    if not cells_have_a_zone:
        problem = "has no zone, and the rule has one. Write the rule's time without its zone."
        raise _refusal(rule, cells[0], ErrorCode.AMBIGUOUS_TIME, problem)
    problem = (
        "has a zone, and the rule has none. Give the rule a time of day and a zone, as in "
        "2026-01-31T00:00Z or 2026-01-31T00:00-05:00. That is one instant, so a whole day takes "
        "two rules: >= its start, and < the next day's."
    )
    raise _refusal(rule, zoned[0], ErrorCode.AMBIGUOUS_TIME, problem)


def _without_zone(texts: pl.Series) -> pl.Series:
    return texts.str.replace(_OFFSET, "$1")


def _against_the_rules_value(seconds: Floats, rule: Rule) -> Mask:
    satisfied: Mask = rule.holds(seconds[:-1], seconds[-1])
    return satisfied


def _all_are_read(seconds: Floats) -> bool:
    return not np.isnan(seconds).any()


def _why_unread(time_format: str | None) -> Message:
    if time_format is None:
        return Message(
            "is not a time like the others. Write all times in one way, or set {}.",
            option("time_format"),
        )
    return Message("does not fit {}, which is {}.", option("time_format"), quoted(time_format))


def _refusal(rule: Rule, text: str, code: ErrorCode, problem: Wording) -> InputError:
    message = Message(
        "{} compares the times of column {}, but {} {}",
        option(rule.field),
        quoted(rule.column),
        quoted(text),
        problem,
    )
    return InputError(code, message, rule.field)
