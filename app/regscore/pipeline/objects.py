"""Python lists and arrays as a source."""

from collections.abc import Mapping
from dataclasses import dataclass

from regscore.core.codes import NoteCode
from regscore.core.data.paths import FieldPath, field_name, flattened
from regscore.core.messages import Message, Note
from regscore.core.phrases import shortened
from regscore.pipeline.inputs import Input, SentRows
from regscore.pipeline.operations import Operation
from regscore.readers.labels.python_columns import with_plain_labels
from regscore.schemas.limits import Limits
from regscore.schemas.parsing import parse_merge, parse_request
from regscore.schemas.requests import DATA_FIELDS, SECOND_TABLES, Route


@dataclass(frozen=True)
class Objects:
    fields: Mapping[str, object]

    def load(self, operation: Operation, limits: Limits) -> Input:
        route = operation.route_for(self.fields)
        if route is Route.merge:
            return parse_merge(self.fields, limits)
        request = parse_request(route, with_plain_labels(self.fields), limits)
        return SentRows(request, self._index_mismatch())

    def _index_mismatch(self) -> list[Note]:
        """pandas lines rows up by their index, and its users may expect that here too."""
        data = {name: value for name, value in self.fields.items() if name in DATA_FIELDS}
        indexes = {
            path: each.index for path, each in flattened(data).items() if hasattr(each, "iloc")
        }
        first_of_table: dict[str | None, FieldPath] = {}
        for path, index in indexes.items():
            table = path[0] if path[0] in SECOND_TABLES else None
            first = first_of_table.setdefault(table, path)
            if not index.equals(indexes[first]):
                return [_note_on_indexes(path, first)]
        return []


def _note_on_indexes(*paths: FieldPath) -> Note:
    names = [field_name(tuple(map(str, path))) for path in paths]  # A level may be a number.
    message = Message(
        "{} and {} have different pandas indexes. Their rows were paired by position. "
        "If the indexes say which rows belong together, align them first, as with .reindex().",
        *map(shortened, names),
    )
    return Note(NoteCode.INDEX_MISMATCH, message)
