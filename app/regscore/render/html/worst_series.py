"""Judges the series by an error that has no unit, so that a small series can be the worst."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from regscore.core.data.arrays import nullable
from regscore.core.data.dataset import Prediction
from regscore.core.metrics.absolute import mae
from regscore.core.metrics.catalog import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.metrics.probabilistic import coverage
from regscore.core.metrics.relative import wape
from regscore.core.metrics.scaled import mase
from regscore.core.rounding import percent, written
from regscore.core.statistics.of_dataset import statistics_of
from regscore.render.html.plots import ModelRows
from regscore.render.layout import Cell, Column, Table
from regscore.render.tables import name_of


def band_of(prediction: Prediction) -> tuple[float, ...] | None:
    """The levels of its outermost quantiles; no levels for bounds; and None if it has no band."""
    if prediction.bounds:
        return ()
    return (min(prediction.quantiles), max(prediction.quantiles)) if len(prediction.quantiles) > 1 else None


def rank_series(model: ModelRows, most: int) -> tuple[list[str], Table]:
    """The worst few, with their scores. Those with no scale come last."""
    has_scales = model.dataset.forecasts is not None and model.dataset.n_outputs == 1
    measures = [Measure(mase if has_scales else wape), Measure(mae)]
    if (levels := band_of(model.prediction)) is not None:
        measures.append(Measure(coverage, levels=levels))
    own = replace(model.dataset, y_true=model.y_true[np.newaxis], predictions=[model.prediction.map(np.atleast_2d)])
    keys, dataset = own.grouped(own.labels["series"])
    scores = MetricSet(tuple(measures)).score(statistics_of(dataset, 0))[:, 0]
    worst = np.argsort(-scores[0], kind="stable")[:most].tolist()
    columns = [Column("Series", [Cell(name_of(keys[at])) for at in worst])]
    for measure, values in zip(measures, scores, strict=True):
        title, spell = ("In the band", percent) if measure.metric is coverage else (measure.short_title, written)
        cells = [Cell("undefined" if each is None else spell(each)) for each in nullable(values[worst])]
        columns.append(Column(title, cells, is_number=True))
    left_out = f"Left out: {len(keys) - most:,} more series." if len(keys) > most else ""
    return [keys[at] for at in worst], Table(columns, left_out=left_out)


def worst_of_any(rankings: Sequence[Sequence[str]], most: int) -> list[str]:
    """Each model's worst series, then each one's second worst, and so on."""
    in_turn = (key for keys in zip_longest(*rankings) for key in keys if key is not None)
    return list(dict.fromkeys(in_turn))[:most]
