"""The type of each Python keyword. A test holds them to the list of fields, which has their defaults and meanings."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypedDict

from numpy.typing import ArrayLike

from regscore.schemas.fields import Multioutput


class Frame(Protocol):
    """A pandas or polars DataFrame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


Names = str | Sequence[str] | None
Column = ArrayLike | Sequence[Any] | None  # its values; or with `data`, its name
Columns = Mapping[Any, Any] | Frame | Names


class OfRows(TypedDict, total=False):
    y_true: Column
    data: Frame | None
    metrics: Names
    groups: Column | Columns
    confidence: float | None
    missing: Literal["error", "drop"]
    sample_weight: Column
    by: Names
    features: Columns
    clusters: Column
    truth: Columns
    id: Column | Columns
    duplicates: str
    time: Column
    series: Column
    y_lower: Column
    y_upper: Column
    quantiles: Columns
    samples: Column
    output_names: Names
    multioutput: Multioutput
    output_weights: ArrayLike | None
    time_format: str | None
    where: Names
    truth_where: Names
    truth_id: Names
    quantile_level: str | None
    sample_id: str | None
    tensor: str | None


class OfDecisions(TypedDict, total=False):
    gates: Names
    margin: float | None
    gate_on: Literal["value", "interval"]
    gate_groups: bool
    min_group_size: int
    sequential: bool
    resamples: int
    seed: int


class OfWholeData(OfRows, OfDecisions, total=False):
    diagnose: bool | None
    segments: int | None
    cutoff: Column
    history: Columns
    season: int


class OfVerdicts(TypedDict, total=False):
    gate_baseline: bool
    decide: Literal["all", "recommendation"]


class OfOneModel(TypedDict, total=False):
    reference: Mapping[str, Any] | Sequence[Mapping[str, Any]] | None


class Evaluating(OfWholeData, OfOneModel): ...


class Comparing(OfWholeData, OfVerdicts, total=False):
    baseline: str | None
    variant: Column
    strata: Column
    paired: bool


class Reporting(Comparing, OfOneModel, total=False):
    models: Columns


class Summarizing(OfRows, total=False):
    models: Columns
    baseline: str | None


class Merging(OfDecisions, OfVerdicts, OfOneModel, total=False):
    confidence: float | None
