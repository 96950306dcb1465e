"""A part of the key that holds times on both sides is matched by instant, however each side spells it."""

import numpy as np
import polars as pl

from regscore.core.data.arrays import Floats
from regscore.core.errors import InputError
from regscore.core.messages import Note, quoted
from regscore.readers.date_spellings import ORDERS, readings_of
from regscore.readers.join.side import Side
from regscore.readers.times import read_times

_FIRST_IDS = 100
_MAY_BE_DATE = r"(?:^|\D)(?:19|20)\d\d\D|\D(?:19|20)\d\d$|^\d\d?\W+\w+\W+\d\d\b"
_WHOLE_DATE = r":|\d{4}\W+\w+\W+\d|\w\W+\w+\W+\d{4}"
_ZONE = r"\d:\d\d.*?(Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)$"
_BELOW_MICROSECONDS = r"(:\d\d[.,]\d{6})(\d+)"


class _Column:
    """One side's distinct ids, and their readings in the orders of day, month and year that fit the most."""

    def __init__(self, ids: pl.Series, time_format: str | None) -> None:
        self.ids = ids.cast(pl.String)
        self.texts = self.ids.drop_nulls().unique(maintain_order=True)
        rounded = self.texts.str.replace(_BELOW_MICROSECONDS, "$1")
        readings = readings_of(rounded, time_format)
        if time_format is not None and np.isnan(readings[ORDERS[0]]).all():  # The pattern is another column's.
            readings = readings_of(rounded, None)
        self.n_unread = min(np.isnan(seconds).sum() for seconds in readings.values())
        self.readings = {order: each for order, each in readings.items() if np.isnan(each).sum() == self.n_unread}
        self.zones = self.texts.str.extract(_ZONE).drop_nulls()

    def varies(self, orders: list[str]) -> bool:
        return any((np.abs(self.readings[order] - self.readings[orders[0]]) > 0).any() for order in orders)

    def mixes_periods(self, seconds: Floats) -> bool:
        """2026Q1, 2026-01 and 2026-01-01 start together, but side by side they are three ids."""
        starts = seconds[~np.isnan(seconds) & ~self.texts.str.contains(_WHOLE_DATE).to_numpy()]
        return bool(np.isin(seconds, starts).sum() > len(np.unique(starts)))

    def instants(self, seconds: Floats) -> pl.Series:
        """An id that is no time stays as it is. A float does not hold nanoseconds, so those stay text."""
        microseconds = pl.Series(np.round(seconds * 1e6)).cast(pl.Int64, strict=False).cast(pl.String)
        rest = self.texts.str.extract(_BELOW_MICROSECONDS, 2).str.strip_chars_end("0").fill_null("")
        return self.ids.replace_strict(self.texts, ("\0" + microseconds + "." + rest).fill_null(self.texts))


def by_instant(predictions: Side, truth: Side, time_format: str | None) -> tuple[list[pl.DataFrame], list[Note]]:
    """The ids of the two sides, with the times among them in one spelling."""
    sides, tables, notes = (predictions, truth), [predictions.ids, truth.ids], []
    for at, part in enumerate(predictions.ids.columns):
        if not _hold_times([side.ids[part] for side in sides], time_format):
            continue
        columns = [_Column(side.ids[part], time_format) for side in sides]
        shared = [order for order in ORDERS if all(order in column.readings for column in columns)]
        for side, column, other in zip(sides, columns, reversed(columns), strict=True):
            if column.varies(shared) and not other.varies(shared):
                read_times({side.id_fields[at]: column.ids}, None)  # It refuses, and names both readings.
        seconds = [column.readings[(shared or list(column.readings))[0]] for column in columns]
        are_codes = not shared and any(column.n_unread for column in columns)
        if not are_codes and not any(map(_Column.mixes_periods, columns, seconds)):
            notes += _check_zones(columns)
            instants = map(_Column.instants, columns, seconds)
            tables = [table.with_columns(each) for table, each in zip(tables, instants, strict=True)]
    return tables, notes


def _hold_times(ids: list[pl.Series], time_format: str | None) -> bool:
    """Whether most of each side's first ids are times, and reading them could find a truth for more predictions."""
    firsts = [each.drop_nulls().head(_FIRST_IDS).cast(pl.String) for each in ids]
    if not all(map(len, firsts)) or not any(each.str.contains(_MAY_BE_DATE).sum() > len(each) / 2 for each in firsts):
        return False
    if ids[0].cast(pl.String).is_in(ids[1].cast(pl.String).implode()).all():
        return False
    return all(column.n_unread <= len(column.texts) / 2 for column in (_Column(each, time_format) for each in firsts))


def _check_zones(columns: list[_Column]) -> list[Note]:
    """Local times that were taken for UTC would meet the wrong rows, and most would find one."""
    zoned = [column.zones for column in columns if len(column.zones)]
    if len(zoned) != 1:
        return []
    if len(offsets := zoned[0].filter(zoned[0].str.contains("[1-9]"))):
        cause = f"The ids of one side are times with a zone such as {quoted(offsets[0])}, and the other's have no zone."
        raise InputError("ambiguous_time", f"{cause} Write the zone on both sides, or on neither.", "id")
    return [Note("zone_assumed", "One side's ids are times in UTC. The other's have no zone, and were taken as UTC.")]
