"""One JSON request or one table as a source: an HTTP body, or a file that is read whole."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.pipeline.sources import Input, RouteChoice
from regscore.readers.json_body import read_json
from regscore.readers.json_summaries import cut_out_summaries
from regscore.readers.tables.table_format import (
    OPENS_RECORDS,
    TableFormat,
    is_request,
    is_table,
    without_empty_fields,
)
from regscore.schemas.declaration import Route
from regscore.schemas.fields import DATA_FIELDS, Layout, Request
from regscore.schemas.limits import Limits
from regscore.schemas.replies import TableOutline
from regscore.schemas.requests import parse_parameters, parse_request


@dataclass(frozen=True)
class Document:
    content: bytes | Path
    table_format: TableFormat | None = None  # None for JSON, which may be a request or a table
    parameters: Mapping[str, Sequence[str]] = field(default_factory=dict)  # with JSON, they override its options
    companions: Mapping[str, "Document"] = field(default_factory=dict)  # further tables, such as the truth
    attached: Mapping[str, Any] = field(default_factory=dict)  # options that came as files: the reference

    def load(self, route_of: RouteChoice, limits: Limits, *, needs_rows: bool) -> Input:
        if self.table_format is None:
            if route_of(()) is Route.merge:
                return Input(self._as_merge(limits))
            if (fields := self.as_request(limits)) is not None:
                fields = without_empty_fields(fields, route_of(()), route_of(fields))
                route = route_of(fields)
                return Input(parse_request(route, fields | self._options_over_json(route), limits))

        from regscore.pipeline import (
            tables,  # a JSON request must not wait for the table libraries, nor need them
        )

        return tables.load(self, route_of(self.parameters), limits)

    def as_request(self, limits: Limits) -> dict[str, Any] | None:
        """The fields of this JSON, or None if it is a table."""
        text = self._text()
        if OPENS_RECORDS.match(text) or "encoding" in self.parameters:
            return None
        fields = read_json(text, limits)
        return None if is_table(fields, {*self.parameters, *self.companions}) else fields

    def _as_merge(self, limits: Limits) -> Request:
        text = self._text()
        fields, summaries = cut_out_summaries(text, limits) or (read_json(text, limits, in_pieces=False), None)
        fields = without_empty_fields(fields, Route.merge)
        request = parse_request(Route.merge, fields | self._options_over_json(Route.merge), limits)
        return request if summaries is None else request.changed(summaries=summaries)

    def _text(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content

    def outline(self, limits: Limits) -> TableOutline:
        fields = self.as_request(limits) if self.table_format is None else None
        if fields is not None and (not fields or is_request(fields)):
            detail = "Only a table has columns. Upload one, or give its Content-Type, such as text/csv."
            raise InputError(ErrorCode.UNSUPPORTED_MEDIA_TYPE, detail)
        from regscore.pipeline import tables

        return tables.outline(self, limits)

    def _options_over_json(self, route: Route) -> dict[str, Any]:
        for name in (*self.companions, *self.parameters):
            if name in DATA_FIELDS or name in Layout.declared:
                detail = f"{option(name)} applies to a table, and this is a JSON request."
                raise InputError(ErrorCode.UNKNOWN_FIELD, detail, name)
        return {**(parse_parameters(route, self.parameters).options if self.parameters else {}), **self.attached}


def read_summaries(text: bytes, limits: Limits) -> dict[str, Any]:
    """A file of a summary, a list of them, the reply of a merge or a merge request, as the last of those."""
    if text.lstrip()[:1] == b"[":
        text = b'{"summaries": %b}' % text
    document = read_json(text, limits, in_pieces=False)
    return document if "summaries" in document else {"summaries": [document.get("summary", document)]}
