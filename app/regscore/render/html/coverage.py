"""How often a model's bounds and quantiles hold, against how often they claim to."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from regscore.core.data.arrays import Mask
from regscore.core.metrics.catalog import Measure
from regscore.core.rounding import exact_percent, percent
from regscore.render.html.axis import evenly_spaced
from regscore.render.html.canvas import BLUE, INK, draw
from regscore.render.html.plots import ModelRows, Plot
from regscore.render.layout import Whisker
from regscore.service.diagnosis.coverage import Claim, interval_claims

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LEVELS = 21
_MOST_INTERVALS = 5


class Coverage(NamedTuple):
    interval: str
    claimed: str | None
    observed: str
    below: str
    above: str
    mark: Whisker


def coverages(model: ModelRows, measures: Iterable[Measure]) -> list[Coverage]:
    claims = list(interval_claims(model.prediction, measures))
    return [_coverage(model, claims[at]) for at in evenly_spaced(len(claims), _MOST_INTERVALS)]


def plot_quantiles(model: ModelRows, name: str) -> Plot:
    quantiles = model.prediction.quantiles
    levels = np.array(list(quantiles))[evenly_spaced(len(quantiles), _MOST_LEVELS)]
    below = [100 * _share_of_rows(model, model.y_true < quantiles[level]) for level in levels]
    up_to = [100 * _share_of_rows(model, model.y_true <= quantiles[level]) for level in levels]

    def paint(axes: "Axes") -> None:
        axes.plot((0, 100), (0, 100), "--", color=INK, linewidth=1.1)
        axes.vlines(100 * levels, below, up_to, color=BLUE, alpha=0.4, linewidth=3)
        axes.plot(100 * levels, up_to, "o-", color=BLUE, markersize=5, linewidth=1.1, clip_on=False)
        axes.set(xlim=(0, 100), ylim=(0, 100), xlabel="Claimed: the quantile's level, %")
        axes.set_ylabel("Observed: truths at or below it, %")

    caption = "Honest quantiles lie on the dashed line. A flatter line means that they are too close together."
    if below != up_to:
        caption += " A bar spans the truths that equal their quantile."
    if len(levels) < len(quantiles):
        caption += f" These are {len(levels)} of the {len(quantiles):,} levels."
    return Plot("Claimed against observed", draw(paint, f"{name} quantiles"), caption)


def _coverage(model: ModelRows, claim: Claim) -> Coverage:
    name, level, lower, upper = claim
    below, above = model.y_true < lower, model.y_true > upper
    shares = [_share_of_rows(model, which) for which in (~below & ~above, below, above)]
    observed, under, over = (percent(share, 3, [] if level is None else [level]) for share in shares)
    position = round(100 * shares[0], 1)
    mark = Whisker(None if level is None else round(100 * level, 1), position, (0, position))
    return Coverage(name.capitalize(), None if level is None else exact_percent(level), observed, under, over, mark)


def _share_of_rows(model: ModelRows, which: Mask) -> float:
    weights = model.dataset.weights
    return round(float(np.average(which, weights=None if weights is None else weights / weights.max())), 12)
