"""What a view says before the scores: the headline, what qualifies it, and facts on the rows."""

from regscore.core.codes import DoubtCode, NoteCode
from regscore.core.messages import Message, Wording
from regscore.core.phrases import counted, in_full, listed
from regscore.core.rounding import percent
from regscore.render.view import segments
from regscore.render.view.cells import OUTCOME_TONES
from regscore.render.view.changes import where_it_got_worse
from regscore.render.view.layout import Cell, Tone
from regscore.render.view.plain_headline import headline_of_scores
from regscore.render.view.scoreboard import Scoreboard, message_of
from regscore.schemas.replies import Action, Comparison, JoinCounts, Scored

_ACTION_TONES: dict[Action, Tone] = {
    "switch": "good",
    "wait": "caution",
    "keep": "neutral",
    "none": "bad",
}
# The notes that put the headline in doubt.
_WARNING_CODES = {
    *DoubtCode,
    NoteCode.FILL_VALUES_DROPPED,
    NoteCode.DOMINANT_ROW,
    NoteCode.STRATIFIED,
    # On the intervals.
    NoteCode.PERSISTENT_ERRORS,
    NoteCode.THESE_TIMES_ONLY,
    # On sums.
    NoteCode.ROWS_SUMMED,
    # On the reference.
    NoteCode.HARDER_TRAFFIC,
    NoteCode.NOT_IN_REFERENCE,
    NoteCode.NO_TRUTH,
}
_MOST_WARNINGS = 3


def headline(board: Scoreboard) -> Cell:
    """A comparison's recommendation, a decision's gravest reason, or else a word on the scores."""
    if board.comparison is not None:
        recommendation = board.comparison["recommendation"]
        action = recommendation["action"]
        # Variants are being served, so to keep the baseline is to take a challenger down.
        is_rollback = action == "keep" and board.has_variants
        tone = "bad" if is_rollback else _ACTION_TONES[action]
        return Cell(message_of(recommendation), tone=tone)
    decision = board.reply.get("decision")
    if decision is None:
        return headline_of_scores(board)
    gravest_reason = decision["reasons"][0]
    return Cell(message_of(gravest_reason), tone=OUTCOME_TONES[decision["outcome"]])


def warnings(board: Scoreboard) -> list[Wording]:
    """The first note of each kind that puts the headline in doubt, for the first few kinds."""
    first_of_kind: dict[str, Wording] = {}
    for note in board.notes:
        if note["code"] in _WARNING_CODES:
            first_of_kind.setdefault(note["code"], message_of(note))
    messages = [message_of(note) for note in board.notes]
    return [message for message in messages if message in first_of_kind.values()][:_MOST_WARNINGS]


def remarks(board: Scoreboard) -> list[Wording]:
    found = [segments.weakest_in_brief(board), *where_it_got_worse(board)]
    if board.comparison is not None:
        found.append(_on_best_models(board.comparison, board.main.title))
    return [remark for remark in found if remark]


def _on_best_models(comparison: Comparison, metric_title: str) -> Wording:
    if "best" not in comparison:
        return ""
    best = [ranked["model"] for ranked in comparison["ranking"] if ranked["tied_for_best"]]
    if len(best) > 1:
        return Message("By {}, {} are tied for best.", metric_title, listed(best))
    if len(comparison["models"]) > 2:
        return Message("By {}, {} is better than every other model.", metric_title, listed(best))
    return ""


def facts(reply: Scored) -> list[Cell]:
    cells = [Cell(_what_was_scored(reply))]
    if reply["n_dropped"]:
        cells.append(Cell(f"{counted(reply['n_dropped'], 'row')} dropped", tone="caution"))
    if join := reply.get("join"):
        cells.append(_join_fact(join, reply["match_rate"]))
    for field, names in reply.get("columns", {}).items():
        cells.append(Cell(Message("{}: {}", field, listed(names, in_full))))
    resampling = reply.get("resampling")
    if resampling and resampling["unit"] != "row":
        unit = resampling["unit"].replace("_", " ")
        cells.append(Cell(f"resampled by {unit}: {resampling['n']:,} independent units"))
    if reply.get("sequential"):
        cells.append(
            Cell("sequential intervals, which hold however often the growing data is checked")
        )
    return cells


def _what_was_scored(reply: Scored) -> Wording:
    if "sums" not in reply:
        return f"{counted(reply['n'], 'row')} scored"
    sums = reply["sums"]
    n_sums = counted(reply["n"], "sum")
    return Message(
        "{} scored, of {} by {}", n_sums, counted(sums["rows"], "row"), in_full(sums["by"])
    )


def _join_fact(join: JoinCounts, match_rate: float) -> Cell:
    return Cell(
        f"{join['matched']:,} matched by id ({percent(match_rate, digits=3)} of the predictions), "
        f"{counted(join['predictions_without_truth'], 'prediction')} without a truth, "
        f"{counted(join['truths_without_prediction'], 'truth')} without a prediction, "
        f"{counted(join['duplicates'], 'duplicate')}",
        tone="caution" if match_rate < 1 else None,
    )
