"""A summary as the JSON that callers store. docs/summary-format.md lays it out.

Zero is added to each number, which turns -0 into 0. JSON.stringify would do so later, and break the
checksum.
"""

from typing import Any

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.messages import spell
from regscore.core.phrases import counted
from regscore.core.statistics.moments import Moments
from regscore.core.statistics.timeline import Timeline
from regscore.service.slices import WHOLE
from regscore.service.summaries.checksum import checksum_of
from regscore.service.summaries.dropped_answers import DroppedAnswers
from regscore.service.summaries.summary import Summary, SummarySlice


def write_summary(summary: Summary) -> dict[str, Any]:
    """The document, in the lowest format that can hold the summary.

    Format 2 adds the buckets for intervals to format 1, and format 3 adds the timelines.
    """
    content = _content(summary)
    if summary.options.confidence:
        content |= _for_intervals(summary)
    if timeline := summary.slices[WHOLE].timeline:
        content |= {"format": 3, "clock": timeline.clock}
    document = content | {"checksum": checksum_of(content)}
    if notes := _notes(summary):
        document["notes"] = notes
    return document


def _content(summary: Summary) -> dict[str, Any]:
    options = summary.options
    content: dict[str, Any] = {
        "format": 2 if options.confidence else 1,
        "metrics": list(options.metrics),
        "multioutput": options.multioutput,
        "output_names": list(summary.plan().output_names),
        "output_weights": [weight + 0.0 for weight in options.output_weights or ()],
    }
    if summary.levels:
        content["levels"] = list(summary.levels)
    if summary.sampled:
        content["sampled"] = True
    if options.by:
        content["slicings"] = list(options.by)
    return content | {
        "weighted": summary.weighted,
        "n_dropped": summary.n_dropped,
        "slices": [_slice(by, part) for by, part in summary.slices.items()],
    }


def _for_intervals(summary: Summary) -> dict[str, object]:
    return {
        "confidence": summary.options.confidence,
        "clustered": summary.clustered,
        "models": [{"name": name, "shared": list(each)} for name, each in summary.models.items()],
        "baseline": summary.options.baseline or "",
        "answers": summary.answers.astype(int).tolist(),
    }


def _slice(by: str, part: SummarySlice) -> dict[str, object]:
    first, *others = part.models
    written: dict[str, object] = {
        "by": by,
        "keys": list(part.keys),
        "dropped_keys": list(part.dropped_keys),
        **_weights(first),
        "statistics": _statistics(first),
    }
    if part.n_buckets > 1:
        written["buckets"] = part.n_buckets
        written["cells"] = part.cells.tolist()
        written["other_models"] = [_statistics(moments) for moments in others]
    if part.timeline:
        written["timeline"] = _timeline(part.timeline)
    return written


def _timeline(timeline: Timeline) -> dict[str, object]:
    return {
        "groups": timeline.groups.tolist(),
        "starts": (timeline.starts + 0.0).tolist(),
        **_weights(timeline.models[0]),
        "models": [_statistics(moments) for moments in timeline.models],
        "errors": _statistics(timeline.errors),
    }


def _weights(moments: Moments) -> dict[str, object]:
    return {
        "n": moments.sizes.tolist(),
        "weight": moments.total_weight.tolist(),
        "weight_exponent": moments.weight_exponent.tolist(),
    }


def _statistics(moments: Moments) -> dict[str, object]:
    return {key: nullable(values + 0.0) for key, values in moments.values.items()}


def _notes(summary: Summary) -> list[dict[str, object]]:
    """The notes for people, and those in which a merge finds cautions and counts."""
    notes: list[dict[str, object]] = [
        {"code": str(code), "message": spell(message)} for code, message in summary.notes
    ]
    for caution in summary.cautions:
        note = {"code": str(caution.code), "message": spell(caution.message)}
        notes.append({**note, "model": caution.model, "rows": caution.n_rows})
    is_format_1 = not summary.options.confidence  # It has no field for the answers.
    if summary.n_dropped and is_format_1 and np.isfinite(summary.answers).all():
        answered, with_truth = summary.answers.astype(int).tolist()
        message = f"{answered} of the {with_truth} rows with a truth have a prediction."
        notes.append({"code": "answers", "message": message, "counts": [answered, with_truth]})
    for by, of_groups in summary.dropped_answers.items():
        if of_groups:
            notes.append(_note_on_dropped_answers(by, of_groups))
    if summary.join:
        message = ", ".join(f"{name}: {count}" for name, count in summary.join.items())
        notes.append({"code": "join", "message": message, "counts": summary.join})
    return notes


def _note_on_dropped_answers(by: str, of_groups: DroppedAnswers) -> dict[str, object]:
    return {
        "code": "dropped_answers",
        "message": f"Rows with a truth were dropped in {counted(len(of_groups), 'group')}.",
        "by": by,
        "counts": {key: counts.astype(int).tolist() for key, counts in of_groups.items()},
    }
