"""A reply's nested parts, as flat lists and as rows for a data frame."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

import orjson
from typing_extensions import TypeIs

from regscore.core.cancellation import check_cancelled
from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.rounding import Estimate
from regscore.schemas.replies import (
    Comparison,
    Difference,
    Evaluation,
    GateCheck,
    JudgedDifference,
    ModelScores,
    PooledScores,
    Scored,
    Scores,
)

Numbers = Sequence[float | None]
SCORE_KEYS = ("model", "by", "key", "output", "metric", "value", "low", "high", "n")
NUMBER_BYTES = 20  # what a number usually takes, written in full
Part = Literal["scores", "comparisons", "ranking", "changes", "gates", "segments"]


class Scope(NamedTuple):
    """All rows together, or a group. An evaluation has one nameless model, and no comparisons."""

    by: str | None
    key: str | None
    n: int
    models: Mapping[str | None, PooledScores]
    own_sizes: Mapping[str | None, int]  # of variants
    comparisons: Sequence[Difference]

    def size_of(self, model: str | None) -> int:
        return self.own_sizes.get(model, self.n)


class ScoreColumn(NamedTuple):
    """One score, for each scope."""

    model: str | None
    output: str | None
    metric: str
    values: Numbers
    lows: Numbers  # these two are empty where no scope has an interval
    highs: Numbers


def score_columns(scopes: Sequence[Scope]) -> Iterator[ScoreColumn]:
    """Every scope has the same models, outputs and metrics, and a column is far quicker to write than its cells."""
    for model, first in scopes[0].models.items():
        pooled = [scope.models[model] for scope in scopes]
        by_output: dict[str | None, Sequence[Scores]] = {None: pooled}
        for at, each in enumerate(first.get("outputs", ())):
            by_output[each["name"]] = [scores["outputs"][at] for scores in pooled]
        for output, column in by_output.items():
            has_intervals = any("intervals" in scores for scores in column)
            by_metric = zip(*(scores["metrics"].values() for scores in column), strict=True)
            for metric, values in zip(first["metrics"], by_metric, strict=True):
                check_cancelled()
                lows, highs = _ends(column, metric) if has_intervals else ((), ())
                yield ScoreColumn(model, output, metric, values, lows, highs)


def _ends(column: Sequence[Scores], metric: str) -> tuple[Numbers, Numbers]:
    intervals = [scores.get("intervals", {}).get(metric) for scores in column]
    return [each["low"] if each else None for each in intervals], [each["high"] if each else None for each in intervals]


def written(numbers: Numbers, absent: str) -> list[str]:
    """With all their digits. orjson does that ten times as fast as `repr`."""
    check_cancelled()
    return orjson.dumps(numbers).decode()[1:-1].replace("null", absent).split(",") if numbers else []


def is_comparison(reply: Scored) -> TypeIs[Comparison]:
    return "models" in reply


def scopes_of(reply: Scored) -> list[Scope]:
    """All rows together, then each group."""
    if not is_comparison(reply):
        groups = [Scope(each["by"], each["key"], each["n"], {None: each}, {}, ()) for each in reply.get("groups", ())]
        return [Scope(None, None, reply["n"], {None: reply}, {}, ()), *groups]

    def scope(by: str | None, key: str | None, n: int, models: list[ModelScores], found: list[Difference]) -> Scope:
        own_sizes: dict[str | None, int] = {each["name"]: each["n"] for each in models if "n" in each}
        return Scope(by, key, n, {each["name"]: each for each in models}, own_sizes, found)

    groups = [
        scope(each["by"], each["key"], each["n"], each["models"], each["comparisons"])
        for each in reply.get("groups", ())
    ]
    return [scope(None, None, reply["n"], reply["models"], reply["comparisons"]), *groups]


def models_of(reply: Scored) -> Mapping[str | None, Evaluation | ModelScores]:
    return {each["name"]: each for each in reply["models"]} if is_comparison(reply) else {None: reply}


def checks_of(reply: Scored) -> list[tuple[str | None, GateCheck]]:
    """The checks of the gates, each with the name of its model."""
    models = models_of(reply).items()
    return [(name, check) for name, model in models if "gates" in model for check in model["gates"]["checks"]]


def estimate_of(scores: Scores, metric: str) -> Estimate:
    interval = scores.get("intervals", {}).get(metric)
    value = scores["metrics"][metric]
    return Estimate(value) if interval is None else Estimate(value, interval["low"], interval["high"])


def estimates_of(difference: JudgedDifference) -> tuple[Estimate, Estimate]:
    """The difference itself, and as a share of the baseline's score."""
    relative = difference.get("relative")
    share = Estimate(None) if relative is None else Estimate(relative["difference"], relative["low"], relative["high"])
    return Estimate(difference["difference"], difference["low"], difference["high"]), share


def to_rows(reply: Scored, part: Part = "scores") -> list[dict[str, Any]]:
    """One dictionary for each entry of a part of a reply. Those of the scores are the rows of the CSV reply.

    All have the same keys, with None for what does not apply or has no value. A nested key is joined to the one above
    it, as in `relative_low`. Labels are as they were given.
    """
    check_is_scored(reply)
    if part not in get_args(Part):
        raise InputError(ErrorCode.INVALID_VALUE, f"part must be one of {', '.join(get_args(Part))}.", "part")
    rows = [dict(_flattened(entry)) for entry in _entries(reply, part)]
    absent = dict.fromkeys(key for row in rows for key in row)
    return [absent | row for row in rows]


def check_is_scored(reply: object) -> None:
    if not isinstance(reply, Mapping) or "n" not in reply or not {"metrics", "models"} & reply.keys():
        detail = "This is not the reply of evaluate, compare or merge. A summary has scores once it is merged."
        raise InputError(ErrorCode.INVALID_VALUE, detail, "reply")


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


def _flattened(entry: Mapping[str, object], above: str = "") -> Iterator[tuple[str, object]]:
    for key, value in entry.items():
        if isinstance(value, dict):
            yield from _flattened(value, "" if key == "metrics" else f"{above}{key}_")
        else:
            yield f"{above}{key}", value
