"""The options, in the sets that requests share. `Options` has them all, for the service to read."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, cast

from pydantic import AfterValidator, Field

from regscore.core.codes import ErrorCode
from regscore.core.codes.allowable import ALLOWABLE
from regscore.core.codes.base import Code
from regscore.core.data.slicing import Cut, cuts_in, parse_slicing
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted, suggestion
from regscore.schemas.validation import NOT_GIVEN, Schema

BASIC_METRICS = ("mae", "mse", "rmse", "r2")
DEFAULT_CONFIDENCE = 0.95


@dataclass(frozen=True)
class Metavar:
    """What `--help` calls an option's value, where its type does not tell."""

    word: str


@dataclass(frozen=True)
class TakesPercent:
    """In a query string or a flag, 5% stands for 0.05."""


Name = Annotated[str, Field(min_length=1, max_length=200)]
Fraction = Annotated[float, TakesPercent()]
Multioutput = Literal["uniform_average", "variance_weighted", "raw_values"]
StoredSummaries = Annotated[list[dict[str, Any]], Field(min_length=1, fail_fast=True)]

# A list is not checked past its first fault, since it may have a million.
Names = Annotated[list[Name], Field(fail_fast=True)]
Rules = Annotated[Names, Field(max_length=100), Metavar("RULE")]
Slicings = Annotated[Names, Field(max_length=100), Metavar("SLICING")]
MetricNames = Annotated[Names, Field(min_length=1, max_length=200), Metavar("NAMES")]
OutputWeights = Annotated[
    list[Annotated[float, Field(ge=0)]], Field(fail_fast=True), Metavar("NUMBER")
]
BaselineName = Annotated[
    Name,
    Field(
        description="The model to measure the others against. In a table or Python, the first of "
        "`models` by default."
    ),
]


def _check_allowable(codes: list[str]) -> list[str]:
    known = [str(code) for code in ALLOWABLE]
    for index, code in enumerate(codes):
        if code not in known:
            hint = suggestion(code, known) or f" It takes {', '.join(known)}."
            message = Message("{} does not take {}.{}", option("allow"), quoted(code), hint)
            raise InputError(ErrorCode.INVALID_VALUE, message, "allow", index)
    return codes


AllowedCodes = Annotated[
    Names, Field(max_length=100), AfterValidator(_check_allowable), Metavar("CODE")
]


class ScoringOptions(Schema):
    """How rows are read and scored. A summary keeps these."""

    metrics: MetricNames = Field(
        cast(list[str], BASIC_METRICS),  # a tuple, since pydantic copies a list for each request
        description="Names from the catalog; a parameter follows `@`, as in `pinball@0.9`. `all` "
        "stands for every metric that needs no parameter. Default: mae, mse, rmse, r2.",
    )
    missing: Literal["error", "drop"] = Field(
        "error",
        description="`drop` leaves out each row with a missing number, or a stand-in such as "
        "-9999.",
    )
    multioutput: Annotated[Multioutput, Metavar("METHOD")] = Field(
        "uniform_average",
        description="How outputs are averaged. `variance_weighted` applies to r2 and its like.",
    )
    output_weights: OutputWeights | None = Field(
        None, description="A weight for each output in their average. Not with `variance_weighted`."
    )
    output_names: Names | None = Field(
        None, description="A name for each output. Default: 0, 1, …."
    )
    by: Slicings | None = Field(
        None, description="Make groups, as `price:q4`, `time:day` or `shop*horizon` do."
    )
    time_format: Annotated[Name, Metavar("PATTERN")] | None = Field(
        None,
        description="A pattern of Python's `strptime`, such as `%d/%m/%Y`, for times that could "
        "be read in two ways.",
    )
    duplicates: Annotated[Name, Metavar("RULE")] = Field(
        "error",
        description="Which of an id's differing records counts: `first`, `last` or "
        "`latest:COLUMN`.",
    )


class AllRowsOptions(Schema):
    """Work that needs all the rows at once."""

    sum_by: Annotated[Name, Metavar("SLICING")] | None = Field(
        None,
        description="Score sums of rows. `shop*time:week` adds up the truths and the predictions "
        "of each shop and week. `*` joins columns, and a date takes `:hour`, `:day`, `:week` or "
        "`:month`.",
    )
    segments: int | None = Field(
        None,
        ge=1,
        le=20,
        description="Find up to this many weak segments among `features` and `groups`.",
    )
    diagnose: bool | None = Field(
        None,
        description="Set the model beside simple baselines, and look for faults such as a wrong "
        "unit or copied truths. On for a report, and for a table at the prompt.",
    )
    season: int = Field(
        1, ge=1, le=2**31, description="The lag of the naive forecast that gives the scale of mase."
    )


class CommonOptions(Schema):
    """Every request takes these."""

    confidence: Annotated[Fraction, Metavar("LEVEL")] | None = Field(
        None,
        gt=0,
        lt=1,
        description="The level of confidence intervals. Where they are needed, 0.95 by default.",
    )
    allow: AllowedCodes | None = Field(
        None,
        description="Codes of doubts, such as `fill_value`, where the input is meant as it stands.",
    )


class ResamplingOptions(Schema):
    sequential: bool | None = Field(
        None,
        description="Give intervals that hold however often the growing data is sent again. On for "
        "variants that are not paired.",
    )
    resamples: int = Field(
        1000, ge=1, le=100_000, description="The number of bootstrap resamples, up to 100,000."
    )
    seed: int = Field(0, ge=0, lt=2**64, description="The same seed gives the same intervals.")
    gate_on: Literal["value", "interval"] = Field(
        "value",
        description="With `interval`, the whole confidence interval must satisfy each gate.",
    )


class DecisionOptions(Schema):
    gates: Rules | None = Field(
        None, description="Rules that a model must satisfy, such as `rmse<=5` or `mape<5%`."
    )
    gate_groups: bool = Field(False, description="Apply the gates to each group as well.")
    min_group_size: int = Field(
        1, ge=1, le=2**53, description="Groups with fewer rows count for no gate and no reference."
    )
    margin: Annotated[Fraction, Metavar("FRACTION")] | None = Field(
        None, ge=0, description="0.02 tolerates being 2% worse than the baseline or the reference."
    )


class ReferenceOptions(Schema):
    reference: StoredSummaries | None = Field(
        None,
        description="What to measure change against: summaries made with `confidence`, or as a "
        "file or a frame, a table with the same columns.",
    )


class BaselineOptions(Schema):
    baseline: BaselineName = NOT_GIVEN


class VariantOptions(Schema):
    paired: bool = Field(False, description="For shadow traffic: pair the variants by `id`.")


class Options(
    VariantOptions,
    BaselineOptions,
    ReferenceOptions,
    DecisionOptions,
    ResamplingOptions,
    CommonOptions,
    AllRowsOptions,
    ScoringOptions,
):
    """The options of any request. One that its route does not take has its default."""

    baseline: BaselineName | None = None  # type: ignore[assignment]

    @property
    def level(self) -> float | None:
        """The confidence of the intervals, or None if none are wanted."""
        if self.confidence is not None:
            return self.confidence
        compares = self.baseline is not None or bool(self.reference)
        if compares or self.gate_on == "interval" or self.sequential:
            return DEFAULT_CONFIDENCE
        return None

    @property
    def may_be_empty(self) -> bool:
        """Whether having no rows is no fault.

        A rollout has none at first, nor has a monitor before its true values come.
        """
        return bool(self.sequential or self.reference)

    @property
    def latest_column(self) -> str | None:
        """The column that `duplicates` names, if it names one."""
        return latest_column(self.duplicates)

    @property
    def cuts(self) -> list[Cut]:
        """The cuts in the slicings of `by` and of `sum_by`."""
        cuts_of_sums = parse_slicing(self.sum_by, "sum_by") if self.sum_by else []
        return [*cuts_in(self.by), *cuts_of_sums]

    def allows(self, code: Code) -> bool:
        return code in (self.allow or ())

    def first_changed(self, option_set: type[Schema]) -> str | None:
        """The name of the first option in that set that does not have its default, if any."""
        return next((name for name in option_set.model_fields if not self.has_default(name)), None)


DEFAULT_OPTIONS = Options.model_construct()


def latest_column(duplicates: object) -> str | None:
    """The COLUMN of `duplicates=latest:COLUMN`, or None for any other value."""
    if isinstance(duplicates, str) and duplicates.startswith("latest:"):
        return duplicates.removeprefix("latest:")
    return None
