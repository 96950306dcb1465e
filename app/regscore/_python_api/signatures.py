"""Shows the keywords of a function to `help` and to notebooks, which do not read `**options`."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, get_args

from regscore.schemas.options import DEFAULT_OPTIONS
from regscore.schemas.requests import ALL_FIELDS
from regscore.schemas.table_options import TableOptions

_Function = TypeVar("_Function", bound=Callable[..., Any])

_FIELDS = {**ALL_FIELDS, **TableOptions.model_fields}
_MEANINGS = {name: field.description for name, field in _FIELDS.items()} | {
    "y_true_or_data": "The true values, or a frame that stands for `data`.",
    "data": "A pandas or polars frame, or an Arrow table. The data fields then name its columns.",
}


def with_keywords_spelled_out(function: _Function) -> _Function:
    """Lists each keyword in the function's signature, and its meaning in the docstring.

    The function's last parameter must be `**options: Unpack[…]`.
    """
    signature = inspect.signature(function)
    *parameters, options = signature.parameters.values()
    (keywords,) = get_args(options.annotation)
    for name, annotation in keywords.__annotations__.items():
        default = getattr(DEFAULT_OPTIONS, name, None)
        kind = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, kind, default=default, annotation=annotation))
    meanings = "".join(f"\n    {each.name}: {_MEANINGS[each.name]}" for each in parameters)
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    function.__doc__ = f"{inspect.getdoc(function)}\n\nArgs:{meanings}"
    return function
