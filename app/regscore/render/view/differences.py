"""The table of the challengers' differences from the baseline."""

from collections.abc import Sequence

from regscore.core.messages import Message
from regscore.core.rounding import exact_percent, written_estimate
from regscore.render.row_sets import RowSet, absolute_estimate
from regscore.render.view.cells import NOT_APPLICABLE, name_column, name_of, verdict_cell
from regscore.render.view.layout import (
    Cell,
    Section,
    TextColumn,
    TextTable,
    Whisker,
    left_out,
    whiskers,
)
from regscore.render.view.scoreboard import Scoreboard
from regscore.schemas.replies import Difference

# The table may be this many times as long as other lists: a challenger has a row for each metric.
_TIMES_AS_LONG = 3
_HINT = (
    "Each model's value less the baseline's; for a metric that is best at zero, of their sizes. A "
    "verdict of better or worse needs the whole interval on one side of zero, the upright line. "
    "The intervals hold for all challengers together."
)


def section(board: Scoreboard) -> Section | None:
    if board.comparison is None or not board.all_rows.comparisons:
        return None
    differences = [each for each in board.all_rows.comparisons if each["metric"] in board.metrics]
    # The worse ones come first, so that a list which is cut short keeps them.
    differences.sort(key=lambda difference: difference["verdict"] != "worse")
    shown = differences[: _TIMES_AS_LONG * board.list_length]

    # Metrics differ in their units, so each whisker has a scale of its own.
    marks = [whiskers([absolute_estimate(each)], reference=0)[0] for each in shown]
    columns = [
        name_column("Model", [each["model"] for each in shown]),
        TextColumn("Metric", [Cell(board.metrics[each["metric"]].title) for each in shown]),
        *difference_columns(board, [(board.all_rows, each) for each in shown], marks),
    ]
    table = TextTable(columns, left_out=left_out(differences, len(shown), "difference"))
    level = exact_percent(board.comparison["confidence"])
    title = Message("Differences from {}, with {} intervals", name_of(board.baseline), level)
    return Section("comparison", title, hint=_HINT, tables=[table])


def difference_columns(
    board: Scoreboard,
    entries: Sequence[tuple[RowSet, Difference]],
    marks: Sequence[Whisker | None],
) -> list[TextColumn]:
    """The columns that describe some differences. An entry is a set of rows and its difference."""
    differences = [difference for _, difference in entries]
    columns = [TextColumn("Verdict", [verdict_cell(each["verdict"]) for each in differences])]
    if any("within_margin" in each for each in differences):
        columns.append(TextColumn("Within margin", [_within_margin(each) for each in differences]))

    in_words = []
    absolute = []
    of_baseline = []
    of_model = []
    for row_set, difference in entries:
        metric = board.metrics[difference["metric"]]
        in_words.append(Cell(metric.difference_in_words(difference)))
        absolute.append(Cell(*written_estimate(absolute_estimate(difference))))
        # Variants that were compared within strata have other scores there than as served.
        if compared := difference.get("compared"):
            of_baseline.append(Cell(metric.written(compared["baseline"]), detail="as compared"))
            of_model.append(Cell(metric.written(compared["model"]), detail="as compared"))
        else:
            of_baseline.append(metric.cell(row_set.models[board.baseline]))
            of_model.append(metric.cell(row_set.models[difference["model"]]))
    return [
        *columns,
        TextColumn("Change", in_words),
        TextColumn("Difference", absolute, is_number=True, is_extra=True, whiskers=marks),
        TextColumn("Baseline's value", of_baseline, is_number=True, is_extra=True),
        TextColumn("Model's value", of_model, is_number=True, is_extra=True),
    ]


def _within_margin(difference: Difference) -> Cell:
    if difference["verdict"] == "undefined":  # "no" would read as a fault of the model
        return NOT_APPLICABLE
    if difference["within_margin"]:
        return Cell("yes", tone="good")
    if difference["beyond_margin"]:
        return Cell("no", tone="bad")
    return Cell("not proven", tone="caution")
