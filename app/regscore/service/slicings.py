"""Makes the label lists that `by` asks for."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.bins import cut_into_bins, quantile_edges, written_number
from regscore.core.data.columns import Columns, count_outputs
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.data.slicing import HORIZON, Cut, advice_on_cut, parse_slicing
from regscore.core.data.slicing_keys import crossed_key, in_slicing_order
from regscore.core.data.times import Times, period_key, period_start, time_key
from regscore.core.errors import InputError
from regscore.core.forecasting.horizons import count_horizons
from regscore.core.messages import Note, option
from regscore.core.phrases import listed, quoted, suggestion
from regscore.schemas.limits import Limits, len_in_json

Column = Floats | Labels | Times


def make_slicings(
    by: Sequence[str], columns: Columns, baseline: int, kept: Integers | None, limits: Limits
) -> tuple[dict[str, Labels], list[Note]]:
    """For all the rows that were sent. Bins of equal count go by those that are `kept`."""
    slicings = {}
    notes: list[Note] = []
    for written in by:
        cuts = parse_slicing(written)
        parts = [
            _cut(_column(cut, columns, baseline, notes), cut, kept, limits).compacted()
            for cut in cuts
        ]
        slicings[written] = _crossed(parts, cuts, limits)
    return slicings, notes


def _column(cut: Cut, columns: Columns, baseline: int, notes: list[Note]) -> Column:
    of_table = {cut.name: columns.for_slicing[cut.path]} if cut.path in columns.for_slicing else {}
    named: dict[str, Column] = {**columns.labels, **columns.times, **columns.groups}
    named |= {**columns.features, **of_table}
    scored = {"y_true": columns.y_true, "y_pred": columns.models[baseline].point}
    named |= {name: each.values for name, each in scored.items() if each is not None}
    if cut.name == HORIZON and cut.name not in named:
        return _horizons(columns, notes)
    # A table's columns match whatever their letter case.
    found = {name.casefold(): each for name, each in named.items()}.get(cut.name.casefold())
    if (column := named.get(cut.name, found)) is None:
        known = [*named, HORIZON]
        hint = (
            advice_on_cut(cut.name)
            or suggestion(cut.name, known)
            or f" It may name {listed(known)}."
        )
        detail = f"{option('by')} names {quoted(cut.name)}, which is not in the request.{hint}"
        raise InputError(ErrorCode.COLUMN_NOT_FOUND, detail, "by")
    if isinstance(column, np.ndarray) and count_outputs(column) > 1:
        detail = f"{quoted(cut.name)} has several outputs, so it cannot slice the rows."
        raise InputError(ErrorCode.SHAPE_MISMATCH, detail, "by")
    return column.reshape(-1) if isinstance(column, np.ndarray) else column


def _horizons(columns: Columns, notes: list[Note]) -> Floats:
    labels, time, cutoff = (
        columns.labels.get("series"),
        columns.times.get("time"),
        columns.times.get("cutoff"),
    )
    series = np.zeros(columns.n_rows, np.intp) if labels is None else labels.codes
    if time is None and labels is None and cutoff is None:
        way_out = f"Give {option('time')}, {option('series')} or {option('cutoff')}."
        raise InputError(
            ErrorCode.MISSING_FIELD, f"horizon counts the steps of a forecast. {way_out}", "time"
        )
    horizons, gap = count_horizons(series, time, cutoff)
    if gap is not None and not notes:
        with suppress(OverflowError):  # a date that has no spelling
            start, end = map(time_key if time and time.dated else written_number, gap)
            message = (
                f"A forecast has no row between {start} and {end}. horizon counts rows, so if a step is absent there, "
                "the later ones get too low a horizon. "
                f"Keep such rows with a missing value, and use {option('missing', 'drop')}."
            )
            notes.append(Note(NoteCode.GAPS_IN_FORECAST, message))
    return horizons


def _cut(column: Column, cut: Cut, kept: Integers | None, limits: Limits) -> Labels:
    is_dated = isinstance(column, Times) and column.dated
    if cut.period and not is_dated and len(column):
        way_out = f"If its numbers are dates, set {option('time_format')}, such as %Y%m%d."
        detail = f"{quoted(cut.name)} holds no dates, so it has no {cut.period}s. {way_out}"
        raise InputError(ErrorCode.INVALID_VALUE, detail, "by")
    if isinstance(column, Labels) and not cut.has_bins:
        return column
    values = _as_numbers(column, cut.name)
    if cut.has_bins:
        edges = (
            cut.edges
            or quantile_edges(values if kept is None else values[kept], cut.n_bins).tolist()
        )
        return cut_into_bins(values, edges)
    key_of: Callable[[float], str] = time_key if is_dated else written_number
    if cut.period:
        values, key_of = period_start(values, cut.period), partial(period_key, period=cut.period)
    distinct, codes = np.unique(values + 0.0, return_inverse=True)
    if not cut.period:
        limits.enforce_groups(len(distinct))
    try:
        return Labels.from_codes(
            codes, [None if math.isnan(each) else key_of(each) for each in distinct.tolist()]
        )
    except OverflowError:
        raise InputError(
            ErrorCode.INVALID_TIME,
            f"{quoted(cut.name)} has a date outside the years 1 to 9999.",
            "by",
        ) from None


def _as_numbers(column: Column, name: str) -> Floats:
    if not isinstance(column, Labels):
        return column.values if isinstance(column, Times) else column
    try:
        return np.array(
            [math.nan if key == MISSING_LABEL else float(key) for key in column.keys]
        ).take(column.codes)
    except ValueError:
        detail = f"{quoted(name)} holds labels that are not numbers, so it has no bins."
        raise InputError(ErrorCode.NOT_A_NUMBER, detail, "by") from None


def _crossed(parts: list[Labels], cuts: list[Cut], limits: Limits) -> Labels:
    codes, combinations = parts[0].codes, [[key] for key in parts[0].keys]
    for part in parts[1:]:
        pairs, codes = np.unique(
            codes.astype(np.int64) * len(part.keys) + part.codes, return_inverse=True
        )
        limits.enforce_groups(len(pairs))
        places = (divmod(pair, len(part.keys)) for pair in pairs.tolist())
        combinations = [[*combinations[earlier], part.keys[own]] for earlier, own in places]
    if parts[1:]:  # a reply has each part in a group's key, and again in its `where`
        limits.enforce_reply_bytes(
            2 * sum(map(cache(len_in_json), chain.from_iterable(combinations)))
        )
    labels = Labels(codes, [crossed_key(each) if parts[1:] else each[0] for each in combinations])
    keys = in_slicing_order(labels.keys, cuts)
    return Labels(labels.places_among(keys).astype(np.min_scalar_type(len(keys))), keys)
