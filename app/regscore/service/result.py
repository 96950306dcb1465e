"""All that is known of a request once it is scored. Each reply, table and report renders this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from regscore.core.codes import ReasonCode
from regscore.core.messages import Note
from regscore.schemas.options import Options
from regscore.schemas.replies import JoinCounts, Outcome
from regscore.service.decision.findings import Finding, gravest_outcome
from regscore.service.decision.outlook import rows_to_settle
from regscore.service.decision.recommendation import OUTCOME_OF_ACTION, Recommendation
from regscore.service.diagnosis.diagnose import Diagnosis
from regscore.service.gates import GateChecks
from regscore.service.models import Models
from regscore.service.ranking import Ranking
from regscore.service.reference.comparing import Monitoring
from regscore.service.rows import CheckedRows
from regscore.service.segments import WeakSegment
from regscore.service.slices import ScoredSlice
from regscore.service.summaries.summary import Summary


@dataclass(kw_only=True)
class Origin:
    """How the rows were read, joined or merged."""

    notes: Sequence[Note]
    columns: Mapping[str, list[str]] = field(default_factory=dict)  # of tables, by role
    join: JoinCounts | None = None
    merged: Summary | None = None  # of a merge; the reply hands it back, to be merged again
    # From a row's index in the request, the number that its sender knows it by.
    row_number: Callable[[int], int] = int  # By default, the index itself.
    counts_from_zero: bool = True  # whether those numbers start at 0, as in an array but not a file

    @property
    def match_rate(self) -> float | None:
        """The share of the predictions that found their truth. None if there was no join."""
        if self.join is None:
            return None
        n_predictions = self.join["matched"] + self.join["predictions_without_truth"]
        return self.join["matched"] / max(n_predictions, 1)


@dataclass(kw_only=True)
class Result:
    options: Options
    origin: Origin
    rows: CheckedRows | None  # None where the scores come from summaries
    models: Models | None  # None for one model
    slices: Sequence[ScoredSlice]  # all rows first, then each label list
    n_dropped: int
    dropped_keys: Mapping[str, Sequence[str]]  # the groups whose rows were all dropped, by list
    gates: Sequence[GateChecks]
    findings: Sequence[Finding]
    notes: Sequence[Note] = ()
    segments: Sequence[WeakSegment] | None = None  # if they were asked for
    monitoring: Monitoring | None = None  # beside a reference
    ranking: Ranking | None = None  # of a comparison
    recommendation: Recommendation | None = None  # of a comparison
    diagnoses: Mapping[int, Diagnosis] = field(default_factory=dict)  # by model

    @property
    def whole(self) -> ScoredSlice:
        return self.slices[0]

    @property
    def grouped_slices(self) -> Sequence[ScoredSlice]:
        """The slice of each label list."""
        return self.slices[1:]

    @property
    def outcome(self) -> Outcome:
        """The outcome of the reply's decision."""
        if self.recommendation is not None:
            return OUTCOME_OF_ACTION[self.recommendation.action]
        return gravest_outcome(self.findings)

    @property
    def since(self) -> str | float | None:
        """When the errors began to rise, if the model is degraded and they are still high."""
        is_degraded = any(finding.code == ReasonCode.DEGRADED for finding in self.findings)
        if self.monitoring is None or self.monitoring.course is None or not is_degraded:
            return None
        return self.monitoring.course.since

    @property
    def rows_needed(self) -> float | None:
        """How many rows would settle an undecided outcome, where that can be told.

        It is `POINTS_TO_A_FAIL`, which is infinite, where more rows are not likely to help.
        """
        if self.outcome != "undecided":
            return None
        model = self.recommendation.grounds[0].model if self.recommendation else 0
        return rows_to_settle(finding for finding in self.findings if finding.model == model)
