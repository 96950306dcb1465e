"""Which of a model's predictions a measure reads: the point, the bounds, or quantiles at some levels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.data.dataset import as_level
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.metrics.measure import Measure
from regscore.core.phrases import shortened

# Those of the forecast hubs. Samples are read at these where a metric takes all the levels that there are.
_LEVELS_OF_SAMPLES = (0.01, 0.025, *(as_level(step / 20) for step in range(1, 20)), 0.975, 0.99)


class PredictionForm(NamedTuple):
    """What a model gives."""

    has_bounds: bool
    levels: tuple[float, ...]  # of its quantiles, ascending
    has_samples: bool = False
    absent_point: str | None = None  # the field that would have held it

    def has_levels(self, levels: Sequence[float]) -> bool:
        return bool(levels) and (self.has_samples or set(levels) <= set(self.levels))


def bind_levels(measure: Measure, forms: Sequence[PredictionForm]) -> Measure:
    """The measure with the levels that it reads. It is refused if a model lacks what it needs."""
    if measure.metric.needs_bounds:
        return replace(measure, levels=_ends_of_interval(measure, forms))
    if measure.metric.reads == "quantiles":
        return replace(measure, levels=_all_levels(measure, forms))
    levels = (as_level(measure.parameter[0]),) if measure.metric.reads == "quantile" else ()
    if levels and any(form.levels and not form.has_levels(levels) for form in forms):
        raise _lacking(
            f"{measure.name} scores the quantile at {levels[0]}, which is not among the quantiles."
        )
    if absent := [
        form.absent_point
        for form in forms
        if form.absent_point and not form.has_levels(levels)
    ]:
        of_bounds = option("metrics", "coverage,interval_width")
        way_out = f"Give it, or the quantile at 0.5. For bounds alone, use {of_bounds}."
        detail = f"{shortened(absent[0])} is required for {measure.name}. {way_out}"
        raise InputError(ErrorCode.MISSING_FIELD, detail, absent[0])
    return (
        replace(measure, levels=levels)
        if any(form.has_levels(levels) for form in forms)
        else measure
    )


def _all_levels(measure: Measure, forms: Sequence[PredictionForm]) -> tuple[float, ...]:
    """None where samples give the exact score. Beside a model with quantiles, they are read at its levels."""
    given = {form.levels for form in forms if not form.has_samples}
    if not given:
        return _LEVELS_OF_SAMPLES if measure.metric.needs_symmetry else ()
    levels = given.pop()
    if given or not levels:
        need = f"{option('samples')}, or {option('quantiles')} at the same levels for every model"
        raise _lacking(f"{measure.name} needs {need}.")
    if measure.metric.needs_symmetry and not {0.5, *(as_level(1 - each) for each in levels)} <= set(
        levels
    ):
        need = "the median and symmetric levels, such as 0.1, 0.5 and 0.9"
        raise _lacking(f"{measure.name} needs {need}; crps takes any.")
    return levels


def _ends_of_interval(measure: Measure, forms: Sequence[PredictionForm]) -> tuple[float, ...]:
    """None if every model gives it by its bounds."""
    ends = tuple(
        as_level((1 + side * level) / 2) for level in measure.parameter for side in (-1, 1)
    )
    if all(form.has_bounds or form.has_levels(ends) for form in forms):
        return ends if any(form.has_levels(ends) for form in forms) else ()
    way_out = f"Give every model {option('y_lower')} and {option('y_upper')}"
    if ends:
        way_out += f", or quantiles at {ends[0]} and {ends[1]}"
    elif measure.metric.reads == "interval" and any(
        form.levels or form.has_samples for form in forms
    ):
        way_out += f". For quantiles, name a level: {measure.name}@0.8"
    raise InputError(
        ErrorCode.MISSING_FIELD,
        f"{measure.name} scores a prediction interval. {way_out}.",
        "y_lower",
    )


def inputs_of(measure: Measure, form: PredictionForm) -> set[str]:
    """Summaries store these names."""
    if form.has_levels(measure.levels):
        return {"samples"} if form.has_samples else set(map(str, measure.levels))
    if measure.metric.reads == "quantiles":
        return {"samples"}
    return {"y_lower", "y_upper"} if measure.metric.needs_bounds else {"y_pred"}


def _lacking(detail: str) -> InputError:
    return InputError(ErrorCode.MISSING_FIELD, detail, "quantiles")
