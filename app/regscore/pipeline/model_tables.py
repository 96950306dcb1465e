"""From a table for each model to one comparison. Files, uploads and frames all come this way."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.pipeline.inputs import SentRows
from regscore.pipeline.tables import read_tables
from regscore.readers.model_tables import ModelTable, TablesById, TablesByPosition
from regscore.readers.table_request import TableRequest, baseline_among
from regscore.readers.table_sources import TableSource
from regscore.readers.tables.query import TableQuery
from regscore.schemas.arrays.named import check_names
from regscore.schemas.limits import Limits
from regscore.schemas.parameters import Texts
from regscore.schemas.requests import Route
from regscore.service.models import position_of_baseline


def read_model_tables(
    models: Sequence[ModelTable],
    parameters: Texts,
    typed_options: Mapping[str, object],
    second_sources: Mapping[str, TableSource],
    limits: Limits,
) -> SentRows:
    """Reads a table for each model as one comparison.

    With ids or a truth file, the tables' rows meet by id, as the variants of shadow traffic do.
    Otherwise they meet by position.
    """
    names = _checked_names(models)
    _refuse_variants(parameters)
    request = TableRequest.parse(
        Route.compare, parameters, typed_options, second_sources, has_table_for_each_model=True
    )
    baseline = baseline_among(names, request.options.baseline)
    position_of_baseline(baseline, names, "models")  # It refuses a baseline that is no model.
    options = request.options.changed(baseline=baseline)
    if "id" not in parameters and "truth" not in second_sources:
        side_by_side = TablesByPosition(models, limits)
        return read_tables(replace(request, options=options), side_by_side, second_sources, limits)

    if "truth" not in second_sources and (truth := _truth_for_all(models, request.query)):
        second_sources = {**second_sources, "truth": truth}
    request = replace(request, options=options.changed(paired=True))
    sent = read_tables(request, TablesById(models, limits), second_sources, limits)
    # The models are variants here, so the request has no field `models` to give their names.
    return replace(sent, request=replace(sent.request, model_names=names))


def _truth_for_all(models: Sequence[ModelTable], query: TableQuery) -> TableSource | None:
    """If only some of the tables have true values, the first of those serves as the truth file."""
    with_truth = [model for model in models if model.has_truth(query)]
    if 0 < len(with_truth) < len(models):
        return with_truth[0].source
    return None


def _checked_names(models: Sequence[ModelTable]) -> list[str]:
    names = [model.name for model in models]
    if len(set(names)) < len(names):
        message = "Two models have one name. Give each its own."
        raise InputError(ErrorCode.INVALID_VALUE, message, "models")
    check_names(dict.fromkeys(names), "models", fewest=2)
    return names


def _refuse_variants(parameters: Container[str]) -> None:
    for name in ("variant", "strata"):
        if name in parameters:
            message = Message("Each table is one model here. Leave out {}.", option(name))
            raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, name)
