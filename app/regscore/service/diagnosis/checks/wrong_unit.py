"""Whether the predictions are in another unit than the truth."""

from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.messages import Note
from regscore.core.rounding import written
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows
from regscore.service.diagnosis.lines import least_squares_factor
from regscore.service.diagnosis.remedies import fits_well, follows_truth, gain_in_words

_LEAST_FACTOR = 4
_NEAR_A_POWER_OF_TEN = 0.1  # in powers of ten


@dataclass(frozen=True, kw_only=True)
class WrongUnit:
    ratio: float  # of the larger unit to the smaller
    are_too_small: bool  # the predictions
    rmse: float
    rmse_if_mended: float

    def note(self) -> Note:
        verb = "Multiplying" if self.are_too_small else "Dividing"
        gain = gain_in_words(self.rmse, self.rmse_if_mended)
        return Note(
            FindingCode.WRONG_UNIT,
            "The predictions seem to be in another unit than the truth. "
            f"{verb} them by {written(self.ratio)} would {gain}.",
        )


def find_wrong_unit(rows: DiagnosedRows) -> WrongUnit | None:
    if fits_well(rows):
        return None
    sample = rows.sample
    factor = least_squares_factor(sample)
    is_far_from_one = factor > _LEAST_FACTOR or 0 < factor < 1 / _LEAST_FACTOR
    if not is_far_from_one or not follows_truth(sample, factor * sample.y_pred):
        return None
    ratio = _ratio_of_units(sample, factor)
    are_too_small = factor > 1
    mended = rows.y_pred * ratio if are_too_small else rows.y_pred / ratio
    return WrongUnit(
        ratio=ratio,
        are_too_small=are_too_small,
        rmse=rows.rmse,
        rmse_if_mended=rows.score(RMSE, mended),
    )


def _ratio_of_units(rows: DiagnosedRows, factor: float) -> float:
    """A power of ten if one is near and mends the predictions too, or else three digits."""
    ratio = max(factor, 1 / factor)
    power = round(np.log10(ratio))
    if abs(np.log10(ratio) - power) < _NEAR_A_POWER_OF_TEN:
        round_factor = 10.0 ** np.copysign(power, factor - 1)
        if follows_truth(rows, round_factor * rows.y_pred):
            ratio = 10.0**power
    return float(f"{ratio:.3g}")
