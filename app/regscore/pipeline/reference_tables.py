"""A table as the reference. It is summarized with the request's own columns and options."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from regscore.core.data.slicing import crossed_parts, parse_slicing
from regscore.core.errors import refusals_opening_with
from regscore.core.metrics.catalog import asks_for_all, names_of_all, parse_measure
from regscore.pipeline import stages
from regscore.pipeline.tables import has_truth, read_tables
from regscore.readers.table_request import TableRequest
from regscore.readers.table_sources import TableSource
from regscore.readers.tables.entries import has_column
from regscore.readers.tables.names import ColumnNames
from regscore.schemas.limits import Limits
from regscore.schemas.misplaced import refuse_misplaced
from regscore.schemas.options import DEFAULT_CONFIDENCE, CommonOptions, Options, ScoringOptions
from regscore.schemas.requests import Route, fields_of
from regscore.service.summaries.writing import write_summary

# Roles whose columns a validation set often lacks. It can be the reference without them.
_DISPENSABLE = ("groups", "time", "clusters", "series", "cutoff")
_NOT_SUMMARIZED = ("features", "by", "sum_by", "duplicates")
_NAMED_LIKE_THEIR_COLUMNS = ("sample_weight", "time", "clusters", "series", "y_lower", "y_upper")


def with_table_as_reference(
    request: TableRequest,
    table: TableSource | None,
    second_sources: Mapping[str, TableSource],
    limits: Limits,
) -> TableRequest:
    """A table with no truth of its own is joined to the request's."""
    if table is None:
        return request
    request = replace(request, query=replace(request.query, shares_options=True))
    truth = second_sources.get("truth")
    refuse_misplaced({"reference": table}, fields_of(request.route))
    with refusals_opening_with("In the reference"):
        names = table.header(request.query)
        seconds = {}
        if truth is not None and not has_truth(ColumnNames(names), request.query):
            seconds["truth"] = truth
            names = [*names, *truth.header(request.query)]
        of_reference = _for_the_reference(request, ColumnNames(names))
        summary = stages.summarize(read_tables(of_reference, table, seconds, limits), limits)
    options = request.options.changed(reference=[write_summary(summary)])
    return replace(request, options=options, has_table_as_reference=True)


def reference_beside_arrays(
    fields: Mapping[str, object], table: TableSource, limits: Limits
) -> dict[str, object]:
    """The option `reference` of a JSON request, from a table.

    The table's columns have the usual names, or those of the request's fields.
    """
    parameters = {name: [name] for name in _NAMED_LIKE_THEIR_COLUMNS if name in fields}
    groups = fields.get("groups")
    if groups is not None:
        parameters["groups"] = list(map(str, groups)) if isinstance(groups, Mapping) else ["group"]
    shared = {*ScoringOptions.model_fields, *CommonOptions.model_fields} - {"duplicates"}
    options = {name: value for name, value in fields.items() if name in shared}
    request = TableRequest.parse(Route.evaluate, parameters, options)
    return {"reference": with_table_as_reference(request, table, {}, limits).options.reference}


def _for_the_reference(request: TableRequest, names: ColumnNames) -> TableRequest:
    choice = {}
    for role, entries in request.query.choice.items():
        if role == "id" and not all(entry in names for entry in entries):
            continue  # By a part of the key, different cases would pass for repeats.
        if role in _DISPENSABLE:
            entries = [entry for entry in entries if has_column(role, entry, names)]
        if entries and role not in _NOT_SUMMARIZED:
            choice[role] = entries
    if "time" in choice:  # The window has the same series, so only their times differ by chance.
        choice.pop("series", None)

    options = request.options
    latest = options.latest_column
    keeps_duplicates = "id" in choice and (latest is None or latest in names)
    options = options.changed(
        metrics=_metrics_that_merge(options),
        by=_lasting_slicings(options, choice, names) or None,
        confidence=options.confidence or DEFAULT_CONFIDENCE,
        duplicates=options.duplicates if keeps_duplicates else "error",
        gates=None,
        segments=None,
        sum_by=None,
        reference=None,
    )
    return request.asking(options, choice)


def _metrics_that_merge(options: Options) -> list[str]:
    """The others are refused later, with advice that suits a reference."""
    names = [name for name in options.metrics if not asks_for_all(name)]
    if len(names) < len(options.metrics):
        of_all = map(parse_measure, names_of_all(has_history=False))
        names += [each.name for each in of_all if each.metric.reads == "point"]
    merging = [name for name in dict.fromkeys(names) if parse_measure(name).is_mergeable]
    return merging or ["mae"]


def _lasting_slicings(
    options: Options, choice: Mapping[str, Sequence[str]], names: ColumnNames
) -> list[str]:
    """Without their periods, since the reference is of other days."""
    lists = {entry.partition("=")[0].casefold() for entry in choice.get("groups", ())}
    fields = {"y_true", "y_pred", *choice}
    slicings = []
    for written in options.by or ():
        pairs = zip(crossed_parts(written), parse_slicing(written), strict=True)
        lasting = {part: cut for part, cut in pairs if not cut.period}
        slicing = "*".join(lasting).strip()
        merges = not any(cut.needs_all_rows for cut in lasting.values())
        is_there = all(cut.name in names or cut.name in fields for cut in lasting.values())
        if slicing and merges and is_there and slicing.casefold() not in lists:
            slicings.append(slicing)
    return list(dict.fromkeys(slicings))
