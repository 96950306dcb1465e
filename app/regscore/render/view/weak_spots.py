"""Where a model is worst, in words: its weak segments, and the worst group of each label list."""

from itertools import islice

from regscore.core.messages import Message, Wording
from regscore.core.phrases import counted, in_full, quoted
from regscore.core.rounding import percent
from regscore.render.view.cells import name_of, written_or_undefined
from regscore.render.view.gates import written_observation
from regscore.render.view.group_order import GroupEntry, GroupsByList, count_groups
from regscore.render.view.scoreboard import Scoreboard, ShownMetric
from regscore.schemas.replies import Segment

_MOST_LABEL_LISTS = 3
_LONGEST_DESCRIPTION = 300


def weak_spots(board: Scoreboard, label_lists: GroupsByList) -> list[Wording]:
    lines: list[Wording] = []
    segments = board.reply.get("segments")  # None unless they were searched for
    if segments:
        lines += [_segment_in_words(board.main, segment) for segment in segments]
    elif segments is not None:
        lines.append("The search confirmed no weak segment.")

    for by, entries in islice(label_lists.items(), _MOST_LABEL_LISTS):
        n_groups = count_groups(entries)
        if n_groups > 1 and not _is_as_it_always_was(entries[0]):
            worst = _worst_group_in_words(board, entries[0])
            lines.append(Message("Of the {:,} groups of {}, {}.", n_groups, name_of(by), worst))
    return lines


def _is_as_it_always_was(entry: GroupEntry) -> bool:
    """Beside a reference, a group that is merely hard is no weak spot."""
    breaks_a_gate = entry.check is not None and not entry.check["passed"]
    return entry.change is not None and entry.change["verdict"] != "worse" and not breaks_a_gate


def _segment_in_words(metric: ShownMetric, segment: Segment) -> Message:
    subject: Wording = metric.title
    if "model" in segment:
        subject += Message(" of {}", quoted(segment["model"]))
        other = f"{written_or_undefined(segment['baseline'][metric.label])} for the baseline"
    else:
        other = f"{written_or_undefined(segment['rest'][metric.label])} elsewhere"
    return Message(
        "Where {where}, {subject} is {score}, against {other}: {rows}, with {share} of the error.",
        where=in_full(segment["description"], longest=_LONGEST_DESCRIPTION),
        subject=subject,
        score=written_or_undefined(segment["metrics"][metric.label]),
        other=other,
        rows=counted(segment["n"], "row"),
        share=percent(segment["share_of_error"]),
    )


def _worst_group_in_words(board: Scoreboard, entry: GroupEntry) -> Wording:
    cause = _why_it_is_worst(board, entry)
    if cause is None:
        return f"none has a value of {board.main.title}"
    rows = counted(entry.group.size_of(entry.model), "row")
    group = Message("{} ({})", name_of(entry.group.key), rows)
    if entry.model is None:
        return Message("the worst is {}: {}", group, cause)
    return Message("{} does worst in {}: {}", quoted(entry.model), group, cause)


def _why_it_is_worst(board: Scoreboard, entry: GroupEntry) -> Wording | None:
    """By a gate, a difference or a score. None if it has none of them."""
    check = entry.check
    if check is not None and not check["passed"]:
        verb = "fails" if check["outcome"] == "fail" else "is undecided on"
        observed = written_observation(board, check)
        return Message("it {} the gate {}, at {}", verb, quoted(check["rule"]), observed)

    main = board.main
    if entry.change is not None:
        return f"since the reference, its {main.title} is {main.difference_in_words(entry.change)}"
    if entry.difference is not None:
        change = main.difference_in_words(entry.difference)
        verdict = entry.difference["verdict"]
        return f"its {main.title} is {change} there, and the verdict is {verdict}"

    scores = entry.group.models[None]
    if scores["metrics"][main.label] is None:
        return None
    in_group = main.cell(scores).text
    on_all_rows = main.cell(board.models[None]).text
    return Message("its {} is {}, against {} on all rows", main.title, in_group, on_all_rows)
