"""What the checks for a mix-up share: whether a remedy works, and what it gains."""

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.rounding import written
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows

_GOOD_FIT = 0.5  # RMSE, as a share of the truth's spread
_STANDARD_ERRORS = 3  # by which a correlation must lie above zero


def fits_well(rows: DiagnosedRows) -> bool:
    """Whether the predictions are too near the truth to be on another scale."""
    return rows.rmse < _GOOD_FIT * rows.spread


def follows_truth(rows: DiagnosedRows, mended: Floats) -> bool:
    """Whether mended predictions beat the mean, and correlate with the truth beyond chance."""
    dataset = rows.dataset
    n_rows = SamplingUnits(dataset.grouping).effective_count(dataset.scaled_weights).item()
    correlation = min(rows.correlation(mended, rows.y_true), 1)
    fishers_z = np.arctanh(correlation) * np.sqrt(n_rows - 3)
    return bool(rows.score(RMSE, mended) < rows.spread and fishers_z > _STANDARD_ERRORS)


def gain_in_words(rmse: float, rmse_if_mended: float) -> str:
    """Such as "cut RMSE from 12.3 to 1.2", to follow "would"."""
    return f"cut RMSE from {written(rmse, digits=3)} to {written(rmse_if_mended, digits=3)}"
