"""The three kinds of input that a source can give: rows, streamed rows, or summaries to merge."""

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
    """A request with all its rows in memory, as they were sent: not yet joined or checked."""

    request: ParsedRequest
    notes: Sequence[Note] = ()  # about how the rows were read
    column_names: Mapping[str, list[str]] = field(default_factory=dict)  # of tables, by role
    places: "Places | None" = None  # where each value stood in its table; None for arrays
    has_named_outputs: bool = False  # as the columns of a table or of a frame are
    # The name of a column that was read as the truth from one table and as the predictions from
    # the other, though the caller did not name it for both.
    shared_column: str | None = None

    def row_number(self, index: int) -> int:
        """The number by which the sender knows a row: its place in its table, or else its index."""
        return index if self.places is None else self.places.row_number(index)

    def locate(self, error: InputError) -> InputError:
        """Rewords a fault in one value of a table, to name its column and row.

        Any other error is returned as it is.
        """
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
