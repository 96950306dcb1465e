"""Which model should ship, from the findings on each."""

from collections.abc import Sequence
from typing import NamedTuple

from regscore.core.codes import ReasonCode
from regscore.schemas.replies import Action, Outcome
from regscore.service.decision.findings import Finding, gravest_first
from regscore.service.models import Models

OUTCOME_OF_ACTION: dict[Action, Outcome] = {
    "switch": "pass",
    "wait": "undecided",
    "keep": "fail",
    "none": "fail",
}
_REASONS_TO_SWITCH = (ReasonCode.BETTER, ReasonCode.WITHIN_MARGIN)


class Recommendation(NamedTuple):
    action: Action
    model: int | None  # the model to serve; None if the action is "none"
    grounds: Sequence[Finding]  # the findings that led to the action
    # The gravest finding on a challenger that ranks first, and is not recommended.
    passed_over: Finding | None = None


def recommend(
    findings: Sequence[Finding], models: Models, best_first: Sequence[int]
) -> Recommendation:
    """What to do, and with which model. `best_first` has every model, in the order of rank."""
    recommendation = _choose(findings, models, best_first)
    first = best_first[0]
    if first in (recommendation.model, models.baseline):
        return recommendation
    gravest, *_ = gravest_first(finding for finding in findings if finding.model == first)
    return recommendation._replace(passed_over=gravest)


def _choose(
    findings: Sequence[Finding], models: Models, best_first: Sequence[int]
) -> Recommendation:
    """The first of these actions that applies.

    "switch": the best challenger that is better or within the margin, or that passes while the
    baseline fails, is to be served.

    "wait": a challenger's gravest finding is undecided, or the baseline may leak.

    "none": the baseline fails. Otherwise "keep".
    """

    def findings_on(model: int | None) -> list[Finding]:
        return gravest_first(finding for finding in findings if finding.model == model)

    challengers = [model for model in best_first if model != models.baseline]
    baseline_failures = [each for each in findings_on(models.baseline) if each.outcome == "fail"]
    for model in challengers:
        gravest, *others = findings_on(model)
        on_gates = [finding for finding in others if finding.gates]
        if gravest.code in _REASONS_TO_SWITCH:
            return Recommendation("switch", model, [gravest, *on_gates])
        if gravest.outcome == "pass" and baseline_failures:
            return Recommendation("switch", model, [baseline_failures[0], *on_gates])

    gravest_of_each = [findings_on(model)[0] for model in challengers]
    if not challengers:
        gravest_of_each = findings_on(None)  # the finding that no challenger has been seen yet
    # Against a baseline that leaks, a loss proves nothing.
    leaks = [each for each in findings_on(models.baseline) if each.code == ReasonCode.POSSIBLE_LEAK]
    for finding in (*gravest_of_each, *leaks):
        if finding.outcome == "undecided":
            return Recommendation("wait", models.baseline, [finding])
    if baseline_failures:
        return Recommendation("none", None, [baseline_failures[0], gravest_of_each[0]])
    return Recommendation("keep", models.baseline, gravest_of_each[:1])
