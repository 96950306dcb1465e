"""Puts the parts of a view together."""

from collections.abc import Sequence

from regscore.core.codes import NoteCode
from regscore.core.messages import Wording
from regscore.render.view import (
    changes,
    diagnosis,
    differences,
    gates,
    groups,
    opening,
    outputs,
    predictions,
    scores,
)
from regscore.render.view.group_order import worst_groups_first
from regscore.render.view.layout import Cell, Section, View, left_out
from regscore.render.view.readings import readings
from regscore.render.view.scoreboard import Scoreboard, message_of
from regscore.render.view.undefined import undefined_metrics
from regscore.render.view.weak_spots import weak_spots
from regscore.schemas.replies import Scored


def view_of(reply: Scored, list_length: int = 30) -> View:
    """What people are shown of a reply. A list is usually cut short at `list_length`."""
    board = Scoreboard(reply, list_length)
    headline = opening.headline(board)
    warnings = opening.warnings(board)
    label_lists = worst_groups_first(board)
    sections = [
        changes.section(board),
        predictions.section(board),
        _bullets("weak-spots", "Where it is worst", weak_spots(board, label_lists), list_length),
        differences.section(board),
        scores.other_metrics(board),
        outputs.section(board),
        groups.section(board, label_lists),
        gates.section(board),
        _bullets("undefined", "Undefined metrics", undefined_metrics(board), 2 * list_length),
        _bullets("notes", "Notes", _other_notes(board, warnings), 2 * list_length),
        _decision(board, headline),
    ]
    # A remark or a reading may have become the headline, and is then not said again.
    return View(
        headline=headline,
        findings=diagnosis.findings(board),
        remarks=[remark for remark in opening.remarks(board) if remark != headline.text],
        warnings=warnings,
        facts=opening.facts(reply),
        scores=scores.leading_scores(board),
        readings=[reading for reading in readings(board) if reading != headline.text],
        checked=diagnosis.what_was_checked(board),
        sections=[section for section in sections if section is not None],
    )


def _bullets(name: str, title: str, lines: Sequence[Wording], most: int) -> Section | None:
    if not lines:
        return None
    return Section(name, title, lines=lines[:most], left_out=left_out(lines, most, "line"))


def _other_notes(board: Scoreboard, warnings: Sequence[Wording]) -> list[Wording]:
    """The notes that are shown neither as a warning nor with the diagnosis."""
    messages = [message_of(note) for note in board.notes if note["code"] != NoteCode.NOT_DIAGNOSED]
    return [message for message in messages if message not in warnings]


def _decision(board: Scoreboard, headline: Cell) -> Section | None:
    """The outcome, with the reasons that the headline has not given."""
    decision = board.reply.get("decision")
    if decision is None:
        return None
    messages = [message_of(reason) for reason in decision["reasons"]]
    reasons = [message for message in messages if message != headline.text]
    # A comparison's outcome is its recommendation, which the headline has given.
    title = "Reasons" if board.comparison else f"Decision: {decision['outcome']}"
    return Section(
        "decision",
        title,
        lines=reasons[: board.list_length],
        left_out=left_out(reasons, board.list_length, "line"),
    )
