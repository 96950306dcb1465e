"""Lays a result out as the dictionary that HTTP, `--json` and Python give."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ReasonCode
from regscore.core.data.bins import range_of
from regscore.core.data.labels import MISSING_LABEL
from regscore.core.data.slicing import Cut, parse_slicing
from regscore.core.data.slicing_keys import parts_of
from regscore.core.inference.verdicts import Verdicts
from regscore.core.messages import Note, spell
from regscore.render.reasons import reason_for, recommendation_in_words
from regscore.schemas import replies
from regscore.service.decision.findings import GRAVEST_FIRST, gravest_outcome
from regscore.service.diagnosis.diagnose import Diagnosis
from regscore.service.gates import GateChecks
from regscore.service.models import Models
from regscore.service.reference.changes import Changes
from regscore.service.result import Result
from regscore.service.segments import WeakSegment
from regscore.service.slices import WHOLE, ScoredSlice
from regscore.service.summaries.writing import write_summary

_MOST_REASONS = 20


def reply_of(result: Result) -> replies.Scored:
    return _Layout(result, result.whole.plan.labels, spell).reply()


def reply_to_view(result: Result) -> replies.Scored:
    """Its messages are yet to be spelled, and it has all that was scored, such as the metrics of the gates."""
    plan = result.whole.plan
    unasked = {
        measure.name: at
        for at, measure in enumerate(plan.measures)
        if at not in plan.labels.values()
    }
    return _Layout(result, {**plan.labels, **unasked}, str).reply()


class _Layout:
    def __init__(
        self, result: Result, labels: Mapping[str, int], spell_message: Callable[[str], str]
    ) -> None:
        self._result, self._labels, self._spell = result, labels, spell_message

    def reply(self) -> replies.Scored:
        result, whole, models = self._result, self._result.whole, self._result.models
        reply: dict[str, Any] = {"n": int(whole.sizes[0]), "n_dropped": result.n_dropped}
        if models is not None:
            reply = {**self._recommendation(models), **reply}
            reply |= {"baseline": models.names[models.baseline], "confidence": result.options.level}
        if result.options.sequential:
            reply["sequential"] = True
        if (
            whole.resampling
            and result.rows
            and ("time" in result.rows.columns.times or "series" in result.rows.columns.labels)
        ):
            reply["resampling"] = {"unit": whole.resampling.unit, "n": whole.resampling.n}
        reply |= self._contents(whole)[0]
        if groups := [group for scored in result.slices[1:] for group in self._groups(scored)]:
            reply["groups"] = groups
        for model, entry in enumerate([reply] if models is None else reply["models"]):
            entry |= self._of_model(model)
        if models is not None:
            reply |= self._ranking(models)
        if result.changes:
            reply["changes"] = [change for each in result.changes for change in self._changes(each)]
        if result.segments is not None:
            reply["segments"] = [self._segment(each) for each in result.segments]
        if result.findings:
            reply["decision"] = self._decision()
        if result.notes:
            reply["notes"] = [self._reason(note) for note in result.notes]
        return cast(replies.Scored, self._with_origin(reply))

    def _with_origin(self, reply: dict[str, Any]) -> dict[str, Any]:
        origin = self._result.origin
        if origin.columns:
            reply["columns"] = origin.columns
        if origin.join:
            reply |= {"join": origin.join, "match_rate": origin.match_rate}
        if origin.merged:
            reply["summary"] = write_summary(origin.merged)
            for scope in (reply, *reply.get("groups", ())):
                scope.setdefault(
                    "metrics", {}
                )  # generated clients demand it of every merge, a comparison too
        return reply

    def _reason(self, note: Note) -> replies.Reason:
        check_cancelled()
        return {"code": str(note.code), "message": self._spell(note.message)}

    def _recommendation(self, models: Models) -> dict[str, Any]:
        assert self._result.recommendation is not None
        action, model, _ = self._result.recommendation
        named = {} if model is None else {"model": models.names[model]}
        message = self._spell(recommendation_in_words(self._result))
        return {"recommendation": {"action": action, **named, "message": message}}

    def _ranking(self, models: Models) -> dict[str, Any]:
        assert self._result.ranking is not None
        metric, order, tied, over_series = self._result.ranking
        entries = [
            {"model": name, "tied_for_best": model in tied}
            for model, name in enumerate(models.names)
        ]
        ranked = [
            entries[at] | {key: float(each[at]) for key, each in over_series.items()}
            for at in order
        ]
        ranking = {"ranking": ranked}
        if metric is None:
            return ranking
        is_certain = len(tied) == 1 < len(order)
        return {
            "best": {"model": models.names[order[0]], "metric": metric, "certain": is_certain},
            **ranking,
        }

    def _decision(self) -> replies.Decision:
        result, notes = self._result, []
        findings = sorted(result.findings, key=lambda finding: GRAVEST_FIRST.index(finding.outcome))
        if result.recommendation is not None and result.options.decide == "recommendation":
            findings = list(result.recommendation.grounds)
            notes = [Note(ReasonCode.RECOMMENDATION, recommendation_in_words(result))]
        notes += [reason_for(finding, result) for finding in findings[:_MOST_REASONS]]
        if len(findings) > _MOST_REASONS:
            notes.append(
                Note(
                    ReasonCode.MORE_REASONS,
                    f"{len(findings) - _MOST_REASONS:,} more, none of them graver.",
                )
            )
        return {"outcome": result.outcome, "reasons": [self._reason(note) for note in notes]}

    def _of_model(self, model: int) -> dict[str, Any]:
        """What a model has beside its scores on all rows."""
        result, rates = self._result, self._result.whole.answer_rates
        entry: dict[str, Any] = {}
        if rates is not None and not np.isnan(rates[model, 0]):
            entry["answer_rate"] = float(rates[model, 0])
        if result.gates:
            checks = [
                check
                for each in result.gates
                if each.model == model
                for check in self._gate_checks(each)
            ]
            entry["gates"] = {"passed": all(check["passed"] for check in checks), "checks": checks}
        if model in result.diagnoses:
            entry["diagnosis"] = self._diagnosis(
                result.diagnoses[model], int(result.whole.sizes_of(model)[0])
            )
        if result.models is not None:
            entry["outcome"] = gravest_outcome(
                each for each in result.findings if each.model == model
            )
        return entry

    def _diagnosis(self, found: Diagnosis, n_rows: int) -> dict[str, Any]:
        measures = {
            label: self._result.whole.plan.measures[at] for label, at in self._labels.items()
        }
        baselines = [
            {
                "name": each.name,
                "metrics": {
                    label: each.scores[own] for label, own in measures.items() if own in each.scores
                },
                **({"n": each.n_rows} if each.n_rows < n_rows else {}),
            }
            for each in found.baselines
        ]
        diagnosis: dict[str, Any] = {"baselines": baselines}
        if np.isfinite([*found.line, found.rmse_if_corrected]).all():
            diagnosis["calibration"] = {
                **found.line._asdict(),
                "rmse_if_corrected": found.rmse_if_corrected,
            }
        for claim, observed in found.coverage:
            level = {} if claim.level is None else {"level": claim.level}
            diagnosis.setdefault("coverage", []).append(
                {"interval": claim.name, **level, "observed": observed}
            )
        return {**diagnosis, "findings": [self._reason(note) for note in found.findings]}

    def _gate_checks(self, checks: GateChecks) -> Iterator[replies.GateCheck]:
        check_cancelled()
        scored, observed = checks.scored, nullable(checks.observed)
        outcomes = np.select(
            [checks.failed, checks.undecided], ["fail", "undecided"], "pass"
        ).tolist()
        for group in np.flatnonzero(checks.applies).tolist():
            entry: replies.GateCheck = {
                "rule": checks.gate.rule,
                "observed": observed[group],
                "passed": outcomes[group] == "pass",
                "outcome": outcomes[group],
            }
            if scored.by != WHOLE:
                entry["by"], entry["key"] = scored.by, scored.keys[group]
            if observed[group] is None:
                entry["reason"] = self._reason(checks.why_unobserved(group))
            yield entry

    def _groups(self, scored: ScoredSlice) -> Iterator[dict[str, Any]]:
        cuts = parse_slicing(scored.by) if scored.by in (self._result.options.by or ()) else []
        for key, n, content in zip(
            scored.keys, scored.sizes.tolist(), self._contents(scored), strict=True
        ):
            yield {
                "by": scored.by,
                "key": key,
                "n": n,
                **(_conditions(key, cuts) if cuts else {}),
                **content,
            }

    def _segment(self, found: WeakSegment) -> dict[str, Any]:
        inside, rest = self._scores(found.scored, found.model)
        segment = {
            "description": " and ".join(each.in_words() for each in found.conditions),
            "where": [
                {
                    "feature": each.feature.name,
                    **({"values": each.values} if each.values else {"range": list(each.range)}),
                }
                for each in found.conditions
            ],
            "n": int(found.scored.sizes[0]),
            **inside,
            "rest": rest["metrics"],
            "share_of_error": found.share_of_error,
        }
        if models := self._result.models:
            segment["model"] = models.names[found.model]
            segment["baseline"] = self._scores(found.scored, models.baseline)[0]["metrics"]
        return segment

    def _contents(self, scored: ScoredSlice) -> list[dict[str, Any]]:
        """For each group, one model's scores, or every model's with their differences."""
        models = self._result.models
        if models is None:
            return self._scores_with_outputs(scored, 0)
        contents: list[dict[str, Any]] = [{"models": [], "comparisons": []} for _ in scored.keys]
        for model, name in enumerate(models.names):
            for group, scores in enumerate(self._scores_with_outputs(scored, model)):
                own_size = (
                    {} if scored.own_sizes is None else {"n": int(scored.own_sizes[model, group])}
                )
                contents[group]["models"].append({"name": name, **own_size, **scores})
        assert scored.verdicts is not None
        on_margin = (
            () if self._result.options.margin is None else ("within_margin", "beyond_margin")
        )
        for model in models.challengers:
            for label, measure in scored.plan.labels.items():
                differences = _differences(scored.verdicts, (model, measure, 0), on_margin)
                for content, difference in zip(contents, differences, strict=True):
                    content["comparisons"].append(
                        {"model": models.names[model], "metric": label, **difference}
                    )
        return contents

    def _scores_with_outputs(self, scored: ScoredSlice, model: int) -> list[dict[str, Any]]:
        groups = self._scores(scored, model)
        if scored.plan.n_output_scores > 1:
            for place, name in enumerate(scored.plan.output_names, 1):
                for group, scores in zip(groups, self._scores(scored, model, place), strict=True):
                    group.setdefault("outputs", []).append({"name": name, **scores})
        return groups

    def _scores(self, scored: ScoredSlice, model: int, output: int = 0) -> list[dict[str, Any]]:
        """For each group. The output 0 is the only one, or the average."""
        check_cancelled()
        names, positions = list(self._labels), list(self._labels.values())
        values = scored.scores[model, :, output].take(positions, axis=0).T
        groups: list[dict[str, Any]] = [
            {"metrics": dict(zip(names, row, strict=False))} for row in values.tolist()
        ]
        if scored.causes or not scored.sizes_of(model).all():
            for group, at in np.argwhere(np.isnan(values)).tolist():
                groups[group]["metrics"][names[at]] = None
                reason = scored.why_undefined(model, positions[at], output, group)
                groups[group].setdefault("undefined", {})[names[at]] = self._reason(reason)
        if scored.uncertainty is not None:
            intervals = scored.uncertainty.of_scores
            lows, highs = (
                ends[model, positions, output].T.tolist()
                for ends in (intervals.low, intervals.high)
            )
            for group, at in np.argwhere(
                intervals.withheld[model, positions, output].T == 0
            ).tolist():
                interval = {"low": lows[group][at], "high": highs[group][at]}
                groups[group].setdefault("intervals", {})[names[at]] = interval
        return groups

    def _changes(self, found: Changes) -> Iterator[dict[str, Any]]:
        scored, by_label = found.scored, {}
        for label, position in scored.plan.labels.items():
            if position in found.positions:
                at = (found.positions.index(position), 0)
                of_groups = list(_differences(found.verdicts, at, ["beyond_margin"]))
                by_label[label] = nullable(found.reference[at]), of_groups
        for group in np.flatnonzero(found.is_met).tolist():
            place = {} if scored.by == WHOLE else {"by": scored.by, "key": scored.keys[group]}
            for label, (before, differences) in by_label.items():
                yield {**place, "metric": label, "reference": before[group], **differences[group]}


def _differences(
    verdicts: Verdicts, at: tuple[int, ...], on_margin: Sequence[str]
) -> Iterator[dict[str, Any]]:
    """For each group. `on_margin` names the verdicts on the margin that are wanted."""
    check_cancelled()
    absolute, relative = verdicts.numbers(at)
    for group, (difference, low, high, *shares) in enumerate(
        zip(*absolute, *relative, strict=True)
    ):
        entry = {
            "difference": difference,
            "low": low,
            "high": high,
            "verdict": str(verdicts.verdict[at][group]),
        }
        entry |= {name: bool(getattr(verdicts, name)[at][group]) for name in on_margin}
        if shares[0] is not None:
            yield {
                **entry,
                "relative": dict(zip(("difference", "low", "high"), shares, strict=True)),
            }
        else:
            yield entry


def _conditions(key: str, cuts: Sequence[Cut]) -> dict[str, Any]:
    """What the key of a group from `by` stands for."""
    where = [
        {"feature": cut.name, "range": list(range_of(part))}
        if cut.has_bins and part != MISSING_LABEL
        else {"feature": cut.name, "values": [part]}
        for cut, part in zip(cuts, parts_of(key, cuts), strict=True)
    ]
    ranges = [each["range"] for each in where if "range" in each]
    has_one_range = len(ranges) == 1 and sum(cut.has_bins for cut in cuts) == 1
    return ({"range": ranges[0]} if has_one_range else {}) | (
        {"where": where} if len(where) > 1 else {}
    )
