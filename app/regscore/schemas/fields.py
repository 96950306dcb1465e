"""The one list of data fields and options. Schemas, query parameters, flags and column choices follow from it."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from annotated_types import Ge, Len

from regscore.core import messages
from regscore.schemas.declaration import REQUIRED, Field, Fields, Kind, Route, Scope, data, option

if TYPE_CHECKING:
    from regscore.core.data.arrays import Floats
    from regscore.core.data.labels import Labels

BASIC_METRICS = ("mae", "mse", "rmse", "r2")
DEFAULT_CONFIDENCE = 0.95
DEFAULT_RESAMPLES = 1000

Name = Annotated[str, Len(1, 200)]
Multioutput = Literal["uniform_average", "variance_weighted", "raw_values"]

ROWS = Scope(
    (Route.evaluate, Route.compare, Route.summarize),
    "A summary keeps the data, the metrics and the options that it was made with.",
)
COMPARING = Scope(
    (Route.compare,), f"To compare models, use {messages.route('compare')} with {messages.option('models')}."
)
SEVERAL_MODELS = Scope((Route.compare, Route.summarize), COMPARING.elsewhere)
VERDICTS = Scope((Route.compare, Route.merge), COMPARING.elsewhere)
WITH_REFERENCE = Scope((Route.evaluate, Route.merge), "It is for one model, in evaluate or merge.")
TOLERATING = Scope((Route.evaluate, Route.compare, Route.merge), "Give it to merge.")
WHOLE_DATA = Scope((Route.evaluate, Route.compare), "It needs all the rows at once, and a summary holds none.")
INTERVALS = Scope((Route.evaluate, Route.compare, Route.merge), "Summarize with confidence, and give this to merge.")
ANY = Scope(tuple(Route), "")
GATING = Scope(
    (Route.evaluate, Route.compare, Route.merge), "Give gates to merge, and list their metrics in `metrics` here."
)
UNLISTED = Scope((), "It follows from an option that names a column.")
MERGING = Scope((Route.merge,), f"To score summaries, use {messages.route('merge')}.")


class Request(Fields):
    """Data with its options, whatever way it came."""

    y_true: "Floats" = data(
        ROWS, Kind.numbers, "The true values.", REQUIRED, usual_names=("actual", "observed", "target", "y_test")
    )
    y_pred: "Floats | None" = data(
        ROWS,
        Kind.numbers,
        "The model's predictions.",
        REQUIRED,
        usual_names=("predicted", "prediction", "forecast"),
        of_model=True,
    )
    models: "dict[str, Any] | None" = data(SEVERAL_MODELS, Kind.models, "The predictions of each model.", REQUIRED)
    sample_weight: "Floats | None" = data(ROWS, Kind.weights, "A weight for each row, zero or more.")
    y_lower: "Floats | None" = data(ROWS, Kind.numbers, "The lower ends of prediction intervals.", of_model=True)
    y_upper: "Floats | None" = data(ROWS, Kind.numbers, "The upper ends of prediction intervals.", of_model=True)
    quantiles: "dict[str, Floats] | None" = data(
        ROWS, Kind.quantiles, "Predicted quantiles. With no y_pred, that at 0.5 stands for it.", of_model=True
    )
    samples: "Floats | None" = data(
        ROWS, Kind.samples, "Draws from each predicted distribution. Their median may stand for y_pred.", of_model=True
    )
    groups: "dict[str, Labels] | None" = data(
        ROWS, Kind.label_lists, "Labels whose groups are scored too. Each list slices the rows on its own."
    )
    clusters: "Labels | None" = data(
        ROWS, Kind.labels, "Rows that share a label here are not independent, and are resampled together."
    )
    variant: "Labels | None" = data(
        COMPARING, Kind.labels, "In place of `models`: which model made each prediction in y_pred, as for a canary."
    )
    strata: "Labels | None" = data(COMPARING, Kind.labels, "Variants are compared within the rows that share a label.")
    time: Any = data(ROWS, Kind.times, "When each row happened. Intervals allow for errors that persist.")
    series: "Labels | None" = data(ROWS, Kind.labels, "The series that each row belongs to.")
    cutoff: Any = data(WHOLE_DATA, Kind.times, "For each row of a backtest, the last time that its model saw.")
    history: dict[str, Any] | None = data(
        WHOLE_DATA, Kind.table, "Past true values, which give the scale of mase.", members=("y_true", "series", "time")
    )
    features: "dict[str, Floats | Labels] | None" = data(
        ROWS, Kind.features, "What is known of each row, for `by` and `segments`. Values may be missing."
    )
    id: Any = data(ROWS, Kind.ids, "The key by which predictions find their truth. A repeated record counts once.")
    truth: dict[str, Any] | None = data(ROWS, Kind.table, "Later true values, with their ids and any other data field.")
    # The columns that options name. A caller does not give these fields.
    revision: Any = data(UNLISTED, Kind.times, "The column after `latest:` in `duplicates`.")
    by_numbers: "dict[str, Floats] | None" = data(UNLISTED, Kind.named_numbers, "A table's columns that `by` bins.")
    by_labels: "dict[str, Labels] | None" = data(UNLISTED, Kind.label_lists, "A table's other columns in `by`.")
    by_times: Any = data(UNLISTED, Kind.features, "The labels that `by` cuts into periods, read as times.")
    level_of_row: "Labels | None" = data(UNLISTED, Kind.labels, "The column that `quantile_level` names.")
    draw_of_row: "Labels | None" = data(UNLISTED, Kind.labels, "The column that `sample_id` names.")
    summaries: list[dict[str, Any]] = option(
        MERGING, REQUIRED, "Replies of /summarize, or the `summary` of a merge.", min_length=1
    )

    metrics: list[Name] = option(
        ROWS,
        BASIC_METRICS,
        "Names from the catalog; a parameter follows `@`, as in `pinball@0.9`. `all` stands for every metric that "
        "needs no parameter. Default: mae, mse, rmse, r2.",
        "NAMES",
        min_length=1,
        max_length=200,
    )
    missing: Literal["error", "drop"] = option(ROWS, "error", "`drop` leaves out each row with a missing number.")
    multioutput: Multioutput = option(
        ROWS, "uniform_average", "How outputs are averaged. `variance_weighted` applies to r2 and its like.", "METHOD"
    )
    output_weights: list[Annotated[float, Ge(0)]] | None = option(
        ROWS, None, "A weight for each output in their average. Not with `variance_weighted`.", "NUMBER"
    )
    output_names: list[Name] | None = option(ROWS, None, "A name for each output. Default: 0, 1, ….", "NAME")
    by: list[Name] | None = option(
        ROWS, None, "Make groups, as `price:q4`, `time:day` or `shop*horizon` do.", "SLICING", max_length=100
    )
    segments: int | None = option(
        WHOLE_DATA, None, "Find up to this many weak segments among `features`.", "N", ge=1, le=20
    )
    diagnose: bool | None = option(
        WHOLE_DATA, None, "Set the model beside simple baselines, and look for faults such as a wrong unit or a leak."
    )
    season: int = option(
        WHOLE_DATA, 1, "The lag of the naive forecast that gives the scale of mase.", "N", ge=1, le=2**31
    )
    time_format: Name | None = option(
        ROWS, None, "A strftime pattern, such as `%d/%m/%Y`, for times that could be read in two ways.", "PATTERN"
    )
    duplicates: Name = option(
        ROWS, "error", "Which of an id's differing records counts: `first`, `last` or `latest:COLUMN`.", "RULE"
    )

    baseline: Name | None = option(
        SEVERAL_MODELS, REQUIRED, "The model to measure the others against. In a table or Python, the first by default."
    )
    margin: float | None = option(
        TOLERATING, None, "0.02 tolerates being 2% worse than the baseline or the reference.", "FRACTION", ge=0
    )
    reference: list[dict[str, Any]] | None = option(
        WITH_REFERENCE, None, "Summaries to measure change against, made with `confidence`.", min_length=1
    )
    paired: bool = option(COMPARING, False, "For shadow traffic: pair the variants by `id`.")

    confidence: float | None = option(
        ANY, None, "The level of confidence intervals. Where they are needed, 0.95 by default.", "LEVEL", gt=0, lt=1
    )
    sequential: bool = option(
        INTERVALS, False, "Give intervals that hold however often the growing data is sent again."
    )
    resamples: int = option(
        INTERVALS, DEFAULT_RESAMPLES, "The number of bootstrap resamples, up to 100,000.", "N", ge=1, le=100_000
    )
    seed: int = option(INTERVALS, 0, "The same seed gives the same intervals.", "N", ge=0, lt=2**64)

    gates: list[Name] | None = option(
        GATING, None, "Rules that a model must satisfy, such as `rmse<=5` or `mape<5%`.", "RULE", max_length=100
    )
    gate_on: Literal["value", "interval"] = option(
        INTERVALS, "value", "With `interval`, the whole confidence interval must satisfy each gate."
    )
    gate_groups: bool = option(GATING, False, "Apply the gates to each group as well.")
    min_group_size: int = option(GATING, 1, "Groups with fewer rows are not gated.", "N", ge=1, le=2**53)
    gate_baseline: bool = option(VERDICTS, True, "With `false`, the baseline's own gates do not decide.")
    decide: Literal["all", "recommendation"] = option(
        VERDICTS, "all", "What `decision` follows: the findings on all models, or whether to switch to a challenger."
    )

    @property
    def data(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in DATA_FIELDS}

    @property
    def level(self) -> float | None:
        """The confidence of the intervals, or None if none are wanted."""
        is_implied = self.baseline is not None or self.reference or self.gate_on == "interval" or self.sequential
        return self.confidence or (DEFAULT_CONFIDENCE if is_implied else None)

    @property
    def may_be_empty(self) -> bool:
        """A rollout has no rows at first, nor has a monitor before its labels come."""
        return self.sequential or bool(self.reference)


class Layout(Fields):
    """What a caller says about how a table is written."""

    sheet: str | None = option(ROWS, None, "The sheet of an xlsx workbook. Default: the first.")
    encoding: str | None = option(ROWS, None, "The encoding of a text table, such as `cp1252`. Default: UTF-8.")
    separator: str | None = option(
        ROWS, None, "The character between cells, or `tab`. Default: comma, semicolon or tab.", "CHARACTER"
    )
    decimal: Literal[".", ","] | None = option(ROWS, None, "The decimal mark. Default: what the cells show.", "MARK")
    header: bool = option(ROWS, True, "`false` for a table with no header: columns are then 1, 2, ….")
    truth_id: list[Name] | None = option(
        ROWS, None, "The truth's column for `id`, where it has another name.", "COLUMN"
    )
    totals: Literal["auto", "keep"] = option(
        ROWS, "auto", "`keep` scores every row, even one that looks like a total of others."
    )
    where: list[Name] | None = option(
        ROWS, None, "Keep only the rows that satisfy each rule, such as `status=200`.", "RULE", max_length=100
    )
    truth_where: list[Name] | None = option(
        ROWS, None, "Rules for the truth alone. There, `where` passes over their columns.", "RULE", max_length=100
    )
    quantile_level: Name | None = option(
        ROWS, None, "For a table with a row for each quantile of a forecast: the column of the levels.", "COLUMN"
    )
    sample_id: Name | None = option(
        ROWS, None, "For a table with a row for each draw of a forecast: the column that tells them apart.", "COLUMN"
    )
    tensor: Name | None = option(ROWS, None, "The tensor or key to read, where a server's reply has several.")


DATA_FIELDS = {name: each.kind for name, each in Request.declared.items() if each.kind is not None}
COMPANIONS = tuple(name for name, kind in DATA_FIELDS.items() if kind is Kind.table)
LONG_OPTIONS = {"level_of_row": "quantile_level", "draw_of_row": "sample_id"}  # by the field that each fills
MODEL_FIELDS = tuple(name for name, each in Request.declared.items() if each.of_model)
LIST_OPTIONS = frozenset(
    name for name, each in Request.of(*ROWS.routes).items() if each.is_list and name not in DATA_FIELDS
)


# For help and docs: the names that each job needs, the commonest first.
JOBS = {
    "Common": "y_true y_pred models baseline metrics groups gates confidence missing sample_weight diagnose",
    "Where it fails": "by features segments",
    "Deciding": "margin reference decide gate_on gate_groups min_group_size gate_baseline",
    "Intervals": "clusters resamples seed",
    "Late truth and canaries": "truth id truth_id truth_where duplicates variant strata paired sequential",
    "Forecasts": "time series cutoff history season y_lower y_upper quantiles samples quantile_level sample_id",
    "Several outputs": "output_names multioutput output_weights",
    "Reading a table": "where sheet header separator decimal encoding time_format totals tensor",
}


def parameters_of(*routes: Route) -> dict[str, Field]:
    """What may stand in a query string or on the command line."""
    return {name: each for name, each in (Request.of(*routes) | Layout.of(*routes)).items() if each.is_parameter}


def latest_column(duplicates: Any) -> str | None:
    is_latest = isinstance(duplicates, str) and duplicates.startswith("latest:")
    return duplicates.removeprefix("latest:") if is_latest else None
