"""Scores regression models. The names in `__all__` are public, and everything else is private."""

from typing import TYPE_CHECKING, Any

from regscore.core.errors import InputError

if TYPE_CHECKING:
    from regscore._python_api import (
        catalog,
        compare,
        evaluate,
        merge,
        report,
        scorer,
        show,
        summarize,
        to_rows,
    )
    from regscore.api.app import create_app

__all__ = [
    "InputError",
    "catalog",
    "compare",
    "create_app",
    "evaluate",
    "merge",
    "report",
    "scorer",
    "show",
    "summarize",
    "to_rows",
]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `regscore --help` does not wait for the service.
    if name == "create_app":
        from regscore.api.app import create_app

        return create_app
    if name in __all__:
        from regscore import _python_api

        return getattr(_python_api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
