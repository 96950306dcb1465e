"""How a model's scores have changed since its reference: summaries of rows on which it was known to be sound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.grouping import Grouping
from regscore.core.data.slicing import crossed_parts, parse_slicing
from regscore.core.data.slicing_keys import parts_of
from regscore.core.errors import InputError
from regscore.core.inference.intervals import EffectiveSizes, Intervals
from regscore.core.inference.unpaired import UnpairedScores, unpaired_difference
from regscore.core.inference.verdicts import Verdicts, judge_differences
from regscore.core.messages import Note, option
from regscore.core.phrases import listed, quoted
from regscore.core.rounding import percent, written
from regscore.core.statistics.moments import PooledStatistics
from regscore.schemas.limits import Limits
from regscore.schemas.options import DEFAULT_OPTIONS, Options
from regscore.service.plan import Plan, method_of
from regscore.service.slices import WHOLE, ScoredSlice
from regscore.service.summaries.checked import CheckedSummary
from regscore.service.summaries.pooling import pool
from regscore.service.summaries.stored import read_summary
from regscore.service.summaries.summary import Summary

_SHARED_OPTIONS = ("multioutput", "output_weights", "sequential", "resamples", "seed")


@dataclass(frozen=True, kw_only=True)
class Changes:
    """One slice against the reference. Its arrays end in the axes (measures, 1, groups)."""

    scored: ScoredSlice
    positions: Sequence[int]  # of the measures in the slice's plan
    reference: Floats
    verdicts: Verdicts
    is_met: Mask  # for each group, whether the reference has its counterpart
    decides: Mask


def find_changes(
    slices: Sequence[ScoredSlice], options: Options, limits: Limits
) -> tuple[list[Changes], list[Note]]:
    """The intervals share their risk, so that the alarm's is that of one test however many groups and metrics count."""
    reference = Reference(options, slices[0].plan, limits)
    counterparts = [reference.counterparts(scored) for scored in slices]
    n_groups = sum(int((places >= 0).sum()) for _, places in counterparts[1:])
    changes, notes = [], []
    for scored, (by, places) in zip(slices, counterparts, strict=True):
        n_tests = 1 if scored.by == WHOLE and not options.gate_groups else 1 + n_groups
        changes.append(reference.compare(scored, by, places, n_tests))
        if (places < 0).any():
            cause = f"The reference has no match for {scored.name_groups(places < 0)}, so no change is given there."
            notes.append(Note(NoteCode.NOT_IN_REFERENCE, f"{cause} {reference.groups_in_words()}"))
        elif by != WHOLE and len(set(places.tolist())) == len(places):
            notes += reference.notes_on_mix(changes[0], changes[-1], by, places)
    return changes, notes


class Reference:
    def __init__(self, options: Options, plan: Plan, limits: Limits) -> None:
        documents = enumerate(options.reference or ())
        self._summary = pool(
            (read_summary(each, at, limits, "reference") for at, each in documents), "reference"
        )
        self._options, self._positions = options, _served_positions(self._summary, plan)
        self._plan = replace(plan, metric_set=plan.metric_set.only(self._positions), gates=())
        own_options = DEFAULT_OPTIONS.changed(
            confidence=options.level, **{name: getattr(options, name) for name in _SHARED_OPTIONS}
        )
        self._checked = CheckedSummary(self._summary, own_options, limits)
        self._scored: dict[str, ScoredSlice] = {}
        method = method_of(options)
        assert method is not None
        self._method = method
        self._plan.enforce_resampling_work(method, self._checked.resampling_sizes(), 1, limits)

    def counterparts(self, scored: ScoredSlice) -> tuple[str, Integers]:
        """The reference's slice that this one meets, and each group's place in it, or -1. Periods play no part."""
        by, keys = scored.by, scored.keys
        if by in (self._options.by or ()):
            cuts = parse_slicing(by)
            stays = [not cut.period for cut in cuts]
            if sum(stays) < min(len(cuts), 2):
                by = "".join(compress(crossed_parts(by), stays)).strip()
                keys = ["".join(compress(parts_of(key, cuts), stays)) for key in keys]
        names = self._summary.slices
        by = (
            by
            if by in names
            else next((name for name in names if name.casefold() == by.casefold()), by)
        )
        place = {key: at for at, key in enumerate(names[by].keys)} if by in names else {}
        return by if place else WHOLE, np.array([place.get(key, -1) for key in keys], np.intp)

    def compare(self, scored: ScoredSlice, by: str, places: Integers, n_tests: int) -> Changes:
        if by not in self._scored:
            self._scored[by] = self._checked.score(by, self._plan, None)
        measures, options, is_met = self._plan.measures, self._options, places >= 0
        then = self._scored[by], range(len(measures)), places
        pair = _as_samples(then, (scored, self._positions, np.arange(len(places))))
        # R² and its like move with the spread of the truth, so they raise no alarm while an error can.
        is_error = np.array(
            [each.metric.has_true_zero or each.metric.best == "zero" for each in measures]
        )
        counts = (
            is_error
            if is_error.any()
            else np.array([each.metric.best != "none" for each in measures])
        )
        is_gated = (scored.sizes >= options.min_group_size) & options.gate_groups | (
            scored.by == WHOLE
        )
        tail = self._method.tail(n_tests * max(int(counts.sum()), 1))
        difference, found = unpaired_difference(pair, measures, self._method, tail)
        before = pair.scores[0, :, :1]
        return Changes(
            scored=scored,
            positions=self._positions,
            reference=before,
            verdicts=judge_differences(
                difference, found.low, found.high, measures, before, options.margin or 0
            ),
            is_met=is_met,
            decides=counts[:, np.newaxis, np.newaxis] & is_gated & is_met,
        )

    def notes_on_mix(
        self, whole: Changes, groups: Changes, by: str, places: Integers
    ) -> Iterator[Note]:
        """Where all rows got worse and no group did, the reference is scored again with the window's mix of groups."""
        rose = np.flatnonzero((whole.verdicts.verdict == "worse") & whole.decides)
        if not len(rose) or (groups.verdicts.verdict[rose[0]] == "worse").any():
            return
        part, at = self._summary.slices[by], int(rose[0])
        (moments,) = part.pooled_by_group(self._plan.metric_set.all_reductions)
        then, now = moments.sizes / moments.sizes.sum(), np.zeros(len(part.keys))
        now[places] = groups.scored.sizes / groups.scored.sizes.sum()
        remixed = PooledStatistics(
            moments, Grouping.single(len(now)), (now / then)[np.newaxis, np.newaxis]
        )
        expected, before = (
            self._plan.metric_set.score(remixed)[0, at, 0, 0],
            whole.reference[at, 0, 0],
        )
        rise, low, high = whole.verdicts.absolute[:, at, 0, 0]
        if abs(rise - (expected - before)) <= min((high - low) / 2, abs(rise) / 2):
            title, grown = self._plan.measures[at].short_title, int(np.argmax(now - then))
            yield Note(
                NoteCode.HARDER_TRAFFIC,
                f"The traffic got harder, and not the model worse: {quoted(part.keys[grown])} grew from "
                f"{percent(then[grown])} to {percent(now[grown])} of the rows. With this mix of {quoted(by)}, the "
                f"reference's {title} would be {written(expected)}, and not {written(before)}.",
            )

    def groups_in_words(self) -> str:
        lists = [by for by in self._summary.slices if by != WHOLE]
        if not lists:
            return f"Summarize it with the same {option('groups')}."
        return f"Its lists are {listed(lists)}. In a table, {option('groups', 'NAME=COLUMN')} names a list."


def _served_positions(summary: Summary, plan: Plan) -> list[int]:
    """Of the measures that were asked for. What `all` brought in is passed over if the reference lacks it."""
    if summary.models:
        raise _unfit("is of several models. Summarize the one that is served")
    if not summary.n_rows:
        raise _unfit("has no rows. Summarize rows that have a truth")
    if not summary.options.confidence:
        raise _unfit(
            f"has no intervals. Summarize each part of it with {option('confidence', 0.95)}"
        )
    names, own = list(summary.plan().output_names), list(plan.output_names)
    if len(names) != len(own) or (
        names != own and [*map(str, range(len(own)))] not in (names, own)
    ):
        raise _unfit(
            f"has the outputs {listed(names)}, and these rows {listed(own)}. Summarize the same outputs"
        )
    positions = dict.fromkeys(plan.labels.values())
    for measure in (plan.measures[at] for at in positions if at in plan.named):
        if measure.reductions is None:
            raise _unfit(
                f"cannot give {measure.name}, which needs the rows. Leave it out of {option('metrics')}"
            )
        if not summary.holds(measure):
            held = option("metrics", ",".join(summary.options.metrics))
            raise _unfit(
                f"cannot give {measure.name}. Ask for what it has, with {held}, or summarize it with that too"
            )
    return [at for at in positions if summary.holds(plan.measures[at])]


def _unfit(problem: str) -> InputError:
    return InputError(ErrorCode.UNFIT_REFERENCE, f"The reference {problem}.", "reference")


def _as_samples(*sides: tuple[ScoredSlice, Sequence[int], Integers]) -> UnpairedScores:
    """Of each slice, the measures and the groups that are named beside it."""
    scores, intervals, sizes = [], [], []
    for scored, measures, groups in sides:
        assert scored.uncertainty is not None
        scores.append(scored.scores[0][list(measures)][..., groups])
        intervals.append(
            [each[0][list(measures)][..., groups] for each in scored.uncertainty.of_scores]
        )
        sizes.append([each[groups] for each in scored.uncertainty.sizes])
    of_both = Intervals(*map(np.stack, zip(*intervals, strict=True)))
    return UnpairedScores(np.array(scores), of_both, EffectiveSizes(*np.stack(sizes, 1)))
