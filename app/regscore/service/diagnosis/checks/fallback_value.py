"""Whether many predictions are one value that stands in for an answer, such as 0 or the mean."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Mask
from regscore.core.diagnosis.piles import common_values, nearest_rows, piled_values
from regscore.core.diagnosis.ranks import rank_sum_z, ranks_of
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import counted
from regscore.core.rounding import percent, written
from regscore.service.diagnosis.diagnosed_rows import MAE, DiagnosedRows

_MOST_SUSPECTS_OF_A_KIND = 3
_LEAST_SHARE_BEYOND_A_LIMIT = 0.25  # of a value's truths, for it to be a cap or a floor instead
_NEAR_THE_MEAN = 0.1  # in standard deviations of the truth
_FACTOR_AT_THE_MEAN = 1.75  # A sound model may predict the mean, so those rows must be worse still.
_FEWEST_OTHER_ROWS = 10
_FEWEST_NEIGHBOURS = 30
# The least MAE of the rows with the value, as a multiple of the MAE of:
_OF_ORDINARY_ROWS = 1.5
_OF_NEIGHBOURS = 1.25  # the rows with the nearest predictions
_OF_THE_MEAN = 0.5  # a model that predicts the mean for all rows
# The share of the MAE of all rows that must come from the excess error of the rows with the value.
_LEAST_SHARE_OF_ERROR = 0.02
_STANDARD_ERRORS = 2.5  # in a rank-sum test of their errors against those of the ordinary rows


@dataclass(frozen=True, kw_only=True)
class FallbackValue:
    values: Sequence[float]
    n_fallen_back: int
    n_rows: int
    mae: float
    rmse: float
    mae_of_others: float
    rmse_of_others: float

    def note(self) -> Note:
        message = Message(
            "{rows} ({share}) are exactly {values}, and far worse than the others, as a fallback "
            "would be. The other rows have MAE {mae_of_others} and RMSE {rmse_of_others}, against "
            "{mae} and {rmse} on all rows. Find out why the model gave no answer there. To score "
            "the others alone, send those predictions as missing, with {drop}.",
            rows=counted(self.n_fallen_back, "prediction"),
            share=percent(self.n_fallen_back / self.n_rows),
            values=" or ".join(written(value) for value in self.values),
            mae_of_others=written(self.mae_of_others, digits=3),
            rmse_of_others=written(self.rmse_of_others, digits=3),
            mae=written(self.mae, digits=3),
            rmse=written(self.rmse, digits=3),
            drop=option("missing", "drop"),
        )
        return Note(FindingCode.FALLBACK_VALUE, message)


def find_fallback_value(rows: DiagnosedRows) -> FallbackValue | None:
    sample = rows.sample
    suspects = _suspects(sample)
    is_ordinary = ~np.isin(sample.y_pred, list(suspects))
    if np.count_nonzero(is_ordinary) < _FEWEST_OTHER_ROWS:
        return None
    values = [
        value
        for value, factor in suspects.items()
        if _is_far_worse(sample, value, is_ordinary, factor)
    ]
    if not values:
        return None
    others = rows.select(np.flatnonzero(~np.isin(rows.y_pred, values)))
    return FallbackValue(
        values=sorted(values),
        n_fallen_back=rows.n_rows - others.n_rows,
        n_rows=rows.n_rows,
        mae=rows.score(MAE, rows.y_pred),
        rmse=rows.rmse,
        mae_of_others=others.score(MAE, others.y_pred),
        rmse_of_others=others.rmse,
    )


def _suspects(rows: DiagnosedRows) -> dict[float, float]:
    """The values to test, each with a factor on how much worse its rows must be.

    They are the values that pile up. A small tree has no piles, since all its values are common.
    So a common value is also suspect if it lies beyond every truth, or at the truths' mean.
    """
    common = common_values(rows.y_pred)
    is_beyond = (common < rows.y_true.min()) | (common > rows.y_true.max())
    is_the_mean = np.abs(common - rows.mean(rows.y_true)) < _NEAR_THE_MEAN * rows.spread
    piles = piled_values(rows.y_pred)[:_MOST_SUSPECTS_OF_A_KIND]

    suspects = dict.fromkeys(common[is_the_mean][:1].tolist(), _FACTOR_AT_THE_MEAN)
    suspects |= dict.fromkeys(common[is_beyond][:_MOST_SUSPECTS_OF_A_KIND].tolist(), 1)
    suspects |= {value: 1 for value in piles.tolist() if not _may_be_a_limit(rows, value)}
    return suspects


def _may_be_a_limit(rows: DiagnosedRows, value: float) -> bool:
    """Whether the value is the highest or lowest prediction, with many of its truths beyond it."""
    truths = rows.y_true[rows.y_pred == value]
    is_cap = value == rows.y_pred.max() and np.mean(truths > value) > _LEAST_SHARE_BEYOND_A_LIMIT
    is_floor = value == rows.y_pred.min() and np.mean(truths < value) > _LEAST_SHARE_BEYOND_A_LIMIT
    return bool(is_cap or is_floor)


def _is_far_worse(rows: DiagnosedRows, value: float, is_ordinary: Mask, factor: float) -> bool:
    """Whether the rows that predict `value` have far larger errors than the ordinary rows.

    The ordinary rows are those with no suspect value. Errors grow with the prediction, so the rows
    must also be worse than those whose prediction is near.
    """
    misses = np.abs(rows.y_true - rows.y_pred)
    weights = np.ones(rows.n_rows) if rows.weights is None else rows.weights
    has_value = rows.y_pred == value
    n_neighbours = max(int(np.count_nonzero(has_value)), _FEWEST_NEIGHBOURS)
    neighbours = nearest_rows(rows.y_pred, value, is_ordinary, n_neighbours)

    own_error = np.average(misses[has_value], weights=weights[has_value])
    usual_error = np.average(misses[is_ordinary], weights=weights[is_ordinary])
    error_nearby = np.average(misses[neighbours], weights=weights[neighbours])
    if own_error <= factor * max(_OF_ORDINARY_ROWS * usual_error, _OF_NEIGHBOURS * error_nearby):
        return False
    # A flat forecast of one large series has large errors too, but it knows the series' level.
    knows_its_rows = own_error < _OF_THE_MEAN * rows.score(MAE, rows.mean(rows.y_true))
    if knows_its_rows and rows.y_true.min() < value < rows.y_true.max():
        return False
    excess = rows.mean(has_value) * (own_error - usual_error)
    if excess < _LEAST_SHARE_OF_ERROR * rows.mean(misses):
        return False
    compared = has_value | is_ordinary
    return rank_sum_z(ranks_of(misses[compared]), has_value[compared]) > _STANDARD_ERRORS
