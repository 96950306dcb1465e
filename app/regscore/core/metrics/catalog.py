"""Every metric by name, and what a caller's spelling of one stands for."""

import math
import re

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.metrics import absolute, deviance, probabilistic, relative, scaled, skill
from regscore.core.metrics.definition import Metric
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import quoted, suggestion
from regscore.core.spellings import NUMBER_PATTERN

METRICS: dict[str, Metric] = {
    member.name: member
    for family in (absolute, relative, skill, deviance, probabilistic, scaled)
    for member in vars(family).values()
    if isinstance(member, Metric)
}
ALL = "all"
_BY_SPELLING = {
    spelling: metric for metric in METRICS.values() for spelling in (metric.name, *metric.aliases)
}


def is_mergeable(metric: Metric) -> bool:
    example = () if metric.parameter is None else (float(metric.parameter.example),)
    return (
        Measure(metric, example, (0.5,) if metric.reads == "quantiles" else ()).reductions
        is not None
    )


def asks_for_all(spelling: str) -> bool:
    return spelling.strip().lower() == ALL


def names_of_all(has_history: bool) -> list[str]:
    """Those that need no parameter."""
    return [
        name
        for name, metric in METRICS.items()
        if (
            metric.parameter is None
            or metric.parameter.default is not None
            or metric.parameter.is_optional
        )
        and (has_history or not metric.needs_history)
    ]


def parse_measure(spelling: str, field: str = "metrics", index: int | None = None) -> Measure:
    """`field` and `index` say where the spelling stands, for a refusal."""
    name, has_parameter, given = (part.strip() for part in spelling.lower().partition("@"))
    metric = _BY_SPELLING.get(name)
    if metric is None:
        detail = f"{quoted(name)} is not a metric.{suggestion(name, _BY_SPELLING)} The catalog lists them all."
        raise InputError(ErrorCode.UNKNOWN_METRIC, detail, field, index)

    parameter = metric.parameter
    if parameter is None:
        if has_parameter:
            raise InputError(
                ErrorCode.INVALID_PARAMETER,
                f"{metric.name} takes no parameter. Leave out the @.",
                field,
                index,
            )
        return Measure(metric)
    if not has_parameter and parameter.is_optional:
        return Measure(metric)
    if not has_parameter and parameter.default is not None:
        return Measure(metric, (float(parameter.default),))
    value = float(given) if re.fullmatch(NUMBER_PATTERN, given) else math.nan
    if not (math.isfinite(value) and parameter.allows(value)):
        need = f"{metric.name} needs its parameter {parameter.name} to be {parameter.allowed}"
        raise InputError(
            ErrorCode.INVALID_PARAMETER,
            f"{need}, as in {metric.name}@{parameter.example:g}.",
            field,
            index,
        )
    return Measure(
        metric, (value + 0.0,)
    )  # adding zero turns -0 into 0, so that both have one name
