"""How a window stands against its reference, in words."""

from collections.abc import Sequence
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

# A mean of fewer standard deviations than this is too near zero for a share of it to be told.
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
    shifts: PredictionShifts
    output: int
    group: int
    is_lasting: bool  # and not that of one period
    size: float  # in the reference's standard deviations


def against_reference(finding: Finding, result: Result) -> Wording:
    assert finding.groups is not None
    by, keys = finding.groups
    if finding.code == ReasonCode.CHANGE_UNDECIDED:
        return _on_all_rows(result) if by == WHOLE else _on_unjudged_groups(by, keys)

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


def _on_all_rows(result: Result) -> Wording:
    n_labelled = int(result.whole.sizes[0])
    if has_no_labels_yet(result):
        if shift := _largest_shift(result):
            return Message("No labels yet, but the {}.", shift)
        return "No labels yet, so the errors cannot be set against the reference."
    return (
        f"The model cannot be set against its reference: on {counted(n_labelled, 'row')}, "
        "no metric that could decide has an interval."
    )


def _on_unjudged_groups(by: str, keys: Sequence[str]) -> Message:
    return Message(
        "The model cannot be judged in {}, for lack of labels, of predictions or of a match in the "
        "reference. To pass without such groups, raise {}.",
        groups_in_words(by, keys),
        option("min_group_size"),
    )


def has_no_labels_yet(result: Result) -> bool:
    assert result.monitoring is not None
    n_asked = sum(result.monitoring.served[0].n_asked.values())
    n_scored = result.whole.sizes[0]
    # The answer rate is a share of the rows with a truth, so it is NaN where there are none.
    has_no_truths = np.isnan(result.whole.answer_rate_of(0)[0])
    return bool(n_asked and not n_scored and has_no_truths)


def since_and_shift(result: Result) -> Wording:
    """The sentences that follow a monitor's first reason."""
    if result.monitoring is None or has_no_labels_yet(result):
        return ""
    shift = _largest_shift(result)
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


def _largest_shift(result: Result) -> Wording:
    """Such as "predictions for east are 52% higher than in the reference". Periods come last."""
    assert result.monitoring is not None
    moved = []
    all_shifts = result.monitoring.shifts
    for shifts in all_shifts:
        with np.errstate(all="ignore"):
            sizes = np.abs(shifts.difference) / shifts.reference_deviation
        is_lasting = not is_by_period(shifts.by, result.options)
        for output, group in np.argwhere(shifts.moved).tolist():
            # Where all its groups moved along with all the rows, none of them is the place.
            is_everywhere = all_shifts[0].moved[output].any() and shifts.moved[output].all()
            if shifts.by != WHOLE and is_everywhere:
                continue
            moved.append(_Shift(shifts, output, group, is_lasting, sizes[output, group]))
    if not moved:
        return ""
    shifts, output, group, *_ = max(moved, key=lambda shift: (shift.is_lasting, shift.size))

    which: Wording = "predictions"
    output_names = result.whole.plan.output_names
    if len(output_names) > 1:
        which += Message(" of output {}", shortened(output_names[output]))
    if shifts.by != WHOLE:
        which += Message(" for {}", shortened(shifts.keys[group] or MISSING_LABEL_IN_WORDS))
    return Message("{} are {} than in the reference", which, _size(shifts, output, group))


def _size(shifts: PredictionShifts, output: int, group: int) -> str:
    difference = float(shifts.difference[output, group])
    reference = float(shifts.reference[output, group])
    direction = "higher" if difference > 0 else "lower"
    if reference > _LEAST_MEAN_FOR_A_SHARE * shifts.reference_deviation[output, group]:
        return f"{percent(abs(difference) / reference)} {direction}"
    return f"{written(abs(difference), digits=2)} {direction}"
