"""Reads a stored summary of any released format, and refuses one that was changed."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import replace
from itertools import chain
from typing import Any, cast

import numpy as np

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Integers
from regscore.core.errors import InputError
from regscore.core.messages import Message, route
from regscore.core.phrases import listed, shortened
from regscore.core.statistics.base import Reduction
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.timeline import ERROR_SUMS, Clock, Timeline
from regscore.schemas.limits import Limits
from regscore.schemas.options import DEFAULT_OPTIONS
from regscore.schemas.replies import JoinCounts
from regscore.schemas.summary import (
    STORED_FORMATS,
    StoredAnswers,
    StoredCaution,
    StoredDroppedAnswers,
    StoredJoin,
    StoredSlice,
    StoredSliceWithBuckets,
    StoredSliceWithTimeline,
    StoredSummary,
    StoredSummaryWithBuckets,
    StoredSummaryWithTimelines,
    StoredTimeline,
)
from regscore.schemas.validation import validate
from regscore.service.cautions import CAUTION_CODES, caution_of_parts
from regscore.service.slices import WHOLE
from regscore.service.summaries.checksum import checksum_of
from regscore.service.summaries.dropped_answers import DroppedAnswers
from regscore.service.summaries.summary import Summary, SummarySlice, reductions_of


def read_summary(
    document: dict[str, Any], index: int, limits: Limits, field: str = "summaries"
) -> Summary:
    """The summary in a stored document, which is entry `index` of the request's `field`."""
    check_cancelled()
    schema = _schema_of(document, index, field)
    try:
        stored = validate(schema, {name: document[name] for name in document if name != "notes"})
        content = stored.model_dump(exclude={"checksum"}, exclude_unset=True)
        if stored.checksum != checksum_of(content):
            raise _damaged("Its checksum does not match its content.")
        summary = _restore(stored)
        _check_consistent(summary, stored)
        summary = _with_notes(summary, _notes_in(document))
    except InputError as fault:
        message = Message(
            "{}[{}] is damaged. {} Store summaries unchanged, with every digit.",
            field,
            index,
            fault.message,
        )
        raise InputError(ErrorCode.DAMAGED_SUMMARY, message, field, index) from None
    way_out = "Summarize fewer outputs at a time."
    limits.enforce("max_outputs", summary.n_outputs, "outputs", way_out, field)
    return summary


def _schema_of(document: dict[str, Any], index: int, field: str) -> type[StoredSummary]:
    """The class that validates the document's format. An unknown format is refused."""
    version = document.get("format")
    if version is None:
        hint = Message("Send what {} gave, unchanged.", route("summarize"))
        if "summary" in document:
            hint = Message("Send its `summary` alone.")
        message = Message("{}[{}] is not a summary: it has no format. {}", field, index, hint)
        raise InputError(ErrorCode.DAMAGED_SUMMARY, message, field, index)
    if version not in tuple(STORED_FORMATS):  # A dict would fail on a version that is a list.
        message = Message(
            "{}[{}] has format {}, and this release reads formats {}. "
            "A newer regscore may read it.",
            field,
            index,
            shortened(repr(version)),
            listed([str(each) for each in STORED_FORMATS], spell_name=str),
        )
        raise InputError(ErrorCode.UNKNOWN_SUMMARY_FORMAT, message, field, index)
    return STORED_FORMATS[version]


def _damaged(cause: str) -> InputError:
    return InputError(ErrorCode.DAMAGED_SUMMARY, cause)


def _notes_in(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The notes that are objects. The checksum does not cover notes, so they may be anything."""
    notes = document.get("notes")
    return [note for note in notes if isinstance(note, dict)] if isinstance(notes, list) else []


def _with_notes(summary: Summary, notes: Sequence[dict[str, Any]]) -> Summary:
    """The summary with the counts and the cautions that its stored notes hold."""
    cautions = []
    dropped_answers = {}
    for note in notes:
        code = str(note.get("code"))
        counts = note.get("counts")
        if code == "join" and counts is not None:
            join = cast(JoinCounts, validate(StoredJoin, counts).model_dump())
            summary = replace(summary, join=join)
        elif code == "answers" and not summary.models:
            answers = validate(StoredAnswers, {"counts": counts}).counts
            summary = replace(summary, answers=np.array(answers, dtype=np.float64))
        elif code == "dropped_answers":
            dropped = validate(StoredDroppedAnswers, {"by": note.get("by"), "counts": counts})
            dropped_answers[dropped.by] = _restore_dropped_answers(dropped, summary)
        elif code in CAUTION_CODES:
            given = {name: note[name] for name in StoredCaution.model_fields if name in note}
            stored = validate(StoredCaution, {"rows": summary.n_rows, **given})
            cautions.append(caution_of_parts(CAUTION_CODES[code], stored.model, stored.rows))
    return replace(summary, cautions=cautions, dropped_answers=dropped_answers)


def _restore_dropped_answers(stored: StoredDroppedAnswers, summary: Summary) -> DroppedAnswers:
    if any(len(counts) != len(summary.answers) for counts in stored.counts.values()):
        raise _damaged("Its counts of dropped rows do not fit its models.")
    return {key: np.array(counts, dtype=np.float64) for key, counts in stored.counts.items()}


def _restore(stored: StoredSummary) -> Summary:
    options = DEFAULT_OPTIONS.changed(
        metrics=stored.metrics,
        multioutput=stored.multioutput,
        output_names=stored.output_names,
        output_weights=stored.output_weights or None,
        by=stored.slicings,
    )
    n_outputs = len(stored.output_names)
    # In format 1, only a note can say whether the dropped rows lacked truth or prediction.
    n_answered = np.nan if stored.n_dropped else float(sum(stored.slices[0].n))
    summary = Summary(
        options=options,
        n_outputs=n_outputs,
        weighted=stored.weighted,
        n_dropped=stored.n_dropped,
        slices={part.by: _restore_slice(part, n_outputs) for part in stored.slices},
        answers=np.full(2, n_answered),  # the one model's count, and that of the truths
        levels=stored.levels,
        sampled=stored.sampled,
    )
    if not isinstance(stored, StoredSummaryWithBuckets):
        return summary
    summary = replace(
        summary,
        options=options.changed(confidence=stored.confidence, baseline=stored.baseline or None),
        answers=np.array(stored.answers, dtype=np.float64),
        clustered=stored.clustered,
        models={model.name: model.shared for model in stored.models},
    )
    if isinstance(stored, StoredSummaryWithTimelines):
        for part in stored.slices:
            timeline = _restore_timeline(part, stored.clock, summary)
            summary.slices[part.by] = summary.slices[part.by]._replace(timeline=timeline)
    return summary


def _restore_slice(part: StoredSlice, n_outputs: int) -> SummarySlice:
    n_buckets = 1
    cells: Integers = np.arange(len(part.keys))
    statistics = [part.statistics]
    if isinstance(part, StoredSliceWithBuckets):
        n_buckets = part.buckets
        cells = np.array(part.cells, np.int64)
        statistics += part.other_models
        group_of_cell = cells // n_buckets  # A cell's code is group × n_buckets + bucket.
        has_every_group = np.array_equal(np.unique(group_of_cell), range(len(part.keys)))
        is_ascending = (np.diff(cells) > 0).all()
        if not (is_ascending and has_every_group):
            raise _damaged("Its cells do not fit its keys.")

    models = _restore_moments(part, statistics, len(cells), n_outputs)
    return SummarySlice(part.keys, n_buckets, cells, models, part.dropped_keys)


def _restore_timeline(part: StoredSliceWithTimeline, clock: Clock, summary: Summary) -> Timeline:
    stored = part.timeline
    groups = np.array(stored.groups, np.int64)
    *models, errors = _restore_moments(
        stored, [*stored.models, stored.errors], len(groups), summary.n_outputs
    )
    reductions = reductions_of(summary.plan().measures)
    has_every_start = len(stored.starts) == len(groups) > 0
    is_in_order = has_every_start and (np.diff(groups) >= 0).all()
    has_every_group = np.array_equal(np.unique(groups), range(len(part.keys)))
    has_every_model = len(models) == 1 + len(part.other_models)
    has_its_sums = _holds(errors, ERROR_SUMS) and all(_holds(each, reductions) for each in models)
    if not (is_in_order and has_every_group and has_every_model and has_its_sums):
        raise _damaged("Its timeline does not fit its slice.")
    return Timeline(
        clock=clock,
        groups=groups,
        starts=np.array(stored.starts, np.float64),
        models=models,
        reductions=reductions,
        errors=Moments.unweighted(errors.values, errors.sizes),
    )


def _restore_moments(
    part: StoredSlice | StoredTimeline,
    statistics: Sequence[Mapping[str, list[list[float | None]]]],
    n_cells: int,
    n_outputs: int,
) -> list[Moments]:
    """A `Moments` for each entry of `statistics`. They share the sizes and weights of `part`.

    An entry has, by the key of each reduction, a list for each output with a number for each cell.
    """
    by_output = [lists for of_a_model in statistics for lists in of_a_model.values()]
    by_cell: list[Sized] = [part.n, part.weight, part.weight_exponent, *chain(*by_output)]
    have_every_cell = all(len(values) == n_cells for values in by_cell)
    have_every_output = all(len(lists) == n_outputs for lists in by_output)
    if not (have_every_cell and have_every_output):
        raise _damaged("Its lists differ in length.")

    sizes = np.array(part.n, dtype=np.int64)
    weights = np.array(part.weight, dtype=np.float64)
    exponents = np.array(part.weight_exponent, dtype=np.int32)
    models = []
    for of_a_model in statistics:
        values = {key: np.array(lists, dtype=np.float64) for key, lists in of_a_model.items()}
        models.append(Moments(values, sizes, weights, exponents))
    return models


def _holds(moments: Moments, reductions: Sequence[Reduction]) -> bool:
    return all(reduction.key in moments.values for reduction in reductions)


def _check_consistent(summary: Summary, stored: StoredSummary) -> None:
    first = stored.slices[0]
    opens_with_all_rows = first.by == WHOLE and first.keys in ([], [WHOLE])
    has_distinct_slices = len(summary.slices) == len(stored.slices)
    if not (opens_with_all_rows and has_distinct_slices and _slices_fit(summary)):
        raise _damaged("Its slices do not fit its metrics, its models or each other.")
    try:
        # Sorting the keys parses them, which fails if one does not fit its slicing.
        for by, part in summary.slices.items():
            summary.in_order(by, part.keys)
    except ValueError:
        raise _damaged("Its keys do not fit its slicings.") from None


def _slices_fit(summary: Summary) -> bool:
    n_models = len(summary.models) or 1
    baseline = summary.options.baseline
    if n_models > 1 and baseline not in summary.models:
        return False
    if n_models == 1 and (summary.models or baseline):
        return False
    needed = reductions_of(summary.plan().measures)
    for part in summary.slices.values():
        if len(part.models) != n_models or part.models[0].sizes.sum() != summary.n_rows:
            return False
        if not all(_holds(moments, needed) for moments in part.models):
            return False
    return len(summary.answers) == n_models + 1
