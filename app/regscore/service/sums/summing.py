"""Turns the columns of the rows into those of their sums."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Mask
from regscore.core.data.checking import IS_MISSING, check_values, refuse_first
from regscore.core.data.columns import Columns, ModelColumns, NumberColumn, SampleColumn
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays
from regscore.core.data.sums import Sums, combined_codes
from regscore.core.data.times import Times
from regscore.core.errors import CellError
from regscore.core.forecasting.partial_periods import find_partial_periods
from regscore.core.messages import Message, Note
from regscore.core.phrases import counted, quoted
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.service.checking import no_rows_left
from regscore.service.sums.history import sum_history
from regscore.service.sums.key import ColumnsByRole, SumKey, field_of, make_key
from regscore.service.sums.labels import LabelsOfSums
from regscore.service.sums.refusals import check_draws, check_summable
from regscore.service.sums.summation import Summation
from regscore.service.sums.times import calendar_of, row_times


class Summed(NamedTuple):
    columns: Columns  # with a row for each sum
    summation: Summation
    notes: list[Note]


def sum_columns(
    columns: Columns,
    options: Options,
    by_role: ColumnsByRole,
    history: Arrays | None,
    limits: Limits,
) -> Summed:
    """Adds up the rows by `sum_by`. A history is summed likewise.

    A row that lacks any number is refused, or dropped from the truth and from every model.
    `history` has the arrays that were sent as the history, by their paths.
    """
    assert options.sum_by is not None
    limits.enforce_values(columns.n_values)
    limits.enforce_outputs(columns.n_outputs)
    check_summable(columns)
    drop_missing = options.missing == "drop"
    with_gaps = check_values(columns, drop_missing=drop_missing)
    check_draws(columns)
    present = {column.field: has_value for column, has_value in with_gaps.items()}

    complete = _complete_rows(present)
    kept = None if complete is None else np.flatnonzero(complete)
    key = make_key(options.sum_by, columns, by_role, _baseline(columns, options), kept)
    present |= _rows_with_a_period(key, columns, drop_missing)
    sums = Sums.of((part.codes() for part in key.parts), columns.n_rows, _complete_rows(present))
    summation = Summation(key, sums, present)
    if not summation.n_summed and not options.may_be_empty:
        raise no_rows_left(columns.n_rows)

    times_of_rows = row_times(key, columns, sums)
    calendar = calendar_of(key, columns, times_of_rows)
    times = {}
    if times_of_rows is not None:
        dates = calendar.date(times_of_rows.values[sums.first_rows])
        times["time"] = Times(dates, times_of_rows.dated)
    if cutoff := columns.times.get("cutoff"):
        times["cutoff"] = Times(cutoff.values[sums.first_rows], cutoff.dated)

    labels = LabelsOfSums(columns, key, sums)
    totals = {column: _added_up(column, sums) for column in columns.numbers}
    summed = replace(
        columns,
        y_true=totals[columns.y_true],
        models=[_model_of_sums(model, totals) for model in columns.models],
        numbers=list(totals.values()),
        labels=labels.plain(),
        times=times,
        groups=labels.groups(),
        features=labels.features(),
        for_slicing=labels.for_slicing(options, by_role, times),
        lengths=dict.fromkeys(columns.lengths, len(sums)),
    )
    notes = [_on_sums(summation, options.sum_by), *_on_partial_periods(summation), *key.notes]
    if history is not None:
        own_labels = {path: each for path, each in history.items() if isinstance(each, Labels)}
        summed.history, series, on_history = sum_history(summed, key, sums, calendar, own_labels)
        if series is not None:
            summed.labels = {**summed.labels, "series": series}
        notes += on_history
    return Summed(summed, summation, notes)


def _complete_rows(present: Mapping[str, Mask]) -> Mask | None:
    """The rows that have a value in every field. None if no field has a gap."""
    if not present:
        return None
    is_complete: Mask = np.logical_and.reduce(list(present.values()))
    return is_complete


def _baseline(columns: Columns, options: Options) -> int:
    """The baseline's place among the models. An unknown name is refused later."""
    if options.baseline not in columns.model_names:
        return 0
    return columns.model_names.index(options.baseline)


def _rows_with_a_period(key: SumKey, columns: Columns, drop_missing: bool) -> dict[str, Mask]:
    """By the field of the period's column, the rows that have a time. Empty if all do.

    That column becomes the time of the sums, so a gap in it is a missing value. It is refused
    unless `drop_missing`.
    """
    if key.period is None or not isinstance(key.period.values, Times):
        return {}
    is_missing = np.isnan(key.period.values.values)
    if not is_missing.any():
        return {}
    field = field_of(key.period.cut, columns)
    if not drop_missing:
        refuse_first(is_missing, ErrorCode.MISSING_VALUE, IS_MISSING, field)
    return {field: ~is_missing}


def _added_up(column: NumberColumn, sums: Sums) -> NumberColumn:
    totals = sums.add_up(column.values)
    overflows = np.isinf(totals).reshape(len(sums), -1).any(axis=1)
    if overflows.any():
        problem = "starts a sum that is too large for a float. Use a larger unit."
        first_row = int(sums.first_rows[overflows.argmax()])
        raise CellError(ErrorCode.INFINITE_VALUE, problem, column.field, first_row)
    return replace(column, values=totals)


def _model_of_sums(
    model: ModelColumns, totals: Mapping[NumberColumn, NumberColumn]
) -> ModelColumns:
    """The model's summed columns. With no point of its own, it takes its summed draws' median."""
    assert model.point is not None
    if model.samples is None:
        return model._replace(point=totals[model.point])
    samples = totals[model.samples]
    assert isinstance(samples, SampleColumn)
    return model._replace(point=totals.get(model.point) or samples.median, samples=samples)


def _on_sums(summation: Summation, sum_by: str) -> Note:
    n_sums = int(np.count_nonzero(summation.sums.sizes))
    message = Message(
        "The rows were summed by {}, into {}. The scores, intervals, gates and diagnosis concern "
        "those sums, and count each as one row.",
        quoted(sum_by),
        counted(n_sums, "sum"),
    )
    if summation.n_dropped:
        dropped = counted(summation.n_dropped, "row")
        message += f" They lack {dropped} with a missing value, in the truth and in every model."
    return Note(NoteCode.ROWS_SUMMED, message)


def _on_partial_periods(summation: Summation) -> list[Note]:
    """A note on the sums that cover only a part of their period.

    Truth and prediction cover the same rows, so such a sum's error is right. But the sum is small.
    """
    key = summation.key
    if key.period is None or not isinstance(key.period.values, Times):
        return []
    sums = summation.sums
    others = [part.select(sums.first_rows).codes() for part in key.parts if part is not key.period]
    series = combined_codes(others, len(sums))  # Sums that differ only in period make a series.
    period = key.period.cut.period
    n_partial = int(find_partial_periods(sums, series, key.period.values.values, period).sum())
    if not n_partial:
        return []
    message = (
        f"In {counted(n_partial, 'sum')}, the rows start or end within the {period}. "
        "Such a sum is scored as it is. It is small, which flatters R² and the lead over baselines."
    )
    return [Note(NoteCode.PARTIAL_SUMS, message)]
