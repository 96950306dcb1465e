"""The models of a comparison, and which of them is the baseline."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.data.columns import Columns, ModelColumns
from regscore.core.data.labels import MISSING_LABEL, Labels, in_reply_order, normalised
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.metrics.inputs import inputs_of
from regscore.core.phrases import counted, listed, suggestion
from regscore.schemas.arrays.named import MOST_NAMED_LISTS
from regscore.schemas.misplaced import USE_COMPARE
from regscore.schemas.options import Options
from regscore.service.plan import Plan


class Models(NamedTuple):
    """The models of a comparison. Elsewhere a model is known by its position in `names`."""

    names: Sequence[str]
    baseline: int
    # The pairs (model, measure) in which the measure reads only columns that the model shares with
    # the baseline, so that it cannot tell the two apart.
    shared: Set[tuple[int, int]] = frozenset()
    are_variants: bool = False  # whether each model has rows of its own

    @property
    def challengers(self) -> list[int]:
        return [model for model in range(len(self.names)) if model != self.baseline]

    @classmethod
    def sharing(cls, inputs: Mapping[str, Set[str]], baseline: str, plan: Plan) -> "Models":
        """Models on the same rows. `inputs` has the inputs that each shares with the baseline."""
        names = list(inputs)
        shared = set()
        for model, name in enumerate(names):
            for position, measure in enumerate(plan.measures):
                if name != baseline and inputs_of(measure, plan.forms[model]) <= inputs[name]:
                    shared.add((model, position))
        return cls(names, names.index(baseline), shared)


def judged_models(models: Models | None) -> list[int]:
    """The models that a decision is about: the challengers, or else the one model."""
    return [0] if models is None else models.challengers


def models_of(options: Options, columns: Columns, plan: Plan) -> Models | None:
    """The models of a comparison, or None if the request has one model."""
    if options.baseline is None:
        return None
    if columns.variant is not None:
        return _variants(columns.variant, normalised(options.baseline), bool(options.sequential))
    baseline = columns.models[position_of_baseline(options.baseline, columns.model_names, "models")]
    shared_inputs = {
        name: _inputs_in_common(model, baseline)
        for name, model in zip(columns.model_names, columns.models, strict=True)
    }
    return Models.sharing(shared_inputs, options.baseline, plan)


def _inputs_in_common(model: ModelColumns, other: ModelColumns) -> set[str]:
    """The names of the inputs for which the two models have the same column."""
    in_common = model.inputs.items() & other.inputs.items()
    return {name for name, _ in in_common}


def _variants(variant: Labels, baseline: str, sequential: bool) -> Models:
    seen = set(variant.keys) - {MISSING_LABEL}
    if sequential:  # A rollout is checked from its start, when the baseline may have no rows yet.
        seen.add(baseline)
    names = in_reply_order(seen)
    position = position_of_baseline(baseline, names, "variants")
    are_too_few = len(names) < 2 and not sequential
    if are_too_few or len(names) > MOST_NAMED_LISTS:
        message = Message(
            "variant has {} ({}). A comparison takes from 2 to {}.",
            counted(len(names), "label"),
            listed(names),
            MOST_NAMED_LISTS,
        )
        code = ErrorCode.TOO_FEW_MODELS if are_too_few else ErrorCode.INVALID_VALUE
        raise InputError(code, message, "variant")
    return Models(names, position, are_variants=True)


def position_of_baseline(baseline: str, names: Sequence[str], noun: str) -> int:
    """Where the baseline is among the names. `noun` is what a refusal calls them."""
    if baseline not in names:
        hint = suggestion(baseline, names) or Message(" They are {}.", listed(names))
        message = Message("{} is not one of the {}.{}", option("baseline"), noun, hint)
        raise InputError(ErrorCode.UNKNOWN_BASELINE, message, "baseline")
    return names.index(baseline)


def check_what_is_compared(options: Options, models: Models | None) -> None:
    """Refuse a reference beside several models, and a margin with nothing to compare."""
    if models and options.reference:
        message = Message(
            "{} is for one model, and these summaries are of several. Summarize one.",
            option("reference"),
        )
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, "reference")
    if options.margin is not None and not (models or options.reference):
        message = Message(
            "{} does not apply to one model without {}. {}",
            option("margin"),
            option("reference"),
            USE_COMPARE,
        )
        raise InputError(ErrorCode.UNKNOWN_FIELD, message, "margin")
