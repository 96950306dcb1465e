"""Reduces a request's rows to a summary."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Integers
from regscore.core.data.columns import Columns
from regscore.core.data.crossings import find_crossings
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import gather_by_code
from regscore.core.data.labels import Labels
from regscore.core.data.slicing import HORIZON, parse_slicing
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.metrics.catalog import asks_for_all
from regscore.core.metrics.inputs import PredictionForm, inputs_of
from regscore.core.phrases import quoted
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.of_dataset import moments_of
from regscore.schemas.limits import Limits
from regscore.schemas.options import DEFAULT_OPTIONS, Options
from regscore.service.models import Models
from regscore.service.plan import Plan
from regscore.service.row_notes import notes_on_rows
from regscore.service.rows import check_rows
from regscore.service.slices import WHOLE
from regscore.service.summaries.summary import Summary, SummarySlice, reductions_of

# Buckets for all rows, and for each group. More give steadier intervals and larger summaries.
BUCKETS, BUCKETS_OF_A_GROUP = 512, 64

_KEPT_OPTIONS = (
    "metrics",
    "multioutput",
    "output_weights",
    "output_names",
    "by",
    "confidence",
    "baseline",
)


def slicing_that_needs_the_rows(options: Options) -> str | None:
    cuts = ((written, cut) for written in options.by or () for cut in parse_slicing(written))
    return next((written for written, cut in cuts if cut.n_bins or cut.name == HORIZON), None)


def summarize_rows(
    options: Options, columns: Columns, limits: Limits, *, is_batch: bool = False
) -> Summary:
    """One batch of a file cannot show that bounds are swapped, so it only counts where they cross."""
    _refuse_what_cannot_merge(options, columns)
    if not columns.n_rows and columns.n_outputs == 1:
        # An empty array does not show how many outputs its rows would have had.
        options = options.changed(output_names=None, output_weights=None)
    rows = check_rows(options, columns, limits, may_be_empty=True)
    notes = notes_on_rows(rows, is_batch=is_batch)
    dataset, reductions = rows.dataset, reductions_of(rows.plan.measures)
    buckets = _buckets(dataset) if options.confidence else None
    dropped_keys, all_rows = rows.dropped_keys, Labels(np.zeros(dataset.n_rows, np.uint8), [WHOLE])
    slicings = {WHOLE: all_rows} | {by: rows.labels_of(by) for by in rows.columns.groups}
    if buckets is not None:
        n_cells = sum(
            min(dataset.n_rows, len(labels.keys) * _n_buckets(by))
            for by, labels in slicings.items()
        )
        n_numbers = n_cells * len(reductions) * dataset.n_outputs * len(dataset.predictions)
        limits.enforce(
            "max_result_cells",
            n_numbers,
            "numbers in its summary",
            "Ask for fewer groups or metrics.",
        )
    slices = {
        by: _slice(dataset, by, labels, buckets, reductions)._replace(
            dropped_keys=dropped_keys.get(by, ())
        )
        for by, labels in slicings.items()
    }
    no_gaps = np.full((2, len(dataset.predictions)), dataset.n_rows)
    answered, with_truth = rows.count_answers(WHOLE) if rows.n_dropped else no_gaps
    is_sampled = all(form.has_samples for form in rows.plan.forms)
    return Summary(
        options=DEFAULT_OPTIONS.changed(**{name: getattr(options, name) for name in _KEPT_OPTIONS}),
        n_outputs=dataset.n_outputs,
        weighted=dataset.weights is not None,
        n_dropped=rows.n_dropped,
        slices=slices,
        answers=np.append(answered, with_truth[0]).astype(np.float64),
        levels=sorted({level for measure in rows.plan.measures for level in measure.levels}),
        sampled=is_sampled,
        clustered=bool(dataset.labels),
        models={} if rows.models is None else _shared_inputs(rows.models, rows.plan, is_sampled),
        notes=notes,
        crossings=list(find_crossings(rows.columns, dataset, rows.kept)),
    )


def _refuse_what_cannot_merge(options: Options, columns: Columns) -> None:
    if any(map(asks_for_all, options.metrics)):
        detail = "'all' grows with the catalog, so later summaries would not merge with this one. Name the metrics."
        raise InputError(ErrorCode.NOT_MERGEABLE, detail, "metrics")
    if obstacle := slicing_that_needs_the_rows(options):
        detail = f"The groups of {quoted(obstacle)} depend on all the rows, so parts would not merge. Give edges."
        raise InputError(ErrorCode.NOT_MERGEABLE, detail, "by")
    if options.confidence and "time" in columns.times:
        way_out = f"Evaluate the rows, or give long periods as {option('clusters')}."
        raise InputError(
            ErrorCode.NOT_MERGEABLE,
            f"Intervals over time need the whole span at once. {way_out}",
            "time",
        )


def _n_buckets(by: str) -> int:
    return BUCKETS if by == WHOLE else BUCKETS_OF_A_GROUP


def _buckets(dataset: Dataset) -> Integers:
    """A cluster's bucket follows from its label, so it is the same in every shard. A row's is random.

    The seed comes from the data: with one seed for all, shards that are sorted alike would fill each bucket alike.
    """
    if (together := dataset.clusters) is not None:
        keys = (key.encode(errors="replace") for key in together.keys)
        digests = b"".join(hashlib.blake2b(key, digest_size=2).digest() for key in keys)
        return np.take(np.frombuffer(digests, "<u2") % BUCKETS, together.codes).astype(np.uint16)
    step = dataset.n_rows // 4_096 + 1
    some = np.concatenate(
        [dataset.y_true[:, ::step], *(each.point[:, ::step] for each in dataset.predictions)]
    )
    seed = int.from_bytes(hashlib.blake2b(some.tobytes(), digest_size=8).digest())
    return np.random.default_rng([seed, dataset.n_rows]).integers(
        0, BUCKETS, dataset.n_rows, dtype=np.uint16
    )


def _slice(
    dataset: Dataset,
    by: str,
    labels: Labels,
    buckets: Integers | None,
    reductions: Sequence[Reduction],
) -> SummarySlice:
    n_buckets = 1 if buckets is None else _n_buckets(by)
    cells: Integers = np.zeros(min(dataset.n_rows, 1), np.intp)
    if by != WHOLE or buckets is not None:
        labels = labels.compacted()
        codes = labels.codes.astype(np.min_scalar_type(max(len(labels.keys), 1) * n_buckets))
        order, cells, grouping = gather_by_code(
            codes if buckets is None else codes * n_buckets + buckets % n_buckets
        )
        dataset = replace(dataset, labels={}, times={}).select(order, grouping)
    models = [moments_of(dataset, model, reductions) for model in range(len(dataset.predictions))]
    return SummarySlice(labels.keys if dataset.n_rows else [], n_buckets, cells, models)


def _shared_inputs(models: Models, plan: Plan, is_sampled: bool) -> dict[str, list[str]]:
    shared: dict[str, set[str]] = {name: set() for name in models.names}
    for model, position in models.shared:
        measure = plan.measures[position]
        shared[models.names[model]] |= inputs_of(
            measure, PredictionForm(True, measure.levels, is_sampled)
        )
    return {name: sorted(inputs) for name, inputs in shared.items()}
