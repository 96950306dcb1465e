"""The table of a model's several outputs."""

from itertools import product

from regscore.render.view.cells import MOST_MODELS_SIDE_BY_SIDE, metric_column, name_column, name_of
from regscore.render.view.layout import Cell, Section, TextColumn, TextTable, left_out
from regscore.render.view.scoreboard import Scoreboard

_HINT = (
    "The worst first, by R², which has no unit. Every other score on this page is their average."
)


def output_names(board: Scoreboard) -> list[str]:
    """The name of each output; none if there is only one.

    If the caller gave no names, the reply has "0", "1" and so on, and the columns' names are taken.
    """
    names = [output["name"] for output in board.models[board.baseline].get("outputs", ())]
    columns = board.reply.get("columns", {}).get("y_true", [])
    are_unnamed = names == [str(position) for position in range(len(names))]
    if are_unnamed and len(columns) == len(names):
        return columns
    return names


def worst_outputs_first(board: Scoreboard) -> list[int]:
    """The outputs' positions, by the baseline's R², or by the main metric if there is no R².

    R² is preferred since outputs may each have a unit of their own.
    """
    metric = board.r2 or board.main
    scores = board.models[board.baseline].get("outputs", [])
    return sorted(range(len(scores)), key=lambda output: metric.worst_first(scores[output]))


def section(board: Scoreboard) -> Section | None:
    outputs = worst_outputs_first(board)
    if not outputs:
        return None
    names = output_names(board)
    models = board.best_first[:MOST_MODELS_SIDE_BY_SIDE]
    shown = list(product(outputs[: board.list_length], models))

    titles = []
    scores = []
    for output, model in shown:
        entry = board.models[model]["outputs"][output]
        # Notes know an output by its position, unless the caller named it.
        position = "" if names[output] == entry["name"] else f"output {output}"
        titles.append(Cell(name_of(names[output]), detail=position))
        scores.append(entry)

    columns = [TextColumn("Output", titles)]
    if board.comparison:
        columns.append(name_column("Model", [model for _, model in shown]))
    columns += [metric_column(metric, scores) for metric in board.leading]
    more = left_out(outputs, board.list_length, "output")
    more += left_out(board.models, len(models), "model")
    more += left_out(board.others, n_shown=0, noun="metric")
    return Section("outputs", "Outputs", hint=_HINT, tables=[TextTable(columns, left_out=more)])
