"""The type of each Python keyword, for editors. A test holds them to the request models."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, TypedDict

from numpy.typing import ArrayLike

from regscore.schemas.options import Multioutput


class Frame(Protocol):
    """A pandas or polars DataFrame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


Names = str | Sequence[str] | None
Values = ArrayLike | Sequence[Any] | None  # With `data`, the name of a column instead.
NamedValues = Mapping[Any, Any] | Frame | Names  # several columns, each with a name


class OfRows(TypedDict, total=False):
    """The keywords of every function that takes rows."""

    y_true: Values
    data: Frame | None
    metrics: Names
    groups: Values | NamedValues
    confidence: float | None
    allow: Names
    missing: Literal["error", "drop"]
    sample_weight: Values
    by: Names
    features: NamedValues
    clusters: Values
    truth: NamedValues
    id: Values | NamedValues
    duplicates: str
    time: Values
    series: Values
    y_lower: Values
    y_upper: Values
    quantiles: NamedValues
    samples: Values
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
    """The keywords of gates, verdicts and their intervals."""

    gates: Names
    margin: float | None
    gate_on: Literal["value", "interval"]
    gate_groups: bool
    min_group_size: int
    sequential: bool | None
    resamples: int
    seed: int


class OfWholeData(OfRows, OfDecisions, total=False):
    """With the keywords that need all the rows at once, and that `summarize` therefore lacks."""

    sum_by: str | None
    diagnose: bool | None
    segments: int | None
    cutoff: Values
    history: NamedValues
    season: int


class OfOneModel(TypedDict, total=False):
    reference: Mapping[str, Any] | Sequence[Mapping[str, Any]] | Frame | None


class Evaluating(OfWholeData, OfOneModel): ...


class Comparing(OfWholeData, total=False):
    baseline: str | None
    variant: Values
    strata: Values
    paired: bool


class Reporting(Comparing, OfOneModel, total=False):
    models: NamedValues


class Summarizing(OfRows, total=False):
    models: NamedValues
    baseline: str | None


class Merging(OfDecisions, OfOneModel, total=False):
    confidence: float | None
    allow: Names
