"""The level of a quantile, as a caller writes it."""

import re

from regscore.core.codes import ErrorCode
from regscore.core.data.dataset import as_level
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.core.spellings import NUMBER_PATTERN


def parse_level(written: str, field: str) -> str:
    """The level in one spelling, so that .10 and 0.1 are the same."""
    if re.fullmatch(NUMBER_PATTERN, written.strip()):
        level = as_level(float(written))
        if 0 <= level <= 1:
            return str(level + 0.0)  # Adding zero turns -0 into 0.
    message = Message(
        "{} is not a level. Give a fraction between 0 and 1, such as 0.9.", quoted(written)
    )
    raise InputError(ErrorCode.INVALID_VALUE, message, field)


def level_and_column(entry: str) -> tuple[str, str]:
    """Splits an entry of a table's `quantiles`, such as 0.1:p10, into its level and its column."""
    level, colon, column = entry.partition(":")
    if not colon:
        message = Message(
            "{} needs a level before the column's name, as in 0.1:p10.", quoted(entry)
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, "quantiles")
    return parse_level(level, "quantiles"), column
