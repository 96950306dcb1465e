"""A flat table of Arrow columns, from Parquet, Arrow or a data frame, as batches."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl
import pyarrow as pa  # type: ignore[import-untyped]

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted, shortened
from regscore.readers.formats.arrow_types import (
    as_series,
    is_encoded_type,
    is_label_type,
    is_number_type,
    ordered_categories,
)
from regscore.readers.formats.arrow_validation import Validator
from regscore.readers.tables.batch import Batch
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection

BATCH_ROWS = 2**20


def typed_batches(
    pieces: Iterable[pa.RecordBatch],
    schema: pa.Schema,
    selection: Selection,
    job: ReadJob,
    start: int = 0,
) -> Iterator[Batch]:
    """One or more batches. `start` counts the rows of the file before these.

    `pieces` and `schema` have the chosen columns only, in the file's order.
    """
    readable = _readable_positions(schema, selection)
    validator = Validator(job.limits)
    for table in _rebatch(pieces, schema):
        stop = start + table.num_rows
        job.limits.enforce_values(stop * selection.values_per_row)
        validator.validate(table)
        cells = {}
        for at, column in zip(selection.positions, table.columns, strict=True):
            if at not in readable:
                continue
            cells[at] = as_series(column)
            if is_encoded_type(column.type) and cells[at].dtype == pl.String:
                validator.count_bytes(_total_length(cells[at]))
        rows = range(start + 1, stop + 1)
        yield read_cells(cells, rows, start, _with_categories(selection, table), job)
        start = stop


def _with_categories(selection: Selection, table: pa.Table) -> Selection:
    """The selection, with each rule knowing the order of its column's categories."""
    columns = dict(zip(selection.positions, table.columns, strict=True))
    rules = [
        (at, rule._replace(categories=ordered_categories(columns[at])))
        for at, rule in selection.rules
    ]
    return replace(selection, rules=rules)


def _total_length(texts: pl.Series) -> int:
    return int(texts.str.len_bytes().cast(pl.Int64).sum())


def _readable_positions(schema: pa.Schema, selection: Selection) -> set[int]:
    """The positions of the columns whose type can be read.

    A column of another type is refused, unless it is optional or only watched.
    """
    readable = set()
    for at, field in zip(selection.positions, schema, strict=True):
        value_type = _type_of_values(field)
        has_type = Message(
            "Column {} has the type {}", quoted(selection.names[at]), _name_of(value_type)
        )
        if at in selection.numbers and not is_number_type(value_type):
            message = Message(
                "{}, which is not a number. Name another column, or store one plain number a cell.",
                has_type,
            )
            raise InputError(ErrorCode.NOT_A_NUMBER, message, selection.numbers[at])
        if is_label_type(value_type):
            readable.add(at)
        elif at in selection.texts and at not in selection.optional:
            message = Message(
                "{}, which is not a label. Name another column, or store it as text.", has_type
            )
            raise InputError(ErrorCode.NOT_A_LABEL, message, selection.texts[at])
    return readable


def _name_of(value_type: pa.DataType) -> Message:
    is_opaque = isinstance(value_type, pa.OpaqueType)
    return shortened(value_type.type_name if is_opaque else str(value_type))


def _type_of_values(field: pa.Field) -> pa.DataType:
    value_type = field.type.value_type if is_encoded_type(field.type) else field.type
    # Unless pandas is loaded, its periods pass for integers: January 2024 would be the label 648.
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return pa.opaque(value_type, "period", "pandas")
    return value_type


def _rebatch(pieces: Iterable[pa.RecordBatch], schema: pa.Schema) -> Iterator[pa.Table]:
    """Small record batches joined and large ones cut, with no copy."""
    held: list[pa.RecordBatch] = []
    n_rows_held = 0
    for piece in pieces:
        if held and n_rows_held + piece.num_rows > BATCH_ROWS:
            yield pa.Table.from_batches(held, schema)
            held = []
            n_rows_held = 0
        while piece.num_rows > BATCH_ROWS:
            piece.validate()  # Slicing trusts the lengths that the file states.
            yield pa.Table.from_batches([piece.slice(0, BATCH_ROWS)], schema)
            piece = piece.slice(BATCH_ROWS)
        held.append(piece)
        n_rows_held += piece.num_rows
    yield pa.Table.from_batches(held, schema)
