"""The data fields of a request, as they were sent."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any

from regscore.core.data.arrays import Floats
from regscore.core.data.labels import BARE_GROUP_NAME, Labels
from regscore.core.data.times import Times
from regscore.core.errors import InputError
from regscore.core.messages import shortened

# Where a column stands in a request, such as ("y_true",), ("groups", "region") or ("models", "ridge", "y_lower").
FieldPath = tuple[str, ...]
# Where a model's predictions stand, by field and by the level of each quantile.
Sources = dict[str | float, FieldPath]

PREDICTION_FIELDS = ("y_pred", "y_lower", "y_upper", "quantiles")
Y_TRUE: FieldPath = ("y_true",)
WEIGHTS: FieldPath = ("sample_weight",)


def flattened(fields: Mapping[str, Any], above: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from flattened(value, (*above, name))
        elif value is not None:
            yield (*above, name), value


def nested(columns: Mapping[FieldPath, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for (*above, name), column in columns.items():
        holder = fields
        for step in above:
            holder = holder.setdefault(step, {})
        holder[name] = column
    return fields


def field_name(path: FieldPath) -> str:
    """As a refusal names it."""
    return "groups" if path == ("groups", BARE_GROUP_NAME) else ".".join(path)


def count_outputs(values: Floats) -> int:
    return 1 if values.ndim == 1 else values.shape[1]


class Columns:
    """Numbers are shaped (rows,) or (rows, outputs), with NaN for a missing value. Nothing is checked yet."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self.numbers: dict[FieldPath, Floats] = {}
        self.labels: dict[FieldPath, Labels] = {}
        self.times: dict[FieldPath, Times] = {}
        of_type: dict[type, dict[FieldPath, Any]] = {Labels: self.labels, Times: self.times}
        self.others: dict[FieldPath, Sized] = {}  # those that only slice the rows, and may have gaps
        for path, column in flattened({name: each for name, each in fields.items() if name != "history"}):
            is_other = path[1:] and path[0] not in ("groups", "models", "quantiles")
            (self.others if is_other else of_type.get(type(column), self.numbers))[path] = column
        self.y_true = self.numbers[Y_TRUE]
        self.slicings: Mapping[str, Labels] = fields.get("groups") or {}
        self.model_names: list[str] = list(fields.get("models") or ())
        self.models = [_sources(fields, name) for name in self.model_names] or [_sources(fields, None)]

    def reads_alike(self, model: int, other: int, inputs: Iterable[str | float]) -> bool:
        """Whether two models take these from the very same columns."""
        return all(self.models[model].get(each) == self.models[other].get(each) for each in inputs)


def _sources(fields: Mapping[str, Any], model: str | None) -> Sources:
    """A model's own bounds and quantiles come before the common ones. With no y_pred, the median stands for it."""
    entry = {} if model is None else fields["models"][model]
    above: FieldPath = ("models", model or "")
    paths: dict[str, FieldPath] = {name: (name,) for name in PREDICTION_FIELDS if name in fields}
    paths |= {name: (*above, name) for name in entry} if isinstance(entry, dict) else {"y_pred": above}
    sources: Sources = {name: path for name, path in paths.items() if name != "quantiles"}
    if "quantiles" in paths:
        levels = (fields if len(paths["quantiles"]) == 1 else entry)["quantiles"]
        sources |= {float(level): (*paths["quantiles"], level) for level in sorted(levels, key=float)}
    if "y_pred" not in sources and 0.5 not in sources:
        field = field_name((*above, "y_pred")) if model else "y_pred"
        raise InputError("missing_field", f"{shortened(field)} is required, unless quantiles has the level 0.5.", field)
    return {"y_pred": sources.get(0.5, ()), **sources}
