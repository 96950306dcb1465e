"""Reads the reply of an evaluation and that of a comparison in one way.

An evaluation counts as a comparison of one model, whose name is None.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from typing_extensions import TypeIs

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.rounding import Estimate
from regscore.schemas.replies import (
    Comparison,
    Difference,
    Evaluation,
    GateCheck,
    GroupComparison,
    JudgedDifference,
    ModelScores,
    PooledScores,
    Scored,
    Scores,
)


class RowSet(NamedTuple):
    """The scores of a group, or of all rows, for which `by` and `key` are None."""

    by: str | None
    key: str | None
    n: int
    models: Mapping[str | None, PooledScores]
    own_sizes: Mapping[str | None, int]  # of variants, which each have rows of their own
    comparisons: Sequence[Difference]

    def size_of(self, model: str | None) -> int:
        return self.own_sizes.get(model, self.n)


def is_comparison(reply: Scored) -> TypeIs[Comparison]:
    return "models" in reply


def check_is_scored(reply: object) -> None:
    """Refuse anything but the reply of evaluate, compare or merge."""
    if isinstance(reply, Mapping) and "n" in reply and ("metrics" in reply or "models" in reply):
        return
    raise InputError(
        ErrorCode.INVALID_VALUE,
        "This is not the reply of evaluate, compare or merge. "
        "A summary has scores once it is merged.",
        "reply",
    )


def row_sets_of(reply: Scored) -> list[RowSet]:
    """All rows together, then each group."""
    if is_comparison(reply):
        groups = [_compared(each["by"], each["key"], each) for each in reply.get("groups", ())]
        return [_compared(None, None, reply), *groups]
    row_sets = [_evaluated(None, None, reply["n"], reply)]
    for group in reply.get("groups", ()):
        row_sets.append(_evaluated(group["by"], group["key"], group["n"], group))
    return row_sets


def _evaluated(by: str | None, key: str | None, n: int, scores: PooledScores) -> RowSet:
    return RowSet(by=by, key=key, n=n, models={None: scores}, own_sizes={}, comparisons=())


def _compared(by: str | None, key: str | None, entry: Comparison | GroupComparison) -> RowSet:
    return RowSet(
        by=by,
        key=key,
        n=entry["n"],
        models={model["name"]: model for model in entry["models"]},
        own_sizes={model["name"]: model["n"] for model in entry["models"] if "n" in model},
        comparisons=entry["comparisons"],
    )


def models_of(reply: Scored) -> Mapping[str | None, Evaluation | ModelScores]:
    """Each model's entry for all rows, by its name."""
    if is_comparison(reply):
        return {model["name"]: model for model in reply["models"]}
    return {None: reply}


def gate_checks_of(reply: Scored) -> list[tuple[str | None, GateCheck]]:
    """Every check of a gate in the reply, paired with the name of its model."""
    checks = []
    for name, model in models_of(reply).items():
        if "gates" in model:
            checks += [(name, check) for check in model["gates"]["checks"]]
    return checks


def estimate_of(scores: Scores, label: str) -> Estimate:
    value = scores["metrics"][label]
    interval = scores.get("intervals", {}).get(label)
    if interval is None:
        return Estimate(value)
    return Estimate(value, interval["low"], interval["high"])


def absolute_estimate(difference: JudgedDifference) -> Estimate:
    return Estimate(difference["difference"], difference["low"], difference["high"])


def relative_estimate(difference: JudgedDifference) -> Estimate:
    """The difference as a share of the baseline's or the reference's score."""
    relative = difference.get("relative")
    if relative is None:
        return Estimate(None)
    return Estimate(relative["difference"], relative["low"], relative["high"])
