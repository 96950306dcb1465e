"""What cannot be summed, and why."""

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.checking import refuse_first
from regscore.core.data.columns import Columns, UnevenSampleColumn
from regscore.core.data.sums import Sums
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Message, Wording, option
from regscore.service.slicings import Values
from regscore.service.sums.key import comparable

_GIVE_DRAWS = Message(
    "Leave them out, or give {}, which are summed draw by draw.", option("samples")
)
_WAYS_OUT = {
    "variant": Message(
        "A variant with more rows would have larger sums, and so larger errors. "
        "Sum only rows that one variant answered, or use {}.",
        option("paired"),
    ),
    "series": Message(
        "As {}, give a label of the sums, such as their shop, or leave it out.", option("series")
    ),
}


def check_summable(columns: Columns) -> None:
    """Refuses weights, bounds and quantiles."""
    if columns.weights is not None:
        cause: Wording = "a sum has no one weight. Leave it out, or multiply the rows by it first."
        raise _not_summable("sample_weight", cause)
    for model in columns.models:
        if model.bounds is not None:
            cause = "the bounds of a sum are not the sums of its rows' bounds. " + _GIVE_DRAWS
            raise _not_summable("y_lower", cause)
        if model.quantiles:
            cause = "a quantile of a sum is not the sum of its rows' quantiles. " + _GIVE_DRAWS
            raise _not_summable("quantiles", cause)


def check_draws(columns: Columns) -> None:
    """Refuses samples whose forecasts differ in their number of draws."""
    problem = (
        "is of a forecast with fewer draws than others have. "
        "Draws are summed one by one, so give each forecast equally many."
    )
    for model in columns.models:
        if isinstance(model.samples, UnevenSampleColumn):
            n_draws = model.samples.rows.sizes
            lacks_draws = (n_draws < n_draws.max())[:, np.newaxis]
            refuse_first(lacks_draws, ErrorCode.NOT_SUMMABLE, problem, model.samples.field)


def check_constant(values: Values, field: str, sums: Sums) -> None:
    """Refuses values that vary within a sum, since the sum could not take them as its label."""
    row = sums.first_unlike(comparable(values))
    if row is None:
        return
    way_out = _WAYS_OUT.get(field) or Message("Add it to {}, or leave it out.", option("sum_by"))
    problem = Message("varies within its sum, so it cannot label the sum. {}", way_out)
    raise CellError(ErrorCode.NOT_SUMMABLE, problem, field, row)


def _not_summable(field: str, cause: Wording) -> InputError:
    message = Message("{} does not go with {}: {}", option(field), option("sum_by"), cause)
    return InputError(ErrorCode.NOT_SUMMABLE, message, field)
