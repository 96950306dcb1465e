"""A request whose data is in tables: its parameters name columns, which then fill its fields."""

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from regscore.core.codes import ErrorCode
from regscore.core.data.labels import MISSING_LABEL, Labels
from regscore.core.data.slicing import crossed_parts, parse_slicing
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.metrics.catalog import asks_for_all, parse_measure
from regscore.core.phrases import listed
from regscore.readers.table_set import TableSet
from regscore.readers.tables.label_cells import as_feature
from regscore.readers.tables.query import ColumnChoice, TableQuery
from regscore.readers.tables.table import Table
from regscore.schemas.combinations import one_replaces_another, y_pred_without_variant
from regscore.schemas.limits import Limits
from regscore.schemas.misplaced import refuse_misplaced
from regscore.schemas.options import Options
from regscore.schemas.parameters import Texts, parse_parameters
from regscore.schemas.parsing import ParsedRequest, parse_request
from regscore.schemas.requests import DATA_FIELDS, SECOND_TABLES, Route, fields_of
from regscore.schemas.table_options import LONG_OPTIONS, TableOptions
from regscore.schemas.validation import validate

_BY_LEVEL_OR_DRAW = (*LONG_OPTIONS, "quantiles", "samples")


@dataclass(frozen=True)
class TableRequest:
    route: Route
    options: Options
    query: TableQuery
    has_table_as_reference: bool = False

    @classmethod
    def parse(
        cls,
        route: Route,
        parameters: Texts,
        typed_options: Mapping[str, object] | None = None,
        second_tables: Container[str] = (),
        *,
        has_table_for_each_model: bool = False,
    ) -> "TableRequest":
        """`typed_options` are those that did not come as text: the reference, and Python's."""
        predictions = "y_pred"
        if not has_table_for_each_model:
            predictions = _role_of_predictions(route, parameters)
        _check_long_options(parameters)
        options, table_options, choice = parse_parameters(route, parameters)
        _check_second_tables(route, table_options, second_tables)
        if typed_options:
            refuse_misplaced(typed_options, fields_of(route))
            options = options.changed(**validate(Options, typed_options).given())
        has_second_table = any(name in second_tables for name in SECOND_TABLES)
        query = TableQuery(
            options=table_options,
            choice={**choice, **_named_by_options(options, table_options, choice)},
            required=("y_true", predictions),
            reads_point=_reads_point(options),
            time_format=options.time_format,
            shares_options=has_second_table or has_table_for_each_model,
        )
        return cls(route, options, query)

    def asking(self, options: Options, choice: ColumnChoice) -> "TableRequest":
        """With other options, and other columns for its data fields."""
        named = _named_by_options(options, self.query.options, choice)
        return replace(self, options=options, query=replace(self.query, choice={**choice, **named}))

    @property
    def may_be_empty(self) -> bool:
        """A window of time may have no rows."""
        return self.route is Route.summarize or self.options.may_be_empty

    def fill(self, tables: TableSet, limits: Limits) -> ParsedRequest:
        """The columns pass through the same pydantic model as a JSON request's arrays."""
        fields = self._fields_of(tables.rows)
        fields |= {name: self._fields_of(table) for name, table in tables.second_tables.items()}
        options = self.options.given()
        if models := fields.get("models") or fields.get("truth", {}).get("models"):
            options["baseline"] = baseline_among(list(models), self.options.baseline)
        variant = fields.get("variant") or fields.get("truth", {}).get("variant")
        if variant and self.options.baseline is None:
            raise _no_baseline(variant)

        request = parse_request(self.route, options | fields, limits)
        request.arrays |= tables.rows.named_by_options
        if request.truth is not None:
            request.truth |= tables.second_tables["truth"].named_by_options
        if request.history is not None:
            request.history |= tables.second_tables["history"].named_by_options
        return request

    def _fields_of(self, table: Table) -> dict[str, Any]:
        fields = table.fields
        features = fields.get("features", {})
        for name, cells in features.items():
            features[name] = as_feature(cells, self.query.options.decimal)
        return fields


def baseline_among(models: Sequence[str], named: str | None) -> str:
    """Models are named after their columns, which match whatever the letter case."""
    if named is None:
        return models[0]
    if named in models:
        return named
    by_folded = {name.casefold(): name for name in models}
    return by_folded.get(named.strip().casefold(), named)


def _no_baseline(variant: Labels) -> InputError:
    """The first row's variant is chance, so it cannot be the default as the first model is."""
    message = Message(
        "{} is required. Name the variant that is in service: the variants are {}.",
        option("baseline"),
        listed(sorted(set(variant.keys) - {MISSING_LABEL})),
    )
    return InputError(ErrorCode.MISSING_FIELD, message, "baseline")


def _role_of_predictions(route: Route, parameters: Texts) -> str:
    compares_columns = route is Route.compare and "variant" not in parameters
    summarizes_models = route is Route.summarize and "models" in parameters
    if not (compares_columns or summarizes_models):
        return "y_pred"
    if "y_pred" in parameters:
        raise y_pred_without_variant()
    return "models"


def _check_long_options(parameters: Texts) -> None:
    for name in LONG_OPTIONS:
        if name not in parameters:
            continue
        if "id" not in parameters:
            message = Message(
                "{} needs {}: the columns that tell one forecast from another.",
                option(name),
                option("id"),
            )
            raise InputError(ErrorCode.MISSING_FIELD, message, "id")
        for rival in _BY_LEVEL_OR_DRAW:
            if rival != name and rival in parameters:
                raise one_replaces_another(name, rival)


def _check_second_tables(route: Route, options: TableOptions, names: Container[str]) -> None:
    if "history" in names and "history" not in fields_of(route):
        message = Message(
            "{} does not apply here: the metrics that need it do not merge.", option("history")
        )
        raise InputError(ErrorCode.UNKNOWN_FIELD, message, "history")
    for name in ("truth_id", "truth_where"):
        if getattr(options, name) and "truth" not in names:
            message = Message(
                "{name} needs {}. Give it, or leave {name} out.", option("truth"), name=option(name)
            )
            raise InputError(ErrorCode.MISSING_FIELD, message, "truth")


def _named_by_options(
    options: Options, table_options: TableOptions, choice: ColumnChoice
) -> ColumnChoice:
    named = {}
    if options.latest_column:
        named["duplicates"] = [options.latest_column]
    for name in LONG_OPTIONS:
        if column := getattr(table_options, name):
            named[name] = [column]
    sum_by = [options.sum_by] if options.sum_by else []
    for role, slicings in (("by", options.by or []), ("sum_by", sum_by)):
        if cuts := _cuts_of_columns(role, slicings, choice):
            named[role] = cuts
    return named


def _cuts_of_columns(role: str, slicings: Sequence[str], choice: ColumnChoice) -> list[str]:
    """What a slicing names is a column, unless the request has a field of that name."""
    single_fields = [name for name in choice if not DATA_FIELDS[name].takes_several_columns]
    fields = ("y_true", "y_pred", *single_fields)
    cuts = [part for written in slicings for part in crossed_parts(written)]
    return [cut for cut in cuts if parse_slicing(cut, role)[0].name not in fields]


def _reads_point(options: Options) -> bool:
    named = [name for name in options.metrics if not asks_for_all(name)]
    with suppress(InputError):  # What is no metric is refused later.
        return any(parse_measure(name).metric.reads == "point" for name in named)
    return True
