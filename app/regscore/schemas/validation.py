"""Runs pydantic, and turns its first complaint into a refusal that echoes none of the input."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import quoted, shortened, suggestion
from regscore.schemas.limits import NO_LIMITS, Limits

_Model = TypeVar("_Model", bound=BaseModel)

# The default of a field that may be left out, but may not be null.
NOT_GIVEN: Any = None

# By field: a sentence that ends the refusal of an invalid value.
_EXAMPLES = {
    "confidence": " Give a fraction, such as 0.95.",
    "metrics": ' Give a list, such as ["mae", "r2"].',
}


class Schema(BaseModel, extra="forbid", allow_inf_nan=False, defer_build=True, frozen=True):
    """The base of every model that checks a caller's input."""

    def given(self) -> dict[str, Any]:
        """The fields that the caller gave a value."""
        values = vars(self)
        return {name: values[name] for name in self.model_fields_set if values[name] is not None}

    def has_default(self, name: str) -> bool:
        return bool(getattr(self, name) == self.__pydantic_fields__[name].default)

    def changed(self, **values: object) -> Self:
        """A copy with these values, which are not validated. They then count as given."""
        return self.model_copy(update=values) if values else self


def validate(
    model: type[_Model],
    fields: Mapping[str, object],
    limits: Limits = NO_LIMITS,
    *,
    strict: bool = True,
) -> _Model:
    """The fields as an instance of the model. Refuses the first fault in them.

    Without `strict`, numbers and booleans may come as text, as they do in a query string.
    """
    refuse_unknown(fields, model.__pydantic_fields__)
    try:
        return model.model_validate(fields, strict=strict, context=limits)
    except ValidationError as error:
        first_fault = error.errors(include_url=False, include_input=False)[0]
        refusals = [_refusal(first_fault)]
        del first_fault
    # The refusal is popped from a list so that no variable of this frame holds it. One that did
    # would form a cycle with the traceback, and that would keep the request's body in memory.
    raise refusals.pop()


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """Refuses the first name that is not `known`. pydantic would list them all, even a million."""
    for name in given:
        if name not in known:
            hint = suggestion(name, known) or f" The names are {', '.join(known)}."
            message = Message("{} is not a known field or option.{}", quoted(name), hint)
            raise InputError(ErrorCode.UNKNOWN_FIELD, message, name)


def _refusal(fault: ErrorDetails) -> InputError:
    """One of pydantic's complaints as a refusal. One that a validator here raised is kept."""
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return cause

    first_step, *steps = fault["loc"] or ("the request",)
    field = str(first_step)
    place = _place(field, steps)
    if fault["type"] == "missing":
        return InputError(ErrorCode.MISSING_FIELD, Message("{} is required.", place), field)

    complaint = fault["msg"].replace(" after validation", "")
    message = Message("{} is not valid: {}{}.", place, complaint[0].lower(), complaint[1:])
    if not steps:
        return InputError(ErrorCode.INVALID_VALUE, message + _EXAMPLES.get(field, ""), field)
    index = steps[0] if isinstance(steps[0], int) else None
    return InputError(ErrorCode.INVALID_VALUE, message, field, index)


def _place(field: str, steps: Iterable[int | str]) -> Message:
    """A place within a field, such as gates[2]."""
    place = option(field)
    for step in steps:
        if isinstance(step, int):
            place = Message("{}[{}]", place, step)
        else:
            place = Message("{}.{}", place, shortened(step))
    return place
