"""Gives each scored row its forecast, whose scale comes from the history."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regscore.core.codes import DoubtCode, NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.data.columns import Columns
from regscore.core.data.dataset import Dataset
from regscore.core.data.forecasts import Forecasts
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.data.times import span_in_words, time_in_words
from regscore.core.doubts import Doubt
from regscore.core.forecasting.history import (
    History,
    HistoryGap,
    find_forecasts,
    without_leading_zeros,
)
from regscore.core.forecasting.overlap import dates_the_truths_earlier, holds_the_truths
from regscore.core.forecasting.steps import find_unlike_steps
from regscore.core.messages import Message, Note, option
from regscore.core.metrics.measure import Measure, listed_metrics
from regscore.core.metrics.scaled import wrmsse
from regscore.core.phrases import quoted
from regscore.service.history import history_of


def with_forecasts(
    dataset: Dataset, columns: Columns, season: int, measures: Sequence[Measure]
) -> tuple[Dataset, list[Note]]:
    """The dataset with its `forecasts` filled in, and the notes and doubts on the history."""
    one_series = Labels(np.zeros(dataset.n_rows, np.uint8), [MISSING_LABEL])
    series = dataset.labels.get("series") or one_series
    history = history_of(columns, series, dataset.n_outputs)
    time = dataset.times.get("time")
    cutoff = dataset.times.get("cutoff")
    forecasts, gap = find_forecasts(series, time, cutoff, history, season)
    if Measure(wrmsse) in measures:
        on_sale, _ = find_forecasts(series, time, cutoff, without_leading_zeros(history), season)
        forecasts = replace(forecasts, since_first_sale=on_sale)

    notes = _on_weights(dataset, forecasts, measures)
    if gap is not None:
        notes.append(_doubt_on_gap(gap, series, history.is_dated))
    notes += _on_unlike_steps(columns, history, series)
    notes += _on_uncut_history(dataset, history, series)
    notes += _on_misdated_history(dataset, history, series)
    return replace(dataset, forecasts=forecasts), notes


def _on_weights(dataset: Dataset, forecasts: Forecasts, measures: Sequence[Measure]) -> list[Note]:
    """A note if the forecasts differ in weight, and a metric counts each of them once."""
    scaled = [measure for measure in measures if measure.metric.needs_history]
    unweighted = [measure for measure in scaled if measure.metric is not wrmsse]
    if not unweighted or dataset.scaled_weights is None:
        return []
    total_weights = np.bincount(forecasts.of_row, dataset.scaled_weights[0])
    mean_weights = total_weights / np.bincount(forecasts.of_row)
    if np.allclose(mean_weights, mean_weights[0], atol=0):
        return []
    message = Message(
        "In {} each forecast counts once, though their weights differ. "
        "wrmsse counts each by its mean weight.",
        listed_metrics(unweighted),
    )
    return [Note(NoteCode.FORECASTS_NOT_WEIGHTED, message)]


def _doubt_on_gap(gap: HistoryGap, series: Labels, is_dated: bool) -> Doubt:
    start, end = (time_in_words(time, is_dated) for time in gap.times)
    name = series.keys[gap.series]
    message = Message(
        "The history{} has no row between {} and {}. {} counts rows, so across that gap it pairs "
        "the wrong ones.",
        Message(" of {}", quoted(name)) if name else "",
        start,
        end,
        option("season"),
    )
    way_out = "Give each absent time a row with a missing value."
    return Doubt(DoubtCode.GAPS_IN_HISTORY, message, way_out, "history.time")


def _on_unlike_steps(columns: Columns, history: History, series: Labels) -> list[Doubt]:
    """A doubt if the history has another frequency. Dropped rows show the forecasts' step too."""
    if "time" not in columns.times:
        return []
    codes: Integers = np.zeros(columns.n_rows, np.intp)
    if "series" in columns.labels:
        codes = columns.labels["series"].codes
    cutoff = columns.times["cutoff"].values if "cutoff" in columns.times else None
    steps = find_unlike_steps(history, codes, columns.times["time"].values, cutoff)
    if steps is None:
        return []
    name = series.keys[steps.series]
    message = Message(
        "The history{} has steps of {}, and the forecasts steps of {}. "
        "Their errors would be scaled by changes over another span.",
        Message(" of {}", quoted(name)) if name else "",
        span_in_words(steps.of_history, history.is_dated),
        span_in_words(steps.of_forecasts, history.is_dated),
    )
    way_out = "Give the history in the forecasts' steps, such as weekly sums for weekly forecasts."
    return [Doubt(DoubtCode.OTHER_STEP_IN_HISTORY, message, way_out, "history.time")]


def _on_uncut_history(dataset: Dataset, history: History, series: Labels) -> list[Doubt]:
    """A doubt if the history runs on into the scored rows.

    A history is cut where the forecasts start only if both it and the scored rows have times.
    """
    is_cut = bool(dataset.times) and history.time is not None
    if is_cut or not holds_the_truths(history, dataset.y_true[0], series.codes):
        return []
    way_out = Message("End it before the forecasts, or give {} on both sides.", option("time"))
    if dataset.times:
        way_out += " In a table, name the history's column as that of the scored rows is named."
    message = "The history holds the scored truths, which would then enter their own scale."
    return [Doubt(DoubtCode.HISTORY_NOT_CUT, message, way_out, "history")]


def _on_misdated_history(dataset: Dataset, history: History, series: Labels) -> list[Doubt]:
    """A doubt if the history has the scored truths under earlier times.

    With no cutoff, the history is cut at the first scored time, and such truths escape the cut.
    """
    time = dataset.times.get("time")
    if time is None or "cutoff" in dataset.times:
        return []
    y_true = dataset.y_true[0]
    is_earlier = dates_the_truths_earlier(history, y_true, time)
    if not is_earlier or not holds_the_truths(history, y_true, series.codes):
        return []
    message = "The history has the scored truths at earlier times, so they would enter their scale."
    way_out = "Date both alike: in one time zone, and both at a period's start or both at its end."
    return [Doubt(DoubtCode.HISTORY_NOT_CUT, message, way_out, "history.time")]
