"""What the report shows of the rows themselves: the plots and the worst rows of a few models and outputs."""

from collections.abc import Callable, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.data.grouping import Grouping
from regscore.core.rounding import written, written_apart, written_miss
from regscore.render.html.axis import written_time
from regscore.render.html.coverage import Coverage, coverages, plot_calibration, plot_quantiles
from regscore.render.html.plots import ModelRows, Plot, errors_of, plot_bounds, plot_models
from regscore.render.html.timelines import plot_over_time, rank_series, worst_of_any
from regscore.render.layout import Table
from regscore.render.scoreboard import Scoreboard
from regscore.render.tables import name_of, output_names, worst_outputs_first
from regscore.service.result import Result
from regscore.service.rows import CheckedRows

_MOST_PANELS = 6
_MOST_MODELS_ON_SEVERAL_OUTPUTS = 3
_MOST_DOTS_IN_A_PLOT = 1_500
_MOST_DOTS_IN_ALL_PANELS = 2_000
_WORST_ROWS_ALONE, _WORST_ROWS_AMONG_MANY = 10, 5
_MOST_LABEL_COLUMNS = 3
_MOST_SERIES, _MOST_CLOSE_UPS = 3, 4
_MOST_POINTS_IN_A_LINE = 800
_MOST_POINTS_IN_ALL_PANELS = 900


class WorstRow(NamedTuple):
    number: int
    y_true: str
    y_pred: str
    error: str
    weight: str | None
    bounds: str | None
    labels: list[tuple[str, str]]  # each after its heading


class Panel(NamedTuple):
    """One model on one output. A variant with no rows has nothing but its title."""

    model: int
    title: str
    plots: Sequence[Plot] = ()
    worst_rows: Sequence[WorstRow] = ()
    series: Table | None = None
    over_time: Sequence[Plot] = ()
    coverages: Sequence[Coverage] = ()
    of_intervals: Sequence[Plot] = ()
    calibration: Plot | None = None


def make_panels(result: Result, board: Scoreboard) -> list[Panel]:
    """For the baseline and the best models, on the worst outputs."""
    checked, names, outputs = result.rows, list(board.models), worst_outputs_first(board) or [0]
    assert checked is not None
    leading = dict.fromkeys(map(names.index, [board.baseline, *board.best_first]))
    models = list(leading)[: _MOST_MODELS_ON_SEVERAL_OUTPUTS if outputs[1:] else _MOST_PANELS]
    outputs = outputs[: _MOST_PANELS // len(models)]
    n_panels = len(models) * len(outputs)
    n_worst = _WORST_ROWS_ALONE if n_panels == 1 else _WORST_ROWS_AMONG_MANY
    panels, has_series = [], "series" in checked.dataset.labels
    for output in outputs:
        served = {model: rows for model in models if len((rows := _rows_of(checked, model, output)).y_true)}
        with_points = served if checked.plan.has_points else {}
        ranked = {model: rank_series(rows, n_worst) for model, rows in with_points.items() if has_series}
        series = worst_of_any([keys for keys, _ in ranked.values()], _MOST_SERIES if n_panels <= 2 else 1)
        plots, over_time = _shared_plots(checked, with_points, series or [None], n_panels, str(output))
        for model in models:
            title = _title(board, names[model], output)
            if model not in served:
                panels.append(Panel(model, title))
                continue
            rows, name = served[model], f"{output} {model}"
            of_intervals = [plot_quantiles(rows, name)] if rows.prediction.quantiles else []
            if rows.prediction.bounds and not _shares_bounds(checked, model, next(iter(served))):
                of_intervals.append(plot_bounds(rows.y_true, *rows.prediction.bounds, name))
            misses = _largest_misses(rows.y_true, rows.prediction.point, n_worst)
            panel = Panel(
                model,
                title,
                plots=plots.get(model, ()),
                series=ranked[model][1] if model in ranked else None,
                worst_rows=[_worst_row(checked, rows, row, result.origin.row_number) for row in misses],
                over_time=over_time.get(model, ()),
                coverages=coverages(rows, checked.plan.measures),
                of_intervals=of_intervals,
                calibration=plot_calibration(rows, name),
            )
            panels.append(panel)
    return panels


def _title(board: Scoreboard, model: str | None, output: int) -> str:
    names = output_names(board)
    if model is None:
        return f"Output {name_of(names[output])}" if names else ""
    title = name_of(model) + (" (baseline)" if model == board.baseline else "")
    return f"{title}, output {name_of(names[output])}" if names else title


def _rows_of(checked: CheckedRows, model: int, output: int) -> ModelRows:
    dataset = checked.dataset
    sent = np.arange(dataset.n_rows) if checked.kept is None else checked.kept
    if checked.models is not None and "variant" in dataset.labels:
        own = np.flatnonzero(dataset.labels["variant"].places_among(checked.models.names) == model)
        dataset, sent, model = dataset.select(own, Grouping.single(len(own))), sent[own], 0
    return ModelRows(dataset.y_true[output], dataset.predictions[model].map(itemgetter(output)), dataset, sent)


def _shared_plots(
    checked: CheckedRows, served: Mapping[int, ModelRows], series: Sequence[str | None], n_panels: int, name: str
) -> tuple[dict[int, list[Plot]], dict[int, list[Plot]]]:
    """By model, the plots whose scales the models share: those of all rows, and those over time."""
    if not served:
        return {}, {}
    models = list(served.values())
    plots = plot_models(models, min(_MOST_DOTS_IN_A_PLOT, _MOST_DOTS_IN_ALL_PANELS // n_panels), name)
    over_time = []
    if (time := checked.columns.times.get("time")) is not None:
        most_points = min(_MOST_POINTS_IN_A_LINE, _MOST_POINTS_IN_ALL_PANELS // n_panels)
        over_time = plot_over_time(models, time.dated, series, most_points, name, close_up=n_panels <= _MOST_CLOSE_UPS)
    return dict(zip(served, plots, strict=True)), dict(zip(served, over_time, strict=False))


def _shares_bounds(checked: CheckedRows, model: int, first: int) -> bool:
    if model == first or "variant" in checked.dataset.labels:
        return False
    return checked.columns.models[model].bounds == checked.columns.models[first].bounds


def _largest_misses(y_true: Floats, y_pred: Floats, count: int) -> Sequence[int]:
    """The largest first, and of equal ones the earliest. An exact prediction is no miss."""
    (errors,), _ = errors_of([(y_true, y_pred)])
    sizes = np.abs(errors)
    least = np.partition(sizes, -count)[-count] if len(sizes) > count else 0
    candidates = np.flatnonzero((sizes >= least) & (sizes > 0))
    return [int(row) for row in candidates[np.argsort(-sizes[candidates], kind="stable")[:count]]]


def _worst_row(checked: CheckedRows, rows: ModelRows, row: int, row_number: Callable[[int], int]) -> WorstRow:
    truth, prediction, weights = float(rows.y_true[row]), rows.prediction, rows.dataset.weights
    y_true, y_pred, error, digits = written_miss(truth, float(prediction.point[row]))
    bounds = None
    if prediction.bounds:
        y_true, *of_ends = written_apart([truth, *(float(end[row]) for end in prediction.bounds)], digits=digits)
        bounds = " to ".join(of_ends)
    weight = None if weights is None else written(float(weights[row]))
    index, columns = int(rows.sent[row]), checked.columns
    lists = [("series", columns.labels["series"])] if "series" in columns.labels else []
    lists += list(columns.groups.items())[:_MOST_LABEL_COLUMNS]
    labels = [(field, written_time(float(each.values[index]), each.dated)) for field, each in columns.times.items()]
    labels += [(by, each.keys[each.codes[index]]) for by, each in lists]
    return WorstRow(row_number(index), y_true, y_pred, error, weight, bounds, labels)
