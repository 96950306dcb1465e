"""What the report shows of the rows themselves: the plots and the worst rows of a few models and outputs."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.rounding import written, written_apart, written_miss
from regscore.render.html.calibration import plot_calibration
from regscore.render.html.coverage import Coverage, coverages, plot_quantiles
from regscore.render.html.model_rows import ModelRows, rows_of
from regscore.render.html.plots import Plot, errors_of, plot_bounds, plot_models
from regscore.render.html.time_axis import written_time
from regscore.render.html.timelines import plot_over_time
from regscore.service.prepare import Prepared

MOST_PANELS = 6
_MOST_DOTS_IN_A_PLOT = 1_500
_MOST_DOTS_IN_ALL_PANELS = 2_000
_WORST_ROWS_ALONE, _WORST_ROWS_AMONG_MANY = 10, 5
_MOST_LABEL_COLUMNS = 3
_MOST_SERIES = 3
_MOST_POINTS_IN_A_LINE = 400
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
    """One model on one output. A variant with no rows has nothing but its name."""

    model: str
    output: str
    plots: Sequence[Plot] = ()
    worst_rows: Sequence[WorstRow] = ()
    over_time: Sequence[Plot] = ()
    coverages: Sequence[Coverage] = ()
    of_intervals: Sequence[Plot] = ()
    calibration: Plot | None = None


def make_panels(
    prepared: Prepared, models: Mapping[int, str], outputs: Mapping[int, str], row_number: Callable[[int], int]
) -> list[Panel]:
    """`models` and `outputs` give the names of those to show, by their places in the reply."""
    n_panels = len(models) * len(outputs)
    n_worst = _WORST_ROWS_ALONE if n_panels == 1 else _WORST_ROWS_AMONG_MANY
    panels = []
    for output, output_name in outputs.items():
        served = {model: rows for model in models if len((rows := rows_of(prepared, model, output)).y_true)}
        plots, over_time = _shared_plots(prepared, served, n_panels, str(output))
        for model, model_name in models.items():
            if model not in served:
                panels.append(Panel(model_name, output_name))
                continue
            rows, name = served[model], f"{output} {model}"
            of_intervals = [plot_quantiles(rows, name)] if rows.prediction.quantiles else []
            if rows.prediction.bounds and not _shares_bounds(prepared, model, next(iter(served))):
                of_intervals.append(plot_bounds(rows.y_true, *rows.prediction.bounds, name))
            misses = _largest_misses(rows.y_true, rows.prediction.point, n_worst)
            panels.append(
                Panel(
                    model_name,
                    output_name,
                    plots[model],
                    [_worst_row(prepared, rows, row, row_number) for row in misses],
                    over_time.get(model, ()),
                    coverages(rows, prepared.plan.metric_set.measures),
                    of_intervals,
                    plot_calibration(rows, name),
                )
            )
    return panels


def _shared_plots(
    prepared: Prepared, served: Mapping[int, ModelRows], n_panels: int, name: str
) -> tuple[dict[int, list[Plot]], dict[int, list[Plot]]]:
    """By model, the plots whose scales the models share: those of all rows, and those over time."""
    if not served:
        return {}, {}
    models = list(served.values())
    plots = plot_models(models, min(_MOST_DOTS_IN_A_PLOT, _MOST_DOTS_IN_ALL_PANELS // n_panels), name)
    over_time = []
    if (time := prepared.columns.times.get(("time",))) is not None:
        most_points = min(_MOST_POINTS_IN_A_LINE, _MOST_POINTS_IN_ALL_PANELS // n_panels)
        over_time = plot_over_time(models, time.dated, _MOST_SERIES if n_panels <= 2 else 1, most_points, name)
    return dict(zip(served, plots, strict=True)), dict(zip(served, over_time, strict=False))


def _shares_bounds(prepared: Prepared, model: int, first: int) -> bool:
    if model == first or "variant" in prepared.dataset.labels:
        return False
    return prepared.columns.reads_alike(model, first, ("y_lower", "y_upper"))


def _largest_misses(y_true: Floats, y_pred: Floats, count: int) -> Sequence[int]:
    """The largest first, and of equal ones the earliest. An exact prediction is no miss."""
    (errors,), _ = errors_of([(y_true, y_pred)])
    sizes = np.abs(errors)
    least = np.partition(sizes, -count)[-count] if len(sizes) > count else 0
    candidates = np.flatnonzero((sizes >= least) & (sizes > 0))
    return [int(row) for row in candidates[np.argsort(-sizes[candidates], kind="stable")[:count]]]


def _worst_row(prepared: Prepared, rows: ModelRows, row: int, row_number: Callable[[int], int]) -> WorstRow:
    truth, prediction, weights = float(rows.y_true[row]), rows.prediction, rows.dataset.weights
    y_true, y_pred, error, digits = written_miss(truth, float(prediction.point[row]))
    bounds = None
    if prediction.bounds:
        y_true, *of_ends = written_apart([truth, *(float(end[row]) for end in prediction.bounds)], digits=digits)
        bounds = " to ".join(of_ends)
    weight = None if weights is None else written(float(weights[row]))
    index, columns = int(rows.sent[row]), prepared.columns
    lists = [(path[0], each) for path, each in columns.labels.items() if path == ("series",)]
    lists += list(columns.slicings.items())[:_MOST_LABEL_COLUMNS]
    labels = [(path[0], written_time(float(each.values[index]), each.dated)) for path, each in columns.times.items()]
    labels += [(by, each.keys[each.codes[index]]) for by, each in lists]
    return WorstRow(row_number(index), y_true, y_pred, error, weight, bounds, labels)
