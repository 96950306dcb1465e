"""All that is known of a request once it is scored. Every reply and report is a rendering of this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from regscore.core.messages import Note
from regscore.schemas.fields import Request
from regscore.service.best import Best
from regscore.service.decision import Finding, findings_on_gates, findings_on_verdicts
from regscore.service.gating import Checks, check_gates
from regscore.service.lineup import Lineup
from regscore.service.notes import notes_on_result
from regscore.service.prepare import Prepared
from regscore.service.segments import WeakSegment
from regscore.service.slices import ScoredSlice


@dataclass(frozen=True)
class Result:
    request: Request
    slices: Sequence[ScoredSlice]  # all rows first, then each label list
    n_dropped: int
    notes: list[Note]
    lineup: Lineup | None  # None for one model
    checks: Sequence[Sequence[Checks]]  # for each model
    on_gates: Sequence[Finding]
    on_verdicts: Sequence[Finding]
    prepared: Prepared | None  # the rows, unless the scores come from summaries
    segments: Sequence[WeakSegment] | None  # None unless they were asked for
    best: Best | None


def conclude(
    request: Request,
    slices: Sequence[ScoredSlice],
    n_dropped: int,
    notes: Iterable[Note],
    lineup: Lineup | None = None,
    prepared: Prepared | None = None,
    segments: Sequence[WeakSegment] | None = None,
    best: Best | None = None,
) -> Result:
    """From scores to gates, findings and notes, whether rows or summaries gave them."""
    checks = [check_gates(slices, model, request) for model in range(len(slices[0].scores))]
    on_gates = list(findings_on_gates(checks, lineup, request))
    on_verdicts = [] if lineup is None else list(findings_on_verdicts(slices[0], checks, lineup, request))
    all_notes = [*notes_on_result(slices, lineup, request), *notes]
    return Result(
        request, slices, n_dropped, all_notes, lineup, checks, on_gates, on_verdicts, prepared, segments, best
    )
