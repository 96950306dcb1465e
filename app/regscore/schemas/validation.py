"""Runs pydantic, and turns its first complaint into a refusal that names the cause and echoes no input."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import quoted, shortened, suggestion
from regscore.schemas.limits import Limits

Model = TypeVar("Model", bound=BaseModel)

_EXAMPLES = {"confidence": " Give a fraction, such as 0.95.", "metrics": ' Give a list, such as ["mae", "r2"].'}


class Schema(BaseModel, extra="forbid", allow_inf_nan=False):
    pass


def validate(
    model: type[Model], fields: Mapping[str, Any], limits: Limits | None = None, *, strict: bool = True
) -> Model:
    """Without `strict`, numbers and booleans may come as text, as they do in a query string."""
    refuse_unknown(fields, model.__pydantic_fields__)
    try:
        return model.model_validate(fields, strict=strict, context=limits)
    except ValidationError as error:
        refusals = [_refusal(error.errors(include_url=False, include_input=False)[0])]
    # An error that a variable or the handler still holds forms a cycle with its traceback, which keeps the body alive.
    raise refusals.pop()


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """Done ahead of pydantic, which would list every unknown name, even a million."""
    for name in given:
        if name not in known:
            hint = suggestion(name, known) or f" The names are {', '.join(known)}."
            raise InputError(ErrorCode.UNKNOWN_FIELD, f"{quoted(name)} is not a known field or option.{hint}", name)


def _refusal(error: ErrorDetails) -> InputError:
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return cause
    field, *steps = error["loc"] or ("the request",)
    within = "".join(f"[{step}]" if isinstance(step, int) else f".{shortened(step)}" for step in steps)
    place = option(str(field)) + within
    if error["type"] == "missing":
        return InputError(ErrorCode.MISSING_FIELD, f"{place} is required.", str(field))
    index = steps[0] if steps and isinstance(steps[0], int) else None
    complaint = error["msg"].replace(" after validation", "")
    example = "" if steps else _EXAMPLES.get(str(field), "")
    detail = f"{place} is not valid: {complaint[0].lower()}{complaint[1:]}.{example}"
    return InputError(ErrorCode.INVALID_VALUE, detail, str(field), index)
