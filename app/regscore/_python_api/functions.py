"""The routes as functions. A test holds their keywords to the list of fields, which also describes them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, cast

from numpy.typing import ArrayLike

from regscore._python_api.calls import answer, evaluation, route_function
from regscore._python_api.notebooks import Report
from regscore.pipeline import operations
from regscore.schemas.fields import BASIC_METRICS, DEFAULT_RESAMPLES, Multioutput
from regscore.schemas.replies import Comparison, Evaluation, MergedEvaluation


class Frame(Protocol):
    """A pandas or polars DataFrame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


Names = str | Sequence[str] | None
Column = ArrayLike | Sequence[Any] | None  # its values; or with `data`, its name
Columns = Mapping[Any, Any] | Frame | Names
Summaries = Mapping[str, Any] | Sequence[Mapping[str, Any]]


@route_function
def evaluate(
    y_true_or_data: Column | Frame = None,
    /,
    y_pred: Column = None,
    *,
    y_true: Column = None,
    data: Frame | None = None,
    sample_weight: Column = None,
    y_lower: Column = None,
    y_upper: Column = None,
    quantiles: Columns = None,
    samples: Column = None,
    groups: Column | Columns = None,
    clusters: Column = None,
    time: Column = None,
    series: Column = None,
    cutoff: Column = None,
    history: Columns = None,
    features: Columns = None,
    id: Column | Columns = None,
    truth: Columns = None,
    metrics: Names = BASIC_METRICS,
    missing: Literal["error", "drop"] = "error",
    multioutput: Multioutput = "uniform_average",
    output_weights: ArrayLike | None = None,
    output_names: Names = None,
    by: Names = None,
    segments: int | None = None,
    diagnose: bool | None = None,
    season: int = 1,
    time_format: str | None = None,
    duplicates: str = "error",
    margin: float | None = None,
    reference: Summaries | None = None,
    confidence: float | None = None,
    sequential: bool = False,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    gates: Names = None,
    gate_on: Literal["value", "interval"] = "value",
    gate_groups: bool = False,
    min_group_size: int = 1,
    where: Names = None,
    truth_where: Names = None,
    truth_id: Names = None,
    quantile_level: str | None = None,
    sample_id: str | None = None,
    tensor: str | None = None,
) -> Evaluation:
    """Score one model, as `POST /evaluate` does. Raises `InputError` for data or options that cannot be scored.

    >>> evaluate([3, -0.5, 2, 7], [2.5, 0, 2, 8], metrics=["mae"])
    {'n': 4, 'n_dropped': 0, 'metrics': {'mae': 0.5}}
    """
    return cast(Evaluation, evaluation(locals()))


@route_function
def compare(
    y_true_or_data: Column | Frame = None,
    /,
    models: Columns = None,
    *,
    y_true: Column = None,
    data: Frame | None = None,
    y_pred: Column = None,
    sample_weight: Column = None,
    y_lower: Column = None,
    y_upper: Column = None,
    quantiles: Columns = None,
    samples: Column = None,
    groups: Column | Columns = None,
    clusters: Column = None,
    variant: Column = None,
    strata: Column = None,
    time: Column = None,
    series: Column = None,
    cutoff: Column = None,
    history: Columns = None,
    features: Columns = None,
    id: Column | Columns = None,
    truth: Columns = None,
    metrics: Names = BASIC_METRICS,
    missing: Literal["error", "drop"] = "error",
    multioutput: Multioutput = "uniform_average",
    output_weights: ArrayLike | None = None,
    output_names: Names = None,
    by: Names = None,
    segments: int | None = None,
    diagnose: bool | None = None,
    season: int = 1,
    time_format: str | None = None,
    duplicates: str = "error",
    baseline: str | None = None,
    margin: float | None = None,
    paired: bool = False,
    confidence: float | None = None,
    sequential: bool = False,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    gates: Names = None,
    gate_on: Literal["value", "interval"] = "value",
    gate_groups: bool = False,
    min_group_size: int = 1,
    gate_baseline: bool = True,
    decide: Literal["all", "recommendation"] = "all",
    where: Names = None,
    truth_where: Names = None,
    truth_id: Names = None,
    quantile_level: str | None = None,
    sample_id: str | None = None,
    tensor: str | None = None,
) -> Comparison:
    """Say which model should ship, as `POST /compare` does. The default baseline is the first model."""
    return cast(Comparison, answer(operations.COMPARE, locals()).reply())


@route_function
def report(
    y_true_or_data: Column | Frame = None,
    /,
    y_pred: Column | Columns = None,
    *,
    y_true: Column = None,
    data: Frame | None = None,
    models: Columns = None,
    sample_weight: Column = None,
    y_lower: Column = None,
    y_upper: Column = None,
    quantiles: Columns = None,
    samples: Column = None,
    groups: Column | Columns = None,
    clusters: Column = None,
    variant: Column = None,
    strata: Column = None,
    time: Column = None,
    series: Column = None,
    cutoff: Column = None,
    history: Columns = None,
    features: Columns = None,
    id: Column | Columns = None,
    truth: Columns = None,
    metrics: Names = BASIC_METRICS,
    missing: Literal["error", "drop"] = "error",
    multioutput: Multioutput = "uniform_average",
    output_weights: ArrayLike | None = None,
    output_names: Names = None,
    by: Names = None,
    segments: int | None = None,
    diagnose: bool | None = None,
    season: int = 1,
    time_format: str | None = None,
    duplicates: str = "error",
    baseline: str | None = None,
    margin: float | None = None,
    reference: Summaries | None = None,
    paired: bool = False,
    confidence: float | None = None,
    sequential: bool = False,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    gates: Names = None,
    gate_on: Literal["value", "interval"] = "value",
    gate_groups: bool = False,
    min_group_size: int = 1,
    gate_baseline: bool = True,
    decide: Literal["all", "recommendation"] = "all",
    where: Names = None,
    truth_where: Names = None,
    truth_id: Names = None,
    quantile_level: str | None = None,
    sample_id: str | None = None,
    tensor: str | None = None,
) -> Report:
    """The report on what `evaluate` or `compare` takes. The second argument may be the models of `compare`."""
    return Report(answer(operations.REPORT, locals()).page())


@route_function
def summarize(
    y_true_or_data: Column | Frame = None,
    /,
    y_pred: Column = None,
    *,
    y_true: Column = None,
    data: Frame | None = None,
    models: Columns = None,
    sample_weight: Column = None,
    y_lower: Column = None,
    y_upper: Column = None,
    quantiles: Columns = None,
    samples: Column = None,
    groups: Column | Columns = None,
    clusters: Column = None,
    time: Column = None,
    series: Column = None,
    features: Columns = None,
    id: Column | Columns = None,
    truth: Columns = None,
    metrics: Names = BASIC_METRICS,
    missing: Literal["error", "drop"] = "error",
    multioutput: Multioutput = "uniform_average",
    output_weights: ArrayLike | None = None,
    output_names: Names = None,
    by: Names = None,
    time_format: str | None = None,
    duplicates: str = "error",
    baseline: str | None = None,
    confidence: float | None = None,
    where: Names = None,
    truth_where: Names = None,
    truth_id: Names = None,
    quantile_level: str | None = None,
    sample_id: str | None = None,
    tensor: str | None = None,
) -> dict[str, Any]:
    """Reduce rows to a small JSON-ready summary that `merge` can pool, as `POST /summarize` does."""
    return cast(dict[str, Any], answer(operations.SUMMARIZE, locals()).reply())


@route_function
def merge(
    summaries: Iterable[Mapping[str, Any]],
    *,
    margin: float | None = None,
    reference: Summaries | None = None,
    confidence: float | None = None,
    sequential: bool = False,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
    gates: Names = None,
    gate_on: Literal["value", "interval"] = "value",
    gate_groups: bool = False,
    min_group_size: int = 1,
    gate_baseline: bool = True,
    decide: Literal["all", "recommendation"] = "all",
) -> MergedEvaluation:
    """Score the rows of all the summaries together, as `POST /merge` does."""
    summaries = list(summaries)
    return cast(MergedEvaluation, answer(operations.MERGE, locals()).reply())
