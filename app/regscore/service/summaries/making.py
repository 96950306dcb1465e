"""Reduces a request's rows to a summary."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.columns import Columns
from regscore.core.data.crossings import find_crossings
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import gather_by_code
from regscore.core.data.labels import Labels
from regscore.core.data.slicing import parse_slicing
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.metrics.catalog import asks_for_all
from regscore.core.metrics.inputs import PredictionForm, inputs_of
from regscore.core.phrases import quoted
from regscore.core.statistics.base import Reduction, distinct_reductions
from regscore.core.statistics.of_dataset import moments_of
from regscore.schemas.limits import Limits
from regscore.schemas.options import DEFAULT_OPTIONS, Options
from regscore.service.cautions import Caution, caution_of_parts
from regscore.service.checking import check_rows
from regscore.service.decision.row_checks import cautions_in
from regscore.service.models import Models
from regscore.service.notes.on_rows import notes_on_rows
from regscore.service.plan import Plan
from regscore.service.rows import CheckedRows
from regscore.service.slices import WHOLE
from regscore.service.summaries.buckets import buckets_of_rows, count_buckets
from regscore.service.summaries.dropped_answers import count_dropped_answers
from regscore.service.summaries.summary import (
    PREDICTION_MOMENTS,
    Summary,
    SummarySlice,
    reductions_of,
)
from regscore.service.summaries.timelines import count_periods
from regscore.service.timelines import timeline_of_rows

# A summary keeps these options. The others are for the merge to set.
_KEPT_OPTIONS = (
    "metrics",
    "multioutput",
    "output_weights",
    "output_names",
    "by",
    "confidence",
    "baseline",
)


def summarize_rows(
    options: Options, columns: Columns, limits: Limits, *, is_batch: bool = False
) -> Summary:
    """The summary of the rows. `is_batch` says that they are one part of a streamed file.

    A batch cannot show that the bounds are swapped, so it only counts the rows where they cross.
    """
    _refuse_what_cannot_merge(options)
    if not columns.n_rows and columns.n_outputs == 1:
        # An empty array does not show how many outputs its rows would have had.
        options = options.changed(output_names=None, output_weights=None)
    rows = check_rows(options, columns, limits, may_be_empty=True)
    notes = notes_on_rows(rows, is_batch=is_batch)
    dataset = rows.dataset
    is_sampled = all(form.has_samples for form in rows.plan.forms)
    return Summary(
        options=DEFAULT_OPTIONS.changed(**{name: getattr(options, name) for name in _KEPT_OPTIONS}),
        n_outputs=dataset.n_outputs,
        weighted=dataset.weights is not None,
        n_dropped=rows.n_dropped,
        slices=_slices(rows, limits, is_batch),
        answers=_answers(rows),
        dropped_answers={by: count_dropped_answers(rows, by) for by in rows.columns.groups},
        levels=sorted({level for measure in rows.plan.measures for level in measure.levels}),
        sampled=is_sampled,
        clustered=bool(dataset.labels) or dataset.dependence.cases is not None,
        models=_shared_inputs(rows.models, rows.plan, is_sampled) if rows.models else {},
        notes=notes,
        cautions=[*cautions_in(rows), *_cautions_on_dependence(dataset)],
        crossings=list(find_crossings(rows.columns, dataset, rows.kept)),
    )


def slicing_that_needs_the_rows(options: Options) -> str | None:
    """The first slicing of `by` whose groups depend on all the rows, such as `price:q4`."""
    for written in options.by or ():
        if any(cut.needs_all_rows for cut in parse_slicing(written)):
            return written
    return None


def _refuse_what_cannot_merge(options: Options) -> None:
    if any(map(asks_for_all, options.metrics)):
        cause = (
            "'all' grows with the catalog, so later summaries would not merge with this one. "
            "Name the metrics."
        )
        raise InputError(ErrorCode.NOT_MERGEABLE, cause, "metrics")
    if slicing := slicing_that_needs_the_rows(options):
        message = Message(
            "The groups of {} depend on all the rows, so parts would not merge. Give edges.",
            quoted(slicing),
        )
        raise InputError(ErrorCode.NOT_MERGEABLE, message, "by")


def _cautions_on_dependence(dataset: Dataset) -> list[Caution]:
    """The dependence that the rows show, so that a merge can allow for it."""
    shown = dataset.dependence
    codes = []
    if shown.neighbours_are_alike and "time" not in dataset.times:
        codes.append(NoteCode.AUTOCORRELATED_ERRORS)
    if shown.cases is not None:
        codes.append(NoteCode.REPEATED_ROWS)
    return [caution_of_parts(code, "", dataset.n_rows) for code in codes]


def _slices(rows: CheckedRows, limits: Limits, is_batch: bool) -> dict[str, SummarySlice]:
    dataset = rows.dataset
    of_metrics = reductions_of(rows.plan.measures)
    label_lists = {WHOLE: Labels(np.zeros(dataset.n_rows, np.uint8), [WHOLE])}
    label_lists |= {by: rows.labels_of(by) for by in rows.columns.groups}
    if not rows.options.confidence:
        return {by: _slice(rows, by, each, None, of_metrics) for by, each in label_lists.items()}

    reductions = of_metrics
    if rows.plan.has_points and rows.models is None:  # The summary may then serve as a reference.
        reductions = distinct_reductions([*of_metrics, *PREDICTION_MOMENTS])
    _enforce_size(dataset, label_lists, len(reductions), limits)
    buckets = buckets_of_rows(dataset, is_batch=is_batch)
    slices = {by: _slice(rows, by, each, buckets, reductions) for by, each in label_lists.items()}

    times = rows.columns.times.get("time")
    # Only all the batches together can show that the order of the rows does not matter.
    needs_timeline = times is not None or is_batch or dataset.dependence.neighbours_are_alike
    if needs_timeline and dataset.n_rows:
        for by, part in slices.items():
            timeline = timeline_of_rows(rows, by, times, count_periods(by), of_metrics)
            slices[by] = part._replace(timeline=timeline)
    return slices


def _enforce_size(
    dataset: Dataset, label_lists: Mapping[str, Labels], n_reductions: int, limits: Limits
) -> None:
    most_cells = [len(labels.keys) * count_buckets(by) for by, labels in label_lists.items()]
    n_cells = sum(min(dataset.n_rows, count) for count in most_cells)
    n_numbers = n_cells * n_reductions * dataset.n_outputs * len(dataset.predictions)
    way_out = "Ask for fewer groups or metrics."
    limits.enforce("max_result_cells", n_numbers, "numbers in its summary", way_out)


def _slice(
    rows: CheckedRows,
    by: str,
    labels: Labels,
    buckets: Integers | None,
    reductions: Sequence[Reduction],
) -> SummarySlice:
    """The moments of each cell. `buckets` has each row's bucket, or is None for no intervals."""
    dataset = rows.dataset
    n_buckets = 1 if buckets is None else count_buckets(by)
    # All rows without buckets are one cell, or none if there are no rows.
    cells: Integers = np.zeros(min(dataset.n_rows, 1), np.intp)
    if by != WHOLE or buckets is not None:
        labels = labels.compacted()
        # numpy sorts narrow integers several times faster than wide ones.
        most_cells = max(len(labels.keys), 1) * n_buckets
        codes = labels.codes.astype(np.min_scalar_type(most_cells))
        if buckets is not None:
            # The code of each row's cell. A group has fewer buckets, so several fold into one.
            codes = codes * n_buckets + buckets % n_buckets
        order, cells, grouping = gather_by_code(codes)
        dataset = replace(dataset, labels={}, times={}).select(order, grouping)
    models = [moments_of(dataset, model, reductions) for model in range(len(dataset.predictions))]
    dropped_keys = () if by == WHOLE else rows.labels_of(by).unused_keys()
    keys = labels.keys if dataset.n_rows else []
    return SummarySlice(keys, n_buckets, cells, models, dropped_keys)


def _answers(rows: CheckedRows) -> Floats:
    """For each model, how many rows have a truth and a prediction; last, how many have a truth."""
    if not rows.n_dropped:
        return np.full(len(rows.dataset.predictions) + 1, float(rows.dataset.n_rows))
    answered, with_truth = rows.count_answers(WHOLE)
    return np.append(answered, with_truth[0])


def _shared_inputs(models: Models, plan: Plan, is_sampled: bool) -> dict[str, list[str]]:
    """By model, the inputs that it has in common with the baseline, such as the bounds."""
    shared: dict[str, set[str]] = {name: set() for name in models.names}
    for model, position in models.shared:
        measure = plan.measures[position]
        form = PredictionForm(has_bounds=True, levels=measure.levels, has_samples=is_sampled)
        shared[models.names[model]] |= inputs_of(measure, form)
    return {name: sorted(inputs) for name, inputs in shared.items()}
