"""Makes the label lists that `by` asks for."""

import math
from collections.abc import Callable, Sequence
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
from regscore.core.data.times import (
    Times,
    period_key,
    start_of_hour_or_day,
    time_in_words,
    time_key,
)
from regscore.core.errors import InputError
from regscore.core.forecasting.horizons import Gap, count_horizons
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import listed, quoted, suggestion
from regscore.schemas.limits import NO_LIMITS, Limits, len_in_json

Values = Floats | Labels | Times


def make_slicings(
    by: Sequence[str], columns: Columns, baseline: int, kept: Integers | None, limits: Limits
) -> tuple[dict[str, Labels], list[Note]]:
    """The label list of each slicing in `by`, with a label for every row that was sent.

    The edges of bins of equal count come from the `kept` rows alone. A cut by y_pred reads the
    model at `baseline` in `columns.models`.
    """
    slicings = {}
    notes: list[Note] = []
    for written in by:
        cuts = parse_slicing(written)
        parts = []
        for cut in cuts:
            values, on_horizons = cut_values(cut, columns, baseline)
            if on_horizons:  # Every cut by horizon gives the same note, so only one is kept.
                notes = on_horizons
            parts.append(labels_of(values, cut, kept, limits).compacted())
        slicings[written] = _crossed(parts, cuts, limits)
    return slicings, notes


def cut_values(cut: Cut, columns: Columns, baseline: int) -> tuple[Values, list[Note]]:
    """Each row's value in the column that the cut names, and any note on counting horizons."""
    values = column_named_by(cut, columns, baseline)
    return _horizons(columns) if values is None else (values, [])


def column_named_by(cut: Cut, columns: Columns, baseline: int) -> Values | None:
    """The column that the cut names. None if it names the horizon, and no column has that name."""
    named: dict[str, Values] = {
        **columns.labels,
        **columns.times,
        **columns.groups,
        **columns.features,
    }
    if cut.path in columns.for_slicing:
        named[cut.name] = columns.for_slicing[cut.path]
    named["y_true"] = columns.y_true.values
    if (point := columns.models[baseline].point) is not None:
        named["y_pred"] = point.values
    if cut.name == HORIZON and HORIZON not in named:
        return None

    # A table's columns match whatever their letter case.
    by_folded = {name.casefold(): values for name, values in named.items()}
    values = named.get(cut.name, by_folded.get(cut.name.casefold()))
    if values is None:
        raise _unknown_name(cut, [*named, HORIZON])
    if not isinstance(values, np.ndarray):
        return values
    if count_outputs(values) > 1:
        message = Message("{} has several outputs, so it cannot slice the rows.", quoted(cut.name))
        raise InputError(ErrorCode.SHAPE_MISMATCH, message, cut.role)
    return values.reshape(-1)


def _unknown_name(cut: Cut, known: Sequence[str]) -> InputError:
    hint = advice_on_cut(cut.name) or suggestion(cut.name, known)
    message = Message(
        "{} names {}, which is not in the request.{}",
        option(cut.role),
        quoted(cut.name),
        hint or Message(" It may name {}.", listed(known)),
    )
    return InputError(ErrorCode.COLUMN_NOT_FOUND, message, cut.role)


def _horizons(columns: Columns) -> tuple[Floats, list[Note]]:
    series = columns.labels.get("series")
    time = columns.times.get("time")
    cutoff = columns.times.get("cutoff")
    if time is None and series is None and cutoff is None:
        message = Message(
            "horizon counts the steps of a forecast. Give {}, {} or {}.",
            option("time"),
            option("series"),
            option("cutoff"),
        )
        raise InputError(ErrorCode.MISSING_FIELD, message, "time")
    codes = np.zeros(columns.n_rows, np.intp) if series is None else series.codes
    horizons, gap = count_horizons(codes, time, cutoff)
    if gap is not None and time is not None:
        return horizons, [_note_on_gap(gap, time.dated)]
    return horizons, []


def _note_on_gap(gap: Gap, is_dated: bool) -> Note:
    start, end = (time_in_words(time, is_dated) for time in gap)
    message = Message(
        "A forecast has no row between {} and {}. horizon counts a time there only if another row "
        "has it, as none does on a holiday. To count it, give it a row with a missing value, and "
        "use {}.",
        start,
        end,
        option("missing", "drop"),
    )
    return Note(NoteCode.GAPS_IN_FORECAST, message)


def check_is_dated(values: Values, cut: Cut) -> None:
    """Refuse a cut into periods, such as days, of a column that holds no dates."""
    is_dated = isinstance(values, Times) and values.dated
    if cut.period and not is_dated and len(values):
        message = Message(
            "{} holds no dates, so it has no {}s. "
            "If its numbers are dates, set {}, such as %Y%m%d.",
            quoted(cut.name),
            cut.period,
            option("time_format"),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, cut.role)


def labels_of(values: Values, cut: Cut, kept: Integers | None, limits: Limits) -> Labels:
    """Each row's group under the cut: its label, bin, period or value."""
    check_is_dated(values, cut)
    is_dated = isinstance(values, Times) and values.dated
    if isinstance(values, Labels) and not cut.has_bins:
        return values

    numbers = _as_numbers(values, cut)
    if cut.has_bins:
        scored = numbers if kept is None else numbers[kept]
        edges = cut.edges or quantile_edges(scored, cut.n_bins).tolist()
        return cut_into_bins(numbers, edges)
    try:
        if cut.period:
            key_of = partial(period_key, period=cut.period)
            return _by_value(start_of_hour_or_day(numbers, cut.period), key_of, NO_LIMITS)
        return _by_value(numbers, time_key if is_dated else written_number, limits)
    except OverflowError:
        message = Message("{} has a date outside the years 1 to 9999.", quoted(cut.name))
        raise InputError(ErrorCode.INVALID_TIME, message, cut.role) from None


def _by_value(numbers: Floats, key_of: Callable[[float], str], limits: Limits) -> Labels:
    """A group for each distinct number, which `key_of` names."""
    distinct, codes = np.unique(numbers + 0.0, return_inverse=True)  # Adding zero makes -0 into 0.
    limits.enforce_groups(len(distinct))
    keys = [None if math.isnan(value) else key_of(value) for value in distinct.tolist()]
    return Labels.from_codes(codes, keys)


def _as_numbers(values: Values, cut: Cut) -> Floats:
    if isinstance(values, Times):
        return values.values
    if not isinstance(values, Labels):
        return values
    try:
        of_keys = [math.nan if key == MISSING_LABEL else float(key) for key in values.keys]
    except ValueError:
        message = Message(
            "{} holds labels that are not numbers, so it has no bins.", quoted(cut.name)
        )
        raise InputError(ErrorCode.NOT_A_NUMBER, message, cut.role) from None
    return np.array(of_keys).take(values.codes)


def _crossed(parts: list[Labels], cuts: list[Cut], limits: Limits) -> Labels:
    """A group for each combination that has rows, in the order of a reply."""
    labels = parts[0] if len(parts) == 1 else _combinations(parts, limits)
    keys = in_slicing_order(labels.keys, cuts)
    return Labels(labels.places_among(keys).astype(np.min_scalar_type(len(keys))), keys)


def _combinations(parts: list[Labels], limits: Limits) -> Labels:
    first, *others = parts
    codes = first.codes
    combinations = [[key] for key in first.keys]
    for part in others:
        n_keys = len(part.keys)
        # One number for each pair of a combination so far and a key of this part.
        pair_of_row = codes.astype(np.int64) * n_keys + part.codes
        pairs, codes = np.unique(pair_of_row, return_inverse=True)
        limits.enforce_groups(len(pairs))
        combinations = [
            [*combinations[pair // n_keys], part.keys[pair % n_keys]] for pair in pairs.tolist()
        ]
    bytes_of_key = cache(len_in_json)  # A key comes in many combinations.
    n_bytes = sum(map(bytes_of_key, chain.from_iterable(combinations)))
    # A reply has each part in a group's key, and again in its `where`.
    limits.enforce_reply_bytes(2 * n_bytes)
    return Labels(codes, [crossed_key(combination) for combination in combinations])
