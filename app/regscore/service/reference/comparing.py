"""Sets each slice against the reference."""

from collections.abc import Sequence

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Mask
from regscore.core.messages import Message, Note
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.service.reference.changes import Changes, changes_in
from regscore.service.reference.pooled_reference import PooledReference
from regscore.service.reference.traffic_mix import notes_on_harder_traffic
from regscore.service.slices import WHOLE, ScoredSlice


def find_changes(
    slices: Sequence[ScoredSlice], options: Options, limits: Limits
) -> tuple[list[Changes], list[Note]]:
    """The risk of a false alarm is that of one test, however many groups and metrics count."""
    reference = PooledReference(options, slices[0].plan, limits)
    all_counterparts = [reference.counterparts(scored.by, scored.keys) for scored in slices]
    n_groups = sum(int(each.exist.sum()) for each in all_counterparts[1:])
    changes: list[Changes] = []
    notes = []
    for scored, counterparts in zip(slices, all_counterparts, strict=True):
        decides_alone = scored.by == WHOLE and not options.gate_groups
        n_tests = 1 if decides_alone else 1 + n_groups
        changes.append(changes_in(scored, reference, counterparts, n_tests, options))
        if not counterparts.exist.all():
            notes.append(_not_in_reference(scored, ~counterparts.exist, reference))
        elif counterparts.by != WHOLE:
            notes += notes_on_harder_traffic(changes[0], changes[-1], reference, counterparts)
    return changes, notes


def _not_in_reference(scored: ScoredSlice, groups: Mask, reference: PooledReference) -> Note:
    message = Message(
        "The reference has no match for {}, so no change is given there. {}",
        scored.name_groups(groups),
        reference.lists_in_words(),
    )
    return Note(NoteCode.NOT_IN_REFERENCE, message)
