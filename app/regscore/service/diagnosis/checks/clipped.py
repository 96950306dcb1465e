"""Whether the predictions pile up at a cap or a floor that the truth passes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.diagnosis.piles import nearest_rows, piled_values
from regscore.core.messages import Note, sentences
from regscore.core.phrases import counted
from regscore.core.rounding import percent, written, written_apart
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows

_LEAST_SHARE_BEYOND = 0.55  # of the truths of the rows at the limit
_LEAST_BIAS = 0.25  # of the rows at the limit, in standard deviations of their truths
# Each value of a small tree is shared by many rows, so a limit there must show more plainly.
_LEAST_BIAS_OF_A_LEAF = 0.6
_FEWEST_ROWS_OF_A_LEAF = 20
_STANDARD_ERRORS = 3  # by which the bias must exceed zero
# The neighbours are the rows whose predictions are nearest to the limit, without being at it.
_FEWEST_NEIGHBOURS = 30
_MOST_BIAS_NEARBY = 0.5  # of the neighbours, as a share of the bias at the limit


class Limit(NamedTuple):
    value: float
    is_cap: bool  # or else a floor
    # These three are of the rows whose prediction is the limit.
    n_rows: int
    share_beyond: float  # the share whose truth lies beyond the limit
    mean_truth: float


@dataclass(frozen=True, kw_only=True)
class Clipped:
    limits: Sequence[Limit]
    n_rows: int
    rmse: float
    rmse_of_others: float  # the rows that are at no limit

    def note(self) -> Note:
        pieces = [self._in_words(limit) for limit in self.limits]
        if self.rmse_of_others < self.rmse:
            of_others, of_all = written_apart([self.rmse_of_others, self.rmse], digits=3)
            pieces.append(f"The other rows have RMSE {of_others}, against {of_all} on all rows.")
        advice = (
            "Lift the limit: it may be on the predictions, on a feature, or on the truths that "
            "the model was trained on."
        )
        return Note(FindingCode.CLIPPED, sentences(*pieces, advice))

    def _in_words(self, limit: Limit) -> str:
        name = "cap" if limit.is_cap else "floor"
        side = "above" if limit.is_cap else "below"
        return (
            f"{counted(limit.n_rows, 'prediction')} ({percent(limit.n_rows / self.n_rows)}) stop "
            f"at a {name} of {written(limit.value)}, though {percent(limit.share_beyond)} of "
            f"their truths are {side} it, and their mean is {written(limit.mean_truth)}."
        )


def find_clipped(rows: DiagnosedRows) -> Clipped | None:
    sample = rows.sample
    piles = piled_values(sample.y_pred)
    limits = []
    for value, is_cap in ((rows.y_pred.max(), True), (rows.y_pred.min(), False)):
        n_sharing = np.count_nonzero(sample.y_pred == value)
        is_a_pile = value in piles
        may_be_a_leaf = _FEWEST_ROWS_OF_A_LEAF <= n_sharing < sample.n_rows / 2
        if not (is_a_pile or may_be_a_leaf):
            continue
        least_bias = _LEAST_BIAS if is_a_pile else _LEAST_BIAS_OF_A_LEAF
        if _truths_go_beyond(sample, value, is_cap, least_bias):
            limits.append(_limit(rows, float(value), is_cap))
    if not limits:
        return None
    is_free = ~np.isin(rows.y_pred, [limit.value for limit in limits])
    others = rows.select(np.flatnonzero(is_free))
    return Clipped(
        limits=limits,
        n_rows=rows.n_rows,
        rmse=rows.rmse,
        rmse_of_others=others.score(RMSE, others.y_pred),
    )


def _limit(rows: DiagnosedRows, value: float, is_cap: bool) -> Limit:
    piled = rows.select(np.flatnonzero(rows.y_pred == value))
    is_beyond = piled.y_true > value if is_cap else piled.y_true < value
    return Limit(
        value=value,
        is_cap=is_cap,
        n_rows=piled.n_rows,
        share_beyond=piled.mean(is_beyond),
        mean_truth=piled.mean(piled.y_true),
    )


def _truths_go_beyond(rows: DiagnosedRows, value: float, is_cap: bool, least_bias: float) -> bool:
    """Whether most truths of the rows at the limit lie beyond it, and their mean does too.

    Both are needed: on a skewed target, a sound model of the median or of the mean shows one.
    """
    limit = _limit(rows, value, is_cap)
    outwards = 1 if is_cap else -1
    bias = outwards * (limit.mean_truth - value)
    is_piled = rows.y_pred == value
    deviation = rows.select(np.flatnonzero(is_piled)).spread
    is_biased = bias > deviation * max(least_bias, _STANDARD_ERRORS / np.sqrt(limit.n_rows))
    if limit.share_beyond < _LEAST_SHARE_BEYOND or not is_biased:
        return False

    # Where the predictions short of the limit are as far off, the limit is not the cause.
    n_neighbours = max(limit.n_rows, _FEWEST_NEIGHBOURS)
    nearby = rows.select(nearest_rows(rows.y_pred, value, ~is_piled, n_neighbours))
    bias_nearby = outwards * nearby.mean(nearby.y_true - nearby.y_pred)
    return bias_nearby < _MOST_BIAS_NEARBY * bias
