"""The body of each data route, as a pydantic model.

pydantic lists the fields of the last base class first. So the data comes last among the bases, to
come first in the OpenAPI document.
"""

from collections.abc import Mapping
from enum import StrEnum, auto
from functools import cache
from typing import Annotated

from pydantic import Field
from pydantic.fields import FieldInfo

from regscore.schemas.data import (
    BacktestData,
    ForecastData,
    ModelsData,
    PredictionData,
    RowData,
    TruthData,
    VariantData,
    second_table,
)
from regscore.schemas.data_types import data_forms
from regscore.schemas.kinds import DataKind
from regscore.schemas.options import (
    AllRowsOptions,
    BaselineName,
    BaselineOptions,
    CommonOptions,
    DecisionOptions,
    ReferenceOptions,
    ResamplingOptions,
    ScoringOptions,
    StoredSummaries,
    VariantOptions,
)
from regscore.schemas.validation import Schema

# Late truth may bring any data field of its request.
_COMMON_DATA = (TruthData, PredictionData, RowData)
_EvaluateTruth = Annotated[dict[str, object], second_table(*_COMMON_DATA, BacktestData)]
_SummarizeTruth = Annotated[dict[str, object], second_table(*_COMMON_DATA, ModelsData)]
_CompareTruth = Annotated[
    dict[str, object], second_table(*_COMMON_DATA, ModelsData, VariantData, BacktestData)
]
_TRUTH_DESCRIPTION = "Later true values, with their ids and any other data field."


class EvaluateRequest(
    ReferenceOptions,
    DecisionOptions,
    ResamplingOptions,
    CommonOptions,
    AllRowsOptions,
    ScoringOptions,
    ForecastData,
    RowData,
    PredictionData,
    TruthData,
):
    """True values and one model's predictions."""

    truth: _EvaluateTruth | None = Field(None, description=_TRUTH_DESCRIPTION)


class CompareRequest(
    VariantOptions,
    DecisionOptions,
    ResamplingOptions,
    CommonOptions,
    AllRowsOptions,
    ScoringOptions,
    ForecastData,
    VariantData,
    RowData,
    PredictionData,
    ModelsData,
    TruthData,
):
    """True values and the predictions of two or more models."""

    baseline: BaselineName
    truth: _CompareTruth | None = Field(None, description=_TRUTH_DESCRIPTION)


class SummarizeRequest(
    BaselineOptions,
    CommonOptions,
    ScoringOptions,
    RowData,
    ModelsData,
    PredictionData,
    TruthData,
):
    """One shard or time window of true values and predictions."""

    truth: _SummarizeTruth | None = Field(None, description=_TRUTH_DESCRIPTION)


class MergeRequest(ReferenceOptions, DecisionOptions, ResamplingOptions, CommonOptions):
    """Summaries to pool."""

    summaries: StoredSummaries = Field(
        description="Replies of /summarize, or the `summary` of a merge."
    )


class Route(StrEnum):
    """A kind of request, which has a route, a command and a Python function of this name."""

    evaluate = auto()
    compare = auto()
    summarize = auto()
    merge = auto()


REQUEST_MODELS: dict[Route, type[Schema]] = {
    Route.evaluate: EvaluateRequest,
    Route.compare: CompareRequest,
    Route.summarize: SummarizeRequest,
    Route.merge: MergeRequest,
}


@cache
def fields_of(*routes: Route) -> Mapping[str, FieldInfo]:
    """The data fields and the options that any of the routes takes."""
    fields: dict[str, FieldInfo] = {}
    for route in routes:
        fields |= REQUEST_MODELS[route].model_fields
    return fields


ALL_FIELDS = fields_of(*Route)
DATA_FIELDS = {name: form.kind for name, form in data_forms(ALL_FIELDS).items()}
# `truth` and `history`, which have rows of their own.
SECOND_TABLES = tuple(name for name, kind in DATA_FIELDS.items() if kind is DataKind.TABLE)
# The fields that each model may have of its own, such as y_pred and y_lower.
MODEL_FIELDS = tuple(PredictionData.model_fields)
