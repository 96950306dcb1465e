"""Writes small tables in each format, and reads them with options spelled as in a query string."""

import io
import json

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from regscore.core.errors import InputError
from regscore.readers.reading import read_table
from regscore.readers.tables.query import TableQuery
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import Limits
from regscore.schemas.table_options import TableOptions

# No library here writes xls or ods.
FORMATS = [each for each in TableFormat if each not in (TableFormat.xls, TableFormat.ods)]

TRUTH = [1200.5, 980.0, 1430.25, -15.5, 660.75]
PREDICTIONS = [1180.25, 1010.75, 1400.5, 12.0, 700.0]
REGIONS = ["north", "south", "north", "south", "north"]
COLUMNS = {"region": REGIONS, "y_true": TRUTH, "y_pred": PREDICTIONS}
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values(), strict=True))]
CLEAN = "".join(",".join(map(str, row)) + "\n" for row in ROWS)


def job(source, table_format="csv", limits=None, compares=False, **options):
    """An option either says how the table is written, or names the columns of a role."""
    how_written = {}
    choice = {}
    for name, value in options.items():
        if name in TableOptions.model_fields:
            how_written[name] = value
        elif isinstance(value, str):
            choice[name] = [value]
        else:
            choice[name] = value
    predictions = "models" if compares or "models" in choice else "y_pred"
    query = TableQuery(
        options=TableOptions(**how_written), choice=choice, required=("y_true", predictions)
    )
    if isinstance(source, str):
        source = source.encode()
    return ReadJob.of(query, source, TableFormat(table_format), limits or Limits())


def read(source, table_format="csv", **options):
    return read_table(job(source, table_format, **options))


def refusal(source, table_format="csv", **options):
    with pytest.raises(InputError) as caught:
        read(source, table_format, **options)
    assert len(caught.value.detail) < 600
    return caught.value


def is_clean(table):
    """Whether it has the numbers of CLEAN."""
    fields = table.fields
    return fields["y_true"].tolist() == TRUTH and fields["y_pred"].tolist() == PREDICTIONS


def note_codes(table):
    return [code for code, _ in table.notes]


def keys_of(labels):
    return [labels.keys[code] for code in labels.codes]


def arrow(columns, batch_rows=None, new=pa.ipc.new_stream, **options):
    table = pa.table(columns)
    sink = io.BytesIO()
    with new(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, batch_rows)
    return sink.getvalue()


def parquet(columns, **options):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink, **options)
    return sink.getvalue()


def xlsx(corner=(0, 0), **sheets):
    """Each sheet is a list of rows. A cell such as #N/A becomes a formula with that error."""
    first_row, first_column = corner
    sink = io.BytesIO()
    options = {"default_date_format": "yyyy-mm-dd", "in_memory": True}
    with xlsxwriter.Workbook(sink, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows, first_row):
                for column, cell in enumerate(cells, first_column):
                    if isinstance(cell, str) and cell.startswith("#"):
                        sheet.write_formula(row, column, "=1/0", value=cell)
                    else:
                        sheet.write(row, column, cell)
    return sink.getvalue()


def delimited(table, delimiter):
    sink = io.BytesIO()
    pyarrow.csv.write_csv(table, sink, pyarrow.csv.WriteOptions(delimiter=delimiter))
    return sink.getvalue()


def written(columns, table_format):
    table = pa.table(columns)
    match table_format:
        case "csv":
            return delimited(table, ",")
        case "tsv":
            return delimited(table, "\t")
        case "ndjson":
            lines = [json.dumps(row, default=str) + "\n" for row in table.to_pylist()]
            return "".join(lines).encode()
        case "json":
            return json.dumps(table.to_pylist(), default=str).encode()
        case "xlsx":
            rows = [row.values() for row in table.to_pylist()]
            return xlsx(data=[table.column_names, *rows])
        case "parquet":
            return parquet(table)
        case _:
            return arrow(table)


def upload(columns, table_format):
    """A file name and its content, as a part of an HTTP client's `files`."""
    return f"table.{table_format}", written(columns, table_format)
