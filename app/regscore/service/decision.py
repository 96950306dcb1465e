"""Whether a model may ship, and which one should. Each gate and verdict gives a finding, and those decide."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ReasonCode
from regscore.core.data.arrays import Mask
from regscore.core.inference.gates import Tally
from regscore.core.inference.verdicts import ScoreDifference
from regscore.schemas.options import Options
from regscore.schemas.replies import Action, Outcome
from regscore.service.changes import Changes
from regscore.service.gates import GateChecks
from regscore.service.models import Models
from regscore.service.slices import ScoredSlice

GRAVEST_FIRST: tuple[Outcome, ...] = ("fail", "undecided", "pass")
OUTCOME_OF_ACTION: dict[Action, Outcome] = {
    "switch": "pass",
    "wait": "undecided",
    "keep": "fail",
    "none": "fail",
}

# What each kind of finding calls for. Of a model's findings, the one that comes first here tells the most.
_OUTCOMES: dict[str, Outcome] = {
    "worse": "fail",
    "beyond_margin": "fail",
    "degraded": "fail",
    "gate_failed": "fail",
    "change_undecided": "undecided",
    "margin_unproven": "undecided",
    "no_verdict": "undecided",
    "not_yet_told_apart": "undecided",
    "gate_undecided": "undecided",
    "uneven_missing": "undecided",
    "better": "pass",
    "within_margin": "pass",
    "inconclusive": "pass",
    "not_deciding": "pass",
    "not_degraded": "pass",
    "gates_passed": "pass",
}
_MOST_ANSWER_GAP = 0.05


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    model: int | None  # None for the finding that no challenger has been seen yet
    changes: Sequence[
        ScoreDifference
    ] = ()  # against the baseline or the reference, on the metrics that it concerns
    gates: Sequence[GateChecks] = ()
    groups: tuple[ScoredSlice, Mask] | None = (
        None  # that are set against the reference; the changes are the first's
    )
    can_be_settled: bool = True  # by more rows, and not only by other metrics

    @property
    def outcome(self) -> Outcome:
        return _OUTCOMES[self.code]


class Recommendation(NamedTuple):
    action: Action
    model: int | None
    grounds: Sequence[Finding]


def gravest_outcome(findings: Iterable[Finding]) -> Outcome:
    return min((finding.outcome for finding in findings), key=GRAVEST_FIRST.index, default="pass")


def recommend(
    findings: Sequence[Finding], models: Models, best_first: Sequence[int]
) -> Recommendation:
    in_order = sorted(findings, key=lambda finding: list(_OUTCOMES).index(finding.code))
    of_challengers = [
        [each for each in in_order if each.model == at]
        for at in best_first
        if at != models.baseline
    ]
    baseline_fails = [
        each for each in in_order if each.model == models.baseline and each.outcome == "fail"
    ][:1]
    for telling, *others in of_challengers:
        is_proven = telling.code in ("better", "within_margin")
        if telling.outcome == "pass" and (is_proven or baseline_fails):
            on_gates = [each for each in others if each.gates]
            return Recommendation(
                "switch", telling.model, [telling if is_proven else baseline_fails[0], *on_gates]
            )
    tellings = [own[0] for own in of_challengers] or [
        each for each in findings if each.model is None
    ]
    if undecided := [each for each in tellings if each.outcome == "undecided"]:
        return Recommendation("wait", models.baseline, undecided[:1])
    if baseline_fails:
        return Recommendation("none", None, [*baseline_fails, tellings[0]])
    return Recommendation("keep", models.baseline, tellings[:1])


def findings_on_gates(
    gates: Sequence[GateChecks], models: Models | None, options: Options
) -> Iterator[Finding]:
    for model, group in groupby(gates, attrgetter("model")):
        if models and model == models.baseline and not options.gate_baseline:
            continue
        own = list(group)
        setbacks = [
            Finding(code="gate_failed", model=model, gates=[each])
            for each in own
            if each.failed.any()
        ]
        setbacks += [
            Finding(code="gate_undecided", model=model, gates=[each])
            for each in own
            if each.undecided.any()
        ]
        yield from setbacks or [Finding(code="gates_passed", model=model, gates=own)]


def findings_on_changes(changes: Sequence[Changes]) -> list[Finding]:
    """An alarm: only a rise that is shown to pass the margin fails."""

    def finding(code: str, found: Changes, which: Mask) -> Finding:
        groups, measures = np.asarray(which.any(axis=(0, 1))), found.scored.plan.measures
        first = int(groups.argmax())
        places = np.flatnonzero(which[:, 0, first]).tolist()
        figures = [
            found.verdicts.difference_at(measures[found.positions[at]], (at, 0, first))
            for at in places
        ]
        return Finding(code=code, model=0, changes=figures, groups=(found.scored, groups))

    alarms = [(each, each.verdicts.beyond_margin & each.decides) for each in changes]
    if degraded := [
        finding(ReasonCode.DEGRADED, each, which) for each, which in alarms if which.any()
    ]:
        return degraded
    whole = changes[0]
    judged = whole.decides & (whole.verdicts.verdict != "undefined")
    return [finding("not_degraded" if judged.any() else "change_undecided", whole, judged)]


def findings_on_verdicts(whole: ScoredSlice, models: Models, options: Options) -> Iterator[Finding]:
    """Verdicts in groups do not decide: among many groups, some are chance."""
    gates = whole.plan.gates
    # Something must decide. Gates can, unless a margin or a rollout asks for proof.
    needs_a_verdict = options.margin is not None or _is_rollout(models, options) or not gates
    if not models.challengers:
        yield Finding(code="no_verdict", model=None)
    for model in models.challengers:
        by_code: dict[str, list[ScoreDifference]] = {}
        for measure in dict.fromkeys(whole.plan.labels.values()):
            code = _standing(whole, models, model, measure, options)
            by_code.setdefault(code, []).append(whole.change(model, measure))
        if needs_a_verdict and list(by_code) == ["not_deciding"]:
            yield Finding(
                code="no_verdict",
                model=model,
                changes=by_code["not_deciding"],
                can_be_settled=False,
            )
        else:
            yield from (
                Finding(code=code, model=model, changes=by_code[code])
                for code in _OUTCOMES
                if code in by_code
            )
    if not any(gate.subject is Tally.answer_rate and not gate.is_ceiling for gate in gates):
        yield from (
            Finding(code="uneven_missing", model=model) for model in seldom_answering(whole, models)
        )


def seldom_answering(whole: ScoredSlice, models: Models) -> list[int]:
    """A model that gives no answer where it is unsure takes its worst rows out of the comparison."""
    if whole.answer_rates is None:
        return []
    rates = whole.answer_rates[:, 0].tolist()
    gaps = {model: round(rates[models.baseline] - rates[model], 12) for model in models.challengers}
    return [model for model, gap in gaps.items() if gap > _MOST_ANSWER_GAP]


def _is_rollout(models: Models, options: Options) -> bool:
    """A new model is then on trial, and a lack of evidence must not promote it."""
    return models.are_variants or options.paired or options.sequential


def _standing(
    whole: ScoredSlice, models: Models, model: int, position: int, options: Options
) -> str:
    """The code of the finding on one metric."""
    assert whole.verdicts is not None
    at, measure = (model, position, 0, 0), whole.plan.measures[position]
    verdict = str(whole.verdicts.verdict[at])
    if verdict == "undefined":
        never_has_one = (
            measure.metric.best == "none"
            or measure.metric.rests_on == "extreme"
            or (model, position) in models.shared
            or (options.sequential and measure.reductions is None)
        )
        return "not_deciding" if never_has_one or position not in whole.plan.named else "no_verdict"
    if options.margin is None and verdict == "inconclusive" and _is_rollout(models, options):
        return "not_yet_told_apart"
    if options.margin is None or verdict == "better":
        return verdict
    if whole.verdicts.within_margin[at]:
        return "within_margin"
    return "beyond_margin" if whole.verdicts.beyond_margin[at] else "margin_unproven"
