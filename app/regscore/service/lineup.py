"""Who is compared with whom."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Mask
from regscore.core.data.columns import Columns
from regscore.core.data.labels import MISSING_LABEL, in_reply_order, normalised
from regscore.core.errors import InputError
from regscore.core.messages import counted, listed, suggestion
from regscore.core.metrics.catalog import Measure
from regscore.core.metrics.inputs import inputs_of
from regscore.schemas.fields import Request
from regscore.schemas.kinds import MOST_NAMED_LISTS


class Lineup(NamedTuple):
    names: Sequence[str]
    baseline: int
    tied: Mask  # (models, measures): the measure reads only columns that the model shares with the baseline

    @property
    def challengers(self) -> list[tuple[int, str]]:
        return [(model, name) for model, name in enumerate(self.names) if model != self.baseline]


def line_up(request: Request, columns: Columns, measures: Sequence[Measure]) -> Lineup | None:
    """None for one model."""
    if request.baseline is None:
        return None
    if request.variant is None:
        baseline = _place(request.baseline, columns.model_names, "models")
        tied = [
            [model != baseline and columns.reads_alike(model, baseline, inputs_of(each, offer)) for each in measures]
            for model, offer in enumerate(columns.models)
        ]
        return Lineup(columns.model_names, baseline, np.array(tied))

    name, variants = normalised(request.baseline), set(request.variant.keys) - {MISSING_LABEL}
    # A rollout asks before each variant has been seen.
    names = in_reply_order(variants | {name} if request.sequential else variants)
    baseline = _place(name, names, "variants")
    if not (1 if request.sequential else 2) <= len(names) <= MOST_NAMED_LISTS:
        cause = f"variant has {counted(len(names), 'label')} ({listed(names)})"
        code = "too_few_models" if len(names) < 2 else "invalid_value"
        raise InputError(code, f"{cause}. A comparison takes from 2 to {MOST_NAMED_LISTS}.", "variant")
    return Lineup(names, baseline, np.zeros((len(names), len(measures)), bool))


def _place(baseline: str, names: Sequence[str], noun: str) -> int:
    if baseline not in names:
        hint = suggestion(baseline, names) or f" They are {listed(names)}."
        raise InputError("unknown_baseline", f"baseline is not one of the {noun}.{hint}", "baseline")
    return names.index(baseline)
