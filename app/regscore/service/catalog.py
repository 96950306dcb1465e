"""Describes every metric, from its declaration."""

import math

from regscore.core.metrics.catalog import METRICS, is_mergeable
from regscore.core.metrics.definition import Metric
from regscore.schemas.replies import Catalog, CatalogEntry


def describe_metrics() -> Catalog:
    """Each metric with its formula, direction and range, as `GET /catalog` gives them."""
    return {"metrics": [_describe(metric) for metric in METRICS.values()]}


def _describe(metric: Metric) -> CatalogEntry:
    least, greatest = metric.range
    entry: CatalogEntry = {
        "name": metric.name,
        "aliases": list(metric.aliases),
        "title": metric.title,
        "formula": metric.formula,
        "reading": metric.reading,
        "best": metric.best,
        "range": {"min": _if_finite(least), "max": _if_finite(greatest)},
        "parameter": "",
        "mergeable": is_mergeable(metric),
        "needs_bounds": metric.needs_bounds,
        "needs_quantiles": metric.reads == "quantiles",
        "needs_history": metric.needs_history,
        "undefined_when": [case.summary for case in metric.undefined_when],
    }
    parameter = metric.parameter
    if parameter is None:
        return entry
    if parameter.is_optional:
        entry["optional_parameter"] = parameter.name
    else:
        entry["parameter"] = parameter.name
        entry["parameter_details"] = {
            "allowed": parameter.allowed,
            "default": parameter.default,
            "example": parameter.example,
        }
    return entry


def _if_finite(bound: float) -> float | None:
    return bound if math.isfinite(bound) else None
