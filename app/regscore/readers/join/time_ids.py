"""Ids that are times meet by the instant, however each side spells them."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note
from regscore.core.phrases import quoted
from regscore.readers.join.side import Side
from regscore.readers.times.columns import read_times
from regscore.readers.times.date_order import ORDERS
from regscore.readers.times.spellings import (
    fullest_readings,
    period_named,
    readings_of_column,
    starts_of_periods,
)

_FIRST_IDS = 100  # of each side, which are tried as times before all are read
# A year beside other characters, or three parts such as 31/01/26.
_MAY_BE_DATE = r"(?:^|\D)(?:19|20)\d\d\D|\D(?:19|20)\d\d$|^\d\d?\W+\w+\W+\d\d\b"
# A time of day, or a date of three parts. A month or a quarter does not match.
_WHOLE_DATE = r":|\d{4}\W+\w+\W+\d|\w\W+\w+\W+\d{4}"
_ZONE = r"\d:\d\d.*?(Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)$"
_BELOW_MICROSECONDS = r"(:\d\d[.,]\d{6})(\d+)"
_CLOCK = r"\d\d:\d\d:\d\d"


def with_times_as_instants(
    sides: Sequence[Side], time_format: str | None
) -> tuple[list[pl.DataFrame], list[Note]]:
    """The ids of the predictions and of the truth, with their times in one spelling."""
    tables = [side.ids for side in sides]
    notes = []
    for position, part in enumerate(tables[0].columns):
        if not _are_worth_reading([table[part] for table in tables], time_format):
            continue
        columns = [_TimeIds(table[part], time_format) for table in tables]
        readings = _agreed_readings(columns, [side.id_fields[position] for side in sides])
        if readings is None:
            continue
        _refuse_periods_beside_their_parts(columns, readings, time_format)
        notes += _check_zones(columns)
        instants = map(_TimeIds.instants, columns, readings)
        tables = [table.with_columns(each) for table, each in zip(tables, instants, strict=True)]
    return tables, notes


class _TimeIds:
    """One side's distinct ids, read as times.

    `readings` has the seconds of each of `texts`, under each order of day, month and year that
    reads the most of them.
    """

    def __init__(self, ids: pl.Series, time_format: str | None) -> None:
        self.ids = ids.cast(pl.String)
        self.texts = self.ids.drop_nulls().unique(maintain_order=True)
        self.zones = self.texts.str.extract(_ZONE).drop_nulls()
        rounded = self.texts.str.replace(_BELOW_MICROSECONDS, "$1")
        self.readings = fullest_readings(readings_of_column(rounded, time_format))
        self.n_unread = np.isnan(next(iter(self.readings.values()))).sum()

    def depends_on_order(self, orders: Sequence[str]) -> bool:
        """Whether some id is another time under one of these orders than under the rest."""
        readings = [self.readings[order] for order in orders]
        return any((np.abs(each - readings[0]) > 0).any() for each in readings)

    def mixes_periods(self, seconds: Floats) -> bool:
        """Whether an id that names a period starts at the same instant as another id.

        2026Q1, 2026-01 and 2026-01-01 start together, but side by side they are three ids.
        """
        is_period = ~np.isnan(seconds) & ~self.texts.str.contains(_WHOLE_DATE).to_numpy()
        starts = seconds[is_period]
        return bool(np.isin(seconds, starts).sum() > len(np.unique(starts)))

    def instants(self, seconds: Floats) -> pl.Series:
        """The ids, with each time spelled as its microseconds since 1970, given `texts` as seconds.

        An id that is no time stays as it is. Nanoseconds are copied as text: no float holds them.
        """
        microseconds = pl.Series(np.round(seconds * 1e6)).cast(pl.Int64, strict=False)
        rest = self.texts.str.extract(_BELOW_MICROSECONDS, 2).str.strip_chars_end("0").fill_null("")
        spelled = "\0" + microseconds.cast(pl.String) + "." + rest  # No other id starts so.
        return self.ids.replace_strict(self.texts, spelled.fill_null(self.texts))


def _agreed_readings(columns: Sequence[_TimeIds], fields: Sequence[str]) -> list[Floats] | None:
    """Each side's seconds, in an order that fits both if one does. None if the ids are no times."""
    shared = [order for order in ORDERS if all(order in column.readings for column in columns)]
    for field, column, other in zip(fields, columns, reversed(columns), strict=True):
        # Where both sides are ambiguous, any one order serves, since it reads both alike.
        if column.depends_on_order(shared) and not other.depends_on_order(shared):
            read_times({field: column.ids}, None)  # It refuses, and names both readings.
    if not shared and any(column.n_unread for column in columns):
        return None
    readings = []
    for column in columns:
        orders = shared or list(column.readings)
        readings.append(column.readings[orders[0]])
    # As instants, ids that differ would become one. They are matched as text instead.
    if any(map(_TimeIds.mixes_periods, columns, readings)):
        return None
    return readings


def _are_worth_reading(ids: Sequence[pl.Series], time_format: str | None) -> bool:
    """Whether the first ids are mostly times, and reading them could find more truths."""
    firsts = [each.drop_nulls().head(_FIRST_IDS).cast(pl.String) for each in ids]
    if not all(map(len, firsts)):
        return False
    if not any(each.str.contains(_MAY_BE_DATE).sum() > len(each) / 2 for each in firsts):
        return False
    of_predictions, of_truth = (each.cast(pl.String) for each in ids)
    if _share_a_spelling(pl.concat([of_predictions, of_truth])):
        return False
    # Every prediction finds its truth as it is written.
    if of_predictions.is_in(of_truth.implode()).all():
        return False
    as_times = [_TimeIds(each, time_format) for each in firsts]
    return all(column.n_unread <= len(column.texts) / 2 for column in as_times)


def _share_a_spelling(texts: pl.Series) -> bool:
    """Whether all are in one form of ISO 8601. Equal times then have equal text already."""
    # A typed midnight is spelled as its date alone. That goes with other times of day, unless
    # some text writes midnight out.
    writes_midnight = texts.str.ends_with(" 00:00:00").any()
    without_zone = f" {_CLOCK}" if writes_midnight else f"( {_CLOCK})?"
    clocks = (without_zone, f" {_CLOCK}Z", f"T{_CLOCK}", f"T{_CLOCK}Z")
    return any(texts.str.contains(rf"^\d{{4}}-\d\d-\d\d{clock}$").all() for clock in clocks)


def _refuse_periods_beside_their_parts(
    columns: Sequence[_TimeIds], readings: Sequence[Floats], time_format: str | None
) -> None:
    """A month's forecast would meet the truth of its first day."""
    for column, seconds, finer in zip(columns, readings, reversed(readings), strict=True):
        written = column.texts.filter(~np.isnan(seconds))
        if written.is_empty() or written.str.contains(_WHOLE_DATE).any():
            continue
        length = period_named(written[0], time_format)
        if length is None:
            continue
        times = np.unique(finer[~np.isnan(finer)])
        if len(np.unique(starts_of_periods(times, length))) < len(times):
            message = Message(
                "The ids of one side are periods such as {}, and the other side has several times "
                "within one. Add its rows up by period first, or write the dates that are meant.",
                quoted(written[0]),
            )
            raise InputError(ErrorCode.AMBIGUOUS_TIME, message, "id")


def _check_zones(columns: Sequence[_TimeIds]) -> list[Note]:
    """Where only one side has zones, gives a note if they are UTC, and otherwise refuses.

    Local times that were taken for UTC would meet the wrong rows, and most would find one.
    """
    zoned = [column.zones for column in columns if len(column.zones)]
    if len(zoned) != 1:
        return []
    nonzero_offsets = zoned[0].filter(zoned[0].str.contains("[1-9]"))
    if len(nonzero_offsets):
        refusal = Message(
            "The ids of one side are times with a zone such as {}, and the other's have no zone. "
            "Write the zone on both sides, or on neither.",
            quoted(nonzero_offsets[0]),
        )
        raise InputError(ErrorCode.AMBIGUOUS_TIME, refusal, "id")
    message = "One side's ids are times in UTC. The other's have no zone, and were taken as UTC."
    return [Note(NoteCode.ZONE_ASSUMED, message)]
