"""One JSON request or one table as a source: an HTTP body, or a file that is read whole.

The table libraries are imported only for a table. A JSON request neither waits for nor needs them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.messages import route as route_named
from regscore.core.phrases import escaped
from regscore.pipeline.inputs import Input, SentRows
from regscore.pipeline.operations import MERGE, Operation
from regscore.readers.json_body import read_json
from regscore.readers.json_shape import applies_to_tables, is_request, is_table
from regscore.readers.json_summaries import cut_out_summaries
from regscore.readers.model_names import names_after
from regscore.readers.tables.signatures import OPENS_RECORDS
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.empty_fields import without_empty_fields
from regscore.schemas.limits import Limits
from regscore.schemas.parameters import Texts, parse_parameters
from regscore.schemas.parsing import ParsedMerge, parse_merge, parse_request
from regscore.schemas.replies import TableOutline
from regscore.schemas.requests import Route

if TYPE_CHECKING:
    from regscore.readers.table_sources import TableSource


@dataclass(frozen=True)
class Document:
    content: bytes | Path
    table_format: TableFormat | None = None  # None for JSON, which may be a request or a table
    parameters: Texts = field(default_factory=dict)  # With JSON, they override its options.
    second_tables: Mapping[str, "Document"] = field(default_factory=dict)
    attached: Mapping[str, object] = field(default_factory=dict)  # options that came as files
    reference_table: "TableSource | None" = None
    # Where a form has several main files: each after its name. `content` is that of the first.
    main_files: Sequence[tuple[str, "Document"]] = ()
    file_names: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of a form, by part

    def load(self, operation: Operation, limits: Limits) -> Input:
        if self.reference_table is not None and (self.main_files or operation is MERGE):
            raise takes_no_reference_table()
        if self.main_files:
            return self._load_models(operation, limits)
        if operation is MERGE:
            return self._load_summaries(limits)
        fields = self.as_request(limits)
        if fields is None:
            return self._load_tables(operation.route_for(self.parameters), limits)
        fields = without_empty_fields(fields, operation.routes[0], operation.route_for(fields))
        route = operation.route_for(fields)
        fields |= self._options_over_json(route)
        if self.reference_table is not None:
            from regscore.pipeline.reference_tables import reference_beside_arrays

            fields |= reference_beside_arrays(fields, self.reference_table, limits)
        return SentRows(parse_request(route, fields, limits))

    def as_request(self, limits: Limits) -> dict[str, Any] | None:
        """The fields of a JSON request, or None if this is a table."""
        if self.table_format is not None or "encoding" in self.parameters:
            return None
        text = self._text()
        if OPENS_RECORDS.match(text):
            return None
        fields = read_json(text, limits)
        return None if is_table(fields, [*self.parameters, *self.second_tables]) else fields

    def outline(self, limits: Limits) -> TableOutline:
        if self.main_files:
            raise _takes_one_file()
        fields = self.as_request(limits)
        if fields is not None and (not fields or is_request(fields)):
            message = (
                "Only a table has columns. Upload one, or give its Content-Type, such as text/csv."
            )
            raise InputError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, message)
        from regscore.pipeline.tables import outline_upload

        return outline_upload(self.content, self.table_format, self.parameters, limits)

    def _load_tables(self, route: Route, limits: Limits) -> SentRows:
        from regscore.pipeline.reference_tables import with_table_as_reference
        from regscore.pipeline.tables import read_tables
        from regscore.readers.table_request import TableRequest

        request = TableRequest.parse(route, self.parameters, self.attached, self.second_tables)
        seconds = self._second_sources(limits)
        request = with_table_as_reference(request, self.reference_table, seconds, limits)
        return read_tables(request, self.as_source(limits), seconds, limits)

    def _load_models(self, operation: Operation, limits: Limits) -> SentRows:
        if not operation.takes_each_table_as_a_model(self.parameters):
            raise _takes_one_file()
        from regscore.pipeline.model_tables import read_model_tables
        from regscore.readers.model_tables import ModelTable

        names = names_after([Path(file_name) for file_name, _ in self.main_files])
        models = [
            ModelTable(name, Path(file_name), document.as_source(limits, escaped(file_name)))
            for name, (file_name, document) in zip(names, self.main_files, strict=True)
        ]
        seconds = self._second_sources(limits)
        return read_model_tables(models, self.parameters, self.attached, seconds, limits)

    def as_source(self, limits: Limits, name: str | None = None) -> "TableSource":
        from regscore.readers.table_sources import TableFile

        return TableFile(self.content, self.table_format, limits, name)

    def _second_sources(self, limits: Limits) -> "dict[str, TableSource]":
        return {name: table.as_source(limits) for name, table in self.second_tables.items()}

    def _load_summaries(self, limits: Limits) -> ParsedMerge:
        if self.table_format is not None:
            raise InputError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, "Summaries are JSON, not a table.")
        text = self._text()
        cut_out = cut_out_summaries(text, limits)
        if cut_out is None:
            return self._parse_merge(read_json(text, limits, in_pieces=False), limits)
        fields, summaries = cut_out
        return replace(self._parse_merge(fields, limits), summaries=summaries)

    def _parse_merge(self, fields: dict[str, Any], limits: Limits) -> ParsedMerge:
        fields = without_empty_fields(fields, Route.merge)
        return parse_merge(fields | self._options_over_json(Route.merge), limits)

    def _text(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    def _options_over_json(self, route: Route) -> dict[str, object]:
        for name in (*self.second_tables, *self.parameters):
            if applies_to_tables(name):
                message = Message(
                    "{} applies to a table, and this is a JSON request.", option(name)
                )
                raise InputError(ErrorCode.UNKNOWN_FIELD, message, name)
        if not self.parameters:
            return dict(self.attached)
        return {**parse_parameters(route, self.parameters).options.given(), **self.attached}


def _takes_one_file() -> InputError:
    message = Message(
        "The form has several parts named file. That is for a file for each model, in {} with "
        "neither {} nor {}, or in {} with {}. Send one file.",
        route_named("compare"),
        option("models"),
        option("variant"),
        route_named("report"),
        option("baseline"),
    )
    return InputError(ErrorCode.UNKNOWN_FIELD, message, "file")


def takes_no_reference_table() -> InputError:
    message = Message(
        "A table can be the reference only for one model's rows. For summaries, give it to {} "
        "first, with {}.",
        route_named("summarize"),
        option("confidence", 0.95),
    )
    return InputError(ErrorCode.UNFIT_REFERENCE, message, "reference")
