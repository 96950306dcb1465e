"""A column that both tables have may be a target and its prediction, or one column and its copy."""

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.paths import Arrays, role_of
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted
from regscore.readers.join.pairing import first_unlike_row


def refuse_copied_column(joined: Arrays, column: str) -> None:
    """Refuses predictions that equal the truth in every row that has both.

    `column` is the name that was taken from one table for the truth, and from the other for the
    predictions.
    """
    y_true = joined["y_true",]
    for path, y_pred in joined.items():
        if role_of(path) not in ("y_pred", "models") or y_pred.shape != y_true.shape:
            continue
        has_both = ~np.isnan(y_true) & ~np.isnan(y_pred)
        if has_both.any() and first_unlike_row(y_pred[has_both], y_true[has_both]) is None:
            message = Message(
                "Column {} has the same values in the predictions and in the truth, so it would "
                "be scored against its own copy. Give two different tables, and name their "
                "columns with {} and {}.",
                quoted(column),
                option("y_pred"),
                option("y_true"),
            )
            raise InputError(ErrorCode.SAME_COLUMN, message, "y_true")
