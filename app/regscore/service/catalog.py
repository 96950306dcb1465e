"""Describes every metric, from its declaration."""

import math

from regscore.core.metrics.catalog import METRICS, is_mergeable
from regscore.core.metrics.definition import Metric
from regscore.schemas.replies import Catalog, CatalogEntry


def describe_metrics() -> Catalog:
    """Each metric with its formula, direction and range, as `GET /catalog` gives them."""
    return {"metrics": [_describe(metric) for metric in METRICS.values()]}


def _describe(metric: Metric) -> CatalogEntry:
    least, greatest = (bound if math.isfinite(bound) else None for bound in metric.range)
    optional = metric.parameter if metric.parameter and metric.parameter.is_optional else None
    parameter = None if optional else metric.parameter
    entry: CatalogEntry = {
        "name": metric.name,
        "aliases": list(metric.aliases),
        "title": metric.title,
        "formula": metric.formula,
        "reading": metric.reading,
        "best": metric.best,
        "range": {"min": least, "max": greatest},
        "parameter": "" if parameter is None else parameter.name,
        "mergeable": is_mergeable(metric),
        "needs_bounds": metric.needs_bounds,
        "needs_quantiles": metric.reads == "quantiles",
        "needs_history": metric.needs_history,
        "undefined_when": [condition.summary for condition in metric.undefined_when],
    }
    if parameter is not None:
        entry["parameter_details"] = {
            "allowed": parameter.allowed,
            "default": parameter.default,
            "example": parameter.example,
        }
    if optional is not None:
        entry["optional_parameter"] = optional.name
    return entry
