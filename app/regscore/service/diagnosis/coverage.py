"""How often a model's bounds and quantiles hold the truth, against how often they claim to."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.data.dataset import Prediction, as_level
from regscore.core.messages import Note
from regscore.core.metrics.measure import Measure
from regscore.core.rounding import exact_percent, percent, written_in_full
from regscore.service.diagnosis.evidence import Evidence

_RISK = 0.005  # of all intervals and quantiles together, to each side
_LEAST_GAP = 0.03
_MOST_TESTS = 3


class Claim(NamedTuple):
    """That the truth lies from `lower` to `upper` in a share `level` of the rows."""

    name: str
    level: float | None  # bounds have none, unless a metric names it
    lower: Floats
    upper: Floats


def interval_claims(prediction: Prediction, measures: Iterable[Measure]) -> Iterator[Claim]:
    """Of the bounds, at each level that a metric takes them to have, and of central pairs of quantiles."""
    quantiles = {level: values.ravel() for level, values in prediction.quantiles.items()}
    if prediction.bounds:
        of_bounds = (each for each in measures if not each.levels or not {*each.levels} <= {*quantiles})
        levels = {each.parameter[0] for each in of_bounds if each.metric.needs_bounds and each.parameter}
        stated: Sequence[float | None] = sorted(levels)
        yield from (Claim("bounds", level, *map(np.ravel, prediction.bounds)) for level in stated or [None])
    for low, high in ((low, as_level(1 - low)) for low in quantiles if low < 0.5):
        if high in quantiles:
            name = f"quantiles {written_in_full(low)} to {written_in_full(high)}"
            yield Claim(name, as_level(high - low), quantiles[low], quantiles[high])


def share_held(evidence: Evidence, claim: Claim) -> float:
    return evidence.mean((claim.lower <= evidence.y) & (evidence.y <= claim.upper))


def coverage_off(evidence: Evidence, intervals: Sequence[Claim]) -> Note | None:
    no_floor = np.broadcast_to(-np.inf, evidence.y.shape)
    quantiles = [
        Claim(f"quantile {written_in_full(level)}", level, no_floor, values.ravel())
        for level, values in evidence.dataset.predictions[0].quantiles.items()
    ]
    claims = [each for each in (*intervals, *quantiles) if each.level is not None]
    gaps = [(*_gap(evidence, claim), claim) for claim in claims]
    # Intervals come first, since their remedy is the plainer one.
    worth_testing = [(size, excess, claim) for size, excess, claim in gaps if size > 1]
    worth_testing.sort(key=lambda gap: (gap[2].lower is no_floor, -gap[0]))
    for _, excess, claim in worth_testing[:_MOST_TESTS]:
        assert claim.level is not None
        chance = 3 * np.sqrt(claim.level * (1 - claim.level) / len(excess))  # if every row is held, no resample varies
        sampled = excess[evidence.sampled_rows]
        if evidence.mean(excess) > chance and evidence.sample.is_surely_positive(sampled, _RISK / len(claims)):
            return _note(claim, share_held(evidence, claim), is_interval=claim.lower is not no_floor)
    return None


def _gap(evidence: Evidence, claim: Claim) -> tuple[float, Floats]:
    """In units of the least gap that matters, with each row's part in it. A truth on an end counts for the claim."""
    assert claim.level is not None
    too_seldom = claim.level - ((claim.lower <= evidence.y) & (evidence.y <= claim.upper))
    too_often = ((claim.lower < evidence.y) & (evidence.y < claim.upper)) - claim.level
    excess = max(too_seldom, too_often, key=evidence.mean).astype(np.float64, copy=False)
    return evidence.mean(excess) / min(_LEAST_GAP, claim.level / 2, (1 - claim.level) / 2), excess


def _note(claim: Claim, held: float, is_interval: bool) -> Note:
    assert claim.level is not None
    figures = f"{percent(held, landmarks=[claim.level])} of the rows, and not in {exact_percent(claim.level)}"
    if is_interval:
        remedy = "Widen them" if held < claim.level else "Narrow them"
        return Note(FindingCode.COVERAGE_OFF, f"The {claim.name} hold the truth in {figures}. {remedy}.")
    remedy = "Raise it" if held < claim.level else "Lower it"
    return Note(FindingCode.COVERAGE_OFF, f"The truth is at or below the {claim.name} in {figures}. {remedy}.")
