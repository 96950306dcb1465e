"""Sorts a request's arrays into columns, and looks for values that are not what they seem."""

from collections.abc import Iterator, Mapping

from regscore.core.codes import DoubtCode
from regscore.core.data.columns import Columns
from regscore.core.data.paths import Arrays, FieldPath, field_name
from regscore.core.data.times import Times
from regscore.core.doubts import Doubt
from regscore.core.messages import Message, Note, option
from regscore.pipeline.inputs import SentRows
from regscore.service.columns import sort_columns
from regscore.service.fill_values import HISTORY_TRUTH, Locate, screen_fill_values

# A single row with at least this many outputs is more likely a flat array in extra brackets.
_FEWEST_DOUBTED_OUTPUTS = 10


def screened_columns(
    sent: SentRows, arrays: Arrays, times: Mapping[FieldPath, Times], locate: Locate
) -> tuple[Columns, list[Note]]:
    """The arrays as columns, and the notes and doubts about their values.

    `arrays` and `times` are those of the request after its join. `locate` gives a fault in them its
    place in what was sent.
    """
    request = sent.request
    history = request.history
    columns = sort_columns(arrays, times, history, request.model_names)
    notes, mended = screen_fill_values(columns, request.options, locate)
    if mended:  # These are copies of some arrays, with NaN for fill values such as -9999.
        arrays = {path: mended.get(field_name(path), array) for path, array in arrays.items()}
        if history is not None and HISTORY_TRUTH in mended:
            history = {**history, ("y_true",): mended[HISTORY_TRUTH]}
        columns = sort_columns(arrays, times, history, request.model_names)
    return columns, [*_doubts_on_one_row(sent, columns), *notes]


def _doubts_on_one_row(sent: SentRows, columns: Columns) -> Iterator[Doubt]:
    """Doubts one row of many outputs: a model's batch often has a pair of brackets too many."""
    if columns.n_rows != 1 or columns.n_outputs < _FEWEST_DOUBTED_OUTPUTS:
        return
    options = sent.request.options
    describes_outputs = sent.has_named_outputs or options.output_names or options.output_weights
    if describes_outputs or sent.request.has_ids:
        return
    message = f"y_true is one row of {columns.n_outputs:,} outputs, each scored on one value."
    way_out = Message(
        "If they are {:,} rows, send flat arrays. If they are outputs, name them with {}.",
        columns.n_outputs,
        option("output_names"),
    )
    yield Doubt(DoubtCode.ONE_ROW, message, way_out, "y_true")
