"""A table as the reference. It is summarized with the request's own columns and options."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from regscore.core.data.labels import BARE_GROUP_NAME
from regscore.core.data.slicing import crossed_parts, parse_slicing
from regscore.core.errors import refusals_opening_with
from regscore.core.metrics.catalog import asks_for_all, names_of_all, parse_measure
from regscore.pipeline import stages
from regscore.pipeline.tables import read_tables
from regscore.readers.table_request import TableRequest
from regscore.readers.table_sources import TableSource
from regscore.readers.tables.entries import has_column
from regscore.readers.tables.names import ColumnNames
from regscore.readers.tables.query import ColumnChoice
from regscore.readers.tables.scored_columns import has_truth
from regscore.schemas.limits import Limits
from regscore.schemas.misplaced import refuse_misplaced
from regscore.schemas.options import DEFAULT_CONFIDENCE, CommonOptions, Options, ScoringOptions
from regscore.schemas.requests import Route, fields_of
from regscore.service.summaries.summary import Summary
from regscore.service.summaries.writing import write_summary

# Roles whose columns a validation set often lacks. It can be the reference without them.
_DISPENSABLE = ("groups", "time", "clusters", "series", "cutoff")
# A summary has no features. The columns of the other three follow from the reference's options.
_NOT_CARRIED_OVER = ("features", "by", "sum_by", "duplicates")
# Beside a request of arrays, the reference's column for each of these has the field's own name.
_NAMED_LIKE_THEIR_COLUMNS = ("sample_weight", "time", "clusters", "series", "y_lower", "y_upper")


def with_table_as_reference(
    request: TableRequest,
    table: TableSource | None,
    second_sources: Mapping[str, TableSource],
    limits: Limits,
) -> TableRequest:
    """The request with the table's summary as its `reference`. With no table, it is unchanged."""
    if table is None:
        return request
    refuse_misplaced(["reference"], fields_of(request.route))
    request = replace(request, query=replace(request.query, shares_options=True))
    with refusals_opening_with("In the reference"):
        summary = _summarize_table(request, table, second_sources.get("truth"), limits)
    options = request.options.changed(reference=[write_summary(summary)])
    return replace(request, options=options, has_table_as_reference=True)


def reference_beside_arrays(
    fields: Mapping[str, object], table: TableSource, limits: Limits
) -> list[dict[str, Any]] | None:
    """The value of the option `reference`, from a table, for a request whose data is arrays.

    The table's columns have the usual names, or those of the request's fields.
    """
    parameters = {name: [name] for name in _NAMED_LIKE_THEIR_COLUMNS if name in fields}
    groups = fields.get("groups")
    if isinstance(groups, Mapping):
        parameters["groups"] = [str(name) for name in groups]
    elif groups is not None:
        parameters["groups"] = [BARE_GROUP_NAME]
    # No ids are read from the table, so `duplicates` cannot apply to it.
    shared = {*ScoringOptions.model_fields, *CommonOptions.model_fields} - {"duplicates"}
    options = {name: value for name, value in fields.items() if name in shared}
    request = TableRequest.parse(Route.evaluate, parameters, options)
    request = with_table_as_reference(request, table, second_sources={}, limits=limits)
    return request.options.reference


def _summarize_table(
    request: TableRequest, table: TableSource, truth: TableSource | None, limits: Limits
) -> Summary:
    """Summarizes the table. If it has no true values, it is joined to the request's truth file."""
    names = table.header(request.query)
    second_sources = {}
    if truth is not None and not has_truth(ColumnNames(names), request.query):
        second_sources["truth"] = truth
        names = [*names, *truth.header(request.query)]

    available = ColumnNames(names)
    choice = _choice_for_reference(request.query.choice, available)
    options = _options_for_reference(request.options, choice, available)
    sent = read_tables(request.with_changes(options, choice), table, second_sources, limits)
    return stages.summarize(sent, limits)


def _choice_for_reference(wanted: ColumnChoice, available: ColumnNames) -> ColumnChoice:
    """The request's columns, less those that the reference lacks and can do without."""
    choice = {}
    for role, entries in wanted.items():
        if role == "id" and not all(entry in available for entry in entries):
            continue  # With only a part of the key, different cases would pass for repeats.
        if role in _DISPENSABLE:
            entries = [entry for entry in entries if has_column(role, entry, available)]
        if entries and role not in _NOT_CARRIED_OVER:
            choice[role] = entries
    # The reference has the same series as the request, at other times. So where there are times,
    # it is those that are resampled.
    if "time" in choice:
        choice.pop("series", None)
    return choice


def _options_for_reference(
    options: Options, choice: ColumnChoice, available: ColumnNames
) -> Options:
    """The request's options, less those that a summary of the reference cannot serve."""
    lacks_revisions = options.latest_column is not None and options.latest_column not in available
    keeps_duplicates = "id" in choice and not lacks_revisions
    return options.changed(
        metrics=_metrics_that_merge(options),
        by=_slicings_for_reference(options, choice, available) or None,
        confidence=options.confidence or DEFAULT_CONFIDENCE,
        duplicates=options.duplicates if keeps_duplicates else "error",
        gates=None,
        segments=None,
        sum_by=None,
        reference=None,
    )


def _metrics_that_merge(options: Options) -> list[str]:
    """The request's metrics that a summary can hold, or MAE if there is none.

    The others are refused later, with advice that suits a reference.
    """
    names = [name for name in options.metrics if not asks_for_all(name)]
    if any(map(asks_for_all, options.metrics)):
        measures = map(parse_measure, names_of_all(has_history=False))
        names += [measure.name for measure in measures if measure.metric.reads == "point"]
    mergeable = [name for name in dict.fromkeys(names) if parse_measure(name).is_mergeable]
    return mergeable or ["mae"]


def _slicings_for_reference(
    options: Options, choice: ColumnChoice, available: ColumnNames
) -> list[str]:
    """The slicings of `by` that a summary of the reference can hold.

    Their periods are left out, since the reference is of other days: `shop*time:day` gives `shop`.
    """
    # An entry of `groups` is COLUMN or NAME=COLUMN. A slicing of that name would only repeat it.
    label_lists = {entry.partition("=")[0].casefold() for entry in choice.get("groups", ())}
    fields = {"y_true", "y_pred", *choice}
    slicings = []
    for written in options.by or ():
        texts_and_cuts = zip(crossed_parts(written), parse_slicing(written), strict=True)
        cut_by_text = {text: cut for text, cut in texts_and_cuts if not cut.period}
        slicing = "*".join(cut_by_text).strip()
        if not slicing or slicing.casefold() in label_lists:
            continue
        cuts = cut_by_text.values()
        is_mergeable = not any(cut.needs_all_rows for cut in cuts)
        has_columns = all(cut.name in available or cut.name in fields for cut in cuts)
        if is_mergeable and has_columns:
            slicings.append(slicing)
    return list(dict.fromkeys(slicings))
