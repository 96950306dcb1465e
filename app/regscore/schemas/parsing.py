"""Validates a request with its route's model, and separates its options from its data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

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
    """A request's options and arrays. The arrays are not yet checked against each other."""

    options: Options
    arrays: Arrays
    truth: Arrays | None = None  # late truth, which is yet to be joined to `arrays` by id
    history: Arrays | None = None
    # `arrays` may not name every model: one that has only the shared bounds has no array there.
    model_names: Sequence[str] = ()

    @property
    def has_ids(self) -> bool:
        return any(path[0] == "id" for path in self.arrays)


@dataclass(frozen=True)
class ParsedMerge:
    options: Options
    summaries: Iterable[dict[str, Any]]


def parse_request(
    route: Route, fields: Mapping[str, object], limits: Limits = NO_LIMITS
) -> ParsedRequest:
    """Validates the fields of a request that has rows: evaluate, compare or summarize."""
    fields, revisions, revisions_of_truth = _split_off_revisions(fields)
    valid = _validated(route, fields, limits)
    options = DEFAULT_OPTIONS.changed(
        **{name: value for name, value in valid.items() if name not in DATA_FIELDS}
    )
    # Going by `fields` keeps the order in which they were sent.
    data = {name: valid[name] for name in fields if name in DATA_FIELDS and name in valid}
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
    valid = _validated(Route.merge, fields, limits)
    summaries = valid.pop("summaries")
    return ParsedMerge(DEFAULT_OPTIONS.changed(**valid), summaries)


def _validated(route: Route, fields: Mapping[str, object], limits: Limits) -> dict[str, Any]:
    """The fields that have a value, as the route's model reads them."""
    model = REQUEST_MODELS[route]
    refuse_misplaced(fields, model.__pydantic_fields__)
    return validate(model, fields, limits).given()


class _SplitRequest(NamedTuple):
    fields: Mapping[str, object]  # all but the revisions
    revisions: Arrays
    revisions_of_truth: Arrays


def _split_off_revisions(fields: Mapping[str, object]) -> _SplitRequest:
    """Takes the revisions out of the request, and out of its truth.

    They are the array that `duplicates=latest:NAME` names. The caller chooses that name, so no
    pydantic model can know it.
    """
    name = latest_column(fields.get("duplicates"))
    if name is None or name in ALL_FIELDS:
        return _SplitRequest(fields, revisions={}, revisions_of_truth={})
    rest = dict(fields)
    revisions = _pop_revisions(rest, name)
    revisions_of_truth: Arrays = {}
    truth = rest.get("truth")
    if isinstance(truth, Mapping):
        rest_of_truth = dict(truth)
        revisions_of_truth = _pop_revisions(rest_of_truth, name)
        rest["truth"] = rest_of_truth
    return _SplitRequest(rest, revisions, revisions_of_truth)


def _pop_revisions(fields: dict[str, object], name: str) -> Arrays:
    if name not in fields:
        return {}
    return {("duplicates",): read_time_cells(fields.pop(name), name)}
