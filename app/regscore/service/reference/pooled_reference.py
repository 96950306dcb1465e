"""The reference's summaries as one, scored as the request's rows are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Integers, Mask
from regscore.core.data.slicing import crossed_parts, parse_slicing
from regscore.core.data.slicing_keys import crossed_key, parts_of
from regscore.core.doubts import settle_doubts
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, option
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import listed
from regscore.schemas.limits import Limits
from regscore.schemas.options import DEFAULT_OPTIONS, Options
from regscore.service.plan import Plan, interval_options
from regscore.service.reference.watched import Watched, WatchedSlice
from regscore.service.slices import WHOLE, ScoredSlice
from regscore.service.summaries.checked import CheckedSummary
from regscore.service.summaries.merging import pool_stored
from regscore.service.summaries.summary import Summary, SummarySlice
from regscore.service.workload import BootstrapSize, enforce_resampling_work

# The reference is scored with these options of the request, and with the defaults of the others.
_SHARED_OPTIONS = (
    "multioutput",
    "output_weights",
    "sequential",
    "resamples",
    "seed",
    "allow",
    "reference",
)

NO_COUNTERPART = -1


class Counterparts(NamedTuple):
    """What the groups of one slice are set against."""

    by: str  # the name of the reference's slice; WHOLE if it has no such slice
    places: Integers  # of each group in that slice, or NO_COUNTERPART
    has_list: bool = True  # whether the reference has such a slice at all

    @property
    def exist(self) -> Mask:
        return self.places >= 0


class PooledReference:
    def __init__(self, options: Options, slices: Sequence[ScoredSlice], limits: Limits) -> None:
        """`slices` are the window's. Only the counterparts of their groups are resampled."""
        self.options = options
        plan = slices[0].plan
        pooled = pool_stored(options.reference or (), "reference", limits)
        self.summary = pooled.summary
        self.doubts = pooled.doubts
        settle_doubts(self.doubts, options.allow)
        _check_fit(self.summary, plan)
        self.positions = _held_positions(self.summary, plan)  # in the request's plan
        self.plan = replace(plan, metric_set=plan.metric_set.only(self.positions), gates=())

        shared = {name: getattr(options, name) for name in _SHARED_OPTIONS}
        own_options = DEFAULT_OPTIONS.changed(confidence=options.level, **shared)
        self._checked = CheckedSummary(self.summary, own_options, limits)
        self._watched = Watched(self._checked)
        self._scored: dict[str, WatchedSlice] = {}
        intervals = interval_options(options)
        assert intervals is not None
        self.interval_options = intervals

        self._is_wanted = self._groups_wanted_by(slices)
        n_models = 1
        enforce_resampling_work(self.plan, intervals, self._bootstrap_sizes(), n_models, limits)

    def _groups_wanted_by(self, slices: Sequence[ScoredSlice]) -> dict[str, Mask]:
        """For each slice of the reference, which groups are counterparts of the window's."""
        is_wanted = {by: np.zeros(len(each.keys), bool) for by, each in self._slices.items()}
        for scored in slices:
            counterparts = self.counterparts(scored.by, scored.keys)
            is_wanted[counterparts.by][counterparts.places[counterparts.exist]] = True
        return is_wanted

    def _bootstrap_sizes(self) -> list[BootstrapSize]:
        sizes = []
        for by, is_wanted in self._is_wanted.items():
            group_of_cell = self._slices[by].groups
            if n_cells := int(is_wanted[group_of_cell].sum()):
                sizes.append(BootstrapSize(n_buckets=n_cells, n_rows=n_cells))
        return sizes

    @property
    def _slices(self) -> Mapping[str, SummarySlice]:
        return self.summary.slices

    def scored(self, by: str) -> WatchedSlice:
        if by not in self._scored:
            scored = self._checked.score(by, self.plan, models=None, wanted=self._is_wanted[by])
            self._scored[by] = self._watched.with_design_effects(scored)
        return self._scored[by]

    def shares_of_groups(self, by: str) -> dict[str, float]:
        """Each group's share of the reference's rows. Empty if the reference lacks that list."""
        own_name, _, has_list = self.counterparts(by, keys=[])
        part = self._slices[own_name]
        shares = np.bincount(part.groups, part.models[0].sizes) / self.summary.n_rows
        return dict(zip(part.keys, shares.tolist(), strict=True)) if has_list else {}

    def counterparts(self, by: str, keys: Sequence[str]) -> Counterparts:
        """Where in the reference to find the groups `keys` of the window's slice `by`."""
        if by in (self.options.by or ()):
            by, keys = _without_periods(by, keys)
        name = self._slice_named_like(by)
        if name is None or not self._slices[name].keys:
            return Counterparts(WHOLE, np.full(len(keys), NO_COUNTERPART), has_list=False)
        place_of = {key: place for place, key in enumerate(self._slices[name].keys)}
        places = [place_of.get(key, NO_COUNTERPART) for key in keys]
        return Counterparts(name, np.array(places, np.intp))

    def _slice_named_like(self, by: str) -> str | None:
        """The name of the reference's slice that is `by` in any letter case. An exact one wins."""
        if by in self._slices:
            return by
        return next((name for name in self._slices if name.casefold() == by.casefold()), None)

    def lists_in_words(self) -> Message:
        """A sentence for a group with no match: which label lists there are, or how to get some."""
        lists = [by for by in self.summary.slices if by != WHOLE]
        if not lists:
            return Message("Summarize it with the same {}.", option("groups"))
        return Message(
            "Its lists are {}. In a table, {} names a list.",
            listed(lists),
            option("groups", "NAME=COLUMN"),
        )


def _without_periods(by: str, keys: Sequence[str]) -> tuple[str, Sequence[str]]:
    """The slice and the keys to look up in a reference, which is of other days.

    A day is set against all of the reference, and a shop's day against that shop.
    """
    cuts = parse_slicing(by)
    is_kept = [not cut.period for cut in cuts]
    if all(is_kept):
        return by, keys

    def without_periods(key: str) -> str:
        parts = list(compress(parts_of(key, cuts), is_kept))
        # One part is a key as it stands. No part gives "", which is the key of all rows.
        return crossed_key(parts) if sum(is_kept) > 1 else "".join(parts)

    name = "*".join(compress(crossed_parts(by), is_kept)).strip()
    return name, [without_periods(key) for key in keys]


def _check_fit(summary: Summary, plan: Plan) -> None:
    """Refuses a reference that the window cannot be set against."""
    if summary.models:
        raise _unfit("is of several models. Summarize the one that is served.")
    if not summary.n_rows:
        raise _unfit("has no rows. Summarize rows that have a truth.")
    if not summary.options.confidence:
        advice = Message("Summarize each part of it with {}.", option("confidence", 0.95))
        raise _unfit("has no intervals. " + advice)
    theirs = list(summary.plan().output_names)
    ours = list(plan.output_names)
    unnamed = [str(output) for output in range(len(ours))]  # Default names agree with any.
    names_agree = theirs == ours or unnamed in (theirs, ours)
    if len(theirs) != len(ours) or not names_agree:
        problem = "has the outputs {}, and these rows {}. Summarize the same outputs."
        raise _unfit(Message(problem, listed(theirs), listed(ours)))


def _held_positions(summary: Summary, plan: Plan) -> list[int]:
    """The places in the plan of the metrics that the reference can give.

    Any other is refused if the caller named it, and passed over if `all` brought it in.
    """
    for position in plan.asked:
        measure = plan.measures[position]
        if position in plan.named and not summary.holds(measure):
            raise _cannot_give(measure, summary)
    return [position for position in plan.asked if summary.holds(plan.measures[position])]


def _cannot_give(measure: Measure, summary: Summary) -> InputError:
    if not measure.is_mergeable:
        problem = "cannot give {}, which needs the rows. Leave it out of {}."
        return _unfit(Message(problem, measure.name, option("metrics")))
    problem = "cannot give {}. Ask for what it has, with {}, or summarize it with that too."
    held = option("metrics", ",".join(summary.options.metrics))
    return _unfit(Message(problem, measure.name, held))


def _unfit(problem: Wording) -> InputError:
    return InputError(ErrorCode.UNFIT_REFERENCE, "The reference " + problem, "reference")
