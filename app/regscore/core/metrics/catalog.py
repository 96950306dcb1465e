"""Every metric by name, and what a caller's spelling of one stands for."""

import math
import re

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.metrics import absolute, deviance, probabilistic, relative, scaled, skill
from regscore.core.metrics.definition import Metric, Parameter
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import quoted, suggestion
from regscore.core.spellings import NUMBER_PATTERN

ALL = "all"
_FAMILIES = (absolute, relative, skill, deviance, probabilistic, scaled)


def _find_metrics() -> dict[str, Metric]:
    metrics = {}
    for family in _FAMILIES:
        for member in vars(family).values():
            if isinstance(member, Metric):
                metrics[member.name] = member
    return metrics


def _spellings_of(metric: Metric) -> list[str]:
    """The metric's name, its aliases, and the abbreviation that a report shows, such as R²."""
    as_shown = metric.abbreviation or metric.name
    return [metric.name, *metric.aliases, as_shown.lower()]


METRICS = _find_metrics()
_BY_SPELLING = {
    spelling: metric for metric in METRICS.values() for spelling in _spellings_of(metric)
}


def is_mergeable(metric: Metric) -> bool:
    """Whether a summary can hold it. That does not depend on its parameter or its levels."""
    parameter = () if metric.parameter is None else (float(metric.parameter.example),)
    levels = (0.5,) if metric.reads == "quantiles" else ()
    return Measure(metric, parameter, levels).is_mergeable


def asks_for_all(spelling: str) -> bool:
    return spelling.strip().lower() == ALL


def names_of_all(has_history: bool) -> list[str]:
    """The metrics that `all` stands for: those that need no parameter, nor an absent history."""
    names = []
    for name, metric in METRICS.items():
        needs_parameter = metric.parameter is not None and metric.parameter.is_required
        lacks_history = metric.needs_history and not has_history
        if not (needs_parameter or lacks_history):
            names.append(name)
    return names


def parse_measure(spelling: str, field: str = "metrics", index: int | None = None) -> Measure:
    """Reads a spelling such as `huber@2`. `field` and `index` are its place, for a refusal."""
    name, at_sign, given = (part.strip() for part in spelling.lower().partition("@"))
    metric = _BY_SPELLING.get(name)
    if metric is None:
        message = Message(
            "{} is not a metric.{} The catalog lists them all.",
            quoted(name),
            suggestion(name, _BY_SPELLING),
        )
        raise InputError(ErrorCode.UNKNOWN_METRIC, message, field, index)

    parameter = metric.parameter
    if parameter is None:
        if at_sign:
            problem = f"{metric.name} takes no parameter. Leave out the @."
            raise InputError(ErrorCode.INVALID_PARAMETER, problem, field, index)
        return Measure(metric)
    if not at_sign and parameter.is_optional:
        return Measure(metric)
    if not at_sign and parameter.default is not None:
        return Measure(metric, (float(parameter.default),))

    value = _allowed_value(given, parameter)
    if value is None:
        problem = (
            f"{metric.name} needs its parameter {parameter.name} to be {parameter.allowed}, "
            f"as in {metric.name}@{parameter.example:g}."
        )
        raise InputError(ErrorCode.INVALID_PARAMETER, problem, field, index)
    return Measure(metric, (value,))


def _allowed_value(text: str, parameter: Parameter) -> float | None:
    if not re.fullmatch(NUMBER_PATTERN, text):
        return None
    value = float(text) + 0.0  # adding zero turns -0 into 0, so that both have one name
    if math.isfinite(value) and parameter.allows(value):
        return value
    return None
