"""The tables of the scores on all rows.

`board.baseline` is the model that a comparison starts from. A `Baseline` is another thing: a
prediction that needs no model, such as the mean. It has an `n` only if it cannot predict all rows.
"""

from collections.abc import Sequence

from regscore.core.messages import Wording
from regscore.core.phrases import counted
from regscore.core.rounding import percent
from regscore.render.view.baselines import BASELINE_TITLES, best_baseline, scores_on_same_rows
from regscore.render.view.cells import (
    MOST_MODELS_SIDE_BY_SIDE,
    NOT_APPLICABLE,
    metric_column,
    name_of,
    number_column,
    outcome_cell,
    size_column,
)
from regscore.render.view.changes import reference_column
from regscore.render.view.layout import Cell, Section, TextColumn, TextTable, left_out
from regscore.render.view.scoreboard import Scoreboard, ShownMetric
from regscore.schemas.replies import Baseline, Comparison, ModelScores, RankedModel

_TIMES_AS_LONG = 5  # A list of metrics may be this many times as long as other lists.


def leading_scores(board: Scoreboard) -> TextTable:
    """A row for each metric of one model, or for each model of a comparison."""
    if board.comparison is None:
        return _row_for_each_metric(board, board.leading, best_baseline(board))
    return _row_for_each_model(board, board.comparison)


def other_metrics(board: Scoreboard) -> Section | None:
    if not board.others:
        return None
    return Section("metrics", "Other metrics", tables=[_row_for_each_metric(board, board.others)])


def _row_for_each_metric(
    board: Scoreboard, metrics: Sequence[ShownMetric], baseline: Baseline | None = None
) -> TextTable:
    shown = metrics[: _TIMES_AS_LONG * board.list_length]
    names = board.best_first[:MOST_MODELS_SIDE_BY_SIDE]
    columns = [TextColumn("Metric", [Cell(metric.title) for metric in shown])]
    for name in names:
        heading = "Value" if name is None else name_of(name)
        cells = [metric.cell(board.models[name]) for metric in shown]
        columns.append(TextColumn(heading, cells, is_number=True))
    if of_reference := reference_column(board, shown):
        columns += of_reference
    elif baseline is not None:
        columns += _columns_of_baseline(board, shown, baseline)
    definitions = [metric.measure.metric for metric in shown]
    cells = [Cell(definition.title, detail=definition.reading) for definition in definitions]
    columns.append(TextColumn("How to read it", cells, is_extra=True))

    more_metrics = left_out(metrics, len(shown), "metric")
    more_models = left_out(board.best_first, len(names), "model")
    return TextTable(columns, left_out=more_metrics + more_models)


def _columns_of_baseline(
    board: Scoreboard, metrics: Sequence[ShownMetric], baseline: Baseline
) -> list[TextColumn]:
    """The baseline's column; and, if it cannot predict all rows, the model's on the same rows."""
    title = BASELINE_TITLES[baseline["name"]].capitalize()
    cells = [_baseline_cell(metric, baseline) for metric in metrics]
    if "n" not in baseline:
        return [TextColumn(title, cells, is_number=True)]
    same_rows = scores_on_same_rows(board, None, baseline)
    of_model = [
        metric.cell(same_rows) if metric.label in same_rows["metrics"] else NOT_APPLICABLE
        for metric in metrics
    ]
    return [
        TextColumn(f"{title}, on {counted(baseline['n'], 'row')}", cells, is_number=True),
        TextColumn("The model, on those", of_model, is_number=True),
    ]


def _row_for_each_model(board: Scoreboard, comparison: Comparison) -> TextTable:
    """The models from the best. The baseline model is shown however low it ranks."""
    ranking = [
        ranked
        for rank, ranked in enumerate(comparison["ranking"])
        if rank < board.list_length or ranked["model"] == board.baseline
    ]
    by_name = {model["name"]: model for model in comparison["models"]}
    names = [ranked["model"] for ranked in ranking]
    models = [by_name[name] for name in names]

    columns = [
        TextColumn("Model", [_model_cell(board, name) for name in names]),
        *_main_columns(board, models),
        *_ranking_columns(ranking),
    ]
    # With no gate an outcome only repeats a verdict, and the baseline or a tie would "pass".
    if board.gates:
        columns.append(TextColumn("Outcome", [outcome_cell(model["outcome"]) for model in models]))
    columns += [metric_column(metric, models) for metric in board.leading[1:]]
    if board.has_variants:
        columns.append(size_column(board.all_rows.size_of(name) for name in names))
    if any("answer_rate" in model for model in models):
        columns.append(TextColumn("Answer rate", [*map(_answer_rate, models)], is_number=True))
    if baseline := best_baseline(board):
        columns = _with_row_of_baseline(columns, board.leading, baseline)
    return TextTable(columns, left_out=left_out(board.best_first, len(names), "model"))


def _main_columns(board: Scoreboard, models: Sequence[ModelScores]) -> list[TextColumn]:
    """The column of the main metric, or two if variants were compared within strata.

    Their scores as compared then differ from their scores as served.
    """
    main = board.main
    own = metric_column(main, models)
    compared = {
        each["model"]: each["compared"]
        for each in board.all_rows.comparisons
        if each["metric"] == main.label and "compared" in each
    }
    if not compared:
        return [own]

    cells: dict[str | None, Cell] = {}
    for name, scores in compared.items():
        of_model = main.written(scores["model"])
        of_baseline = main.written(scores["baseline"])
        if len(board.models) == 2:
            cells[name] = Cell(of_model)
            cells[board.baseline] = Cell(of_baseline)
        else:  # The baseline has another score beside each challenger.
            cells[name] = Cell(of_model, detail=f"against {of_baseline}")
    column = [cells.get(model["name"], NOT_APPLICABLE) for model in models]
    return [
        TextColumn(f"{main.title}, as compared", column, is_number=True),
        own._replace(heading=f"{main.title}, as served"),
    ]


def _model_cell(board: Scoreboard, name: str) -> Cell:
    return Cell(name_of(name), detail="baseline" if name == board.baseline else "")


def _ranking_columns(ranking: Sequence[RankedModel]) -> list[TextColumn]:
    if len(ranking) <= 2:  # the verdict then says it all
        return []
    n_best = sum(ranked["tied_for_best"] for ranked in ranking)
    best = "best" if n_best == 1 else "tied for best"
    standings = [Cell(best if ranked["tied_for_best"] else "behind") for ranked in ranking]
    columns = [TextColumn("Standing", standings)]
    if "skill" in ranking[0]:
        columns.append(number_column("Skill", [percent(each["skill"]) for each in ranking]))
        columns.append(number_column("Win rate", [percent(each["win_rate"]) for each in ranking]))
    return columns


def _answer_rate(model: ModelScores) -> Cell:
    if "answer_rate" not in model:
        return NOT_APPLICABLE
    return Cell(percent(model["answer_rate"], digits=3))


def _with_row_of_baseline(
    columns: Sequence[TextColumn], metrics: Sequence[ShownMetric], baseline: Baseline
) -> list[TextColumn]:
    """The columns with one more cell each, which is chosen by the column's heading."""
    by_heading: dict[Wording, Cell] = {
        metric.title: _baseline_cell(metric, baseline) for metric in metrics
    }
    detail = "no model"
    if "n" in baseline:
        detail += f", on {counted(baseline['n'], 'row')}"
    by_heading["Model"] = Cell(BASELINE_TITLES[baseline["name"]], detail=detail)
    return [
        column._replace(cells=[*column.cells, by_heading.get(column.heading, NOT_APPLICABLE)])
        for column in columns
    ]


def _baseline_cell(metric: ShownMetric, baseline: Baseline) -> Cell:
    value = baseline["metrics"].get(metric.label)
    if value is None or metric.measure.metric.best == "zero":  # a mean's bias is only rounding
        return NOT_APPLICABLE
    return Cell(metric.written(value))
