"""How a window stands against its reference, in words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ReasonCode
from regscore.core.data.labels import MISSING_LABEL_IN_WORDS
from regscore.core.messages import Message, Wording, option, sentences
from regscore.core.phrases import counted, shortened
from regscore.core.rounding import exact_percent, percent, written
from regscore.service.decision.findings import Finding
from regscore.service.reference.changes import is_by_period
from regscore.service.reference.predictions import PredictionShifts
from regscore.service.result import Result
from regscore.service.slices import WHOLE, groups_in_words

# A shift is given in percent only if the reference's mean is this many standard deviations above 0.
_LEAST_MEAN_FOR_A_SHARE = 0.25

_NEITHER_WORSE_NOR_SOUND = {
    ReasonCode.HARDER_TRAFFIC: (
        "The model has harder rows than its reference: {}, but no group is shown to be worse. "
        "If this mix of groups is here to stay, make a reference that has it."
    ),
    ReasonCode.MAY_BE_FAR_WORSE: (
        "The model may be far worse than its reference: {}. Look at its largest errors, or give "
        "both more rows."
    ),
}


class _Shift(NamedTuple):
    """A mean prediction that has moved: that of one output in one group."""

    of_slice: PredictionShifts
    output: int
    group: int
    is_lasting: bool  # false where the group is one period, such as a day
    size: float  # in the reference's standard deviations


def against_reference(finding: Finding, result: Result) -> Wording:
    """The reason for a monitor's finding, in whole sentences."""
    assert finding.groups is not None
    by, keys = finding.groups
    if finding.code == ReasonCode.CHANGE_UNDECIDED:
        return _on_unjudged_model(result) if by == WHOLE else _on_unjudged_groups(by, keys)

    difference = finding.differences[0]
    margin = result.options.margin
    figure: Wording = f"its {difference.measure.short_title} is {difference.in_words()}"
    if finding.code in _NEITHER_WORSE_NOR_SOUND:
        return Message(_NEITHER_WORSE_NOR_SOUND[finding.code], figure)
    if len(keys) > 1:
        figure += Message(" in {}, the worst", shortened(keys[0]))
    return Message(
        "The model is {verdict} than its reference{by_margin}{where}: {figure}.",
        verdict="worse" if finding.code == ReasonCode.DEGRADED else "not shown to be worse",
        by_margin=f" by more than {exact_percent(margin)}" if margin else "",
        where="" if by == WHOLE else Message(" in {}", groups_in_words(by, keys)),
        figure=figure,
    )


def _on_unjudged_model(result: Result) -> Wording:
    if _has_no_labels_yet(result):
        if shift := _shift_in_words(result):
            return Message("No labels yet, but the {}.", shift)
        return "No labels yet, so the errors cannot be set against the reference."
    return (
        f"The model cannot be set against its reference: on {counted(result.whole.n_rows, 'row')}, "
        "no metric that could decide has an interval."
    )


def _on_unjudged_groups(by: str, keys: Sequence[str]) -> Message:
    return Message(
        "The model cannot be judged in {}, for lack of labels, of predictions or of a match in the "
        "reference. To pass without such groups, raise {}.",
        groups_in_words(by, keys),
        option("min_group_size"),
    )


def _has_no_labels_yet(result: Result) -> bool:
    assert result.monitoring is not None
    of_all_rows = result.monitoring.served[0]
    n_asked = sum(of_all_rows.n_asked.values())
    # The answer rate is a share of the rows with a truth, so it is NaN where there are none.
    has_no_truths = np.isnan(result.whole.answer_rate_of(model=0)[0])
    return bool(n_asked and not result.whole.n_rows and has_no_truths)


def since_and_shift(result: Result) -> Wording:
    """The sentences that follow a monitor's first reason."""
    if result.monitoring is None or _has_no_labels_yet(result):
        return ""
    shift = _shift_in_words(result)
    return sentences(_since(result), Message("The {}.", shift) if shift else "")


def _since(result: Result) -> Wording:
    assert result.monitoring is not None
    course = result.monitoring.course
    if course is None or result.since is None:
        return ""
    when = result.since if isinstance(result.since, str) else f"time {result.since}"
    if course.key:
        return Message("In {}, it has been worse since {}.", shortened(course.key), when)
    return f"It has been worse since {when}."


def _shift_in_words(result: Result) -> Wording:
    """The largest shift, such as "predictions for east are 52% higher than in the reference".

    The shift of a single period is told only if there is no other. It is empty if nothing moved.
    """
    moved = list(_shifts_that_moved(result))
    if not moved:
        return ""
    shift = max(moved, key=lambda each: (each.is_lasting, each.size))

    which: Wording = "predictions"
    output_names = result.whole.plan.output_names
    if len(output_names) > 1:
        which += Message(" of output {}", shortened(output_names[shift.output]))
    if shift.of_slice.by != WHOLE:
        key = shift.of_slice.keys[shift.group]
        which += Message(" for {}", shortened(key or MISSING_LABEL_IN_WORDS))
    return Message("{} are {} than in the reference", which, _size_and_direction(shift))


def _shifts_that_moved(result: Result) -> Iterator[_Shift]:
    assert result.monitoring is not None
    if not result.monitoring.shifts:
        return
    of_all_rows = result.monitoring.shifts[0]
    for shifts in result.monitoring.shifts:
        with np.errstate(all="ignore"):
            sizes = np.abs(shifts.difference) / shifts.reference_deviation
        is_lasting = not is_by_period(shifts.by, result.options)
        for output, group in np.argwhere(shifts.moved).tolist():
            # If every group moved along with all the rows, no single group is worth naming.
            is_everywhere = of_all_rows.moved[output].any() and shifts.moved[output].all()
            if shifts.by == WHOLE or not is_everywhere:
                yield _Shift(shifts, output, group, is_lasting, sizes[output, group])


def _size_and_direction(shift: _Shift) -> str:
    at = (shift.output, shift.group)
    difference = float(shift.of_slice.difference[at])
    reference = float(shift.of_slice.reference[at])
    direction = "higher" if difference > 0 else "lower"
    if reference > _LEAST_MEAN_FOR_A_SHARE * shift.of_slice.reference_deviation[at]:
        return f"{percent(abs(difference) / reference)} {direction}"
    return f"{written(abs(difference), digits=2)} {direction}"
