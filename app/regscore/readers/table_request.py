"""A request whose data is in tables: its parameters name columns, which then fill its fields."""

from collections.abc import Container, Mapping, Sequence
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

# Each is a way to give quantiles or draws. A long table can use only one of them.
_BY_LEVEL_OR_DRAW = (*LONG_OPTIONS, "quantiles", "samples")


@dataclass(frozen=True)
class TableRequest:
    """What is known of a request before its tables are read."""

    route: Route
    options: Options
    query: TableQuery  # which columns and rows to read
    has_table_as_reference: bool = False  # `options.reference` is then that table's summary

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
        """Validates query parameters or flags.

        `typed_options` are the options that did not come as text: a reference, or Python's
        keywords. `second_tables` has the names of those that came: truth, history.
        """
        if has_table_for_each_model:
            role_of_predictions = "y_pred"
        else:
            role_of_predictions = _role_of_predictions(route, parameters)
        _check_long_options(parameters)
        options, table_options, choice = parse_parameters(route, parameters)
        _check_second_tables(route, table_options, second_tables)
        if typed_options:
            refuse_misplaced(typed_options, fields_of(route))
            options = options.changed(**validate(Options, typed_options).given())
        has_second_table = any(name in second_tables for name in SECOND_TABLES)
        query = TableQuery(
            options=table_options,
            choice={**choice, **_columns_named_by_options(options, table_options, choice)},
            required=("y_true", role_of_predictions),
            reads_point=_reads_point(options),
            time_format=options.time_format,
            shares_options=has_second_table or has_table_for_each_model,
        )
        return cls(route, options, query)

    def with_changes(self, options: Options, choice: ColumnChoice) -> "TableRequest":
        """A copy with other options, and with other columns for its data fields."""
        named = _columns_named_by_options(options, self.query.options, choice)
        return replace(self, options=options, query=replace(self.query, choice={**choice, **named}))

    @property
    def may_be_empty(self) -> bool:
        """Whether a table with no rows is accepted, as for a summary of a quiet hour."""
        return self.route is Route.summarize or self.options.may_be_empty

    def fill(self, tables: TableSet, limits: Limits) -> ParsedRequest:
        """Fills the data fields with the tables' columns, and validates the whole request.

        The columns pass through the same pydantic model as a JSON request's arrays.
        """
        fields = self._data_fields(tables.rows)
        for name, table in tables.second_tables.items():
            fields[name] = self._data_fields(table)

        options = self.options.given()
        if models := _in_rows_or_truth(fields, "models"):
            options["baseline"] = baseline_among(list(models), self.options.baseline)
        variant = _in_rows_or_truth(fields, "variant")
        if variant and self.options.baseline is None:
            raise _no_baseline(variant)

        request = parse_request(self.route, options | fields, limits)
        # Columns such as that of `by` are no fields of the model, so they are added after it.
        request.arrays |= tables.rows.named_by_options
        if request.truth is not None:
            request.truth |= tables.second_tables["truth"].named_by_options
        if request.history is not None:
            request.history |= tables.second_tables["history"].named_by_options
        return request

    def _data_fields(self, table: Table) -> dict[str, Any]:
        """The table's data fields, with each feature's cells read as numbers or as labels."""
        fields = table.fields
        features = fields.get("features", {})
        for name, cells in features.items():
            features[name] = as_feature(cells, self.query.options.decimal)
        return fields


def baseline_among(models: Sequence[str], named: str | None) -> str:
    """The baseline's name as the models spell it, in any letter case. By default the first.

    A name that matches no model is returned as it is, to be refused later.
    """
    if named is None:
        return models[0]
    if named in models:
        return named
    by_folded = {name.casefold(): name for name in models}
    return by_folded.get(named.strip().casefold(), named)


def _in_rows_or_truth(fields: Mapping[str, Any], name: str) -> Any:
    """A data field from the main table, or else from the truth's. None if neither has it."""
    return fields.get(name) or fields.get("truth", {}).get(name)


def _no_baseline(variant: Labels) -> InputError:
    """Variants have no default baseline, since it is chance which of them comes first."""
    message = Message(
        "{} is required. Name the variant that is in service: the variants are {}.",
        option("baseline"),
        listed(sorted(set(variant.keys) - {MISSING_LABEL})),
    )
    return InputError(ErrorCode.MISSING_FIELD, message, "baseline")


def _role_of_predictions(route: Route, parameters: Texts) -> str:
    """The field that the table must fill with predictions: "y_pred" or "models"."""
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


def _check_second_tables(route: Route, table_options: TableOptions, names: Container[str]) -> None:
    if "history" in names and "history" not in fields_of(route):
        message = Message(
            "{} does not apply here: the metrics that need it do not merge.", option("history")
        )
        raise InputError(ErrorCode.UNKNOWN_FIELD, message, "history")
    for name in ("truth_id", "truth_where"):
        if getattr(table_options, name) and "truth" not in names:
            message = Message(
                "{name} needs {}. Give it, or leave {name} out.", option("truth"), name=option(name)
            )
            raise InputError(ErrorCode.MISSING_FIELD, message, "truth")


def _columns_named_by_options(
    options: Options, table_options: TableOptions, choice: ColumnChoice
) -> ColumnChoice:
    """The columns that options name, by option, such as the `price` of `by=price:q4`."""
    named = {}
    if options.latest_column:
        named["duplicates"] = [options.latest_column]
    for name in LONG_OPTIONS:
        if column := getattr(table_options, name):
            named[name] = [column]
    if options.by and (cuts := _cuts_of_columns("by", options.by, choice)):
        named["by"] = cuts
    if options.sum_by and (cuts := _cuts_of_columns("sum_by", [options.sum_by], choice)):
        named["sum_by"] = cuts
    return named


def _cuts_of_columns(role: str, slicings: Sequence[str], choice: ColumnChoice) -> list[str]:
    """The slicings' cuts that need a column of their own, as they are written.

    A cut such as `time:day` needs none if the request has a field of that name.
    """
    single_fields = [name for name in choice if not DATA_FIELDS[name].takes_several_columns]
    fields = ("y_true", "y_pred", *single_fields)
    cuts = [part for written in slicings for part in crossed_parts(written)]
    return [cut for cut in cuts if parse_slicing(cut, role)[0].name not in fields]


def _reads_point(options: Options) -> bool:
    """Whether any of `options.metrics`, leaving `all` aside, needs a point prediction."""
    named = [name for name in options.metrics if not asks_for_all(name)]
    try:
        return any(parse_measure(name).metric.reads == "point" for name in named)
    except InputError:  # An unknown metric is refused later.
        return True
