"""Which of a model's predictions a measure reads: the point, the bounds, or some quantiles."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.data.dataset import as_level
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, option
from regscore.core.metrics.definition import Levels
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import shortened

# The levels of the forecast hubs. Samples are read at these for a metric that needs symmetric ones.
_LEVELS_OF_SAMPLES = (0.01, 0.025, *(as_level(step / 20) for step in range(1, 20)), 0.975, 0.99)


class PredictionForm(NamedTuple):
    """The form in which a model gives its predictions."""

    has_bounds: bool
    levels: Levels  # of its quantiles, ascending
    has_samples: bool = False
    absent_point: str | None = None  # if it gives no point, the field that would have held that

    def has_levels(self, levels: Sequence[float]) -> bool:
        """Whether it gives the quantiles at all of these levels. False for an empty list."""
        if not levels:
            return False
        return self.has_samples or set(levels) <= set(self.levels)


def bind_levels(measure: Measure, forms: Sequence[PredictionForm]) -> Measure:
    """The measure with the levels that it reads. It is refused if a model lacks what it needs."""
    if measure.metric.needs_bounds:
        levels = _levels_of_interval(measure, forms)
    elif measure.metric.reads == "quantiles":
        levels = _all_levels(measure, forms)
    elif measure.metric.reads == "quantile":
        levels = _one_level(measure, forms)
    else:
        _require_points(measure, forms)
        return measure
    return replace(measure, levels=levels)


def inputs_of(measure: Measure, form: PredictionForm) -> set[str]:
    """The names of what the measure reads of a model. Summaries store these names."""
    if form.has_levels(measure.levels):
        if form.has_samples:
            return {"samples"}
        return set(map(str, measure.levels))
    if measure.metric.reads == "quantiles":
        return {"samples"}
    if measure.metric.needs_bounds:
        return {"y_lower", "y_upper"}
    return {"y_pred"}


def _require_points(measure: Measure, forms: Sequence[PredictionForm]) -> None:
    for form in forms:
        if form.absent_point:
            message = Message(
                "{} is required for {}. Give it, or the quantile at 0.5. For bounds alone, use {}.",
                shortened(form.absent_point),
                measure.name,
                option("metrics", "coverage,interval_width"),
            )
            raise InputError(ErrorCode.MISSING_FIELD, message, form.absent_point)


def _one_level(measure: Measure, forms: Sequence[PredictionForm]) -> Levels:
    """The level that the parameter names. Empty if every model's point stands for that quantile."""
    level = as_level(measure.parameter[0])
    lacking = [form for form in forms if not form.has_levels([level])]
    if any(form.levels for form in lacking):
        raise _unfit_quantiles(
            f"{measure.name} scores the quantile at {level}, which is not among the quantiles."
        )
    _require_points(measure, lacking)
    if len(lacking) == len(forms):
        return ()
    return (level,)


def _all_levels(measure: Measure, forms: Sequence[PredictionForm]) -> Levels:
    """The levels that all models share. Empty where samples give the exact score.

    Beside a model with quantiles, samples are read at its levels.
    """
    needs_symmetry = measure.metric.needs_symmetry
    given = {form.levels for form in forms if not form.has_samples}
    if not given:
        return _LEVELS_OF_SAMPLES if needs_symmetry else ()

    levels, *other_levels = given
    if other_levels or not levels:  # The models' levels differ, or they give no quantiles.
        message = Message(
            "{} needs {}, or {} at the same levels for every model.",
            measure.name,
            option("samples"),
            option("quantiles"),
        )
        raise _unfit_quantiles(message)
    if needs_symmetry and not _are_symmetric(levels):
        raise _unfit_quantiles(
            f"{measure.name} needs the median and symmetric levels, such as 0.1, 0.5 and 0.9; "
            "crps takes any."
        )
    return levels


def _are_symmetric(levels: Levels) -> bool:
    return 0.5 in levels and all(as_level(1 - level) in levels for level in levels)


def _levels_of_interval(measure: Measure, forms: Sequence[PredictionForm]) -> Levels:
    """The levels at the two ends of the central interval. Empty if every model gives bounds."""
    ends: Levels = ()
    if measure.parameter:
        (coverage,) = measure.parameter
        ends = (as_level((1 - coverage) / 2), as_level((1 + coverage) / 2))
    if not all(form.has_bounds or form.has_levels(ends) for form in forms):
        raise _no_interval(measure, forms, ends)
    if any(form.has_levels(ends) for form in forms):
        return ends
    return ()


def _no_interval(measure: Measure, forms: Sequence[PredictionForm], ends: Levels) -> InputError:
    has_quantiles = any(form.levels or form.has_samples for form in forms)
    other_way = ""
    if ends:
        other_way = f", or quantiles at {ends[0]} and {ends[1]}"
    elif has_quantiles and measure.metric.reads == "interval":
        other_way = f". For quantiles, name a level: {measure.name}@0.8"
    message = Message(
        "{} scores a prediction interval. Give every model {} and {}{}.",
        measure.name,
        option("y_lower"),
        option("y_upper"),
        other_way,
    )
    return InputError(ErrorCode.MISSING_FIELD, message, "y_lower")


def _unfit_quantiles(message: Wording) -> InputError:
    return InputError(ErrorCode.MISSING_FIELD, message, "quantiles")
