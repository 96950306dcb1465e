"""The pass-or-fail rule. Each gate and verdict gives a finding, and the gravest finding decides."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from regscore.core.inference.gates import Tally
from regscore.core.messages import Note, counted, listed, quoted
from regscore.schemas.fields import Request
from regscore.service.gating import Checks
from regscore.service.lineup import Lineup
from regscore.service.notes import uneven_missing
from regscore.service.slices import ScoredSlice

Outcome = Literal["fail", "undecided", "pass"]

_GRAVEST_FIRST: tuple[Outcome, ...] = ("fail", "undecided", "pass")

# What a model's standing on some metrics means, by the code of its reason.
_STANDINGS: dict[str, tuple[Outcome, str]] = {
    "worse": ("fail", "{model} is worse than {baseline} on {metrics}."),
    "beyond_margin": ("fail", "{model} is worse than {baseline} by more than the margin on {metrics}."),
    "margin_unproven": ("undecided", "{model} is not yet shown to be within the margin of {baseline} on {metrics}."),
    "no_verdict": ("undecided", "{model} has no verdict on {metrics}, for lack of a value or an interval."),
    "not_yet_told_apart": (
        "undecided",
        "{model} cannot yet be told from {baseline} on {metrics}. More rows, or a margin, may settle it.",
    ),
    "better": ("pass", "{model} is better than {baseline} on {metrics}."),
    "within_margin": ("pass", "{model} is within the margin of {baseline} on {metrics}."),
    "inconclusive": (
        "pass",
        "{model} cannot be told from {baseline} on {metrics}. That does not show it to be as good: to ask that, "
        "give a margin.",
    ),
    "not_deciding": ("pass", "The decision on {model} leaves out {metrics}, on which there can be no verdict."),
}
_NOTHING_DECIDES = (
    "{model} can have no verdict on {metrics}, as with any metric that has no direction, no interval or the "
    "baseline's own bounds. Add a metric that can decide, such as mae or interval_score@0.8."
)


class Finding(NamedTuple):
    outcome: Outcome
    reason: Note


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: _GRAVEST_FIRST.index(finding.outcome))


def outcome_of(findings: Iterable[Finding]) -> Outcome:
    return min((finding.outcome for finding in findings), key=_GRAVEST_FIRST.index, default="pass")


def findings_on_gates(checks: Sequence[Sequence[Checks]], lineup: Lineup | None, request: Request) -> Iterator[Finding]:
    for model, of_model in enumerate(checks):
        if not of_model or (lineup and model == lineup.baseline and not request.gate_baseline):
            continue
        who = "The model" if lineup is None else quoted(lineup.names[model])
        setbacks = [finding for each in of_model for finding in _setbacks(each, who)]
        n_checks = sum(int(each.applies.sum()) for each in of_model)
        yield from setbacks or [Finding("pass", Note("gates_passed", f"{who} passes {counted(n_checks, 'check')}."))]


def _setbacks(checks: Checks, who: str) -> Iterator[Finding]:
    rule, broken = quoted(checks.gate.rule), checks.broken
    if broken.any():
        yield Finding("fail", Note("gate_failed", f"{who} breaks the gate {rule}{checks.scored.where(broken)}."))
    if (unproven := checks.failed & ~broken).any():
        first = int(unproven.argmax())
        if np.isnan(checks.observed[first]):
            cause = checks.why_unobserved(first).message
        elif isinstance(checks.gate.subject, Tally):
            cause = f"{checks.gate.subject} is {checks.observed[first]:,.12g}."
        else:
            cause = "The interval lies on both sides of the limit."
        message = f"{who} is not shown to meet the gate {rule}{checks.scored.where(unproven)}. {cause}"
        yield Finding("undecided", Note("gate_undecided", message))


def findings_on_verdicts(
    whole: ScoredSlice, checks: Sequence[Sequence[Checks]], lineup: Lineup, request: Request
) -> Iterator[Finding]:
    """Verdicts in groups do not decide: among many groups, some are chance."""
    baseline = quoted(lineup.names[lineup.baseline])
    if not lineup.challengers:
        yield Finding("undecided", Note("no_verdict", f"No variant but {baseline} has been seen yet."))
    for model, name in lineup.challengers:
        by_standing: dict[str, list[str]] = {}
        for label, measure in whole.plan.labels.items():
            by_standing.setdefault(_standing(whole, lineup, model, measure, request), []).append(label)
        # Something must decide. Gates can, unless a margin or a rollout asks for proof.
        if list(by_standing) == ["not_deciding"] and (
            request.margin is not None or _is_rollout(request) or not checks[model]
        ):
            words = _NOTHING_DECIDES.format(model=quoted(name), metrics=listed(by_standing.pop("not_deciding")))
            yield Finding("undecided", Note("no_verdict", words))
        for code, (outcome, message) in _STANDINGS.items():
            if code in by_standing:
                words = message.format(model=quoted(name), baseline=baseline, metrics=listed(by_standing[code]))
                yield Finding(outcome, Note(code, words))

    for model, note in uneven_missing(whole, lineup):
        if not any(each.gate.subject is Tally.answer_rate and not each.gate.is_ceiling for each in checks[model]):
            yield Finding("undecided", note)


def _is_rollout(request: Request) -> bool:
    """A new model is then on trial, and a lack of evidence must not promote it."""
    return request.variant is not None or request.paired or request.sequential


def _standing(whole: ScoredSlice, lineup: Lineup, model: int, measure: int, request: Request) -> str:
    assert whole.verdicts is not None
    at, metric = (model, measure, 0, 0), whole.plan.metric_set.measures[measure].metric
    verdict = str(whole.verdicts.verdict[at])
    if verdict == "undefined":
        never_has_one = metric.best == "none" or metric.rests_on == "extreme" or lineup.tied[model, measure]
        never_has_one |= request.sequential and whole.plan.metric_set.measures[measure].reductions is None
        return "not_deciding" if never_has_one or measure not in whole.plan.named else "no_verdict"
    if request.margin is None and verdict == "inconclusive" and _is_rollout(request):
        return "not_yet_told_apart"
    if request.margin is None or verdict == "better":
        return verdict
    if whole.verdicts.within_margin[at]:
        return "within_margin"
    return "beyond_margin" if whole.verdicts.beyond_margin[at] else "margin_unproven"
