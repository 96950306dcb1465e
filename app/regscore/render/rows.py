"""A reply's nested parts, as flat lists."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypedDict

from regscore.core.errors import InputError

# A reply, or any dictionary within one.
Part = Mapping[str, Any]


class Row(TypedDict):
    model: str | None  # None for an evaluation's one model
    by: str | None  # this and the key are None for all rows together
    key: str | None
    output: str | None  # None for the only output, or the average of several
    metric: str
    value: float | None
    low: float | None
    high: float | None
    n: int


class Scored(NamedTuple):
    """One model on all rows, or on a group."""

    model: str | None
    by: str | None
    key: str | None
    n: int
    scores: Part


def to_rows(reply: Mapping[str, Any]) -> list[Row]:
    """One dictionary for each score of an evaluation, a merge or a comparison: the rows of the CSV reply.

    What does not apply, or has no value, is None. Labels are as they were given.
    """
    if not isinstance(reply, Mapping) or "n" not in reply or not {"metrics", "models"} & reply.keys():
        detail = "This is not the reply of evaluate, compare or merge. A summary has scores once it is merged."
        raise InputError("invalid_value", detail, "reply")
    return [
        Row(
            model=model,
            by=by,
            key=key,
            output=output,
            metric=metric,
            value=value,
            low=interval_of(block, metric)[0],
            high=interval_of(block, metric)[1],
            n=n,
        )
        for model, by, key, n, scores in scored_parts(reply)
        for output, block in [(None, scores), *((each["name"], each) for each in scores.get("outputs", ()))]
        for metric, value in block["metrics"].items()
    ]


def scopes(reply: Part) -> list[Part]:
    """All rows together, then each group."""
    return [reply, *reply.get("groups", ())]


def models_of(scope: Part) -> list[tuple[str | None, Part]]:
    """An evaluation is its own nameless model."""
    return [(each["name"], each) for each in scope["models"]] if "models" in scope else [(None, scope)]


def scored_parts(reply: Part) -> Iterator[Scored]:
    for scope in scopes(reply):
        for name, scores in models_of(scope):
            yield Scored(name, scope.get("by"), scope.get("key"), scores.get("n", scope["n"]), scores)


def comparisons_of(reply: Part) -> list[tuple[Part, Part]]:
    """Each with its scope."""
    return [(scope, each) for scope in scopes(reply) for each in scope.get("comparisons", ())]


def checks_of(reply: Part) -> list[tuple[str | None, Part]]:
    """The checks of the gates, each with the name of its model."""
    return [(name, check) for name, model in models_of(reply) if "gates" in model for check in model["gates"]["checks"]]


def interval_of(scores: Part, metric: str) -> tuple[float | None, float | None]:
    interval = scores.get("intervals", {}).get(metric, {})
    return interval.get("low"), interval.get("high")
