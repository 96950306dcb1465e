"""What the scores mean, in a few sentences."""

from regscore.core.codes import NoteCode
from regscore.core.messages import Wording, spell
from regscore.core.rounding import percent
from regscore.render.view import expected
from regscore.render.view.baselines import (
    against_best_baseline,
    best_baseline,
    what_the_baseline_knows,
)
from regscore.render.view.diagnosis import coverage_in_words
from regscore.render.view.scoreboard import Scoreboard
from regscore.service.diagnosis.baselines import CONSTANT_BASELINES

_R2_NEAR_ZERO = 0.05
_THE_MEAN = "always predicting the mean of the true values"


def readings(board: Scoreboard) -> list[Wording]:
    found = [
        expected.in_words(board),
        *expected.middle_ranges(board),
        against_best_baseline(board),
        what_the_baseline_knows(board),
    ]
    if board.comparison is None and not _r2_would_mislead(board):
        found.append(_r2_in_words(board))
    found += coverage_in_words(board)
    return [reading for reading in found if reading]


def _r2_would_mislead(board: Scoreboard) -> bool:
    if any(note["code"] == NoteCode.DOMINANT_ROW for note in board.notes):
        return True
    # R² flatters a forecast, since the last value has a high one too.
    baseline = best_baseline(board)
    return baseline is not None and baseline["name"] not in CONSTANT_BASELINES


def _r2_in_words(board: Scoreboard) -> str:
    r2 = board.r2
    if r2 is None:
        return ""
    scores = board.models[None]
    value = scores["metrics"][r2.label]
    if value is None:
        return ""
    figure = spell(r2.cell(scores).text)
    if "outputs" in scores:
        figure += ", on average over the outputs"
    return f"R² is {figure}: {_meaning_of_r2(value)}."


def _meaning_of_r2(r2: float) -> str:
    if r2 <= -_R2_NEAR_ZERO:
        return f"the model does worse than {_THE_MEAN}"
    if r2 < 0:
        return f"the model does slightly worse than {_THE_MEAN}"
    if r2 == 0:
        return f"the model does no better than {_THE_MEAN}"
    if r2 < _R2_NEAR_ZERO:
        return f"the model does hardly better than {_THE_MEAN}"
    if r2 == 1:
        return "the errors are zero, or vanish beside the spread of the true values"
    return f"the model accounts for {percent(r2)} of the variance in the true values"
