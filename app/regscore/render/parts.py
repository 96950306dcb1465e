"""Each part of a reply as flat rows, for a data frame."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal, get_args

from regscore.core.errors import InputError
from regscore.render.rows import SCORE_KEYS, Scope, ScoreColumn, checks_of, scopes_of, score_columns
from regscore.schemas.replies import Scored

Part = Literal["scores", "comparisons", "ranking", "changes", "gates", "segments"]


def to_rows(reply: Scored, part: Part = "scores") -> list[dict[str, Any]]:
    """One dictionary for each entry of a part of a reply. Those of the scores are the rows of the CSV reply.

    All have the same keys, with None for what does not apply or has no value. A nested key is joined to the one above
    it, as in `relative_low`. Labels are as they were given.
    """
    check_is_scored(reply)
    if part not in get_args(Part):
        raise InputError("invalid_value", f"part must be one of {', '.join(get_args(Part))}.", "part")
    rows = [dict(_flattened(entry)) for entry in _entries(reply, part)]
    absent = dict.fromkeys(key for row in rows for key in row)
    return [absent | row for row in rows]


def check_is_scored(reply: object) -> None:
    if not isinstance(reply, Mapping) or "n" not in reply or not {"metrics", "models"} & reply.keys():
        detail = "This is not the reply of evaluate, compare or merge. A summary has scores once it is merged."
        raise InputError("invalid_value", detail, "reply")


def _entries(reply: Any, part: Part) -> list[Any]:
    all_rows = {"by": None, "key": None}
    if part == "scores":
        scopes = scopes_of(reply)
        columns = list(score_columns(scopes))
        return [_score(column, scope, at) for at, scope in enumerate(scopes) for column in columns]
    if part == "comparisons":
        return [{"by": scope.by, "key": scope.key, **each} for scope in scopes_of(reply) for each in scope.comparisons]
    if part == "gates":
        return [{"model": model, **all_rows, **check} for model, check in checks_of(reply)]
    return [all_rows | each if part == "changes" else each for each in reply.get(part, ())]


def _score(column: ScoreColumn, scope: Scope, at: int) -> dict[str, Any]:
    low, high = (column.lows[at], column.highs[at]) if column.lows else (None, None)
    place = (column.model, scope.by, scope.key, column.output, column.metric)
    return dict(zip(SCORE_KEYS, (*place, column.values[at], low, high, scope.size_of(column.model)), strict=True))


def _flattened(entry: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _flattened(value, "" if key == "metrics" else f"{above}{key}_")
        else:
            yield f"{above}{key}", value
