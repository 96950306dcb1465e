"""Where a model is worst, in words: its weak segments, and the worst group of each label list."""

from collections.abc import Sequence
from itertools import islice

from regscore.core.messages import Message, Wording, sentences
from regscore.core.phrases import counted, listed, quoted
from regscore.render.view import segments
from regscore.render.view.cells import name_of
from regscore.render.view.gates import written_observation
from regscore.render.view.group_order import GroupEntry, GroupsByList, count_groups
from regscore.render.view.scoreboard import Scoreboard

_MOST_LABEL_LISTS = 3


def weak_spots(board: Scoreboard, label_lists: GroupsByList) -> list[Wording]:
    """In a comparison, the groups are those of the leading challenger. The table has the others."""
    lines = segments.in_words(board)
    for by, entries in islice(label_lists.items(), _MOST_LABEL_LISTS):
        own = [entry for entry in entries if entry.model == board.leading_challenger]
        n_groups = count_groups(own)
        if n_groups <= 1 or _is_as_it_always_was(own[0]):
            continue
        if board.comparison is None:
            finding = _worst_group(board, own[0])
        else:
            finding = _where_it_loses(board, own)
        sentence = Message("Of the {:,} groups of {}, {}.", n_groups, name_of(by), finding)
        lines.append(sentences(sentence, _on_small_groups(own)))
    return lines


def _is_as_it_always_was(entry: GroupEntry) -> bool:
    """Beside a reference, a group that is merely hard is no weak spot."""
    if entry.change is None:
        return False
    return entry.change["verdict"] != "worse" and not entry.breaks_a_gate


def _on_small_groups(entries: Sequence[GroupEntry]) -> Wording:
    """A sentence that names the groups too small to rank, since one may be a mistyped label."""
    small = [entry for entry in entries if entry.is_small and not entry.has_setback]
    if not small:
        return ""
    names = listed([entry.group.key or "" for entry in small], name_of)
    return Message("Too small to rank: {}.", names)


def _worst_group(board: Scoreboard, entry: GroupEntry) -> Wording:
    cause = _why_it_is_worst(board, entry)
    if cause is None:
        return f"none has a value of {board.main.title}"
    return Message("the worst is {}: {}", _name_and_size(entry), cause)


def _why_it_is_worst(board: Scoreboard, entry: GroupEntry) -> Wording | None:
    """A clause on the group's broken gate, or else its change or its score. None if it has none."""
    if entry.breaks_a_gate:
        return _broken_gate(board, entry)
    main = board.main
    if entry.change is not None:
        return f"since the reference, its {main.title} is {main.difference_in_words(entry.change)}"

    scores = entry.group.models[None]
    if scores["metrics"][main.label] is None:
        return None
    in_group = main.cell(scores).text
    on_all_rows = main.cell(board.models[None]).text
    return Message("its {} is {}, against {} on all rows", main.title, in_group, on_all_rows)


def _where_it_loses(board: Scoreboard, entries: Sequence[GroupEntry]) -> Wording:
    """A clause on where one challenger does worst. `entries` are its groups, the worst first."""
    worst = entries[0]
    model = quoted(worst.model or "")
    if worst.breaks_a_gate:
        cause = _broken_gate(board, worst)
        return Message("{} falls short in {}: {}", model, _name_and_size(worst), cause)

    baseline = quoted(board.baseline or "")
    if not worst.worse_on:
        return _no_sure_loss(board, entries, model, baseline)
    label = board.main.label if board.main.label in worst.worse_on else worst.worse_on[0]
    figure = _difference_in_words(board, worst, label)
    finding = Message("{} loses to {} in {}: {}", model, baseline, _name_and_size(worst), figure)
    if others := [entry.group.key or "" for entry in entries[1:] if entry.worse_on]:
        finding += Message(". It also loses in {}", listed(others, name_of))
    return finding


def _no_sure_loss(
    board: Scoreboard, entries: Sequence[GroupEntry], model: Message, baseline: Message
) -> Wording:
    """Names the worst group with an inconclusive verdict, or else the one with the least gain."""
    by_verdict: dict[str, list[GroupEntry]] = {}
    for entry in entries:
        if entry.difference is not None and not entry.is_small:
            by_verdict.setdefault(entry.difference["verdict"], []).append(entry)

    if "inconclusive" in by_verdict:
        template = "{} is not shown to lose to {} in any. It still may in {}: {}"
        weakest = by_verdict["inconclusive"][0]
    elif "better" in by_verdict:
        template = "{} loses to {} in none that has a verdict. It gains least in {}: {}"
        weakest = by_verdict["better"][0]
    else:
        return f"none has a verdict on {board.main.title}"
    figure = _difference_in_words(board, weakest, board.main.label)
    return Message(template, model, baseline, _name_and_size(weakest), figure)


def _difference_in_words(board: Scoreboard, entry: GroupEntry, label: str) -> str:
    metric = board.metrics[label]
    (difference,) = (
        each
        for each in entry.group.comparisons
        if each["model"] == entry.model and each["metric"] == label
    )
    return f"its {metric.title} is {metric.difference_in_words(difference)} there"


def _broken_gate(board: Scoreboard, entry: GroupEntry) -> Message:
    check = entry.check
    assert check is not None
    verb = "fails" if check["outcome"] == "fail" else "is undecided on"
    observed = written_observation(board, check)
    return Message("it {} the gate {}, at {}", verb, quoted(check["rule"]), observed)


def _name_and_size(entry: GroupEntry) -> Message:
    rows = counted(entry.group.size_of(entry.model), "row")
    return Message("{} ({})", name_of(entry.group.key), rows)
