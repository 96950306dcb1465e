"""Whether each prediction belongs to the row before it, or to the row after it."""

from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.messages import Note
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows
from regscore.service.diagnosis.remedies import follows_truth, gain_in_words

# A prediction for another row errs by its own spread and by the truth's, so its RMSE is above this
# share of the truth's spread. A sound model never does so badly.
_LEAST_ERROR = 1.1
_MOST_ERROR_LEFT = 0.7  # once they are moved, as a share of the RMSE before
_MOST_AUTOCORRELATION = 0.25  # of the truth, for a shift in either direction to be tested


@dataclass(frozen=True, kw_only=True)
class ShiftedRows:
    lag: int  # 1 if each prediction stands a row below its truth, and -1 if a row above
    rmse: float
    rmse_if_mended: float

    def note(self) -> Note:
        neighbour = "before" if self.lag > 0 else "after"
        direction = "up" if self.lag > 0 else "down"
        gain = gain_in_words(self.rmse, self.rmse_if_mended)
        return Note(
            FindingCode.SHIFTED_ROWS,
            f"Each prediction fits the truth of the row {neighbour} it. "
            f"Moving the predictions {direction} one row would {gain}.",
        )


def find_shifted_rows(rows: DiagnosedRows) -> ShiftedRows | None:
    runs_forward = _runs_forward_in_time(rows)
    # In a time series, neighbouring truths may be alike, so a shift need not cause a large error.
    if rows.rmse < _LEAST_ERROR * rows.spread and not runs_forward:
        return None
    sampled = rows.sample_positions
    positions = sampled[(sampled > 0) & (sampled < rows.n_rows - 1)]  # with both neighbours
    inner = rows.select(positions)

    lags = [1, -1]
    autocorrelation = inner.correlation(inner.y_true, rows.y_true[positions - 1])
    if autocorrelation > _MOST_AUTOCORRELATION:
        # A sound forecast then leans on the last value, and so fits the row that is earlier in
        # time. That may be either neighbour, unless the rows are known to run forward.
        lags = [-1] if runs_forward else []

    for lag in lags:
        moved = rows.y_pred[positions + lag]
        helps = inner.score(RMSE, moved) < _MOST_ERROR_LEFT * inner.rmse
        if helps and follows_truth(inner, moved):
            return ShiftedRows(lag=lag, rmse=rows.rmse, rmse_if_mended=_rmse_if_moved(rows, lag))
    return None


def _rmse_if_moved(rows: DiagnosedRows, lag: int) -> float:
    """On all rows but the one that is left with no prediction."""
    positions = np.arange(rows.n_rows)
    positions = positions[:-1] if lag > 0 else positions[1:]
    return rows.select(positions).score(RMSE, rows.y_pred[positions + lag])


def _runs_forward_in_time(rows: DiagnosedRows) -> bool:
    """Whether most rows are later than the row before. Each new series may start again."""
    time = rows.dataset.times.get("time")
    if time is None:
        return False
    return bool(np.mean(np.diff(time) > 0) > 0.5)
