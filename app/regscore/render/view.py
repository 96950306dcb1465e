"""The one view behind the terminal, Markdown and the report. It holds the headline, the order and the words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from regscore.core.cancellation import check_cancelled
from regscore.core.messages import option
from regscore.core.phrases import counted, in_full, listed, quoted
from regscore.core.rounding import percent, written
from regscore.render import changes, diagnosis, tables
from regscore.render.layout import Cell, Section, Tone, View, left_out
from regscore.render.scoreboard import GroupEntry, Scoreboard
from regscore.render.tables import TONES, name_of
from regscore.schemas.replies import Action, Comparison, Scored, Scores, Segment
from regscore.service.decision.recommendation import OUTCOME_OF_ACTION

_TONES: dict[Action, Tone] = {"switch": "good", "wait": "caution", "keep": "neutral", "none": "bad"}
# The notes that put the headline in doubt.
_WARNINGS = {"doubtful_limit", "large_margin", "dominant_row", "possible_long_format", "stratified"}
_WARNINGS |= {"autocorrelated_errors", "persistent_errors", "repeated_rows", "these_times_only"}  # on the intervals
_WARNINGS |= {"harder_traffic", "not_in_reference"}  # on the reference
_MOST_WARNINGS = _MOST_WORST_GROUPS = 3
_NEAR_ZERO = 0.05  # of R²


def view_of(reply: Scored, most: int = 30) -> View:
    """`most` is the usual length at which a list is cut short."""
    board = Scoreboard(reply, most)
    notes = [note for note in reply.get("notes", []) if note["code"] != diagnosis.NOT_DIAGNOSED]
    first_of_each_kind = {note["code"]: note["message"] for note in reversed(notes) if note["code"] in _WARNINGS}
    warnings = [note["message"] for note in notes if note["message"] in first_of_each_kind.values()][:_MOST_WARNINGS]
    lists, decision, headline = board.label_lists(), reply.get("decision"), _headline(board)
    sections = [
        changes.section(board),
        _lines("weak-spots", "Where it is worst", list(_weak_spots(board, lists)), most),
        tables.differences(board),
        tables.other_metrics(board),
        tables.outputs(board),
        tables.groups(board, lists),
        tables.gates(board),
        _lines("undefined", "Undefined metrics", _undefined(board), 2 * most),
        _lines("notes", "Notes", [note["message"] for note in notes if note["message"] not in warnings], 2 * most),
    ]
    sections = [section for section in sections if section.lines or section.tables]
    if decision and headline:
        reasons = [reason["message"] for reason in decision["reasons"] if reason["message"] != headline.text]
        sections.append(_lines("decision", f"Decision: {decision['outcome']}", reasons, most))
    return View(
        headline=headline,
        findings=diagnosis.findings(board),
        remarks=list(_remarks(board, board.comparison)) if board.comparison else [*changes.where_and_since_when(board)],
        warnings=warnings,
        facts=list(_facts(reply)),
        scores=tables.leading_scores(board),
        readings=[*filter(None, _readings(board)), *diagnosis.coverage(board)],
        checked=diagnosis.what_was_checked(board),
        sections=sections,
    )


def _lines(name: str, title: str, lines: Sequence[str], most: int) -> Section:
    return Section(name, title, lines=lines[:most], left_out=left_out(lines, most, "line"))


def _headline(board: Scoreboard) -> Cell | None:
    """Scores alone, with no gate and no other model, call for nothing."""
    if board.comparison is not None:
        recommendation = board.comparison["recommendation"]
        is_rollback = recommendation["action"] == "keep" and board.whole.own_sizes
        return Cell(recommendation["message"], tone="bad" if is_rollback else _TONES[recommendation["action"]])
    decision = board.reply.get("decision")
    return None if decision is None else Cell(decision["reasons"][0]["message"], tone=TONES[decision["outcome"]])


def _remarks(board: Scoreboard, reply: Comparison) -> Iterator[str]:
    tied = [each["model"] for each in reply["ranking"] if each["tied_for_best"]]
    if "best" in reply and len(tied) > 1:
        yield f"By {board.main.title}, {listed(tied)} are tied for best."
    elif "best" in reply and len(reply["models"]) > 2:
        yield f"By {board.main.title}, {listed(tied)} is better than every other model."
    outcome = reply["decision"]["outcome"]
    if outcome != OUTCOME_OF_ACTION[reply["recommendation"]["action"]]:
        why = f"it covers every model. {reply['decision']['reasons'][0]['message']}"
        if outcome == "pass":
            why = "no model fails a gate or is shown to be worse."
        advice = f"Use {option('decide', 'recommendation')} to make it follow the recommendation."
        yield f"The decision is {outcome}, since {why} {advice}"


def _facts(reply: Scored) -> Iterator[Cell]:
    yield Cell(f"{counted(reply['n'], 'row')} scored")
    if reply["n_dropped"]:
        yield Cell(f"{counted(reply['n_dropped'], 'row')} dropped", tone="caution")
    if join := reply.get("join"):
        yield Cell(
            f"{join['matched']:,} matched by id ({percent(reply['match_rate'], digits=3)} of the predictions), "
            f"{counted(join['predictions_without_truth'], 'prediction')} without a truth, "
            f"{counted(join['truths_without_prediction'], 'truth')} without a prediction, "
            f"{counted(join['duplicates'], 'duplicate')}",
            tone="caution" if reply["match_rate"] < 1 else None,
        )
    for field, names in reply.get("columns", {}).items():
        yield Cell(f"{field}: {listed(names, in_full)}")
    if resampling := reply.get("resampling"):
        yield Cell(f"resampled by {resampling['unit'].replace('_', ' ')}: {resampling['n']:,} independent units")
    if reply.get("sequential"):
        yield Cell("sequential intervals, which hold however often the growing data is checked")


def _readings(board: Scoreboard) -> Iterator[str]:
    if board.comparison is not None:
        return
    yield diagnosis.against_baseline(board)
    # R² flatters a forecast, since the last value has a high one too, and says little where one row decides it.
    baseline = diagnosis.best_baseline(board)
    has_dominant_row = any(note["code"] == "dominant_row" for note in board.reply.get("notes", ()))
    if not has_dominant_row and (baseline is None or baseline["name"] in ("mean", "median")):
        yield _r2_in_words(board)


def _r2_in_words(board: Scoreboard) -> str:
    scores, mean = board.models[None], "always predicting the mean of the true values"
    r2 = next((each for each in board.metrics.values() if each.measure.name == "r2"), None)
    if r2 is None or (value := scores["metrics"][r2.label]) is None:
        return ""
    if value < 0:
        meaning = f"the model does {'slightly ' if value > -_NEAR_ZERO else ''}worse than {mean}"
    elif value < _NEAR_ZERO:
        meaning = f"the model does {'hardly' if value else 'no'} better than {mean}"
    elif value == 1:
        meaning = "the errors are zero, or vanish beside the spread of the true values"
    else:
        meaning = f"the model accounts for {percent(value)} of the variance in the true values"
    return f"R² is {r2.cell(scores).text}{', on average over the outputs' if 'outputs' in scores else ''}: {meaning}."


def _weak_spots(board: Scoreboard, lists: dict[str, list[GroupEntry]]) -> Iterator[str]:
    segments = board.reply.get("segments")
    if segments == []:
        yield "The search confirmed no weak segment."
    yield from (_segment_in_words(board, segment) for segment in segments or ())
    for by, entries in list(lists.items())[:_MOST_WORST_GROUPS]:
        if (n_groups := len({each.scope.key for each in entries})) > 1:
            yield f"Of the {n_groups:,} groups of {name_of(by)}, {_worst_group_in_words(board, entries[0])}."


def _segment_in_words(board: Scoreboard, segment: Segment) -> str:
    values = (each[board.main.label] for each in (segment["metrics"], segment.get("baseline", segment["rest"])))
    own, other = ("undefined" if value is None else written(value) for value in values)
    whose = f" of {quoted(segment['model'])}" if "model" in segment else ""
    against = "for the baseline" if whose else "elsewhere"
    where = in_full(segment["description"], longest=300)
    size = f"{counted(segment['n'], 'row')}, with {percent(segment['share_of_error'])} of the error"
    return f"Where {where}, {board.main.title}{whose} is {own}, against {other} {against}: {size}."


def _worst_group_in_words(board: Scoreboard, entry: GroupEntry) -> str:
    scope, main, check = entry.scope, board.main, entry.check
    group = f"{name_of(scope.key)} ({counted(scope.size_of(entry.model), 'row')})"
    worst = f"the worst is {group}" if entry.model is None else f"{quoted(entry.model)} does worst in {group}"
    if check is not None and not check["passed"]:
        verb = "fails" if check["outcome"] == "fail" else "is undecided on"
        return f"{worst}: it {verb} the gate {quoted(check['rule'])}, at {tables.observed_in_words(board, check)}"
    if entry.difference is not None:
        change, verdict = main.change(entry.difference).in_words(), entry.difference["verdict"]
        return f"{worst}: its {main.title} is {change} there, and the verdict is {verdict}"
    if scope.models[None]["metrics"][main.label] is None:
        return f"none has a value of {main.title}"
    own, overall = (main.cell(each.models[None]).text for each in (scope, board.whole))
    return f"{worst}: its {main.title} is {own}, against {overall} on all rows"


class _Place(NamedTuple):
    model: str | None
    noun: str = ""  # "output" or "group", or nothing for the overall scores
    by: str | None = None


def _undefined(board: Scoreboard) -> list[str]:
    """A line for each metric and cause. Of many outputs or groups with one cause, the first is the example."""
    check_cancelled()
    found: dict[tuple[_Place, str, str], list[tuple[str | None, str]]] = {}
    for place, name, scores in _all_scores(board):
        for label, reason in scores.get("undefined", {}).items():
            if label in board.metrics:
                found.setdefault((place, label, reason["code"]), []).append((name, reason["message"]))
    lines = []
    for (place, label, _), cases in found.items():
        name, message = cases[0]
        subject = board.metrics[label].title + ("" if place.model is None else f" of {quoted(place.model)}")
        if place.noun:
            subject += f" in {counted(len(cases), place.noun)}" + (f" of {name_of(place.by)}" if place.by else "")
            subject += f" ({'such as ' if cases[1:] else ''}{name_of(name)})"
        lines.append(f"{subject}: {message}")
    return lines


def _all_scores(board: Scoreboard) -> Iterator[tuple[_Place, str | None, Scores]]:
    """Each with the name of its output or group."""
    names = tables.output_names(board)
    for model, scores in board.models.items():
        yield _Place(model), None, scores
        yield from ((_Place(model, "output"), *pair) for pair in zip(names, scores.get("outputs", ()), strict=True))
    for scope in board.groups:
        yield from ((_Place(model, "group", scope.by), scope.key, each) for model, each in scope.models.items())
