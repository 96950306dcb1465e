"""Applies the gates to scored slices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from regscore.core.data.arrays import Floats, Mask
from regscore.core.errors import InputError
from regscore.core.inference.gates import Gate, Tally
from regscore.core.messages import Note
from regscore.schemas.fields import Request
from regscore.service.notes import why_withheld
from regscore.service.slices import WHOLE, ScoredSlice

_NO_RATE = Note("no_answer_rate", "No row has a truth, or a stored summary does not say why rows were dropped.")


@dataclass(frozen=True)
class Checks:
    """One gate on one model, in each group of a slice."""

    gate: Gate
    scored: ScoredSlice
    model: int
    observed: Floats  # the value, or the end of its interval that would break the rule first
    hopeful: Floats  # the value, or the other end
    applies: Mask

    @property
    def failed(self) -> Mask:
        return self.applies & ~self.gate.passes(self.observed)

    @property
    def broken(self) -> Mask:
        """Where the data shows that the rule does not hold, and not only that evidence is lacking."""
        is_evidence = self.gate.subject not in (Tally.n, Tally.match_rate)
        return self.applies & ~self.gate.passes(self.hopeful) & ~np.isnan(self.hopeful) & is_evidence

    def why_unobserved(self, group: int) -> Note:
        if isinstance(self.gate.subject, Tally):
            return _NO_RATE
        scored, measure = self.scored, self.scored.plan.position(self.gate.subject)
        if scored.uncertainty is None or np.isnan(scored.scores[self.model, measure, 0, group]):
            return scored.reason(self.model, measure, 0, group)
        code, cause = why_withheld(scored.uncertainty.of_scores.withheld[self.model, measure, 0, group])
        return Note(code, f"There is no interval to judge: {cause}.")


def check_gate_options(request: Request, has_groups: bool) -> None:
    if request.gate_groups and not has_groups:
        detail = "gate_groups is set, but the data has no groups to gate. Give groups, or leave gate_groups out."
        raise InputError("conflicting_options", detail, "gate_groups")


def check_gates(slices: Sequence[ScoredSlice], model: int, request: Request) -> list[Checks]:
    return [
        Checks(
            gate,
            scored,
            model,
            *_judged(scored, model, gate, request.gate_on == "interval"),
            scored.sizes_of(model) >= (0 if scored.by == WHOLE else request.min_group_size),
        )
        for scored in (slices if request.gate_groups else slices[:1])
        for gate in scored.plan.gates
        if gate.subject is not Tally.match_rate or scored.by == WHOLE
    ]


def _judged(scored: ScoredSlice, model: int, gate: Gate, on_interval: bool) -> tuple[Floats, Floats]:
    if gate.subject is Tally.n:
        value = scored.sizes_of(model).astype(np.float64)
    elif gate.subject is Tally.match_rate:
        if scored.match_rate is None:
            raise InputError("missing_field", "A gate on match_rate needs rows that are joined by id.", "id")
        value = np.array([scored.match_rate])
    elif isinstance(gate.subject, Tally):
        value = np.ones(len(scored.keys)) if scored.answer_rates is None else scored.answer_rates[model]
    else:
        at = (model, scored.plan.position(gate.subject), 0)
        if on_interval and scored.uncertainty is not None:
            low, high = scored.uncertainty.of_scores.low[at], scored.uncertainty.of_scores.high[at]
            return (high, low) if gate.is_ceiling else (low, high)
        value = scored.scores[at]
    return value, value
