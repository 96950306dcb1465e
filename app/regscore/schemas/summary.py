"""The formats of a stored summary, as in docs/summary-format.md. Every release must read them."""

from typing import Annotated

from pydantic import Field

from regscore.core.statistics.timeline import Clock
from regscore.schemas.options import Multioutput, Name
from regscore.schemas.validation import Schema

# Every list has `fail_fast`: a long one could otherwise give a million complaints.
_Count = Annotated[int, Field(ge=0, le=2**53)]  # Any JSON library keeps integers up to here.
_Counts = Annotated[list[_Count], Field(fail_fast=True)]
_Sizes = Annotated[list[Annotated[_Count, Field(ge=1)]], Field(fail_fast=True)]
_Weights = Annotated[list[Annotated[float, Field(gt=0)]], Field(fail_fast=True)]
# The powers of two that float64 spans.
_Exponents = Annotated[list[Annotated[int, Field(ge=-1074, le=1024)]], Field(fail_fast=True)]
_Values = Annotated[list[float | None], Field(fail_fast=True)]
_Statistics = Annotated[
    dict[str, Annotated[list[_Values], Field(fail_fast=True)]], Field(fail_fast=True)
]


class StoredSlice(Schema):
    """Each list of numbers has an entry for each key. A statistic has a list for each output."""

    by: str
    keys: Annotated[list[str], Field(fail_fast=True)]
    dropped_keys: Annotated[list[str], Field(fail_fast=True)]
    n: _Sizes
    weight: _Weights
    weight_exponent: _Exponents
    statistics: _Statistics


class StoredSummary(Schema):
    """Format 1."""

    format: int
    metrics: Annotated[list[Name], Field(min_length=1, max_length=200, fail_fast=True)]
    multioutput: Multioutput
    output_names: Annotated[list[Name], Field(min_length=1, fail_fast=True)]
    output_weights: Annotated[list[Annotated[float, Field(ge=0)]], Field(fail_fast=True)]
    levels: Annotated[
        list[Annotated[float, Field(ge=0, le=1)]], Field(default_factory=list, fail_fast=True)
    ]
    sampled: bool = False
    slicings: Annotated[list[Name], Field(default_factory=list, fail_fast=True)]
    weighted: bool
    n_dropped: _Count
    slices: Annotated[list[StoredSlice], Field(min_length=1, fail_fast=True)]
    checksum: str


class StoredSliceWithBuckets(StoredSlice):
    """Each list of numbers has an entry for each cell: a bucket of a group that has rows."""

    buckets: Annotated[int, Field(ge=2, le=512)]
    cells: Annotated[list[_Count], Field(fail_fast=True)]
    other_models: Annotated[list[_Statistics], Field(fail_fast=True)]


class StoredModel(Schema):
    """`shared` names the bounds and levels that it has in common with the baseline."""

    name: Name
    shared: Annotated[list[Name], Field(fail_fast=True)]


class StoredSummaryWithBuckets(StoredSummary):
    """Format 2, which gives intervals: each group's rows are spread over buckets."""

    slices: Annotated[list[StoredSliceWithBuckets], Field(min_length=1, fail_fast=True)]  # type: ignore[assignment]
    confidence: Annotated[float, Field(gt=0, lt=1)]
    clustered: bool
    models: Annotated[list[StoredModel], Field(max_length=100, fail_fast=True)]
    baseline: str
    answers: Annotated[list[_Count], Field(fail_fast=True)]


class StoredTimeline(Schema):
    """Each list of numbers has an entry for each period of each group."""

    groups: Annotated[list[_Count], Field(fail_fast=True)]
    starts: Annotated[list[float], Field(fail_fast=True)]
    n: _Sizes
    weight: _Weights
    weight_exponent: _Exponents
    models: Annotated[list[_Statistics], Field(fail_fast=True)]
    errors: _Statistics


class StoredSliceWithTimeline(StoredSliceWithBuckets):
    timeline: StoredTimeline


class StoredSummaryWithTimelines(StoredSummaryWithBuckets):
    """Format 3: format 2, with a timeline in each slice."""

    slices: Annotated[list[StoredSliceWithTimeline], Field(min_length=1, fail_fast=True)]  # type: ignore[assignment]
    clock: Clock


class StoredJoin(Schema):
    """The `counts` of the note `join`."""

    matched: _Count
    predictions_without_truth: _Count
    truths_without_prediction: _Count
    duplicates: _Count


class StoredAnswers(Schema):
    """The note `answers`: the rows with a truth and a prediction, then all with a truth."""

    counts: Annotated[list[_Count], Field(min_length=2, max_length=2)]


class StoredDroppedAnswers(Schema):
    """The note `dropped_answers`: for each group, the counts of answers among its dropped rows."""

    by: str
    counts: Annotated[dict[str, _Counts], Field(fail_fast=True)]


class StoredCaution(Schema):
    """A note such as `possible_leak`: its model, and among how many rows it was seen."""

    model: str = ""
    rows: _Count


STORED_FORMATS: dict[int, type[StoredSummary]] = {
    1: StoredSummary,
    2: StoredSummaryWithBuckets,
    3: StoredSummaryWithTimelines,
}
