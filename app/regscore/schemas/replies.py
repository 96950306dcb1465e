"""Replies. They are plain dictionaries, so the Python API and HTTP give the same thing.

Their names and docstrings are those of the OpenAPI document. Closed sets are enums. Codes and
metrics grow, so they are plain strings, which generated clients survive.
"""

from typing import Annotated, Any, Literal, NotRequired

from pydantic import Field, WithJsonSchema
from typing_extensions import TypedDict

Outcome = Literal["pass", "fail", "undecided"]
Verdict = Literal["better", "worse", "inconclusive", "undefined"]
Action = Literal["switch", "wait", "keep", "none"]


class Reason(TypedDict):
    """A stable code for programs, and a message for people."""

    code: str
    message: str


class Interval(TypedDict):
    low: float
    high: float


class Scores(TypedDict):
    metrics: Annotated[
        dict[str, float | None], Field(description="Each `null` has its entry in `undefined`.")
    ]
    undefined: NotRequired[dict[str, Reason]]
    intervals: NotRequired[dict[str, Interval]]


class OutputScores(Scores):
    name: str


class PooledScores(Scores):
    outputs: NotRequired[
        Annotated[list[OutputScores], Field(description="Given for two or more outputs.")]
    ]


BinRange = Annotated[
    list[float | None], Field(description="From, and up to but without. `null` where it is open.")
]


class Where(TypedDict):
    """A condition on one feature. The value `""` stands for a missing one."""

    feature: str
    values: NotRequired[list[str]]
    range: NotRequired[BinRange]


class Segment(Scores):
    """Rows where a model is weak, as rows that the search did not see confirm."""

    description: str
    where: list[Where]
    n: int
    rest: Annotated[
        dict[str, float | None], Field(description="The model's scores on the other rows.")
    ]
    share_of_error: float
    model: NotRequired[
        Annotated[str, Field(description="In a comparison: the model that is worse here.")]
    ]
    baseline: NotRequired[
        Annotated[dict[str, float | None], Field(description="The baseline's scores here.")]
    ]


class Group(TypedDict):
    by: Annotated[str, Field(description="The name of the list of labels.")]
    key: Annotated[str, Field(description="The label.")]
    n: int
    range: NotRequired[BinRange]
    where: NotRequired[Annotated[list[Where], Field(description="The conditions of a crossing.")]]


class GroupScores(PooledScores, Group):
    pass


class GateCheck(TypedDict):
    rule: str
    observed: Annotated[
        float | None,
        Field(
            description="What the rule judged: the value, or the end of its interval that decides."
        ),
    ]
    passed: bool
    outcome: Annotated[
        Outcome, Field(description="`undecided` where it lacks the evidence to pass or to fail.")
    ]
    by: NotRequired[str]
    key: NotRequired[str]
    reason: NotRequired[Annotated[Reason, Field(description="Why nothing was observed.")]]


class Gates(TypedDict):
    passed: bool
    checks: list[GateCheck]


class Decision(TypedDict):
    """Whether the model may ship. In a comparison, whether a challenger may."""

    outcome: Annotated[
        Outcome, Field(description="`pass`, `fail`, or `undecided` when evidence is lacking.")
    ]
    rows_needed: NotRequired[
        Annotated[
            int,
            Field(
                description="About how many rows in all would settle an `undecided`, if the scores "
                "stay as they are. Absent where they point to a fail."
            ),
        ]
    ]
    since: NotRequired[
        Annotated[
            str | float,
            # Generators mishandle a union, so the schema leaves the type open.
            WithJsonSchema({}),
            Field(
                description="With a reference and times: when the rise that still lasts began, in "
                "ISO 8601 or as a number."
            ),
        ]
    ]
    reasons: Annotated[
        list[Reason], Field(description="The recommendation if there is one, then the gravest.")
    ]


AnswerRate = Annotated[
    float,
    Field(
        description="Where rows were dropped: of the rows that have a truth, the "
        "share with a prediction."
    ),
]


class JoinCounts(TypedDict):
    """How the predictions found their truth. The first three count distinct ids."""

    matched: int
    predictions_without_truth: int
    truths_without_prediction: int
    duplicates: Annotated[int, Field(description="The records, of both sides, that repeat an id.")]


class Resampling(TypedDict):
    """What the intervals rest on."""

    unit: Annotated[str, Field(description="Such as `row`, `row_block`, `time_block` or `series`.")]
    n: Annotated[
        int, Field(description="How many there are; of two kinds, those that there are fewer of.")
    ]


class Baseline(TypedDict):
    """What needs no model."""

    name: Annotated[str, Field(description="`mean`, `median`, `last_value` or `seasonal_naive`.")]
    metrics: Annotated[dict[str, float], Field(description="Those that are defined for it.")]
    n: NotRequired[Annotated[int, Field(description="The rows that it can predict, if not all.")]]


class Calibration(TypedDict):
    """The least-squares line of the truth on the prediction."""

    slope: float
    intercept: float
    rmse_if_corrected: float


class Coverage(TypedDict):
    interval: Annotated[
        str, Field(description="`bounds`, or a pair such as `quantiles 0.1 to 0.9`.")
    ]
    level: NotRequired[
        Annotated[float, Field(description="The share of the truths that it claims to hold.")]
    ]
    observed: float


class Correction(TypedDict):
    """Multiply each prediction by `scale`, and then add `offset`."""

    scale: float
    offset: float


class Fault(Reason):
    """What the diagnosis found. With `by` and `key`, it and its correction are for those rows."""

    correction: NotRequired[Correction]
    by: NotRequired[Annotated[str, Field(description="The list of labels, or `segment`.")]]
    key: NotRequired[Annotated[str, Field(description="The label, or the segment's description.")]]
    where: NotRequired[Annotated[list[Where], Field(description="The conditions of a segment.")]]


# A class cannot have a field named `from`.
ExpectedRange = TypedDict(
    "ExpectedRange", {"from": float, "to": float, "n": int, "low": float, "high": float}
)


class Diagnosis(TypedDict):
    baselines: list[Baseline]
    known_until: NotRequired[
        Annotated[
            str,
            Field(
                description="The last truth that the naive baselines use: `previous_step`, "
                "`end_of_history` or `cutoff`."
            ),
        ]
    ]
    on_same_rows: NotRequired[
        Annotated[
            dict[str, Scores],
            Field(description="For each baseline with an `n`: the model's scores on those rows."),
        ]
    ]
    expected: NotRequired[
        Annotated[
            list[ExpectedRange],
            Field(
                description="For predictions from `from` to `to`, nine truths in ten lie between "
                "the prediction plus `low` and the prediction plus `high`."
            ),
        ]
    ]
    calibration: NotRequired[
        Annotated[Calibration, Field(description="Absent for constant predictions.")]
    ]
    coverage: NotRequired[list[Coverage]]
    findings: Annotated[
        list[Fault], Field(description="The gravest first. Empty if none was found.")
    ]
    checked: NotRequired[
        Annotated[list[str], Field(description="With no finding: the codes that were looked for.")]
    ]


class SummedRows(TypedDict):
    """With `sum_by`, what the scored sums were made of."""

    by: str
    rows: Annotated[int, Field(description="The rows that were added up.")]


class Reply(TypedDict):
    n: Annotated[int, Field(description="The rows scored, or with `sum_by` the sums.")]
    n_dropped: Annotated[
        int, Field(description="The rows left out, for a missing value or a weight of zero.")
    ]
    columns: NotRequired[
        Annotated[dict[str, list[str]], Field(description="The columns of a table that were used.")]
    ]
    sums: NotRequired[SummedRows]
    segments: NotRequired[list[Segment]]
    join: NotRequired[JoinCounts]
    match_rate: NotRequired[
        Annotated[float, Field(description="The share of predictions that found their truth.")]
    ]
    resampling: NotRequired[Resampling]
    sequential: NotRequired[
        Annotated[bool, Field(description="Whether the intervals hold for any number of looks.")]
    ]
    notes: NotRequired[list[Reason]]


class Relative(TypedDict):
    """A difference and its interval, as shares of the value that it is measured from."""

    difference: float
    low: float | None
    high: float | None


class JudgedDifference(TypedDict):
    metric: str
    difference: Annotated[
        float | None,
        Field(
            description="Less the baseline's or reference's value; of absolute values "
            "if it is best at zero."
        ),
    ]
    low: float | None
    high: float | None
    verdict: Verdict
    within_margin: NotRequired[bool]
    beyond_margin: NotRequired[bool]
    relative: NotRequired[Relative]


class Change(JudgedDifference):
    """All rows or one group against the reference, on one metric."""

    by: NotRequired[str]
    key: NotRequired[str]
    reference: float | None


class PredictionShift(TypedDict):
    """The mean prediction of all rows or of one group, labelled or not, against the reference's."""

    by: NotRequired[str]
    key: NotRequired[str]
    output: NotRequired[Annotated[str, Field(description="Where there are several.")]]
    n: int
    mean: float | None
    reference: float | None
    difference: float | None
    low: float | None
    high: float | None
    moved: Annotated[
        bool,
        Field(
            description="The shift is sure, and over a quarter of the reference's standard "
            "deviation. It does not decide."
        ),
    ]


class Evaluation(PooledScores, Reply):
    """The scores of one model. A key is left out when it has nothing to say."""

    answer_rate: NotRequired[AnswerRate]
    diagnosis: NotRequired[Diagnosis]
    groups: NotRequired[list[GroupScores]]
    changes: NotRequired[list[Change]]
    predictions: NotRequired[list[PredictionShift]]
    gates: NotRequired[Gates]
    decision: NotRequired[Decision]


class MergedEvaluation(Evaluation):
    """The pooled scores, with a summary that can be merged again."""

    summary: dict[str, Any]


class ModelScores(PooledScores):
    name: str
    n: NotRequired[Annotated[int, Field(description="A variant's own rows.")]]
    answer_rate: NotRequired[AnswerRate]
    gates: NotRequired[Gates]
    diagnosis: NotRequired[Diagnosis]
    outcome: NotRequired[
        Annotated[Outcome, Field(description="From its own gates and verdicts. Not in a group.")]
    ]


class ComparedScores(TypedDict):
    """Where variants are compared within strata or periods: their scores on one mix of those."""

    baseline: float | None
    model: float | None


class Difference(JudgedDifference):
    """One model against the baseline, on one metric."""

    model: str
    compared: NotRequired[ComparedScores]


class GroupComparison(Group):
    models: list[ModelScores]
    comparisons: list[Difference]


class BestModel(TypedDict):
    """By the first metric that has a direction."""

    model: str
    metric: str
    certain: Annotated[
        bool,
        Field(description="Whether it beats every other model, allowing for having picked it."),
    ]


class RankedModel(TypedDict):
    model: str
    tied_for_best: Annotated[
        bool, Field(description="Whether the data cannot rule out that it is the best.")
    ]
    skill: NotRequired[
        Annotated[
            float, Field(description="1 less the geometric mean of its error over the baseline's.")
        ]
    ]
    win_rate: NotRequired[
        Annotated[float, Field(description="How often it beats another model on a series.")]
    ]


class Recommendation(TypedDict):
    """Which model should ship."""

    action: Action
    model: NotRequired[
        Annotated[str, Field(description="The challenger to switch to, or else the baseline.")]
    ]
    message: str


class Comparison(Reply):
    """Several models, on the same rows and resamples; or variants, each on its own rows."""

    recommendation: Recommendation
    baseline: str
    confidence: float
    models: list[ModelScores]
    comparisons: list[Difference]
    groups: NotRequired[list[GroupComparison]]
    best: NotRequired[BestModel]
    ranking: Annotated[
        list[RankedModel], Field(description="The best first, by the metric of `best`.")
    ]
    decision: Decision


Scored = Evaluation | Comparison


class TableOutline(TypedDict):
    """The columns of a table, for a caller who has yet to choose among them."""

    columns: list[str]
    y_true: NotRequired[
        Annotated[str, Field(description="The column that would be taken for y_true by its name.")]
    ]
    y_pred: NotRequired[
        Annotated[str, Field(description="The column that would be taken for y_pred by its name.")]
    ]
    sheets: NotRequired[
        Annotated[list[str], Field(description="The sheets of a workbook, hidden ones last.")]
    ]
    sheet_with_table: NotRequired[
        Annotated[
            str,
            Field(description="Another sheet, which has a table to score where this one has none."),
        ]
    ]


class MetricRange(TypedDict):
    """`null` stands for no bound."""

    min: float | None
    max: float | None


class MetricParameter(TypedDict):
    allowed: str
    default: Annotated[float | None, Field(description="`null` if the parameter must be given.")]
    example: float


class CatalogEntry(TypedDict):
    name: str
    aliases: list[str]
    title: str
    formula: Annotated[str, Field(description="y is the truth, p the prediction, and e = p − y.")]
    reading: Annotated[str, Field(description="How to read the value.")]
    best: Annotated[str, Field(description="`lowest`, `highest`, `zero` or `none`.")]
    range: MetricRange
    parameter: Annotated[
        str,
        Field(description="The name of the parameter that follows `@`; empty if there is none."),
    ]
    parameter_details: NotRequired[MetricParameter]
    optional_parameter: NotRequired[
        Annotated[str, Field(description="One that may follow `@`, and has no default.")]
    ]
    mergeable: Annotated[bool, Field(description="Whether /summarize and /merge serve it.")]
    needs_bounds: Annotated[
        bool,
        Field(
            description="Whether it needs y_lower and y_upper, or at a level the "
            "quantiles that enclose it."
        ),
    ]
    needs_quantiles: NotRequired[bool]
    needs_history: NotRequired[bool]
    undefined_when: list[str]


class Catalog(TypedDict):
    metrics: list[CatalogEntry]


class Health(TypedDict):
    status: str
    version: str


class Mention(TypedDict):
    """An option that `detail` names, so that a form can put its own label there. Places count code points."""  # noqa: E501

    option: str
    value: Annotated[str, Field(description="The value that is advised, if one is.")]
    start: int
    end: int


class Problem(TypedDict):
    """An error, as RFC 9457 lays it out."""

    title: str
    status: int
    code: str
    detail: Annotated[str, Field(description="The cause, and the way out.")]
    field: NotRequired[str]
    index: NotRequired[Annotated[int, Field(description="The row at fault, counted from 0.")]]
    mentions: NotRequired[list[Mention]]
    available_columns: NotRequired[list[str]]
