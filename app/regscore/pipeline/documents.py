"""One JSON request or one table as a source: an HTTP body, or a file that is read whole.

Whatever reads tables is imported inside the functions. It loads polars and pyarrow, which a JSON
request should not wait for, and which the slim installation lacks.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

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


class ModelFile(NamedTuple):
    """An uploaded table that holds the predictions of one model."""

    file_name: str
    document: "Document"


@dataclass(frozen=True)
class Document:
    """The main body or file, with the parameters and the other files that came beside it."""

    content: bytes | Path
    table_format: TableFormat | None = None  # None for JSON, which may be a request or a table
    # The query parameters or flags. Beside a JSON request, they override its options.
    parameters: Texts = field(default_factory=dict)
    second_tables: Mapping[str, "Document"] = field(default_factory=dict)  # truth and history
    # A reference is either summaries, which are the option `reference` here, or a table.
    typed_options: Mapping[str, object] = field(default_factory=dict)
    reference_table: "TableSource | None" = None
    # Empty unless a form has several main files. `content` is then that of the first.
    model_files: Sequence[ModelFile] = ()
    # For a report: the names of a form's files, by the name of their part.
    file_names: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def load(self, operation: Operation, limits: Limits) -> Input:
        if self.reference_table is not None and (self.model_files or operation is MERGE):
            raise reference_table_refused()
        if self.model_files:
            return self._load_models(operation, limits)
        if operation is MERGE:
            return self._load_summaries(limits)
        fields = self.request_fields(limits)
        if fields is None:
            return self._load_tables(operation, limits)
        return self._load_request(fields, operation, limits)

    def request_fields(self, limits: Limits) -> dict[str, Any] | None:
        """The fields of a JSON request, or None if this is a table."""
        if self.table_format is not None:
            return None
        if "encoding" in self.parameters:  # A request is always UTF-8.
            return None
        text = self._text()
        if OPENS_RECORDS.match(text):
            return None
        fields = read_json(text, limits)
        if is_table(fields, [*self.parameters, *self.second_tables]):
            return None
        return fields

    def outline(self, limits: Limits) -> TableOutline:
        """The reply of /columns."""
        if self.model_files:
            raise _several_files_refused()
        fields = self.request_fields(limits)
        # Other JSON may be a table whose columns have no usual names.
        if fields is not None and (not fields or is_request(fields)):
            message = (
                "Only a table has columns. Upload one, or give its Content-Type, such as text/csv."
            )
            raise InputError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, message)
        from regscore.pipeline.tables import outline_upload

        return outline_upload(self.content, self.table_format, self.parameters, limits)

    def as_source(self, limits: Limits, name: str | None = None) -> "TableSource":
        """The content as a table. With a `name`, each refusal of the table opens with that."""
        from regscore.readers.table_sources import TableFile

        return TableFile(self.content, self.table_format, limits, name)

    def _load_request(
        self, fields: dict[str, Any], operation: Operation, limits: Limits
    ) -> SentRows:
        # An empty `models` or `variant` must not make a report a comparison. So the route is
        # chosen again once the empty fields are gone.
        possible_routes = (operation.default_route, operation.route_for(fields))
        fields = without_empty_fields(fields, *possible_routes)
        route = operation.route_for(fields)

        fields |= self._options_beside_json(route)
        if self.reference_table is not None:
            from regscore.pipeline.reference_tables import reference_beside_arrays

            fields["reference"] = reference_beside_arrays(fields, self.reference_table, limits)
        return SentRows(parse_request(route, fields, limits))

    def _load_tables(self, operation: Operation, limits: Limits) -> SentRows:
        from regscore.pipeline.reference_tables import with_table_as_reference
        from regscore.pipeline.tables import read_tables
        from regscore.readers.table_request import TableRequest

        route = operation.route_for(self.parameters)
        request = TableRequest.parse(route, self.parameters, self.typed_options, self.second_tables)
        second_sources = self._second_sources(limits)
        request = with_table_as_reference(request, self.reference_table, second_sources, limits)
        return read_tables(request, self.as_source(limits), second_sources, limits)

    def _load_models(self, operation: Operation, limits: Limits) -> SentRows:
        if not operation.takes_each_table_as_a_model(self.parameters):
            raise _several_files_refused()
        from regscore.pipeline.model_tables import read_model_tables
        from regscore.readers.model_tables import ModelTable

        names = names_after([Path(file.file_name) for file in self.model_files])
        models = []
        for name, file in zip(names, self.model_files, strict=True):
            source = file.document.as_source(limits, escaped(file.file_name))
            models.append(ModelTable(name, Path(file.file_name), source))
        second_sources = self._second_sources(limits)
        return read_model_tables(
            models, self.parameters, self.typed_options, second_sources, limits
        )

    def _second_sources(self, limits: Limits) -> "dict[str, TableSource]":
        return {name: table.as_source(limits) for name, table in self.second_tables.items()}

    def _load_summaries(self, limits: Limits) -> ParsedMerge:
        if self.table_format is not None:
            raise InputError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, "Summaries are JSON, not a table.")
        text = self._text()
        # A long list of summaries is decoded one by one, as they are merged.
        long_request = cut_out_summaries(text, limits)
        if long_request is None:
            return self._parse_merge(read_json(text, limits, in_pieces=False), limits)
        request = self._parse_merge(long_request.fields, limits)
        return replace(request, summaries=long_request.summaries)

    def _parse_merge(self, fields: dict[str, Any], limits: Limits) -> ParsedMerge:
        fields = without_empty_fields(fields, Route.merge)
        return parse_merge(fields | self._options_beside_json(Route.merge), limits)

    def _text(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    def _options_beside_json(self, route: Route) -> dict[str, object]:
        """The options that came beside a JSON request. Refuses those that only a table takes."""
        for name in (*self.second_tables, *self.parameters):
            if applies_to_tables(name):
                message = Message(
                    "{} applies to a table, and this is a JSON request.", option(name)
                )
                raise InputError(ErrorCode.UNKNOWN_FIELD, message, name)
        if not self.parameters:  # the usual case, which need not wait for pydantic
            return dict(self.typed_options)
        options = parse_parameters(route, self.parameters).options
        return {**options.given(), **self.typed_options}


def _several_files_refused() -> InputError:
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


def reference_table_refused() -> InputError:
    message = Message(
        "A table can be the reference only for one model's rows. For summaries, give it to {} "
        "first, with {}.",
        route_named("summarize"),
        option("confidence", 0.95),
    )
    return InputError(ErrorCode.UNFIT_REFERENCE, message, "reference")
