"""The data fields, in the sets that requests share."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated

from pydantic import Field

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.schemas.arrays.named import check_names
from regscore.schemas.arrays.numbers import read_numbers
from regscore.schemas.data_types import (
    FLAT_SCHEMA,
    ROWS_SCHEMA,
    DataForm,
    Draws,
    Features,
    Ids,
    LabelList,
    LabelLists,
    Numbers,
    Quantiles,
    TimeCells,
    Weights,
    by_name_schema,
    data_forms,
    object_schema,
    read_members,
)
from regscore.schemas.kinds import DataKind
from regscore.schemas.limits import Limits
from regscore.schemas.validation import NOT_GIVEN, Schema


class TruthData(Schema):
    y_true: Numbers = Field(NOT_GIVEN, description="The true values.")


class PredictionData(Schema):
    """What one model says of the rows. Each entry of `models` may hold these too."""

    y_pred: Numbers = Field(NOT_GIVEN, description="The model's predictions.")
    y_lower: Numbers | None = Field(None, description="The lower ends of prediction intervals.")
    y_upper: Numbers | None = Field(None, description="The upper ends of prediction intervals.")
    quantiles: Quantiles | None = Field(
        None, description="Predicted quantiles. With no y_pred, that at 0.5 stands for it."
    )
    samples: Draws | None = Field(
        None,
        description="Draws from each predicted distribution. Their median may stand for y_pred.",
    )


class RowData(Schema):
    """What else is known of each row."""

    sample_weight: Weights | None = Field(None, description="A weight for each row, zero or more.")
    groups: LabelLists | None = Field(
        None,
        description="Labels whose groups are scored too. Each list slices the rows on its own.",
    )
    clusters: LabelList | None = Field(
        None,
        description="Rows that share a label here are not independent, and are resampled together.",
    )
    time: TimeCells | None = Field(
        None, description="When each row happened. Intervals allow for errors that persist."
    )
    series: LabelList | None = Field(None, description="The series that each row belongs to.")
    features: Features | None = Field(
        None,
        description="What is known of each row, for `by` and `segments`. Values may be missing.",
    )
    id: Ids | None = Field(
        None,
        description="The key by which predictions find their truth. A repeated record counts once.",
    )


_PREDICTION_FORMS = data_forms(PredictionData.model_fields)


def _read_models(value: object, field: str, limits: Limits) -> dict[str, object]:
    if not isinstance(value, Mapping):
        example = '{"champion": [1.5, 2], "challenger": [1, 2]}'
        message = f"models must map each name to its predictions, as in {example}."
        raise InputError(ErrorCode.INVALID_TYPE, message, field)
    check_names(value, field, fewest=2)
    return {name: _read_model(entry, f"{field}.{name}", limits) for name, entry in value.items()}


def _read_model(entry: object, field: str, limits: Limits) -> object:
    """One entry of `models`: an object of prediction fields, or just the numbers of y_pred."""
    if isinstance(entry, Mapping):
        return read_members(entry, field, limits, _PREDICTION_FORMS)
    return read_numbers(entry, field)


# "x-name" is the name of its class in generated clients.
_PREDICTION_SCHEMA = object_schema(_PREDICTION_FORMS) | {"x-name": "Prediction"}
_MODEL_SCHEMA = {"anyOf": [_PREDICTION_SCHEMA, FLAT_SCHEMA, ROWS_SCHEMA]}

Models = Annotated[
    dict[str, object],
    DataForm(
        DataKind.MODELS,
        _read_models,
        by_name_schema(_MODEL_SCHEMA) | {"minProperties": 2},
        "By name: numbers shaped like y_true, or an object that also holds the model's own bounds, "
        "quantiles or samples.",
    ),
]


class ModelsData(Schema):
    models: Models = Field(NOT_GIVEN, description="The predictions of each model.")


class VariantData(Schema):
    """For models that each answered rows of their own."""

    variant: LabelList | None = Field(
        None,
        description="In place of `models`: which model made each prediction in y_pred, as for a "
        "canary.",
    )
    strata: LabelList | None = Field(
        None, description="Variants are compared within the rows that share a label."
    )


class BacktestData(Schema):
    cutoff: TimeCells | None = Field(
        None, description="For each row of a backtest, the last time that its model saw."
    )


def second_table(*field_sets: type[Schema], only: tuple[str, ...] = ()) -> DataForm:
    """The form of a field that has rows of its own, as `truth` and `history` have.

    It takes the data fields of the given classes, or `only` those that are named.
    """
    forms: dict[str, DataForm] = {}
    for field_set in field_sets:
        forms |= data_forms(field_set.model_fields)
    if only:
        forms = {name: forms[name] for name in only}
    return DataForm(DataKind.TABLE, partial(read_members, forms=forms), object_schema(forms))


HISTORY_FIELDS = ("y_true", "series", "time")

PastTruth = Annotated[dict[str, object], second_table(TruthData, RowData, only=HISTORY_FIELDS)]


class ForecastData(BacktestData):
    history: PastTruth | None = Field(
        None, description="Past true values, which give the scale of mase."
    )
