"""What a view says of the search for weak segments.

In a comparison a segment names its `model`, and is set against the baseline on the same rows. In an
evaluation it is set against the other rows.
"""

from regscore.core.messages import Message, Wording
from regscore.core.phrases import counted, in_full, quoted
from regscore.core.rounding import percent, written
from regscore.render.view.scoreboard import Scoreboard, ShownMetric
from regscore.schemas.replies import Segment

_LONGEST_DESCRIPTION = 300
# A segment must be this many times as bad as the other rows for that ratio to be told.
_LEAST_MULTIPLE = 1.5


def in_words(board: Scoreboard) -> list[Wording]:
    """A line for each segment, or one to say that none was found. No line without a search."""
    segments = board.reply.get("segments")
    if segments is None:
        return []
    if not segments:
        return ["The search confirmed no weak segment."]
    return [_full_line(board.main, segment) for segment in segments]


def weakest_in_brief(board: Scoreboard) -> Wording:
    """A sentence for the opening. In a comparison it is on the leading challenger."""
    for segment in board.reply.get("segments", ()):
        if segment.get("model") == board.leading_challenger:
            return _brief_line(board, segment)
    return ""


def _full_line(metric: ShownMetric, segment: Segment) -> Message:
    subject: Wording = metric.title
    if "model" in segment:
        subject += Message(" of {}", quoted(segment["model"]))
    return Message(
        "Where {where}, {subject} is {scores}: {rows}, with {share} of the error.",
        where=_description(segment),
        subject=subject,
        scores=_both_scores(metric, segment),
        rows=counted(segment["n"], "row"),
        share=percent(segment["share_of_error"]),
    )


def _brief_line(board: Scoreboard, segment: Segment) -> Message:
    metric = board.main
    claim: Wording = f"The model is {_how_weak(metric, segment)}"
    if "model" in segment:
        claim = Message("{} loses to the baseline", quoted(segment["model"]))
    return Message(
        "{} where {}: its {} there is {}.",
        claim,
        _description(segment),
        metric.title,
        _both_scores(metric, segment),
    )


def _how_weak(metric: ShownMetric, segment: Segment) -> str:
    inside = segment["metrics"][metric.label]
    elsewhere = segment["rest"][metric.label]
    definition = metric.measure.metric
    is_an_error = definition.has_true_zero and definition.best == "lowest"
    if not (is_an_error and inside and elsewhere) or inside / elsewhere < _LEAST_MULTIPLE:
        return "weak"
    return f"{written(inside / elsewhere, digits=2)} times as bad"


def _both_scores(metric: ShownMetric, segment: Segment) -> str:
    own = metric.written(segment["metrics"][metric.label])
    if "model" in segment:
        of_baseline = metric.written(segment["baseline"][metric.label])
        return f"{own}, against {of_baseline} for the baseline"
    of_other_rows = metric.written(segment["rest"][metric.label])
    return f"{own}, against {of_other_rows} elsewhere"


def _description(segment: Segment) -> Message:
    return in_full(segment["description"], longest=_LONGEST_DESCRIPTION)
