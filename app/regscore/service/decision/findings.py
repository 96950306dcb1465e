"""A finding is what one gate or verdict says of one model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from regscore.core.codes import ReasonCode
from regscore.core.inference.verdicts import ScoreDifference
from regscore.core.messages import Wording
from regscore.schemas.replies import Outcome
from regscore.service.gates import GateChecks

GRAVEST_FIRST: tuple[Outcome, ...] = ("fail", "undecided", "pass")

# The outcome of each kind of finding. `gravest_first` sorts by the order of these entries.
OUTCOMES: dict[ReasonCode, Outcome] = {
    ReasonCode.WORSE: "fail",
    ReasonCode.BEYOND_MARGIN: "fail",
    ReasonCode.DEGRADED: "fail",
    ReasonCode.GATE_FAILED: "fail",
    ReasonCode.TOTAL_OFF: "fail",
    ReasonCode.POSSIBLE_LEAK: "undecided",
    ReasonCode.UNEVEN_MISSING: "undecided",
    ReasonCode.FEW_ANSWERS: "undecided",
    ReasonCode.ROWS_LEFT_OUT: "undecided",
    ReasonCode.GROUPS_DROPPED: "undecided",
    ReasonCode.CHANGE_UNDECIDED: "undecided",
    ReasonCode.HARDER_TRAFFIC: "undecided",
    ReasonCode.METRICS_DISAGREE: "undecided",
    ReasonCode.MAY_BE_FAR_WORSE: "undecided",
    ReasonCode.MARGIN_UNPROVEN: "undecided",
    ReasonCode.NO_VERDICT: "undecided",
    ReasonCode.NOT_YET_TOLD_APART: "undecided",
    ReasonCode.GATE_UNDECIDED: "undecided",
    ReasonCode.BETTER: "pass",
    ReasonCode.WITHIN_MARGIN: "pass",
    ReasonCode.NEGLIGIBLE_GAIN: "pass",
    ReasonCode.INCONCLUSIVE: "pass",
    ReasonCode.NOT_DECIDING: "pass",
    ReasonCode.NOT_DEGRADED: "pass",
    ReasonCode.GATES_PASSED: "pass",
}


class NamedGroups(NamedTuple):
    by: str  # the name of their label list
    keys: Sequence[str]


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding:
    code: ReasonCode
    model: int | None  # None for the finding that no challenger has been seen yet
    # The model's differences from the baseline or the reference, in the metrics concerned.
    differences: Sequence[ScoreDifference] = ()
    gates: Sequence[GateChecks] = ()
    # Against a reference: the groups concerned, the worst first. `differences` are of the worst.
    groups: NamedGroups | None = None
    can_be_settled: bool = True  # False where more rows would not help
    rows_needed: float | None = None  # to settle the finding, where that can be estimated
    cause: Wording = ""  # what the rows showed, where no score shows it

    @property
    def outcome(self) -> Outcome:
        return OUTCOMES[self.code]


def gravest_outcome(findings: Iterable[Finding]) -> Outcome:
    return min((finding.outcome for finding in findings), key=GRAVEST_FIRST.index, default="pass")


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    codes = list(OUTCOMES)
    return sorted(findings, key=lambda finding: codes.index(finding.code))
