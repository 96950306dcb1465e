"""Per-row quantities, which the statistics reduce."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Element, Floats, Mask
from regscore.core.data.dataset import Prediction
from regscore.core.data.forecasts import Forecasts

MEMO_BYTES = 2**27  # the room for keeping computed arrays, for all models together

# It takes the `Rows`, and then the term's arguments.
RowFormula = Callable[..., Floats | Mask]


class Term(NamedTuple):
    """A value for each row. Declare a term once, at the top of a module.

    Summaries store reductions under `name`, so a name never changes its meaning. Caches key on
    the whole term, so two formulas cannot be mixed up.
    """

    name: str
    compute: RowFormula
    arguments: tuple[Any, ...] = ()  # whatever `compute` takes

    def at(self, *parameters: float) -> "Term":
        """The term for these values of its parameters."""
        name = "@".join([self.name, *map(str, parameters)])
        return Term(name, self.compute, parameters)


def term(name: str) -> Callable[[RowFormula], Term]:
    """Declares a function of the rows, and of a parameter if it takes one, as a term."""
    return lambda compute: Term(name, compute)


def product(rows: "Rows", left: Term, right: Term) -> Floats:
    """The formula of a term that multiplies two others. Its sum is taken as a dot product."""
    return rows[left] * rows[right]


@dataclass
class Rows:
    """One model's rows, each array shaped (outputs, rows). `rows[term]` gives a term's values."""

    y_true: Floats
    prediction: Prediction
    memo_bytes: int = MEMO_BYTES  # the room that is left for keeping computed arrays
    forecasts: Forecasts | None = None
    spares: list[Floats] = field(default_factory=list)  # like `y_true`, and free to overwrite
    _memo: dict[Hashable, NDArray[Any]] = field(default_factory=dict, init=False)

    @property
    def y_pred(self) -> Floats:
        return self.prediction.point

    def __getitem__(self, term: Term) -> Floats:
        def compute() -> Floats:
            return np.asarray(term.compute(self, *term.arguments), dtype=np.float64)

        return self.remember(term, compute)

    def remember(self, key: Hashable, compute: Callable[[], NDArray[Element]]) -> NDArray[Element]:
        """The computed array, which is kept under `key` if there is room."""
        values = self._memo.get(key)
        if values is None:
            check_cancelled()
            values = compute()
            if values.nbytes <= self.memo_bytes:
                self.memo_bytes -= values.nbytes
                self._memo[key] = values
        return values

    def spare(self) -> Floats | None:
        """A free array for `out=`, if one is left. Reused memory costs far less than new memory."""
        return self.spares.pop() if self.spares else None

    def with_values(self, y_true: Floats, y_pred: Floats) -> "Rows":
        return Rows(y_true, Prediction(y_pred), self.memo_bytes, self.forecasts)


TRUTH = Term("y_true", lambda rows: rows.y_true)
PREDICTION = Term("y_pred", lambda rows: rows.y_pred)
ERROR = Term("error", lambda rows: np.subtract(rows.y_pred, rows.y_true, out=rows.spare()))
ABSOLUTE_ERROR = Term("absolute_error", lambda rows: np.abs(rows[ERROR], out=rows.spare()))
ABSOLUTE_TRUTH = Term("absolute_y_true", lambda rows: np.abs(rows.y_true))
SQUARED_ERROR = Term("squared_error", product, (ERROR, ERROR))
