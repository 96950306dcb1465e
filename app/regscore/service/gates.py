"""Applies the gates to scored slices."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Mask
from regscore.core.errors import InputError
from regscore.core.inference.gates import Gate, Tally
from regscore.core.inference.withholding import WHY_WITHHELD, Withheld
from regscore.core.messages import Message, Note, option
from regscore.schemas.options import Options
from regscore.service.slices import OVERALL, WHOLE, ScoredSlice

_NO_RATE = Note(
    NoteCode.NO_ANSWER_RATE,
    "No row has a truth, or a stored summary does not say why rows were dropped.",
)


@dataclass(frozen=True, kw_only=True)
class GateChecks:
    """One gate on one model, in each group of a slice."""

    gate: Gate
    scored: ScoredSlice
    model: int
    # Each of these arrays is shaped (groups,).
    value: Floats
    # With `gate_on=interval`, the ends of the value's interval. Otherwise the value again.
    low: Floats
    high: Floats
    applies: Mask  # false for a group that is too small to be gated

    @property
    def observed(self) -> Floats:
        """The end that would break the rule first."""
        return self.high if self.gate.is_ceiling else self.low

    @cached_property
    def failed(self) -> Mask:
        """Where the data shows that the rule does not hold."""
        if self.gate.subject in (Tally.n, Tally.match_rate):  # More rows or truths may yet come.
            return np.zeros_like(self.applies)
        best_case = self.low if self.gate.is_ceiling else self.high
        return self.applies & ~self.gate.passes(best_case) & ~np.isnan(best_case)

    @cached_property
    def undecided(self) -> Mask:
        """Where the data shows neither that the rule holds nor that it fails."""
        return self.applies & ~self.gate.passes(self.observed) & ~self.failed

    def why_unobserved(self, group: int) -> Note:
        """Why `observed` is NaN in a group."""
        if isinstance(self.gate.subject, Tally):
            return _NO_RATE
        scored = self.scored
        measure = scored.plan.position(self.gate.subject)
        if scored.uncertainty is None or np.isnan(self.value[group]):
            return scored.why_undefined(self.model, measure, place=OVERALL, group=group)
        withheld = scored.uncertainty.of_scores.withheld
        reason = Withheld(withheld[self.model, measure, OVERALL, group])
        code, cause = WHY_WITHHELD[reason]
        return Note(code, Message("There is no interval to judge: {}.", cause))


def check_gate_options(options: Options, has_groups: bool) -> None:
    if options.gate_groups and not has_groups:
        message = Message(
            "The data has no groups to gate. Give {}, or leave out {}.",
            option("groups"),
            option("gate_groups"),
        )
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, "gate_groups")


def check_gates(
    slices: Sequence[ScoredSlice], options: Options, match_rate: float | None
) -> list[GateChecks]:
    """Every gate on every model, model by model. `slices` starts with that of all rows."""
    whole = slices[0]
    gated = slices if options.gate_groups else [whole]
    checks = []
    for model, scored, gate in product(range(whole.n_models), gated, whole.plan.gates):
        if gate.subject is Tally.match_rate and scored is not whole:
            continue  # A join has no groups.
        checks.append(_check(gate, scored, model, options, match_rate))
    return checks


def _check(
    gate: Gate, scored: ScoredSlice, model: int, options: Options, match_rate: float | None
) -> GateChecks:
    if isinstance(gate.subject, Tally):
        value = low = high = _tally(gate.subject, scored, model, match_rate)
    else:
        at = (model, scored.plan.position(gate.subject), OVERALL)
        value = low = high = scored.scores[at]
        if options.gate_on == "interval" and scored.uncertainty is not None:
            low = scored.uncertainty.of_scores.low[at]
            high = scored.uncertainty.of_scores.high[at]
    fewest_rows = 0 if scored.by == WHOLE else options.min_group_size
    applies = scored.sizes_of(model) >= fewest_rows
    return GateChecks(
        gate=gate, scored=scored, model=model, value=value, low=low, high=high, applies=applies
    )


def _tally(tally: Tally, scored: ScoredSlice, model: int, match_rate: float | None) -> Floats:
    if tally is Tally.n:
        return scored.sizes_of(model).astype(np.float64)
    if tally is Tally.answer_rate:
        return scored.answer_rate_of(model)
    if match_rate is None:
        message = Message(
            "A gate on match_rate needs rows that are joined by {}, in each summary too.",
            option("id"),
        )
        raise InputError(ErrorCode.MISSING_FIELD, message, "id")
    return np.array([match_rate])
