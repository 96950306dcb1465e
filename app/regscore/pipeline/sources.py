"""Where a request comes from. Each front door has its source, and all sources give an `Input`."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from regscore.core.codes import NoteCode
from regscore.core.data.columns import field_name, flattened
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Note
from regscore.core.phrases import shortened
from regscore.readers.labels.python_columns import with_plain_labels
from regscore.schemas.declaration import Kind, Route
from regscore.schemas.fields import DATA_FIELDS, Request
from regscore.schemas.limits import Limits
from regscore.schemas.requests import parse_request
from regscore.service.summaries.summary import Summary

if TYPE_CHECKING:
    from regscore.readers.join.matching import Join
    from regscore.readers.tables.table import AnyTable

# Picks the kind of request from the names of the fields or parameters that were given.
RouteChoice = Callable[[Container[str]], Route]


@dataclass(frozen=True)
class Input:
    request: Request
    notes: Sequence[Note] = ()  # on how it was read
    columns: Mapping[str, list[str]] = field(default_factory=dict)  # of a table, by the field that they fill
    places: "AnyTable | None" = None  # knows where the rows stood in the caller's files
    summary: Summary | None = None  # in place of the request's rows, where they were streamed or merged
    join: "Join | None" = None  # how the rows were lined up, where they have ids

    def row_number(self, index: int) -> int:
        """Where a row that is scored stood among those that were sent."""
        index = index if self.join is None else int(self.join.rows[index])
        return index if self.places is None else self.places.row_number(index)

    def locate(self, error: CellError) -> InputError:
        """A fault in a row that is scored, in the terms of its sender."""
        error = error if self.join is None else self.join.as_sent(error)
        if self.places is None:
            return error
        if error.code == "duplicate_id" and (cause := dict(self.notes).get("possible_long_format")):
            return InputError(error.code, cause, error.field, error.index)  # To choose among them would be wrong.
        detail = f"{self.places.place(error.field, error.index, error.output)} {error.problem}"
        return InputError(error.code, detail, error.field, error.index)


class Source(Protocol):
    def load(self, route_of: RouteChoice, limits: Limits, *, needs_rows: bool) -> Input: ...


@dataclass(frozen=True)
class Objects:
    """Fields as Python objects."""

    fields: Mapping[str, Any]

    def load(self, route_of: RouteChoice, limits: Limits, *, needs_rows: bool) -> Input:
        request = parse_request(route_of(self.fields), with_plain_labels(self.fields), limits)
        return Input(request, self._index_mismatch())

    def _index_mismatch(self) -> list[Note]:
        """pandas lines rows up by their index, and its users may expect that here too."""
        columns = flattened({name: value for name, value in self.fields.items() if name in DATA_FIELDS})
        firsts: dict[str | None, tuple[str, Any]] = {}
        for path, index in ((path, each.index) for path, each in columns if hasattr(each, "iloc")):
            name = shortened(field_name(tuple(map(str, path))))  # a quantile's level may be a number
            table = path[0] if DATA_FIELDS[path[0]] is Kind.table else None
            first, first_index = firsts.setdefault(table, (name, index))
            if not index.equals(first_index):
                message = (
                    f"{name} and {first} have different pandas indexes. Their rows were paired by position. "
                    "If the indexes say which rows belong together, align them first, as with .reindex()."
                )
                return [Note(NoteCode.INDEX_MISMATCH, message)]
        return []
