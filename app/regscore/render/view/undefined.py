"""Which metrics have no value, and why."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from regscore.core.cancellation import check_cancelled
from regscore.core.messages import Message, Wording
from regscore.core.phrases import counted, quoted
from regscore.render.view.cells import name_of
from regscore.render.view.outputs import output_names
from regscore.render.view.scoreboard import Scoreboard, message_of
from regscore.schemas.replies import Scores


class _Place(NamedTuple):
    """Scores that share a line: a model's on all rows, in its outputs, or in one list's groups."""

    model: str | None
    noun: Literal["output", "group"] | None = None
    by: str | None = None


class _Case(NamedTuple):
    name: str | None  # of the output or the group
    message: Wording


def undefined_metrics(board: Scoreboard) -> list[Wording]:
    """A line for each metric and cause. Of many outputs or groups, the first is the example."""
    check_cancelled()
    if "changes" in board.reply and not board.all_rows.n:  # no truths yet, as the headline says
        return []
    by_cause: dict[tuple[_Place, str, str], list[_Case]] = {}
    for place, name, scores in _all_scores(board):
        for label, reason in scores.get("undefined", {}).items():
            if label in board.metrics:
                cases = by_cause.setdefault((place, label, reason["code"]), [])
                cases.append(_Case(name, message_of(reason)))
    return [
        _line(board.metrics[label].title, place, cases)
        for (place, label, _), cases in by_cause.items()
    ]


def _all_scores(board: Scoreboard) -> Iterator[tuple[_Place, str | None, Scores]]:
    """Every set of scores, after its place and the name of its output or group."""
    names = output_names(board)
    for model, overall in board.models.items():
        yield _Place(model), None, overall
        for name, of_output in zip(names, overall.get("outputs", ()), strict=True):
            yield _Place(model, "output"), name, of_output
    for group in board.groups:
        for model, of_group in group.models.items():
            yield _Place(model, "group", group.by), group.key, of_group


def _line(metric_title: str, place: _Place, cases: Sequence[_Case]) -> Message:
    """Such as "R² of 'new' in 2 groups of region (such as north): …"."""
    example = cases[0]
    subject: Wording = metric_title
    if place.model is not None:
        subject += Message(" of {}", quoted(place.model))
    if place.noun is not None:
        subject += f" in {counted(len(cases), place.noun)}"
        if place.by:
            subject += Message(" of {}", name_of(place.by))
        such_as = "such as " if len(cases) > 1 else ""
        subject += Message(" ({}{})", such_as, name_of(example.name))
    return Message("{}: {}", subject, example.message)
