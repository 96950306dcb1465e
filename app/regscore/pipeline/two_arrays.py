"""A short way for the commonest call. It scores as every request is scored, and leaves out the steps round that.

It only stands in front of the full path. Whatever calls for a refusal, a reason or a note goes on to that one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from regscore.core.data.checking import by_output
from regscore.core.data.dataset import Dataset, Prediction
from regscore.core.data.grouping import Grouping
from regscore.core.errors import InputError
from regscore.core.metrics.inputs import PredictionForm
from regscore.schemas.arrays import read_numbers
from regscore.schemas.fields import BASIC_METRICS, Request
from regscore.schemas.limits import Limits
from regscore.service.notes import usual_share_of_a_row
from regscore.service.plan import make_plan
from regscore.service.slices import WHOLE, score_rows

_PLAN = make_plan(Request(), n_outputs=1, forms=[PredictionForm(has_bounds=False, levels=())])


def reply_to_two_arrays(fields: Mapping[str, Any], limits: Limits) -> dict[str, Any] | None:
    # A pandas column may bring a note on its index.
    if fields.keys() != {"y_true", "y_pred"} or not {list, np.ndarray}.issuperset(map(type, fields.values())):
        return None
    try:
        y_true, y_pred = read_numbers(fields["y_true"], "y_true"), read_numbers(fields["y_pred"], "y_pred")
    except InputError:
        return None
    n = len(y_true)
    is_allowed = 0 < 2 * n <= limits.max_values and len(BASIC_METRICS) <= limits.max_result_cells
    if not (is_allowed and y_true.shape == y_pred.shape == (n,)):
        return None
    dataset = Dataset(by_output(y_true), [Prediction(by_output(y_pred))], None, {}, Grouping.single(n))
    scored = score_rows(_PLAN, WHOLE, [WHOLE], dataset)  # a value that is missing or infinite leaves it undefined
    metrics = dict(zip(BASIC_METRICS, scored.scores.ravel().tolist(), strict=True))
    if scored.causes or metrics["r2"] < 0 or scored.largest_share > usual_share_of_a_row(n):
        return None
    return {"n": n, "n_dropped": 0, "metrics": metrics}
