"""All that is known of a request once it is scored. Every reply, table and report is a rendering of this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from regscore.core.messages import Note
from regscore.schemas.options import Options
from regscore.schemas.replies import JoinCounts, Outcome
from regscore.service.changes import Changes
from regscore.service.decision import OUTCOME_OF_ACTION, Finding, Recommendation, gravest_outcome
from regscore.service.diagnosis.diagnose import Diagnosis
from regscore.service.gates import GateChecks
from regscore.service.models import Models
from regscore.service.ranking import Ranking
from regscore.service.rows import CheckedRows
from regscore.service.segments import WeakSegment
from regscore.service.slices import ScoredSlice
from regscore.service.summaries.summary import Summary


@dataclass(kw_only=True)
class Origin:
    """What the request cannot tell: how its rows were read, joined or merged."""

    notes: Sequence[Note]
    columns: Mapping[str, list[str]] = field(
        default_factory=dict
    )  # of a table, by the field that they fill
    join: JoinCounts | None = None
    merged: Summary | None = None  # which the reply hands back, to be merged again
    row_number: Callable[[int], int] = (
        int  # from a row's index in the request, the number that its sender knows it by
    )
    counts_from_zero: bool = True  # as arrays do, and files do not

    @property
    def match_rate(self) -> float | None:
        if self.join is None:
            return None
        return self.join["matched"] / max(
            self.join["matched"] + self.join["predictions_without_truth"], 1
        )


@dataclass(kw_only=True)
class Result:
    options: Options
    origin: Origin
    rows: CheckedRows | None  # None where the scores come from summaries
    models: Models | None  # None for one model, as are the ranking and the recommendation
    slices: Sequence[ScoredSlice]  # all rows first, then each label list
    n_dropped: int
    dropped_keys: Mapping[
        str, Sequence[str]
    ]  # for each label list, the groups whose rows were all dropped
    segments: Sequence[WeakSegment] | None  # None unless they were asked for
    gates: Sequence[GateChecks]
    changes: Sequence[Changes]  # since the reference, for each slice
    findings: Sequence[Finding]
    ranking: Ranking | None
    recommendation: Recommendation | None
    notes: Sequence[Note]
    diagnoses: Mapping[int, Diagnosis] = field(default_factory=dict)  # by model

    @property
    def whole(self) -> ScoredSlice:
        return self.slices[0]

    @property
    def outcome(self) -> Outcome:
        """That of the reply's decision."""
        if self.recommendation is not None and self.options.decide == "recommendation":
            return OUTCOME_OF_ACTION[self.recommendation.action]
        return gravest_outcome(self.findings)
