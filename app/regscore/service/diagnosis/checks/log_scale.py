"""Whether the predictions or the truth are logarithms of the other."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Note
from regscore.service.diagnosis.diagnosed_rows import RMSE, DiagnosedRows
from regscore.service.diagnosis.lines import least_squares_factor
from regscore.service.diagnosis.remedies import fits_well, follows_truth, gain_in_words
from regscore.service.diagnosis.significance import is_surely_beaten

_RISK = 0.001  # the chance of a false finding
# The most that a transform's RMSE may be, as a share of the RMSE of:
_OF_MODEL = 0.9
_OF_BEST_FACTOR = 1.02
_OF_BEST_LINE = 1.25

# By their formula, in which p is the prediction.
_TRANSFORMS: dict[str, Callable[[Floats], Floats]] = {
    "exp(p)": np.exp,
    "exp(p) − 1": np.expm1,
    "10^p": lambda values: 10**values,
    "2^p": np.exp2,
    "log(p)": np.log,
    "log(1 + p)": np.log1p,
    "log10(p)": np.log10,
}


@dataclass(frozen=True, kw_only=True)
class LogScale:
    formula: str  # that mends the predictions
    rmse: float
    rmse_if_mended: float

    def note(self) -> Note:
        # Where a logarithm mends the predictions, it is the truth that is on the log scale.
        subject = "The truth is" if self.formula.startswith("log") else "The predictions are"
        gain = gain_in_words(self.rmse, self.rmse_if_mended)
        return Note(
            FindingCode.LOG_SCALE,
            f"{subject} on a log scale. "
            f"Putting {self.formula} in place of each prediction p would {gain}.",
        )


def find_log_scale(rows: DiagnosedRows) -> LogScale | None:
    if fits_well(rows):
        return None
    sample = rows.sample
    formula, rmse = _best_transform(sample)
    transform = _TRANSFORMS[formula]
    mended = transform(sample.y_pred)
    helps = rmse < _OF_MODEL * sample.rmse
    if not (helps and _does_as_well_as_a_line(sample, rmse) and follows_truth(sample, mended)):
        return None
    halves_the_error = rmse <= sample.rmse / 2
    if not (halves_the_error or is_surely_beaten(sample, RMSE, mended, _RISK)):
        return None
    rmse_if_mended = rows.score(RMSE, transform(rows.y_pred))
    return LogScale(formula=formula, rmse=rows.rmse, rmse_if_mended=rmse_if_mended)


def _best_transform(rows: DiagnosedRows) -> tuple[str, float]:
    """The formula of the transform that leaves the least RMSE, and that RMSE."""
    errors = {
        formula: np.nan_to_num(rows.score(RMSE, transform(rows.y_pred)), nan=np.inf)
        for formula, transform in _TRANSFORMS.items()
    }
    return min(errors.items(), key=itemgetter(1))


def _does_as_well_as_a_line(rows: DiagnosedRows, rmse: float) -> bool:
    """Whether a transform's `rmse` is about as low as a factor or a line could make it.

    Over a narrow range a logarithm is nearly a line, and a wrong unit must not pass for a log
    scale.
    """
    of_factor = rows.score(RMSE, least_squares_factor(rows) * rows.y_pred)
    of_line = rows.spread * np.sqrt(1 - rows.correlation(rows.y_pred, rows.y_true) ** 2)
    return bool(rmse < min(_OF_BEST_FACTOR * of_factor, _OF_BEST_LINE * of_line))
