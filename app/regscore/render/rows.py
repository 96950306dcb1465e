"""A reply's nested lists as rows for a data frame."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, get_args

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.render.row_sets import check_is_scored, gate_checks_of, is_comparison, row_sets_of
from regscore.render.score_columns import score_columns
from regscore.schemas.replies import Scored

ReplyPart = Literal[
    "scores", "comparisons", "ranking", "changes", "predictions", "gates", "segments"
]

# An entry about all rows has no `by` or `key`, so it gets these.
_ALL_ROWS = {"by": None, "key": None}


def to_rows(reply: Scored, part: ReplyPart = "scores") -> list[dict[str, Any]]:
    """One dictionary for each entry of a part of a reply.

    Those of the scores are the rows of the CSV reply. All have the same keys, with None for what
    does not apply or has no value. A nested key is joined to the one above it, as in
    `relative_low`. Labels are as they were given.
    """
    check_is_scored(reply)
    parts = get_args(ReplyPart)
    if part not in parts:
        message = f"part must be one of {', '.join(parts)}."
        raise InputError(ErrorCode.INVALID_VALUE, message, "part")
    rows = [dict(_flattened(entry)) for entry in _entries(reply, part)]
    empty_row = dict.fromkeys(key for row in rows for key in row)
    return [empty_row | row for row in rows]


def _entries(reply: Scored, part: ReplyPart) -> Iterable[Mapping[str, object]]:
    if part == "scores":
        return _scores(reply)
    if part == "comparisons":
        return _comparisons(reply)
    if part == "gates":
        return [{"model": model, **_ALL_ROWS, **check} for model, check in gate_checks_of(reply)]
    if part == "segments":
        return reply.get("segments", ())
    if is_comparison(reply):
        return reply["ranking"] if part == "ranking" else ()
    if part == "changes":
        return [{**_ALL_ROWS, **change} for change in reply.get("changes", ())]
    if part == "predictions":
        return [{**_ALL_ROWS, **shift} for shift in reply.get("predictions", ())]
    return ()


def _scores(reply: Scored) -> Iterator[Mapping[str, object]]:
    row_sets = row_sets_of(reply)
    columns = list(score_columns(row_sets))
    for position, row_set in enumerate(row_sets):
        for column in columns:
            yield {
                "model": column.model,
                "by": row_set.by,
                "key": row_set.key,
                "output": column.output,
                "metric": column.metric,
                "value": column.values[position],
                "low": column.lows[position] if column.lows else None,
                "high": column.highs[position] if column.highs else None,
                "n": row_set.size_of(column.model),
            }


def _comparisons(reply: Scored) -> Iterator[Mapping[str, object]]:
    for row_set in row_sets_of(reply):
        for difference in row_set.comparisons:
            yield {"by": row_set.by, "key": row_set.key, **difference}


def _flattened(entry: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in entry.items():
        if not isinstance(value, dict):
            yield f"{prefix}{key}", value
        elif key == "metrics":  # a metric's label is name enough
            yield from _flattened(value)
        else:
            yield from _flattened(value, f"{prefix}{key}_")
