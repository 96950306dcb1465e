"""What the report shows of the rows themselves, for a few models and outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from regscore.core.messages import Message, Wording
from regscore.render.html.calibration import plot_calibration
from regscore.render.html.canvas import Plot
from regscore.render.html.coverage import CoverageRow, coverage_rows, plot_bounds, plot_quantiles
from regscore.render.html.curves import levels_of_band
from regscore.render.html.error_plots import plot_models
from regscore.render.html.plotted_rows import PlottedRows, plotted_rows
from regscore.render.html.timelines import plot_over_time
from regscore.render.html.worst_rows import WorstRow, worst_rows
from regscore.render.html.worst_series import rank_series, worst_of_any
from regscore.render.view.cells import name_of
from regscore.render.view.layout import TextTable
from regscore.render.view.outputs import output_names, worst_outputs_first
from regscore.render.view.scoreboard import Scoreboard
from regscore.service.result import Result
from regscore.service.rows import CheckedRows

_MOST_PANELS = 6
_MOST_MODELS_ON_SEVERAL_OUTPUTS = 3


@dataclass(kw_only=True)
class Panel:
    """One model on one output. A variant with no rows has nothing but its title."""

    model: int  # its position among the models
    title: Wording
    plots: Sequence[Plot] = ()
    calibration: Plot | None = None
    worst_rows: Sequence[WorstRow] = ()
    worst_series: TextTable | None = None
    over_time: Sequence[Plot] = ()
    coverage_rows: Sequence[CoverageRow] = ()
    coverage_plots: Sequence[Plot] = ()


class _Room(NamedTuple):
    """How much each panel may show. The more there are, the less, so that the page stays small."""

    n_worst: int  # rows, and series in a table
    n_plotted_series: int
    most_dots: int  # in a scatter plot
    most_points: int  # in a line
    has_close_up: bool

    @classmethod
    def among(cls, n_panels: int) -> Self:
        return cls(
            n_worst=10 if n_panels == 1 else 5,
            n_plotted_series=3 if n_panels <= 2 else 1,
            most_dots=min(1_500, 2_000 // n_panels),
            most_points=min(800, 900 // n_panels),
            has_close_up=n_panels <= 4,
        )


def make_panels(result: Result, board: Scoreboard) -> list[Panel]:
    """The panels of the baseline and the best models, on the worst outputs."""
    outputs = worst_outputs_first(board) or [0]  # A single output is not listed.
    most_models = _MOST_PANELS if len(outputs) == 1 else _MOST_MODELS_ON_SEVERAL_OUTPUTS
    names = list(dict.fromkeys([board.baseline, *board.best_first]))[:most_models]
    outputs = outputs[: _MOST_PANELS // len(names)]
    room = _Room.among(len(names) * len(outputs))

    all_names = list(board.models)
    panels = []
    for output in outputs:
        of_output = [
            Panel(model=all_names.index(name), title=_title(board, name, output)) for name in names
        ]
        _fill(of_output, result, output, room)
        panels += of_output
    return panels


def _title(board: Scoreboard, model: str | None, output: int) -> Wording:
    outputs = output_names(board)
    if model is None:
        return Message("Output {}", name_of(outputs[output])) if outputs else ""
    title = name_of(model)
    if model == board.baseline:
        title += " (baseline)"
    if outputs:
        title += Message(", output {}", name_of(outputs[output]))
    return title


def _fill(panels: Sequence[Panel], result: Result, output: int, room: _Room) -> None:
    """Gives the panels of one output their plots and tables: together, since they share scales."""
    checked = result.rows
    assert checked is not None
    drawn = []  # the panels that have rows
    models = []  # the rows of each of those panels
    for panel in panels:
        rows = plotted_rows(checked, panel.model, output)
        if len(rows.y_true):
            drawn.append(panel)
            models.append(rows)

    for panel, rows in zip(drawn, models, strict=True):
        name = f"{output} {panel.model}"
        draws_bounds = not _repeats_bounds(checked, panel.model, first=drawn[0].model)
        panel.calibration = plot_calibration(rows, name)
        panel.worst_rows = worst_rows(checked, rows, room.n_worst, result.origin.row_number)
        panel.coverage_rows = coverage_rows(rows, checked.plan.measures)
        panel.coverage_plots = _coverage_plots(rows, name, draws_bounds=draws_bounds)

    if not models:
        return
    if checked.plan.has_points:
        by_model = plot_models(models, room.most_dots, str(output))
        for panel, plots in zip(drawn, by_model, strict=True):
            panel.plots = plots
    have_bands = all(levels_of_band(rows.prediction) is not None for rows in models)
    if checked.plan.has_points or have_bands:
        _add_forecasts(drawn, models, checked, room, name=str(output))


def _add_forecasts(
    panels: Sequence[Panel],
    models: Sequence[PlottedRows],
    checked: CheckedRows,
    room: _Room,
    name: str,
) -> None:
    """Gives the panels their worst series and their plots over time, as far as the rows allow."""
    rankings = []
    if "series" in checked.dataset.labels:
        for panel, rows in zip(panels, models, strict=True):
            keys, panel.worst_series = rank_series(rows, room.n_worst)
            rankings.append(keys)

    time = checked.columns.times.get("time")
    if time is None:
        return
    by_model = plot_over_time(
        models,
        series=worst_of_any(rankings, room.n_plotted_series) or [None],
        dated=time.dated,
        most_points=room.most_points,
        has_close_up=room.has_close_up,
        name=name,
    )
    for panel, plots in zip(panels, by_model, strict=True):
        panel.over_time = plots


def _coverage_plots(rows: PlottedRows, name: str, *, draws_bounds: bool) -> list[Plot]:
    plots = []
    if rows.prediction.quantiles:
        plots.append(plot_quantiles(rows, name))
    if rows.prediction.bounds and draws_bounds:
        plots.append(plot_bounds(rows.y_true, *rows.prediction.bounds, name))
    return plots


def _repeats_bounds(checked: CheckedRows, model: int, first: int) -> bool:
    """Whether a model's bounds are those of the first model that is drawn."""
    if model == first or "variant" in checked.dataset.labels:
        return False
    return checked.columns.models[model].bounds == checked.columns.models[first].bounds
