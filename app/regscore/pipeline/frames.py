"""Data frames as a source. The columns that are chosen become Arrow, and are read as those of a file are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import shortened
from regscore.pipeline.sources import Input, RouteChoice
from regscore.pipeline.tables import input_of_tables
from regscore.readers.formats.arrow_types import as_series
from regscore.readers.formats.typed_columns import typed_batches
from regscore.readers.formats.typed_records import as_records, columns_to_read, log_columns
from regscore.readers.labels.python_columns import in_order
from regscore.readers.labels.spellings import spell_cells, spell_object
from regscore.readers.logs.rows import log_batches
from regscore.readers.requests import TableRequest
from regscore.readers.tables.columns import select_columns
from regscore.readers.tables.long_format import watch_for_long_format
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import RULE_OPTIONS, empty_table
from regscore.readers.tables.table import Batch, Table
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.fields import COMPANIONS, DATA_FIELDS, LONG_OPTIONS
from regscore.schemas.limits import Limits

_OPTIONS_ON_COLUMNS = ("baseline", "by", "duplicates", "tensor", "truth_id", *RULE_OPTIONS, *LONG_OPTIONS.values())


@dataclass(frozen=True)
class Frames:
    data: Any
    fields: Mapping[str, Any]  # names of columns, options, and the frames of the truth and the history

    def load(self, route_of: RouteChoice, limits: Limits, *, needs_rows: bool) -> Input:
        options = {name: each for name, each in self.fields.items() if name not in (*DATA_FIELDS, *_OPTIONS_ON_COLUMNS)}
        named = self.fields.keys() - {*options, *COMPANIONS}
        parameters = {name: _names(each, name) for name, each in self.fields.items() if name in named}
        asked = TableRequest.parse(route_of(parameters), parameters)
        frames = {"data": self.data} | {name: self.fields[name] for name in COMPANIONS if name in self.fields}
        readers = {name: partial(_Frame(frame, name).read, limits=limits) for name, frame in frames.items()}
        return input_of_tables(asked.with_options(options), readers.pop("data"), readers, limits)


def _names(given: Any, field: str) -> list[str]:
    if field == "quantiles" and isinstance(given, Mapping):
        return [f"{level}:{name}" for level, each in given.items() for name in _names(each, field)]
    names = list(given) if isinstance(given, list | tuple) or type(given).__name__ == "Index" else [given]
    if not names or not all(isinstance(name, str | int) for name in names):
        detail = f"With data, {option(field)} takes text, such as a column's name, or a list. Put values in the frame."
        raise InputError(ErrorCode.INVALID_TYPE, detail, field)
    return [str(name) for name in names]


class _Frame:
    """A column is converted only when it is asked for, so that the others may hold anything."""

    def __init__(self, frame: Any, field: str) -> None:
        columns = _columns_of(frame, field)
        self._names = [str(name) for name, _ in columns]
        self._columns = [column for _, column in columns]

    def read(self, asked: TableRequest, limits: Limits) -> Table:
        job = asked.job(b"", TableFormat.arrow, limits)
        table = Table(list(watch_for_long_format(self._batches(job))), limits)
        if not len(table):
            raise empty_table(job.layout, "The frame has no rows.")
        groups = table.fields.get("groups", {})
        for name, column in zip(self._names, self._columns, strict=True):
            if name in groups and isinstance(column, pa.ChunkedArray) and getattr(column.type, "ordered", False):
                categories = pa.chunked_array([chunk.dictionary for chunk in column.chunks]).unique()
                groups[name] = in_order(groups[name], spell_cells(as_series(pa.chunked_array([categories]))).to_list())
        return table

    def _batches(self, job: ReadJob) -> Iterator[Batch]:
        named = self._table(columns_to_read(pa.schema([(name, pa.null()) for name in self._names]), job))
        named = named.select(columns_to_read(named.schema, job))  # what `*` takes depends on the types
        records = partial(as_records, named.to_batches(), self._names, job)
        if found := log_columns(named.schema, records(), job):
            return log_batches(records(), found, job)
        selection = select_columns(self._names, job)
        chosen = self._table(selection.positions)
        return typed_batches(chosen.to_batches(), chosen.schema, selection, job)

    def _table(self, positions: Sequence[int]) -> pa.Table:
        for at in positions:
            self._columns[at] = _as_arrow(self._columns[at])
        return pa.table([self._columns[at] for at in positions], [self._names[at] for at in positions])


def _columns_of(frame: Any, field: str) -> list[tuple[Any, Any]]:
    if isinstance(frame, pl.DataFrame):
        return list(frame.to_dict().items())
    if isinstance(frame, pa.Table | pa.RecordBatch):
        return list(zip(frame.column_names, frame.columns, strict=True))
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        levels = [(at, name) for at, name in enumerate(frame.index.names) if name is not None and name not in frame]
        return [*frame.items(), *((name, frame.index.get_level_values(at)) for at, name in levels)]
    given = shortened(type(frame).__name__)
    detail = f"{option(field)} must be a pandas or polars DataFrame or an Arrow table here, not a {given}."
    raise InputError(ErrorCode.INVALID_TYPE, detail, field)


def _as_arrow(column: Any) -> pa.ChunkedArray:
    if isinstance(column, pl.Series):
        try:
            column = _as_text(column) if column.dtype == pl.Object else column.to_arrow()
        except pa.ArrowInvalid:  # Arrow has no integers of 128 bits
            column = _as_text(column)
    elif not isinstance(column, pa.Array | pa.ChunkedArray):
        column = _of_pandas(column)
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])


def _of_pandas(column: Any) -> Any:
    if column.dtype.name == "category":
        codes, categories = column.array.codes, _as_arrow(column.dtype.categories).combine_chunks()
        return pa.DictionaryArray.from_arrays(codes, categories, mask=codes < 0, ordered=column.dtype.ordered)
    if column.dtype.name.startswith(("interval", "period")):
        return _as_text(column)
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):
        return _as_text(column)


def _as_text(column: Any) -> pa.Array:
    """For types that Arrow lacks, or mixed ones. Objects with no spelling get a type that the reader refuses."""
    texts: list[str | None] = []
    for cell in map(spell_object, column):
        if not isinstance(cell, str | float | Integral | None):
            return pa.opaque(pa.null(), type(cell).__name__, "python").wrap_array(pa.nulls(len(column)))
        if cell is None or cell != cell:
            texts.append(None)
        else:
            texts.append(cell if isinstance(cell, str) else str(int(cell)))
    return pa.array(texts, pa.string())
