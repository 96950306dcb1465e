"""The headline of a reply with no gate, reference or second model, and so with no decision."""

from regscore.core.messages import Message
from regscore.core.phrases import counted
from regscore.render.view import expected, segments
from regscore.render.view.layout import Cell
from regscore.render.view.scoreboard import Scoreboard


def headline_of_scores(board: Scoreboard) -> Cell:
    """The first that applies of: faults, a weak segment, the errors to expect, the main score."""
    scores = board.models[None]
    main_score = Message("The model's {} is {}", board.main.title, board.main.cell(scores).text)
    n_faults = len(scores["diagnosis"]["findings"]) if "diagnosis" in scores else 0
    if n_faults:
        text = Message("{}, and the diagnosis found {}.", main_score, counted(n_faults, "fault"))
        return Cell(text, tone="caution")
    if weakest := segments.weakest_in_brief(board):
        return Cell(weakest, tone="caution")
    return Cell(expected.in_words(board) or main_score + ".", tone="neutral")
