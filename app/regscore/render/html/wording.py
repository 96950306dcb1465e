"""What R², a rate and the resampling say, in plain words."""

from regscore.core.inference.uncertainty import Resampling
from regscore.core.rounding import written_apart
from regscore.render.html.metrics import ShownMetric
from regscore.schemas.replies import PooledScores

_NEAR_ZERO = 0.05
_UNITS = {"row": "rows", "cluster": "clusters", "time_block": "blocks of time"}


def rate(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return f"{written_apart([round(100 * share, 10)], (0, 100), digits=3)[0]}%"


def resampled_in_words(drawn: Resampling) -> str:
    return " and ".join(_UNITS.get(unit, unit) for unit in drawn.unit.split("_and_"))


def r2_in_words(r2: ShownMetric, scores: PooledScores) -> str:
    value = r2.value(scores)
    if value is None:
        return f"R² is undefined, so it says nothing about this model. {scores['undefined'][r2.label]['message']}"
    averaged = f", averaged over the {len(scores['outputs']):,} outputs" if "outputs" in scores else ""
    return f"R² is {r2.written(scores).value}{averaged}: {'on the whole, ' if averaged else ''}{_meaning(value)}."


def _meaning(r2: float) -> str:
    mean = "always predicting the mean of the true values"
    if r2 < 0:
        return f"the model does {'slightly ' if r2 > -_NEAR_ZERO else ''}worse than {mean}"
    if r2 < _NEAR_ZERO:
        return f"the model does {'hardly' if r2 else 'no'} better than {mean}"
    if r2 == 1:
        return "the errors are zero, or vanish beside the spread of the true values"
    # The product can round up to 100, which would claim perfection.
    (share,) = written_apart([min(100 * r2, 99.99999999999999)], [100], digits=2)
    return f"the model accounts for {share}% of the variance in the true values, where predicting their mean gives 0%"
