"""Whether many predictions are negative, though no truth is."""

from dataclasses import dataclass

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.messages import Note
from regscore.core.phrases import counted
from regscore.core.rounding import percent, written, written_apart
from regscore.service.diagnosis.diagnosed_rows import MAE, DiagnosedRows

# The negative predictions must be this many, and this share of all rows.
_FEWEST_ROWS = 5
_LEAST_SHARE = 0.02
# Raising them to zero must cut MAE by this share, so that values a hair below zero are no fault.
_LEAST_GAIN = 0.002


@dataclass(frozen=True, kw_only=True)
class ImpossibleValues:
    n_negative: int
    n_rows: int
    lowest: float
    mae: float
    mae_if_mended: float

    def note(self) -> Note:
        share = percent(self.n_negative / self.n_rows)
        figures = " to ".join(written_apart([self.mae, self.mae_if_mended], digits=3))
        return Note(
            FindingCode.IMPOSSIBLE_VALUES,
            f"{counted(self.n_negative, 'prediction')} ({share}) are negative, down to "
            f"{written(self.lowest)}, and no truth is. Raising them to zero would cut MAE from "
            f"{figures}. A model with a log link cannot go below zero.",
        )


def find_impossible_values(rows: DiagnosedRows) -> ImpossibleValues | None:
    n_negative = int(np.count_nonzero(rows.y_pred < 0))
    if n_negative < max(_FEWEST_ROWS, _LEAST_SHARE * rows.n_rows) or rows.y_true.min() < 0:
        return None
    mae = rows.score(MAE, rows.y_pred)
    mae_if_mended = rows.score(MAE, rows.y_pred.clip(0))
    if mae_if_mended > (1 - _LEAST_GAIN) * mae:
        return None
    return ImpossibleValues(
        n_negative=n_negative,
        n_rows=rows.n_rows,
        lowest=float(rows.y_pred.min()),
        mae=mae,
        mae_if_mended=mae_if_mended,
    )
