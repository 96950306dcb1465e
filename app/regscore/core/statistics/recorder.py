"""Statistics with no data behind them, which show what a formula asks for."""

import numpy as np

from regscore.core.data.arrays import Floats
from regscore.core.statistics.base import Reduction, Statistics


class Recorder(Statistics):
    """Finds the reductions behind a formula by answering each with the same number.

    A formula asks for more when an answer looks doubtful. So the answer NaN makes it ask for all
    that it could ever need, and the answer 1 for what it usually needs.
    """

    def __init__(self, answer: float) -> None:
        super().__init__()
        self.total_weight = np.ones((1, 1))
        self._answer = np.full((1, 1), answer)
        self.reductions: list[Reduction] = []

    def _compute(self, reduction: Reduction) -> Floats:
        if reduction.other is not None:
            # Covariances merge around the parts' means, so those come along.
            for term in (reduction.term, reduction.other):
                self.reduce("sum", term)
                self.reduce("residual", term)
        self.reductions.append(reduction)
        return self._answer

    def row_count(self) -> Floats:
        return self._answer
