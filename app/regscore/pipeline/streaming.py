"""Scores files larger than memory: each batch of rows is summarized, and the summaries are pooled."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

from regscore.core.data.checking import Crossings, check_crossings, pooled_crossings
from regscore.core.errors import CellError
from regscore.core.inference.gates import Tally
from regscore.core.messages import Note, option
from regscore.core.metrics.catalog import asks_for_all
from regscore.core.metrics.inputs import PredictionForm
from regscore.pipeline.sources import Input
from regscore.readers import many_tables
from regscore.readers.many_tables import DataFile, in_file, naming_file
from regscore.readers.reading import Part, split_table
from regscore.readers.requests import TableRequest
from regscore.readers.tables.column_units import ColumnUnits, pool_units
from regscore.readers.tables.names import parameter_of
from regscore.readers.tables.table import Table
from regscore.readers.times import OrderClues, with_times_of_batch
from regscore.schemas.declaration import Route
from regscore.schemas.fields import DEFAULT_CONFIDENCE, Request
from regscore.schemas.kinds import level_and_column
from regscore.schemas.limits import NO_LIMITS
from regscore.service.gates import check_gate_options
from regscore.service.plan import Plan, make_plan
from regscore.service.summaries.making import slicing_that_needs_the_rows, summarize_rows
from regscore.service.summaries.pooling import pool
from regscore.service.summaries.summary import Summary


@dataclass(frozen=True)
class Streamed:
    """What some parts of the files came to. There is no summary until a row has been read."""

    summary: Summary | None = None
    columns: dict[str, list[str]] = field(default_factory=dict)
    notes_so_far: list[Note] = field(default_factory=list)
    first_path: Path = Path()
    units: ColumnUnits = field(default_factory=dict)
    crossings: Sequence[Crossings] = ()
    clues: OrderClues = field(default_factory=OrderClues)

    @property
    def notes(self) -> list[Note]:
        """Ask once all parts are in: only then can bounds be refused as swapped."""
        return [*self.notes_so_far, *check_crossings(self.crossings)]


def what_needs_the_rows(asked: TableRequest, companions: Iterable[str]) -> str | None:
    """The part of a request that summaries cannot give, if any, as a message names it."""
    request = Request(**asked.options)
    if companion := next(iter(companions), None):
        return option(companion)
    if "id" in asked.choice:
        return option("id")
    if asked.route is Route.summarize:
        return None
    if level_of(asked) and "time" in asked.choice:
        return "An interval over time"
    if any(map(asks_for_all, request.metrics)):
        return "The list 'all'"
    if request.segments or request.diagnose:
        return option("segments" if request.segments else "diagnose")
    if slicing := slicing_that_needs_the_rows(request):
        return slicing
    plan = _plan(asked)
    if request.gate_groups and any(gate.subject is Tally.answer_rate for gate in plan.gates):
        return "A gate on each group's answer_rate"
    # A summary takes clusters only for intervals, and cannot say what was resampled for series.
    unusable = "series" if level_of(asked) else "clusters"
    for name in asked.choice:
        if name == unusable or name not in Request.of(Route.summarize):
            return option(parameter_of(name))
    return next((each.name for each in plan.measures if each.reductions is None), None)


def level_of(asked: TableRequest) -> float | None:
    return Request(**asked.options).level or (DEFAULT_CONFIDENCE if asked.route is Route.compare else None)


def summary_request(asked: TableRequest) -> TableRequest:
    """The request for summaries that can give the answer, its gates included."""
    if asked.route is Route.summarize:
        return asked
    check_gate_options(Request(**asked.options), has_groups="groups" in asked.choice or "by" in asked.options)
    options = {name: value for name, value in asked.options.items() if name in Request.of(Route.summarize)}
    level = level_of(asked)
    metrics = [measure.name for measure in _plan(asked).measures]
    return replace(asked, route=Route.summarize, options={**options, "metrics": metrics, "confidence": level})


def _plan(asked: TableRequest) -> Plan:
    n_outputs = len(asked.choice.get("y_true", ())) or 1
    levels = {float(level_and_column(each)[0]) for each in asked.choice.get("quantiles", ())}
    has_bounds = "y_lower" in asked.choice or "y_upper" in asked.choice
    form = PredictionForm(has_bounds, tuple(sorted(levels)), "samples" in asked.choice)
    return make_plan(Request(**asked.options), n_outputs, [form])


def split(files: Sequence[DataFile], asked: TableRequest) -> list[Part]:
    parts = []
    for path, job in many_tables.jobs_of(files, asked):
        with naming_file(path):
            parts += split_table(job)
    return parts


def summarize_part(part: Part, asked: TableRequest, advance: Callable[[float], None] = lambda _: None) -> Streamed:
    streamed, progress = Streamed(), 0.0
    with naming_file(part.path), many_tables.passing_over_empty():
        for table in part.batches():
            streamed = combine(streamed, _summarize_batch(table, part.path, asked))
            advance(part.share * (table.progress - progress))
            progress = table.progress
    advance(part.share * (1 - progress))
    if streamed.summary is None:
        return Streamed(notes_so_far=[*streamed.notes_so_far, many_tables.empty_file_note(part.path, asked)])
    return streamed


def _summarize_batch(table: Table, path: Path, asked: TableRequest) -> Streamed:
    notes = many_tables.notes_of(path, table)
    if not len(table):
        return Streamed(notes_so_far=notes)
    given = Input(asked.fill(table.fields, NO_LIMITS), places=table)
    try:
        request, clues = with_times_of_batch(given.request, asked.date_order)
        summary = summarize_rows(request, NO_LIMITS, is_batch=True)
    except CellError as error:
        raise given.locate(error) from None
    clues = clues.reword(lambda refusal: in_file(path, given.locate(refusal)))
    return Streamed(summary, table.columns, notes, path, table.units, summary.crossings, clues)


def combine(*parts: Streamed) -> Streamed:
    notes = [note for part in parts for note in part.notes_so_far]
    filled = [(part, part.summary) for part in parts if part.summary is not None]
    if not filled:
        return Streamed(notes_so_far=notes)
    first, first_summary = filled[0]
    units: ColumnUnits = {}
    for part, _ in filled:
        with naming_file(part.first_path):
            many_tables.check_same_columns(first.columns, part.columns)
            units = pool_units(units, part.units)
    # A column's name may differ in letter case from file to file; the first file's spelling holds.
    summaries = [
        replace(
            summary,
            options=first_summary.options,
            slices=dict(zip(first_summary.slices, summary.slices.values(), strict=True)),
            models=dict(zip(first_summary.models, summary.models.values(), strict=True)),
        )
        for _, summary in filled
    ]
    crossings = pooled_crossings(each for part in parts for each in part.crossings)
    clues = reduce(OrderClues.followed_by, (part.clues for part in parts))
    return Streamed(pool(summaries), first.columns, notes, first.first_path, units, crossings, clues)
