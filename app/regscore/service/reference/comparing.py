"""Sets each slice against the reference."""

from collections.abc import Sequence
from dataclasses import dataclass

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Mask
from regscore.core.messages import Message, Note
from regscore.schemas.limits import Limits
from regscore.service.reference.changes import Changes, changes_in, changes_in_outputs
from regscore.service.reference.pooled_reference import Counterparts, PooledReference
from regscore.service.reference.predictions import PredictionShifts, find_shifts
from regscore.service.reference.served import ServedSlice, served_rows, served_summary
from regscore.service.reference.since import Course, find_course
from regscore.service.reference.traffic_mix import notes_on_harder_traffic
from regscore.service.reference.watched import Watched, WatchedSlice
from regscore.service.rows import CheckedRows
from regscore.service.slices import WHOLE, ScoredSlice
from regscore.service.summaries.checked import CheckedSummary


@dataclass(frozen=True, kw_only=True)
class Monitoring:
    """What a window shows beside its reference.

    `slices`, `changes`, `served` and `shifts` have an entry for each slice, that of all rows first.
    """

    slices: Sequence[ScoredSlice]  # with intervals that allow for passing shocks
    changes: Sequence[Changes]
    of_outputs: Changes | None  # with each output as a group; None if there is one output
    served: Sequence[ServedSlice]
    shifts: Sequence[PredictionShifts]  # empty if either side lacks its mean prediction
    course: Course | None  # of one metric over time
    notes: Sequence[Note]

    @property
    def all_changes(self) -> list[Changes]:
        if self.of_outputs is None:
            return list(self.changes)
        return [*self.changes, self.of_outputs]

    @property
    def has_harder_traffic(self) -> bool:
        return any(note.code == NoteCode.HARDER_TRAFFIC for note in self.notes)


def set_against_reference(
    data: CheckedRows | CheckedSummary, slices: Sequence[ScoredSlice], limits: Limits
) -> Monitoring:
    window = Watched(data)
    watched = [window.with_design_effects(scored) for scored in slices]
    reference = PooledReference(data.options, slices, limits)
    matches = [reference.counterparts(scored.by, scored.keys) for scored in slices]
    n_tests = _count_tests(slices[0], matches)
    changes, on_changes = _find_changes(watched, matches, reference, n_tests)
    of_outputs = None
    if len(data.plan.output_names) > 1:
        of_outputs = changes_in_outputs(watched[0], reference, n_tests)

    if isinstance(data, CheckedRows):
        served = served_rows(data)
    else:
        served = served_summary(data.summary, reference)
    shifts, on_shifts = find_shifts(served, reference)
    return Monitoring(
        slices=[each.widened(reference.interval_options.tail()) for each in watched],
        changes=changes,
        of_outputs=of_outputs,
        served=served,
        shifts=shifts,
        course=find_course(window, changes, data.options.margin or 0),
        notes=[*on_changes, *on_shifts, *reference.doubts],
    )


def _count_tests(whole: ScoredSlice, matches: Sequence[Counterparts]) -> int:
    """How many outputs and matched groups are tested. They share the risk of one false alarm."""
    _, *of_lists = matches
    return whole.plan.n_output_scores + sum(int(each.exist.sum()) for each in of_lists)


def _find_changes(
    watched: Sequence[WatchedSlice],
    matches: Sequence[Counterparts],
    reference: PooledReference,
    n_tests: int,
) -> tuple[list[Changes], list[Note]]:
    """The changes of each slice, and notes on unmatched groups and on harder traffic."""
    changes: list[Changes] = []
    notes = []
    for window, counterparts in zip(watched, matches, strict=True):
        of_slice = changes_in(window, reference, counterparts, n_tests)
        changes.append(of_slice)
        if not counterparts.exist.all():
            notes.append(_not_in_reference(window.scored, ~counterparts.exist, reference))
        elif counterparts.by != WHOLE:
            of_all_rows = changes[0]
            notes += notes_on_harder_traffic(of_all_rows, of_slice, reference, counterparts)
    return changes, notes


def _not_in_reference(scored: ScoredSlice, groups: Mask, reference: PooledReference) -> Note:
    message = Message(
        "The reference has no match for {}, so no change is given there. {}",
        scored.name_groups(groups),
        reference.lists_in_words(),
    )
    return Note(NoteCode.NOT_IN_REFERENCE, message)
