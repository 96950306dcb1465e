"""Requests: data with its options."""

from typing import Annotated, Any, ClassVar

from pydantic import Field

from regscore.schemas.arrays import Clusters, Groups, Models, Numbers, Weights
from regscore.schemas.options import CompareOptions, EvaluateOptions, MergeOptions, Name, Schema, SummarizeOptions

_Prediction = Annotated[Numbers, Field(description="The model's predictions, shaped like y_true.")]
_RowClusters = Annotated[
    Clusters | None,
    Field(description="A label for each row. Rows that share one are not independent, and are resampled together."),
]


class Data(Schema):
    options: ClassVar[type[Schema]]

    y_true: Annotated[
        Numbers,
        Field(
            description="The true values: numbers, or rows with a number for each output. `null` is a missing value."
        ),
    ]
    sample_weight: Annotated[Weights | None, Field(description="A weight for each row, zero or more.")] = None
    y_lower: Annotated[Numbers | None, Field(description="The lower ends of prediction intervals.")] = None
    y_upper: Annotated[Numbers | None, Field(description="The upper ends of prediction intervals.")] = None
    groups: Annotated[
        Groups | None,
        Field(description="A label for each row, or several named lists of labels. Each list slices the rows."),
    ] = None


class EvaluateRequest(EvaluateOptions, Data):
    """True values and one model's predictions."""

    options = EvaluateOptions

    y_pred: _Prediction
    clusters: _RowClusters = None


class CompareRequest(CompareOptions, Data):
    """True values and the predictions of two or more models for the same rows."""

    options = CompareOptions

    models: Annotated[Models, Field(description="Each model's predictions, by name.")]
    baseline: Annotated[Name, Field(description="The model that the others are measured against.")]
    clusters: _RowClusters = None


class SummarizeRequest(SummarizeOptions, Data):
    """One shard or time window of true values and predictions."""

    options = SummarizeOptions

    y_pred: _Prediction


class MergeRequest(MergeOptions):
    """Summaries to pool."""

    summaries: Annotated[
        list[dict[str, Any]],
        Field(min_length=1, fail_fast=True, description="Replies of /summarize, or the `summary` of a merge."),
    ]


DataRequest = EvaluateRequest | CompareRequest | SummarizeRequest
