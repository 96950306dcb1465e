"""Summaries as the JSON that callers store: written by summarize, and read by merge."""

import hashlib
import json
from collections.abc import Sized
from dataclasses import replace
from itertools import islice
from typing import Any, cast

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import route, spell
from regscore.core.phrases import shortened
from regscore.core.statistics.moments import Moments
from regscore.schemas.limits import Limits
from regscore.schemas.options import DEFAULT_OPTIONS
from regscore.schemas.replies import JoinCounts
from regscore.schemas.summary import (
    STORED_FORMATS,
    StoredJoin,
    StoredSlice,
    StoredSliceWithBuckets,
    StoredSummary,
    StoredSummaryWithBuckets,
)
from regscore.schemas.validation import validate
from regscore.service.slices import WHOLE
from regscore.service.summaries.summary import Summary, SummarySlice, reductions_of

_MOST_CELLS_AT_ONCE = 2_000


def write_summary(summary: Summary) -> dict[str, Any]:
    # Adding zero turns -0 into 0, as JSON.stringify would after the checksum was taken.
    content: dict[str, Any] = {
        "format": 2 if summary.options.confidence else 1,
        "metrics": list(summary.options.metrics),
        "multioutput": summary.options.multioutput,
        "output_names": list(summary.plan().output_names),
        "output_weights": [weight + 0.0 for weight in summary.options.output_weights or ()],
        **({"levels": list(summary.levels)} if summary.levels else {}),
        **({"sampled": True} if summary.sampled else {}),
        **({"slicings": list(summary.options.by)} if summary.options.by else {}),
        "weighted": summary.weighted,
        "n_dropped": summary.n_dropped,
        "slices": [_written_slice(by, part) for by, part in summary.slices.items()],
    }
    if summary.options.confidence:
        content |= {
            "confidence": summary.options.confidence,
            "clustered": summary.clustered,
            "models": [
                {"name": name, "shared": list(shared)} for name, shared in summary.models.items()
            ],
            "baseline": summary.options.baseline or "",
            "answers": summary.answers.astype(int).tolist(),
        }
    notes: list[dict[str, Any]] = [
        {"code": str(code), "message": spell(message)} for code, message in summary.notes
    ]
    if summary.join:  # in a note, so that earlier releases read the summary too
        message = ", ".join(f"{name}: {count}" for name, count in summary.join.items())
        notes.append({"code": "join", "message": message, "counts": summary.join})
    return {**content, "checksum": _checksum(content), **({"notes": notes} if notes else {})}


def _written_slice(by: str, part: SummarySlice) -> dict[str, Any]:
    first, *others = (
        {key: nullable(values + 0.0) for key, values in each.values.items()} for each in part.models
    )
    cells = {"buckets": part.n_buckets, "cells": part.cells.tolist(), "other_models": others}
    return {
        "by": by,
        "keys": list(part.keys),
        "dropped_keys": list(part.dropped_keys),
        "n": part.models[0].sizes.tolist(),
        "weight": part.models[0].total_weight.tolist(),
        "weight_exponent": part.models[0].weight_exponent.tolist(),
        "statistics": first,
        **(cells if part.n_buckets > 1 else {}),
    }


def read_summary(
    document: dict[str, Any], index: int, limits: Limits, field: str = "summaries"
) -> Summary:
    check_cancelled()
    version = document.get("format")
    if version is None:
        of_summarize = f"Send what {route('summarize')} gave, unchanged."
        hint = "Send its `summary` alone." if "summary" in document else of_summarize
        detail = f"{field}[{index}] is not a summary: it has no format. {hint}"
        raise InputError(ErrorCode.DAMAGED_SUMMARY, detail, field, index)
    if version not in (1, 2):
        detail = f"{field}[{index}] has format {shortened(repr(version))}, and this release reads formats 1 and 2."
        raise InputError(
            ErrorCode.UNKNOWN_SUMMARY_FORMAT,
            f"{detail} A newer regscore may read it.",
            field,
            index,
        )
    try:
        stored = validate(
            STORED_FORMATS[version],
            {name: value for name, value in document.items() if name != "notes"},
        )
        if stored.checksum != _checksum(
            stored.model_dump(exclude={"checksum"}, exclude_unset=True)
        ):
            raise InputError(ErrorCode.DAMAGED_SUMMARY, "Its checksum does not match its content.")
        counts = find_note(document, "join").get("counts")
        join = (
            None if counts is None else cast(JoinCounts, validate(StoredJoin, counts).model_dump())
        )
        summary = replace(_restore(stored), join=join)
    except InputError as fault:
        detail = f"{field}[{index}] is damaged. {fault.message} Store summaries unchanged, with every digit."
        raise InputError(ErrorCode.DAMAGED_SUMMARY, detail, field, index) from None
    limits.enforce(
        "max_outputs", summary.n_outputs, "outputs", "Summarize fewer outputs at a time.", field
    )
    return summary


def find_note(document: dict[str, Any], code: str) -> dict[str, Any]:
    """Empty if there is none. The checksum does not cover the notes, so they may be anything."""
    notes = document["notes"] if isinstance(document.get("notes"), list) else []
    return next((note for note in notes if isinstance(note, dict) and note.get("code") == code), {})


def _checksum(content: dict[str, Any]) -> str:
    encoder = json.JSONEncoder(sort_keys=True, separators=(",", ":"))
    # `encode` is quicker, but holds the interpreter's lock throughout: for a second, with 100,000 groups.
    is_long = sum(len(part["n"]) for part in content["slices"]) * len(content["output_names"]) > _MOST_CELLS_AT_ONCE
    pieces = encoder.iterencode(content) if is_long else iter([encoder.encode(content)])
    digest = hashlib.sha256()
    while text := "".join(islice(pieces, 10_000)):
        check_cancelled()
        digest.update(text.encode())
    return digest.hexdigest()[:16]


def _restore(stored: StoredSummary) -> Summary:
    options = DEFAULT_OPTIONS.changed(
        metrics=stored.metrics,
        multioutput=stored.multioutput,
        output_names=stored.output_names,
        output_weights=stored.output_weights or None,
        by=stored.slicings,
    )
    n_outputs = len(stored.output_names)
    slices = {part.by: _restore_slice(part, n_outputs) for part in stored.slices}
    summary = Summary(
        options=options,
        n_outputs=n_outputs,
        weighted=stored.weighted,
        n_dropped=stored.n_dropped,
        slices=slices,
        answers=np.full(2, np.nan if stored.n_dropped else float(sum(stored.slices[0].n))),
        levels=stored.levels,
        sampled=stored.sampled,
    )
    if isinstance(stored, StoredSummaryWithBuckets):
        summary = replace(
            summary,
            options=options.changed(confidence=stored.confidence, baseline=stored.baseline or None),
            answers=np.array(stored.answers, dtype=np.float64),
            clustered=stored.clustered,
            models={model.name: model.shared for model in stored.models},
        )
    _check_consistent(summary, stored)
    return summary


def _check_consistent(summary: Summary, stored: StoredSummary) -> None:
    needed = {reduction.key for reduction in reductions_of(summary.plan().measures)}
    parts, baseline, n_models = (
        summary.slices.values(),
        summary.options.baseline,
        len(summary.models) or 1,
    )
    if not (
        stored.slices[0].by == WHOLE
        and stored.slices[0].keys in ([], [WHOLE])
        and len(parts) == len(stored.slices)
        and (baseline in summary.models if n_models > 1 else not (summary.models or baseline))
        and len(summary.answers) == n_models + 1
        and all(
            len(part.models) == n_models and part.models[0].sizes.sum() == summary.n_rows
            for part in parts
        )
        and all(needed <= moments.values.keys() for part in parts for moments in part.models)
    ):
        raise InputError(
            ErrorCode.DAMAGED_SUMMARY,
            "Its slices do not fit its metrics, its models or each other.",
        )
    try:
        for by, part in summary.slices.items():
            summary.order_of(by)(part.keys)
    except ValueError:
        raise InputError(ErrorCode.DAMAGED_SUMMARY, "Its keys do not fit its slicings.") from None


def _restore_slice(part: StoredSlice, n_outputs: int) -> SummarySlice:
    n_buckets, cells, statistics = 1, np.arange(len(part.keys)), [part.statistics]
    if isinstance(part, StoredSliceWithBuckets):
        n_buckets, cells = part.buckets, np.array(part.cells, np.int64)
        statistics += part.other_models
        if (np.diff(cells) <= 0).any() or np.unique(cells // n_buckets).tolist() != list(
            range(len(part.keys))
        ):
            raise InputError(ErrorCode.DAMAGED_SUMMARY, "Its cells do not fit its keys.")
    by_output = [rows for of_model in statistics for rows in of_model.values()]
    lists: list[Sized] = [
        part.n,
        part.weight,
        part.weight_exponent,
        *(row for rows in by_output for row in rows),
    ]
    if any(len(each) != len(cells) for each in lists) or any(
        len(rows) != n_outputs for rows in by_output
    ):
        raise InputError(ErrorCode.DAMAGED_SUMMARY, "Its lists differ in length.")
    sizes, exponents = (
        np.array(part.n, dtype=np.int64),
        np.array(part.weight_exponent, dtype=np.int32),
    )
    weights = np.array(part.weight, dtype=np.float64)
    models = [
        Moments(
            {key: np.array(rows, dtype=np.float64) for key, rows in of_model.items()},
            sizes,
            weights,
            exponents,
        )
        for of_model in statistics
    ]
    return SummarySlice(part.keys, n_buckets, cells, models, part.dropped_keys)
