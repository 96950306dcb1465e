"""The models of a comparison, and which of them is the baseline."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.data.columns import Columns
from regscore.core.data.labels import MISSING_LABEL, in_reply_order, normalised
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.metrics.inputs import inputs_of
from regscore.core.phrases import counted, listed, suggestion
from regscore.schemas.arrays.named import MOST_NAMED_LISTS
from regscore.schemas.misplaced import USE_COMPARE
from regscore.schemas.options import Options
from regscore.service.plan import Plan


class Models(NamedTuple):
    """Everywhere else, a model is known by its place in `names`."""

    names: Sequence[str]
    baseline: int
    # The pairs of a model and a measure that reads only columns which the model shares with the baseline.
    shared: Set[tuple[int, int]] = frozenset()
    are_variants: bool = False  # each with rows of its own

    @property
    def challengers(self) -> list[int]:
        return [model for model in range(len(self.names)) if model != self.baseline]

    @classmethod
    def sharing(cls, inputs: Mapping[str, Set[str]], baseline: str, plan: Plan) -> "Models":
        """`inputs` names, for each model, the columns that it shares with the baseline."""
        shared = {
            (model, position)
            for model, name in enumerate(inputs)
            for position, measure in enumerate(plan.measures)
            if name != baseline and inputs_of(measure, plan.forms[model]) <= inputs[name]
        }
        return cls(list(inputs), list(inputs).index(baseline), shared)


def models_of(options: Options, columns: Columns, plan: Plan) -> Models | None:
    """None for one model."""
    if options.baseline is None:
        return None
    if columns.variant is None:
        names = columns.model_names
        of_baseline = columns.models[_place(options.baseline, names, "models")].inputs.items()
        inputs = {
            name: dict(own.inputs.items() & of_baseline).keys()
            for name, own in zip(names, columns.models, strict=True)
        }
        return Models.sharing(inputs, options.baseline, plan)

    name, variants = normalised(options.baseline), set(columns.variant.keys) - {MISSING_LABEL}
    # A rollout asks before each variant has been seen.
    names = in_reply_order(variants | {name} if options.sequential else variants)
    baseline = _place(name, names, "variants")
    if not (1 if options.sequential else 2) <= len(names) <= MOST_NAMED_LISTS:
        cause = f"variant has {counted(len(names), 'label')} ({listed(names)})"
        code = ErrorCode.TOO_FEW_MODELS if len(names) < 2 else ErrorCode.INVALID_VALUE
        raise InputError(
            code, f"{cause}. A comparison takes from 2 to {MOST_NAMED_LISTS}.", "variant"
        )
    return Models(names, baseline, are_variants=True)


def check_what_is_compared(options: Options, models: Models | None) -> None:
    if models and options.reference:
        detail = f"{option('reference')} is for one model, and these summaries are of several. Summarize one."
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, detail, "reference")
    if options.margin is not None and not (models or options.reference):
        detail = f"{option('margin')} does not apply to one model without {option('reference')}. {USE_COMPARE}"
        raise InputError(ErrorCode.UNKNOWN_FIELD, detail, "margin")


def _place(baseline: str, names: Sequence[str], noun: str) -> int:
    if baseline not in names:
        hint = suggestion(baseline, names) or f" They are {listed(names)}."
        raise InputError(
            ErrorCode.UNKNOWN_BASELINE,
            f"{option('baseline')} is not one of the {noun}.{hint}",
            "baseline",
        )
    return names.index(baseline)
