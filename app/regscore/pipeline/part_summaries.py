"""What parts of files come to. Each piece of a part is summarized, and the summaries are pooled."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import chain
from pathlib import Path

from regscore.core.data.crossings import Crossings, pooled_crossings
from regscore.core.doubts import settle_doubts
from regscore.core.errors import CellError
from regscore.core.messages import Note
from regscore.pipeline.screening import screened_columns
from regscore.pipeline.tables import rows_of_tables
from regscore.readers.local_files import in_file, naming_file
from regscore.readers.many_tables import empty_file_note, notes_of
from regscore.readers.parts import Part
from regscore.readers.reading import passing_over_empty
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

# Is told the size of each piece of work that is done.
Advance = Callable[[float], None]


@dataclass(frozen=True, kw_only=True)
class PartSummary:
    notes: list[Note] = field(default_factory=list)
    summary: Summary | None = None  # None until a row has been read, and then the rest is unset
    first_path: Path = Path()
    column_names: dict[str, list[str]] = field(default_factory=dict)
    units: ColumnUnits = field(default_factory=dict)
    crossings: Sequence[Crossings] = ()
    clues: OrderClues = field(default_factory=OrderClues)

    @property
    def n_cells(self) -> int:
        if self.summary is None:
            return 0
        return sum(len(part.cells) for part in self.summary.slices.values())


def summarize_part(
    part: Part, request: TableRequest, date_order: str | None, advance: Advance = lambda _: None
) -> PartSummary:
    """`date_order` is known once an earlier pass over the files has shown it."""
    found = combine_as_they_come(_summarize_pieces(part, request, date_order, advance))
    if found.summary is None:
        return PartSummary(notes=[*found.notes, empty_file_note(part.path, request.query)])
    return found


def _summarize_pieces(
    part: Part, request: TableRequest, date_order: str | None, advance: Advance
) -> Iterator[PartSummary]:
    done = 0.0
    with naming_file(part.path), passing_over_empty():
        for table, progress in part.pieces():
            yield _summarize_piece(table, part.path, request, date_order)
            advance(part.rough_bytes * (progress - done))
            done = progress
    advance(part.rough_bytes * (1 - done))


def _summarize_piece(
    table: Table, path: Path, request: TableRequest, date_order: str | None
) -> PartSummary:
    settle_doubts(table.notes, request.options.allow)
    notes = notes_of(path, table.notes)
    if not table.n_rows:
        return PartSummary(notes=notes)
    given = rows_of_tables(request, TableSet(table), NO_LIMITS)
    parsed = given.request
    try:
        times, clues = parse_times(parsed.arrays, None, parsed.options, date_order)
        columns, on_values = screened_columns(given, parsed.arrays, times, given.locate)
        settle_doubts(on_values, request.options.allow)
        summary = summarize_rows(parsed.options, columns, NO_LIMITS, is_batch=True)
    except CellError as error:
        raise given.locate(error) from None
    return PartSummary(
        notes=notes + notes_of(path, on_values),
        summary=summary,
        first_path=path,
        column_names=table.column_names,
        units=table.units,
        crossings=summary.crossings,
        clues=clues.reworded(lambda refusal: in_file(path, given.locate(refusal))),
    )


def combine_as_they_come(parts: Iterable[PartSummary]) -> PartSummary:
    """Parts wait until they are as large as the pool, so that pooling costs no more than they do.

    Pooled one by one, parts with groups of their own would take the square of their number.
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
    notes = [note for part in parts for note in part.notes]
    filled = [part for part in parts if part.summary is not None]
    if not filled:
        return PartSummary(notes=notes)
    first = filled[0]
    units: ColumnUnits = {}
    for part in filled:
        with naming_file(part.first_path):
            check_same_columns(first.column_names, part.column_names)
            units = pool_units(units, part.units)
    summaries = [part.summary for part in parts if part.summary is not None]
    return replace(
        first,
        notes=notes,
        summary=pool([_spelled_like(summaries[0], summary) for summary in summaries]),
        units=units,
        crossings=pooled_crossings(chain(*(part.crossings for part in parts))),
        clues=reduce(OrderClues.followed_by, (part.clues for part in parts)),
    )


def _spelled_like(first: Summary, summary: Summary) -> Summary:
    """A column's name may differ in letter case from file to file."""
    return replace(
        summary,
        options=first.options,
        slices=dict(zip(first.slices, summary.slices.values(), strict=True)),
        models=dict(zip(first.models, summary.models.values(), strict=True)),
    )
