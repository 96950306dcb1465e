"""Which of a model's predictions a measure reads: the point, the bounds, or quantiles at some levels."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from regscore.core.data.dataset import as_level
from regscore.core.errors import InputError
from regscore.core.metrics.catalog import Measure

# What a model gives: the names of its fields, and the levels of its quantiles.
Offer = Collection[str | float]

_BOUNDS = ("y_lower", "y_upper")


def bind_levels(measure: Measure, offers: Sequence[Offer]) -> Measure:
    """The measure with the levels that it reads. It is refused if a model lacks what it needs."""
    reads, name = measure.metric.reads, measure.name
    level_sets = [sorted(each for each in offer if isinstance(each, float)) for offer in offers]
    levels: tuple[float, ...] = ()
    if reads == "quantiles":
        levels = tuple(level_sets[0])
        if not levels or any(each != level_sets[0] for each in level_sets):
            raise _lacking(f"{name} needs quantiles, at the same levels for every model.")
        if measure.metric.needs_symmetry and (0.5 not in levels or any(as_level(1 - q) not in levels for q in levels)):
            raise _lacking(f"{name} needs the median and symmetric levels, such as 0.1, 0.5 and 0.9; crps takes any.")
    elif reads == "quantile" and any(level_sets):
        levels = (as_level(measure.parameter[0]),)
        if any(each and levels[0] not in each for each in level_sets):
            raise _lacking(f"{name} scores the quantile at {levels[0]}, which is not among the quantiles.")
    elif reads in ("bounds", "interval"):
        ends = tuple(as_level((1 + side * level) / 2) for level in measure.parameter for side in (-1, 1))
        has_ends = [bool(ends) and set(ends) <= set(each) for each in level_sets]
        if not all(has or any(end in offer for end in _BOUNDS) for has, offer in zip(has_ends, offers, strict=True)):
            other_way = f", or quantiles at {ends[0]} and {ends[1]}" if ends else ""
            hint = (
                f" For quantiles, name a level: {name}@0.8."
                if reads == "interval" and any(level_sets) and not ends
                else ""
            )
            detail = f"{name} scores a prediction interval. Give every model y_lower and y_upper{other_way}.{hint}"
            raise InputError("missing_field", detail, "y_lower")
        levels = ends if any(has_ends) else ()
    return replace(measure, levels=levels) if levels else measure


def inputs_of(measure: Measure, offer: Offer) -> Sequence[str | float]:
    if measure.levels and all(level in offer for level in measure.levels):
        return measure.levels
    return _BOUNDS if measure.metric.needs_bounds else ("y_pred",)


def _lacking(detail: str) -> InputError:
    return InputError("missing_field", detail, "quantiles")
