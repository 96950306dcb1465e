"""The cells and columns that several tables have."""

from collections.abc import Iterable

from regscore.core.data.labels import MISSING_LABEL_IN_WORDS
from regscore.core.messages import Message, Wording
from regscore.core.phrases import in_full
from regscore.core.rounding import written
from regscore.render.view.layout import Cell, TextColumn, Tone
from regscore.render.view.scoreboard import ShownMetric
from regscore.schemas.replies import Change, GateCheck, Outcome, PredictionShift, Scores, Verdict

NOT_APPLICABLE = Cell("–")
MOST_MODELS_SIDE_BY_SIDE = 4
OUTCOME_TONES: dict[Outcome, Tone] = {"pass": "good", "undecided": "caution", "fail": "bad"}

_VERDICT_TONES: dict[Verdict, Tone] = {"better": "good", "worse": "bad"}


def name_of(text: str | None) -> Wording:
    """A user's name for a model, a group or the like. An empty one reads "(no label)"."""
    return in_full(text) if text else MISSING_LABEL_IN_WORDS


def written_or_undefined(value: float | None) -> str:
    return "undefined" if value is None else written(value)


def outcome_cell(outcome: Outcome) -> Cell:
    return Cell(outcome, tone=OUTCOME_TONES[outcome])


def verdict_cell(verdict: Verdict) -> Cell:
    return Cell(verdict, tone=_VERDICT_TONES.get(verdict, "neutral"))


def name_column(heading: str, names: Iterable[str | None]) -> TextColumn:
    return TextColumn(heading, [Cell(name_of(name)) for name in names])


def number_column(heading: str, texts: Iterable[str]) -> TextColumn:
    return TextColumn(heading, [Cell(text) for text in texts], is_number=True)


def metric_column(metric: ShownMetric, entries: Iterable[Scores]) -> TextColumn:
    return TextColumn(metric.title, [metric.cell(scores) for scores in entries], is_number=True)


def size_column(sizes: Iterable[int]) -> TextColumn:
    return number_column("Rows", [f"{size:,}" for size in sizes])


def which_rows_column(entries: Iterable[GateCheck | Change | PredictionShift]) -> TextColumn:
    """For each entry its group; or "all", if it has no `by` and so is of all rows."""
    cells = []
    for entry in entries:
        if "by" in entry:
            cells.append(Cell(Message("{}: {}", name_of(entry["by"]), name_of(entry["key"]))))
        else:
            cells.append(Cell("all"))
    return TextColumn("Rows", cells)
