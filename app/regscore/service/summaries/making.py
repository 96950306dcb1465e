"""Reduces a request's rows to a summary."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from regscore.core.data.arrays import Integers
from regscore.core.data.bounds import check_crossings
from regscore.core.data.columns import count_outputs
from regscore.core.data.dataset import Dataset
from regscore.core.data.grouping import gather_by_code
from regscore.core.data.labels import Labels
from regscore.core.data.slicing import HORIZON, parse_slicing
from regscore.core.errors import InputError
from regscore.core.messages import quoted
from regscore.core.metrics.catalog import asks_for_all
from regscore.core.metrics.inputs import inputs_of
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.of_dataset import moments_of
from regscore.schemas.fields import Request
from regscore.schemas.limits import Limits
from regscore.service.data_notes import notes_on_rows
from regscore.service.prepare import Prepared, prepare
from regscore.service.slices import WHOLE
from regscore.service.summaries.summary import Summary, SummarySlice, reductions_of

# Buckets for all rows, and for each group. More give steadier intervals and larger summaries.
BUCKETS, BUCKETS_OF_A_GROUP = 512, 64

_KEPT_OPTIONS = ("metrics", "multioutput", "output_weights", "output_names", "by", "confidence", "baseline")


def slicing_that_needs_the_rows(request: Request) -> str | None:
    cuts = ((written, cut) for written in request.by or () for cut in parse_slicing(written))
    return next((written for written, cut in cuts if cut.n_bins or cut.name == HORIZON), None)


def summarize_rows(request: Request, limits: Limits, *, is_batch: bool = False) -> Summary:
    """One batch of a file cannot show that bounds are swapped, so it only counts where they cross."""
    _refuse_what_cannot_merge(request)
    if not len(request.y_true) and count_outputs(request.y_true) == 1:
        # An empty array does not show how many outputs its rows would have had.
        request = request.changed(output_names=None, output_weights=None)
    prepared = prepare(request, limits, may_be_empty=True)
    crossings = prepared.crossings()
    notes = [] if is_batch else check_crossings(crossings)
    dataset, reductions = prepared.dataset, reductions_of(prepared.plan.metric_set.measures)
    buckets = _buckets(dataset) if request.confidence else None
    dropped_keys, all_rows = prepared.dropped_keys(), Labels(np.zeros(dataset.n_rows, np.uint8), [WHOLE])
    slicings = {WHOLE: all_rows, **prepared.slicings}
    if buckets is not None:
        n_cells = sum(min(dataset.n_rows, len(labels.keys) * _n_buckets(by)) for by, labels in slicings.items())
        n_numbers = n_cells * len(reductions) * dataset.n_outputs * len(dataset.predictions)
        limits.enforce("max_result_cells", n_numbers, "numbers in its summary", "Ask for fewer groups or metrics.")
    slices = {
        by: _slice(dataset, by, labels, buckets, reductions)._replace(dropped_keys=dropped_keys.get(by, ()))
        for by, labels in slicings.items()
    }
    answered, with_truth = (
        prepared.answers() if prepared.n_dropped else np.full((2, len(dataset.predictions)), dataset.n_rows)
    )
    summary = Summary(
        Request(**{name: getattr(request, name) for name in _KEPT_OPTIONS}),
        dataset.n_outputs,
        dataset.weights is not None,
        prepared.n_dropped,
        slices,
        np.append(answered, with_truth[0]).astype(np.float64),
        sorted({level for measure in prepared.plan.metric_set.measures for level in measure.levels}),
        clustered=bool(dataset.labels),
        notes=[*notes, *notes_on_rows(prepared, has_intervals=buckets is not None, has_segments=False)],
        crossings=crossings,
    )
    return replace(summary, models=_shared_inputs(prepared, summary))


def _refuse_what_cannot_merge(request: Request) -> None:
    if any(map(asks_for_all, request.metrics)):
        detail = "'all' grows with the catalog, so later summaries would not merge with this one. Name the metrics."
        raise InputError("not_mergeable", detail, "metrics")
    if obstacle := slicing_that_needs_the_rows(request):
        detail = f"The groups of {quoted(obstacle)} depend on all the rows, so parts would not merge. Give edges."
        raise InputError("not_mergeable", detail, "by")
    if request.confidence and request.time is not None:
        detail = "Intervals over time need the whole span at once. Evaluate the rows, or give long periods as clusters."
        raise InputError("not_mergeable", detail, "time")


def _n_buckets(by: str) -> int:
    return BUCKETS if by == WHOLE else BUCKETS_OF_A_GROUP


def _buckets(dataset: Dataset) -> Integers:
    """A cluster's bucket follows from its label, so it is the same in every shard. A row's is random.

    The seed comes from the data: with one seed for all, shards that are sorted alike would fill each bucket alike.
    """
    if (together := dataset.labels.get("clusters") or dataset.labels.get("series")) is not None:
        digests = b"".join(
            hashlib.blake2b(key.encode(errors="replace"), digest_size=2).digest() for key in together.keys
        )
        return np.take(np.frombuffer(digests, "<u2") % BUCKETS, together.codes).astype(np.uint16)
    step = dataset.n_rows // 4_096 + 1
    some = np.concatenate([dataset.y_true[:, ::step], *(each.point[:, ::step] for each in dataset.predictions)])
    seed = int.from_bytes(hashlib.blake2b(some.tobytes(), digest_size=8).digest())
    return np.random.default_rng([seed, dataset.n_rows]).integers(0, BUCKETS, dataset.n_rows, dtype=np.uint16)


def _slice(
    dataset: Dataset, by: str, labels: Labels, buckets: Integers | None, reductions: Sequence[Reduction]
) -> SummarySlice:
    n_buckets = 1 if buckets is None else _n_buckets(by)
    cells: Integers = np.zeros(min(dataset.n_rows, 1), np.intp)
    if by != WHOLE or buckets is not None:
        labels = labels.compacted()
        codes = labels.codes.astype(np.min_scalar_type(max(len(labels.keys), 1) * n_buckets))
        order, cells, grouping = gather_by_code(codes if buckets is None else codes * n_buckets + buckets % n_buckets)
        dataset = replace(dataset, labels={}, times={}).select(order, grouping)
    models = [moments_of(dataset, model, reductions) for model in range(len(dataset.predictions))]
    return SummarySlice(labels.keys if dataset.n_rows else [], n_buckets, cells, models)


def _shared_inputs(prepared: Prepared, summary: Summary) -> dict[str, list[str]]:
    if prepared.lineup is None:
        return {}
    inputs = [inputs_of(measure, summary.offer) for measure in prepared.plan.metric_set.measures]
    return {
        name: sorted({str(each) for at in np.flatnonzero(tied).tolist() for each in inputs[at]})
        for name, tied in zip(prepared.lineup.names, prepared.lineup.tied, strict=True)
    }
