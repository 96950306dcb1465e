"""Validates a request with its route's model, and parts its options from its data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from regscore.core.data.paths import Arrays, flattened
from regscore.schemas.arrays.cells import read_time_cells
from regscore.schemas.combinations import check_combination
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.misplaced import refuse_misplaced
from regscore.schemas.options import DEFAULT_OPTIONS, Options, latest_column
from regscore.schemas.requests import ALL_FIELDS, DATA_FIELDS, REQUEST_MODELS, Route
from regscore.schemas.validation import validate


@dataclass(kw_only=True)
class ParsedRequest:
    """Each array is valid on its own. They are not yet checked against each other."""

    options: Options
    arrays: Arrays
    truth: Arrays | None = None
    history: Arrays | None = None
    model_names: Sequence[str] = ()  # A model may have no array of its own, but shared bounds.


@dataclass(frozen=True)
class ParsedMerge:
    options: Options
    summaries: Iterable[dict[str, Any]]


def parse_request(
    route: Route, fields: Mapping[str, object], limits: Limits = NO_LIMITS
) -> ParsedRequest:
    """Of any route that takes rows."""
    fields, revisions, revisions_of_truth = _without_revisions(fields)
    given = _validated(route, fields, limits)
    data = {name: given.pop(name) for name in fields if name in DATA_FIELDS and name in given}
    options = DEFAULT_OPTIONS.changed(**given)
    truth = data.pop("truth", None)
    history = data.pop("history", None)
    check_combination(route, options, {*data, *(truth or ())})
    return ParsedRequest(
        options=options,
        arrays=flattened(data) | revisions,
        truth=None if truth is None else flattened(truth) | revisions_of_truth,
        history=None if history is None else flattened(history),
        model_names=list(data.get("models", ())),
    )


def parse_merge(fields: Mapping[str, object], limits: Limits = NO_LIMITS) -> ParsedMerge:
    given = _validated(Route.merge, fields, limits)
    summaries = given.pop("summaries")
    return ParsedMerge(DEFAULT_OPTIONS.changed(**given), summaries)


def _validated(route: Route, fields: Mapping[str, object], limits: Limits) -> dict[str, Any]:
    model = REQUEST_MODELS[route]
    refuse_misplaced(fields, model.__pydantic_fields__)
    return validate(model, fields, limits).given()


def _without_revisions(
    fields: Mapping[str, object],
) -> tuple[Mapping[str, object], Arrays, Arrays]:
    """Takes the array that `duplicates=latest:NAME` names out of the request, and out of its truth.

    The caller chooses its name, so no pydantic model can know it.
    """
    name = latest_column(fields.get("duplicates"))
    if name is None or name in ALL_FIELDS:
        return fields, {}, {}
    others = dict(fields)
    revisions = _pop_revisions(others, name)
    truth = others.get("truth")
    if not isinstance(truth, Mapping):
        return others, revisions, {}
    others_of_truth = dict(truth)
    others["truth"] = others_of_truth
    return others, revisions, _pop_revisions(others_of_truth, name)


def _pop_revisions(fields: dict[str, object], name: str) -> Arrays:
    if name not in fields:
        return {}
    return {("duplicates",): read_time_cells(fields.pop(name), name)}
