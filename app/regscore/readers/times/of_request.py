"""Parses all the times of a request together, so that 02/03 is the same day in each column."""

from typing import NamedTuple

import polars as pl

from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, FieldPath, field_name
from regscore.core.data.slicing import parse_slicing
from regscore.core.data.times import Times
from regscore.readers.times.columns import on_own_clock, read_times_in_order
from regscore.readers.times.date_order import OrderClues
from regscore.schemas.kinds import DataKind
from regscore.schemas.options import Options
from regscore.schemas.roles import kind_of


class ParsedTimes(NamedTuple):
    by_path: dict[FieldPath, Times]  # The history's is at ("history", "time").
    clues: OrderClues


def parse_times(
    arrays: Arrays, history: Arrays | None, options: Options, date_order: str | None = None
) -> ParsedTimes:
    """The request's times, and the clues to their order of day, month and year.

    With no `date_order`, dates are read in the first order that fits. The caller must then check
    that the clues settle the order.
    """
    cells = {path: array for path, array in arrays.items() if kind_of(path) is DataKind.TIMES}
    if history is not None and ("time",) in history:
        cells["history", "time"] = history["time",]
    for cut in options.cuts:
        labels = _labels_named(cut.name, arrays)
        if cut.period and cut.path not in cells and labels is not None:
            # A list of labels that is cut into periods holds times.
            cells[cut.path] = pl.Series(labels.keys, dtype=pl.String).gather(labels.codes)

    by_field = {field_name(path): each for path, each in cells.items()}
    if _sums_whole_days(options):
        # In UTC, a day that starts at midnight in Berlin would count for the week before.
        by_field = {field: on_own_clock(each) for field, each in by_field.items()}
    times, clues = read_times_in_order(by_field, options.time_format, date_order)
    return ParsedTimes({path: times[field_name(path)] for path in cells}, clues)


def _sums_whole_days(options: Options) -> bool:
    cuts = parse_slicing(options.sum_by, "sum_by") if options.sum_by else []
    return any(cut.period and cut.period != "hour" for cut in cuts)


def _labels_named(name: str, arrays: Arrays) -> Labels | None:
    """A feature, a list of groups or a field that a slicing may cut into periods."""
    for path in (("features", name), ("groups", name), (name,)):
        if path in arrays:
            return arrays[path] if isinstance(arrays[path], Labels) else None
    return None
