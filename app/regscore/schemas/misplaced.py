"""What to tell a caller who gives a field to a route that does not take it."""

from collections.abc import Collection, Iterable

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, option, route
from regscore.schemas.data import ForecastData, ModelsData, VariantData
from regscore.schemas.options import (
    AllRowsOptions,
    BaselineOptions,
    DecisionOptions,
    ReferenceOptions,
    ResamplingOptions,
    VariantOptions,
)
from regscore.schemas.requests import ALL_FIELDS
from regscore.schemas.table_options import TableOptions
from regscore.schemas.validation import Schema, refuse_unknown

USE_COMPARE = Message("To compare models, use {} with {}.", route("compare"), option("models"))
_USE_MERGE = Message("To score summaries, use {}.", route("merge"))
_NEEDS_THE_ROWS = "It needs all the rows at once, and a summary holds none."
_KEPT_BY_A_SUMMARY = "A summary keeps the data, the metrics and the options that it was made with."
_READS_A_TABLE = "It says how to read a table, and does not fit this kind of input."

_ADVICE: dict[type[Schema], Wording] = {
    ModelsData: USE_COMPARE,
    VariantData: USE_COMPARE,
    BaselineOptions: USE_COMPARE,
    VariantOptions: USE_COMPARE,
    ForecastData: _NEEDS_THE_ROWS,
    AllRowsOptions: _NEEDS_THE_ROWS,
    ReferenceOptions: "It is for one model, in evaluate or merge.",
    ResamplingOptions: "Summarize with confidence, and give this to merge.",
    DecisionOptions: "Give it to merge, and list the metrics that it needs in `metrics` here.",
}


def refuse_misplaced(given: Iterable[str], known: Collection[str]) -> None:
    """Refuses any name that is not `known`, with advice if another route takes it."""
    unknown = [name for name in given if name not in known]
    for name in unknown:
        if advice := _advice_on(name):
            message = Message("{} does not apply here. {}", option(name), advice)
            raise InputError(ErrorCode.UNKNOWN_FIELD, message, name)
    refuse_unknown(unknown, known)


def _advice_on(name: str) -> Wording | None:
    # A summary that is sent in place of a request is known by its key `format`.
    if name in ("summaries", "format"):
        return _USE_MERGE
    if name in TableOptions.model_fields:
        return _READS_A_TABLE
    if name not in ALL_FIELDS:
        return None
    for field_set, advice in _ADVICE.items():
        if name in field_set.model_fields:
            return advice
    return _KEPT_BY_A_SUMMARY  # The fields that are left are those that a merge lacks.
