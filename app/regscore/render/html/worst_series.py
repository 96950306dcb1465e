"""The worst series, by an error with no unit, so that small ones count as much as large ones."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.metrics.absolute import mae
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.metrics.probabilistic import coverage
from regscore.core.metrics.relative import wape
from regscore.core.metrics.scaled import mase
from regscore.core.rounding import percent
from regscore.core.statistics.of_dataset import statistics_of
from regscore.render.html.curves import levels_of_band
from regscore.render.html.plotted_rows import PlottedRows
from regscore.render.view.cells import name_column, number_column, written_or_undefined
from regscore.render.view.layout import TextColumn, TextTable


def rank_series(rows: PlottedRows, most: int) -> tuple[list[str], TextTable]:
    """The keys of the worst series, and a table of their scores. One with no score comes last."""
    measures = _measures(rows)
    of_output = replace(
        rows.dataset,
        y_true=rows.y_true[np.newaxis],
        predictions=[rows.prediction.map(np.atleast_2d)],
    )
    keys, by_series = of_output.grouped(of_output.labels["series"])
    scores = MetricSet(measures).score(statistics_of(by_series, 0))[:, 0]  # (measures, series)
    # Of these measures, only coverage is worse when it is lower.
    badness = -scores[0] if measures[0].metric is coverage else scores[0]
    worst = np.argsort(-badness, kind="stable")[:most].tolist()
    worst_keys = [keys[series] for series in worst]

    columns = [name_column("Series", worst_keys)]
    for measure, values in zip(measures, scores, strict=True):
        columns.append(_score_column(measure, nullable(values[worst])))
    n_more = len(keys) - most
    more = f"Left out: {n_more:,} more series." if n_more > 0 else ""
    return worst_keys, TextTable(columns, left_out=more)


def _measures(rows: PlottedRows) -> tuple[Measure, ...]:
    """The measures of the table. The first one ranks the series."""
    has_scales = rows.dataset.forecasts is not None and rows.dataset.n_outputs == 1
    measures = []
    if rows.has_points:
        measures += [Measure(mase if has_scales else wape), Measure(mae)]
    levels = levels_of_band(rows.prediction)
    if levels is not None:
        measures.append(Measure(coverage, levels=levels))
    return tuple(measures)


def _score_column(measure: Measure, values: Sequence[float | None]) -> TextColumn:
    if measure.metric is coverage:
        shares = ["undefined" if value is None else percent(value) for value in values]
        return number_column("In the band", shares)
    return number_column(measure.short_title, [written_or_undefined(value) for value in values])


def worst_of_any(rankings: Sequence[Sequence[str]], most: int) -> list[str]:
    """Each model's worst series, then each one's second worst, and so on."""
    in_turn = chain.from_iterable(zip_longest(*rankings))
    distinct = dict.fromkeys(key for key in in_turn if key is not None)
    return list(distinct)[:most]
