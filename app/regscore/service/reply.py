"""Lays a result out as the dictionary that HTTP, `--json` and Python give."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

import numpy as np

from regscore.core.data.arrays import nullable
from regscore.core.data.labels import MISSING_LABEL
from regscore.core.data.slicing import parse_slicing, parts_of, range_of
from regscore.core.messages import Note, spell
from regscore.schemas.replies import (
    Comparison,
    Decision,
    Difference,
    Evaluation,
    GateCheck,
    Gates,
    Group,
    PooledScores,
    Reason,
    Scores,
    Segment,
    Where,
)
from regscore.service.decision import Finding, gravest_first, outcome_of
from regscore.service.gating import Checks
from regscore.service.lineup import Lineup
from regscore.service.result import Result
from regscore.service.segments import WeakSegment
from regscore.service.slices import WHOLE, ScoredSlice

_MOST_REASONS = 20

# Each metric's key in the reply, with its place among the measures.
MetricLabels = Mapping[str, int]


def lay_out(result: Result, labels: MetricLabels | None = None) -> Evaluation | Comparison:
    whole, *grouped = result.slices
    labels, lineup = labels or whole.plan.labels, result.lineup
    reply: dict[str, Any] = {"n": int(whole.sizes[0]), "n_dropped": result.n_dropped}
    if lineup is not None:
        reply |= {"baseline": lineup.names[lineup.baseline], "confidence": result.request.level}
    if result.request.sequential:
        reply["sequential"] = True
    if whole.drawn and (result.request.time is not None or result.request.series is not None):
        reply["resampling"] = whole.drawn._asdict()
    reply |= _contents(whole, labels, result)[0]
    if any(scored.keys for scored in grouped):
        reply["groups"] = [group for scored in grouped for group in _groups(scored, labels, result)]
    for model, entry in enumerate([reply] if lineup is None else reply["models"]):
        if whole.answer_rates is not None and not np.isnan(whole.answer_rates[model, 0]):
            entry["answer_rate"] = float(whole.answer_rates[model, 0])
        if whole.plan.gates:
            entry["gates"] = _gates(result.checks[model])
    if result.best is not None:
        reply["best"] = result.best._asdict()
    if result.segments is not None:
        reply["segments"] = [_segment(each, labels, lineup) for each in result.segments]
    if lineup is not None or whole.plan.gates:
        reply["decision"] = _decision([*result.on_verdicts, *result.on_gates])
    if result.notes:
        reply["notes"] = reasons(result.notes)
    return cast(Evaluation | Comparison, reply)


def reasons(notes: Iterable[Note]) -> list[Reason]:
    return [_reason(note) for note in notes]


def _reason(note: Note) -> Reason:
    return {"code": note.code, "message": spell(note.message)}


def _groups(scored: ScoredSlice, labels: MetricLabels, result: Result) -> list[Group]:
    groups = _headings(scored, result.request.by or ())
    for group, content in zip(groups, _contents(scored, labels, result), strict=True):
        group.update(cast(Group, content))
    return groups


def _headings(scored: ScoredSlice, slicings: Sequence[str]) -> list[Group]:
    headings: list[Group] = [
        {"by": scored.by, "key": key, "n": n} for key, n in zip(scored.keys, scored.sizes.tolist(), strict=True)
    ]
    cuts = parse_slicing(scored.by) if scored.by in slicings else []
    for heading in headings if cuts else ():
        where: list[Where] = [
            {"feature": cut.name, "range": list(range_of(part))}
            if cut.has_bins and part != MISSING_LABEL
            else {"feature": cut.name, "values": [part]}
            for cut, part in zip(cuts, parts_of(heading["key"], cuts), strict=True)
        ]
        if (
            len(ranges := [each["range"] for each in where if "range" in each])
            == sum(cut.has_bins for cut in cuts)
            == 1
        ):
            heading["range"] = ranges[0]
        if len(where) > 1:
            heading["where"] = where
    return headings


def _segment(found: WeakSegment, labels: MetricLabels, lineup: Lineup | None) -> Segment:
    inside, rest = _layer(found.scored, labels, found.model, 0)
    segment: dict[str, Any] = {
        "description": " and ".join(each.in_words() for each in found.conditions),
        "where": [
            {"feature": each.feature.name, "values": each.values}
            if each.values
            else {"feature": each.feature.name, "range": list(each.range)}
            for each in found.conditions
        ],
        "n": int(found.scored.sizes[0]),
        **inside,
        "rest": rest["metrics"],
        "share_of_error": found.share_of_error,
    }
    if lineup is not None:
        segment["model"] = lineup.names[found.model]
        segment["baseline"] = _layer(found.scored, labels, lineup.baseline, 0)[0]["metrics"]
    return cast(Segment, segment)


def _contents(scored: ScoredSlice, labels: MetricLabels, result: Result) -> Sequence[Mapping[str, Any]]:
    """For each group, one model's scores, or every model's with their differences."""
    lineup = result.lineup
    if lineup is None:
        return _blocks(scored, labels, 0)
    by_model: list[list[Any]] = [_blocks(scored, labels, model) for model in range(len(lineup.names))]
    if scored.own_sizes is not None:
        for blocks, sizes in zip(by_model, scored.own_sizes.tolist(), strict=True):
            blocks[:] = [{"n": n, **block} for n, block in zip(sizes, blocks, strict=True)]
    compared = _differences(scored, labels, lineup, has_margin=result.request.margin is not None)
    return [
        {
            "models": [{"name": name, **block} for name, block in zip(lineup.names, blocks, strict=True)],
            "comparisons": comparisons,
        }
        for *blocks, comparisons in zip(*by_model, compared, strict=True)
    ]


def _blocks(scored: ScoredSlice, labels: MetricLabels, model: int) -> list[PooledScores]:
    blocks = cast(list[PooledScores], _layer(scored, labels, model, 0))
    if scored.plan.n_layers > 1:
        for layer, name in enumerate(scored.plan.output_names, 1):
            for block, scores in zip(blocks, _layer(scored, labels, model, layer), strict=True):
                block.setdefault("outputs", []).append({"name": name, **scores})
    return blocks


def _layer(scored: ScoredSlice, labels: MetricLabels, model: int, layer: int) -> list[Scores]:
    names, positions = list(labels), list(labels.values())
    values = scored.scores[model, :, layer].take(positions, axis=0).T
    blocks: list[Scores] = [{"metrics": dict(zip(names, row, strict=False))} for row in values.tolist()]
    if scored.causes or not scored.sizes_of(model).all():
        for group, at in np.argwhere(np.isnan(values)).tolist():
            blocks[group]["metrics"][names[at]] = None
            reason = scored.reason(model, positions[at], layer, group)
            blocks[group].setdefault("undefined", {})[names[at]] = _reason(reason)
    if scored.uncertainty is not None:
        intervals = scored.uncertainty.of_scores
        lows, highs = (ends[model, positions, layer].T.tolist() for ends in (intervals.low, intervals.high))
        for group, at in np.argwhere(intervals.withheld[model, positions, layer].T == 0).tolist():
            blocks[group].setdefault("intervals", {})[names[at]] = {"low": lows[group][at], "high": highs[group][at]}
    return blocks


def _differences(scored: ScoredSlice, labels: MetricLabels, lineup: Lineup, has_margin: bool) -> list[list[Difference]]:
    """Every challenger against the baseline on every metric, for each group."""
    verdicts, measures = scored.verdicts, scored.plan.metric_set.measures
    assert verdicts is not None
    by_group: list[list[Difference]] = [[] for _ in scored.keys]
    for model, name in lineup.challengers:
        for label, measure in labels.items():
            at = (model, measure, 0)
            numbers = np.array([each[at] for each in (verdicts.difference, verdicts.low, verdicts.high)])
            with np.errstate(all="ignore"):
                shares = numbers / (verdicts.baseline[at] if measures[measure].metric.has_true_zero else np.nan)
            for group, (difference, low, high, *relative) in enumerate(
                zip(*map(nullable, (*numbers, *shares)), strict=True)
            ):
                entry: Difference = {
                    "model": name,
                    "metric": label,
                    "difference": difference,
                    "low": low,
                    "high": high,
                    "verdict": str(verdicts.verdict[at][group]),
                }
                if has_margin:
                    entry["within_margin"] = bool(verdicts.within_margin[at][group])
                if relative[0] is not None:
                    entry["relative"] = {"difference": relative[0], "low": relative[1], "high": relative[2]}
                by_group[group].append(entry)
    return by_group


def _gates(of_model: Sequence[Checks]) -> Gates:
    entries = [entry for checks in of_model for entry in _gate_checks(checks)]
    return {"passed": all(entry["passed"] for entry in entries), "checks": entries}


def _gate_checks(checks: Checks) -> Iterator[GateCheck]:
    scored, failed, observed = checks.scored, checks.failed.tolist(), nullable(checks.observed)
    for group in np.flatnonzero(checks.applies).tolist():
        entry: GateCheck = {"rule": checks.gate.rule, "observed": observed[group], "passed": not failed[group]}
        if scored.by != WHOLE:
            entry["by"], entry["key"] = scored.by, scored.keys[group]
        if observed[group] is None:
            entry["reason"] = _reason(checks.why_unobserved(group))
        yield entry


def _decision(findings: Sequence[Finding]) -> Decision:
    notes = [finding.reason for finding in gravest_first(findings)]
    if len(notes) > _MOST_REASONS:
        notes[_MOST_REASONS:] = [Note("more_reasons", f"{len(notes) - _MOST_REASONS:,} more, none of them graver.")]
    return {"outcome": outcome_of(findings), "reasons": reasons(notes)}
