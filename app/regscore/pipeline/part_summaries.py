"""Summarizes the parts of files: each piece of a part on its own, and then all pooled."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain
from pathlib import Path

from regscore.core.data.crossings import Crossings, pooled_crossings
from regscore.core.doubts import settle_doubts
from regscore.core.errors import CellError
from regscore.core.messages import Note
from regscore.pipeline.pooled_labels import with_labels_spelled_alike
from regscore.pipeline.screening import screened_columns
from regscore.pipeline.tables import rows_of_tables
from regscore.readers.local_files import in_file, naming_file
from regscore.readers.many_tables import empty_file_note, notes_of
from regscore.readers.parts import Part
from regscore.readers.reading import suppress_empty_table
from regscore.readers.stacking import check_same_columns
from regscore.readers.table_request import TableRequest
from regscore.readers.table_set import TableSet
from regscore.readers.tables.column_units import ColumnUnits, pool_units
from regscore.readers.tables.table import Table
from regscore.readers.times.date_order import OrderClues
from regscore.readers.times.of_request import parse_times
from regscore.schemas.limits import NO_LIMITS
from regscore.service.summaries.making import summarize_rows
from regscore.service.summaries.pooling import pool
from regscore.service.summaries.summary import Summary

# Moves a progress bar on. It is called with the bytes that were read since the last call.
Advance = Callable[[float], None]


@dataclass(frozen=True, kw_only=True)
class PartSummary:
    """The summary of some rows, and what is needed to check them against the other rows."""

    notes: list[Note] = field(default_factory=list)
    summary: Summary | None = None  # None if there are no rows. The fields below are then unset.
    first_path: Path = Path()  # the file of the first row
    column_names: dict[str, list[str]] = field(default_factory=dict)
    units: ColumnUnits = field(default_factory=dict)
    crossings: Sequence[Crossings] = ()
    date_clues: OrderClues = field(default_factory=OrderClues)  # whether day or month comes first

    @property
    def n_cells(self) -> int:
        """The size of the summary, which decides how long pooling it takes."""
        if self.summary is None:
            return 0
        return sum(len(summary_slice.cells) for summary_slice in self.summary.slices.values())


def summarize_part(
    part: Part, request: TableRequest, date_order: str | None, advance: Advance = lambda _: None
) -> PartSummary:
    """Reads a part piece by piece, and pools the summaries of the pieces.

    `date_order` says whether the day or the month comes first. It is None unless an earlier pass
    over the files has shown that.
    """
    pooled = combine_as_they_come(_summarize_pieces(part, request, date_order, advance))
    if pooled.summary is None:
        return PartSummary(notes=[*pooled.notes, empty_file_note(part.path, request.query)])
    return pooled


def _summarize_pieces(
    part: Part, request: TableRequest, date_order: str | None, advance: Advance
) -> Iterator[PartSummary]:
    fraction_reported = 0.0
    with naming_file(part.path), suppress_empty_table():
        for table, fraction_read in part.pieces():
            yield _summarize_piece(table, part.path, request, date_order)
            advance(part.rough_bytes * (fraction_read - fraction_reported))
            fraction_reported = fraction_read
    advance(part.rough_bytes * (1 - fraction_reported))


def _summarize_piece(
    table: Table, path: Path, request: TableRequest, date_order: str | None
) -> PartSummary:
    settle_doubts(table.notes, request.options.allow)
    notes = notes_of(path, table.notes)
    if not table.n_rows:
        return PartSummary(notes=notes)
    sent = rows_of_tables(request, TableSet(table), NO_LIMITS)
    parsed = sent.request
    try:
        times, date_clues = parse_times(
            parsed.arrays, history=None, options=parsed.options, date_order=date_order
        )
        columns, notes_on_values = screened_columns(sent, parsed.arrays, times, sent.locate)
        settle_doubts(notes_on_values, request.options.allow)
        summary = summarize_rows(parsed.options, columns, NO_LIMITS, is_batch=True)
    except CellError as error:
        raise sent.locate(error) from None
    return PartSummary(
        notes=notes + notes_of(path, notes_on_values),
        summary=summary,
        first_path=path,
        column_names=table.column_names,
        units=table.units,
        crossings=summary.crossings,
        date_clues=date_clues.reworded(lambda refusal: in_file(path, sent.locate(refusal))),
    )


def combine_as_they_come(parts: Iterable[PartSummary]) -> PartSummary:
    """Combines the parts into one, without holding them all in memory.

    Pooling takes time in proportion to the pool. With parts that each bring new groups, pooling
    them one by one would take quadratic time. So parts wait until together they are as large as the
    pool.
    """
    pooled = PartSummary()
    waiting: list[PartSummary] = []
    n_waiting_cells = 0
    for part in parts:
        waiting.append(part)
        n_waiting_cells += part.n_cells
        if n_waiting_cells >= pooled.n_cells:
            pooled = combine(pooled, *waiting)
            waiting = []
            n_waiting_cells = 0
    return combine(pooled, *waiting) if waiting else pooled


def combine(*parts: PartSummary) -> PartSummary:
    """Pools the parts. Refuses them if they differ in their columns or units."""
    notes = [note for part in parts for note in part.notes]
    with_rows = [part for part in parts if part.summary is not None]
    if not with_rows:
        return PartSummary(notes=notes)
    first = with_rows[0]
    units: ColumnUnits = {}
    for part in with_rows:
        with naming_file(part.first_path):
            check_same_columns(first.column_names, part.column_names)
            units = pool_units(units, part.units)
    summaries = [part.summary for part in parts if part.summary is not None]
    summaries = [_spelled_like(summaries[0], summary) for summary in summaries]
    if any(part.first_path != first.first_path for part in with_rows):
        summaries = with_labels_spelled_alike(summaries)
    crossings = chain.from_iterable(part.crossings for part in parts)
    return replace(
        first,
        notes=notes,
        summary=pool(summaries),
        units=units,
        crossings=pooled_crossings(crossings),
        date_clues=reduce(OrderClues.followed_by, (part.date_clues for part in parts)),
    )


def _spelled_like(first: Summary, summary: Summary) -> Summary:
    """The summary with the names of `first`, since files may spell a column in another case."""
    return replace(
        summary,
        options=first.options,
        slices=dict(zip(first.slices, summary.slices.values(), strict=True)),
        models=dict(zip(first.models, summary.models.values(), strict=True)),
    )
