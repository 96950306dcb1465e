"""A command to try, where the columns to score were not found."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches

from regscore.core.errors import InputError
from regscore.core.phrases import escaped, quoted
from regscore.pipeline.files import Files
from regscore.readers.tables.columns import outline_of
from regscore.schemas.declaration import Route
from regscore.schemas.fields import parameters_of

_KEY = re.compile(r"(.*[\W_])?(id|index|key|row|fold|year|month|week|day|date|time|weight)|unnamed.*", re.IGNORECASE)
_PREDICTION = re.compile(r"pred|hat|forecast|estimate|model|output|plan|(^|[\W_])est($|[\W_])", re.IGNORECASE)


def command_to_try(error: InputError, operation: str, source: Files) -> str:
    """A sentence to add to the refusal, or nothing. Which column is the truth is a guess, which the user checks."""
    if error.code not in ("column_not_found", "too_few_models") or error.field not in ("y_true", "y_pred", "models"):
        return ""
    free: list[str] = []
    with suppress(InputError, StopIteration):
        free = [] if source.companions else source.numeric_columns()
    usual, given = outline_of(free), dict(source.parameters)
    second = "models" if "models" in given or (operation == "compare" and "variant" not in given) else "y_pred"
    chosen = {field: _closest(given.get(field, ()), free) for field in ("y_true", second)}
    named = {name for names in (*given.values(), *chosen.values()) for name in names}
    free = [name for name in free if name not in named and not _KEY.fullmatch(name)]
    free.sort(key=lambda name: (name != usual.get("y_true"), bool(_PREDICTION.search(name))))
    if not chosen["y_true"] and free:
        chosen["y_true"] = [free.pop(0)]
    if len(chosen[second]) < (2 if second == "models" else 1):
        chosen[second] += free[-3:] if second == "models" else free[-1:]
    if not chosen["y_true"] or len(chosen[second]) < (2 if second == "models" else 1):
        return ""
    words = ["regscore", operation, *map(str, source.paths)]
    words += ["--format", source.file_format] if source.file_format else []
    for name, values in (given | chosen).items():
        flag = name.replace("_", "-")
        for value in values:
            is_switch = value in ("true", "false") and parameters_of(*Route)[name].annotation in (bool, bool | None)
            words += [f"--{flag}" if value == "true" else f"--no-{flag}"] if is_switch else [f"--{flag}", value]
    return f" If {quoted(chosen['y_true'][0])} is the truth, try: {escaped(shlex.join(words))}"


def _closest(typed: Sequence[str], columns: list[str]) -> list[str]:
    names = [name for each in typed for name in ([each] if each in columns else each.split(","))]
    return [found for name in names for found in get_close_matches(name, columns, 1)]
