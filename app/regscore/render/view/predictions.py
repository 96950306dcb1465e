"""The table of the mean predictions beside the reference's."""

from regscore.core.rounding import Estimate, written_estimate
from regscore.render.row_sets import is_comparison
from regscore.render.view.cells import (
    name_column,
    number_column,
    size_column,
    which_rows_column,
    written_or_undefined,
)
from regscore.render.view.layout import Cell, Section, TextColumn, TextTable, left_out
from regscore.render.view.scoreboard import Scoreboard
from regscore.schemas.replies import PredictionShift

_HINT = "The mean prediction, with or without labels. A shift does not decide, but it shows early."


def section(board: Scoreboard) -> Section | None:
    """The means that moved. With no truths there are no scores, so every mean is shown."""
    if is_comparison(board.reply):
        return None
    shifts = board.reply.get("predictions", [])
    has_scores = board.all_rows.n > 0
    if has_scores:
        shifts = [each for each in shifts if each["moved"]]
    if not shifts:
        return None
    # All rows come before the groups, and what moved before what did not.
    shifts = sorted(shifts, key=lambda each: ("by" in each, not each["moved"]))
    shown = shifts[: board.list_length]

    columns = [which_rows_column(shown)]
    if "output" in shown[0]:
        columns.append(name_column("Output", [each["output"] for each in shown]))
    columns += [
        size_column(each["n"] for each in shown)._replace(heading="Predictions"),
        number_column("Mean", [written_or_undefined(each["mean"]) for each in shown]),
        number_column("Reference", [written_or_undefined(each["reference"]) for each in shown]),
        TextColumn("Difference", [_difference(each) for each in shown], is_number=True),
        TextColumn("Moved", [_moved(each) for each in shown]),
    ]
    table = TextTable(columns, left_out=left_out(shifts, len(shown), "group"))
    return Section("predictions", "Predictions beside the reference", hint=_HINT, tables=[table])


def _difference(shift: PredictionShift) -> Cell:
    return Cell(*written_estimate(Estimate(shift["difference"], shift["low"], shift["high"])))


def _moved(shift: PredictionShift) -> Cell:
    return Cell("yes", tone="caution") if shift["moved"] else Cell("no")
