"""What a source gives, whichever front door it stands behind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from regscore.core.codes import refusal_code
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Message, Note
from regscore.schemas.options import Options
from regscore.schemas.parsing import ParsedMerge, ParsedRequest
from regscore.service.summaries.summary import Summary

if TYPE_CHECKING:
    from regscore.readers.tables.places import Places


@dataclass(frozen=True)
class SentRows:
    request: ParsedRequest
    notes: Sequence[Note] = ()  # on how they were read
    column_names: Mapping[str, list[str]] = field(default_factory=dict)  # of tables, by role
    places: "Places | None" = None  # None for arrays, whose places are their indices
    names_outputs: bool = False  # as the columns of a table or a frame do
    # A column that was taken for both truth and predictions, from two tables, on a guess.
    shared_column: str | None = None

    def row_number(self, index: int) -> int:
        """The number that its sender knows a row by."""
        return index if self.places is None else self.places.row_number(index)

    def locate(self, error: InputError) -> InputError:
        """A fault in one value, with its column and row if it stood in a table."""
        if self.places is None or not isinstance(error, CellError):
            return error
        cell = self.places.cell(error.field, error.index, error.output)
        message = Message("{} {}", cell, error.problem)
        return InputError(refusal_code(error.code), message, error.field, error.index)


@dataclass(frozen=True)
class StreamedRows:
    """Rows that were summarized as they were read, since they need not fit in memory."""

    options: Options
    summary: Summary
    notes: Sequence[Note]
    column_names: Mapping[str, list[str]]


Input = SentRows | StreamedRows | ParsedMerge
