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

TRUTH = [1200.5, 980.0, 1430.25, -15.5, 660.75]
PREDICTIONS = [1180.25, 1010.75, 1400.5, 12.0, 700.0]
REGIONS = ["north", "south", "north", "south", "north"]
COLUMNS = {"region": REGIONS, "y_true": TRUTH, "y_pred": PREDICTIONS}
ROWS = [list(COLUMNS), *map(list, zip(*COLUMNS.values(), strict=True))]
CLEAN = "".join(",".join(map(str, row)) + "\n" for row in ROWS)


def job(source, table_format="csv", limits=None, compares=False, **options):
    how_written = {
        name: value for name, value in options.items() if name in TableOptions.model_fields
    }
    choice = {
        name: [each] if isinstance(each, str) else each
        for name, each in options.items()
        if name not in how_written
    }
    source = source.encode() if isinstance(source, str) else source
    required = ("y_true", "models" if compares or "models" in choice else "y_pred")
    query = TableQuery(options=TableOptions(**how_written), choice=choice, required=required)
    return ReadJob.of(query, source, TableFormat(table_format), limits or Limits())


def read(source, table_format="csv", **options):
    return read_table(job(source, table_format, **options))


def refusal(source, table_format="csv", **options):
    with pytest.raises(InputError) as caught:
        read(source, table_format, **options)
    assert len(caught.value.detail) < 600
    return caught.value


def is_clean(table):
    return (
        table.fields["y_true"].tolist() == TRUTH and table.fields["y_pred"].tolist() == PREDICTIONS
    )


def note_codes(table):
    return [code for code, _ in table.notes]


def keys_of(labels):
    return [labels.keys[code] for code in labels.codes]


def arrow(columns, batch_rows=None, new=pa.ipc.new_stream, **options):
    table, sink = pa.table(columns), io.BytesIO()
    with new(sink, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table, batch_rows)
    return sink.getvalue()


def parquet(columns, **options):
    pq.write_table(pa.table(columns), sink := io.BytesIO(), **options)
    return sink.getvalue()


def xlsx(corner=(0, 0), **sheets):
    """Each sheet is a list of rows. A cell such as #N/A becomes a formula with that error."""
    with xlsxwriter.Workbook(
        sink := io.BytesIO(), {"default_date_format": "yyyy-mm-dd", "in_memory": True}
    ) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows, corner[0]):
                for column, cell in enumerate(cells, corner[1]):
                    if isinstance(cell, str) and cell.startswith("#"):
                        sheet.write_formula(row, column, "=1/0", None, cell)
                    else:
                        sheet.write(row, column, cell)
    return sink.getvalue()


def written(columns, table_format):
    table = pa.table(columns)
    if table_format in ("csv", "tsv"):
        options = pyarrow.csv.WriteOptions(delimiter="," if table_format == "csv" else "\t")
        pyarrow.csv.write_csv(table, sink := io.BytesIO(), options)
        return sink.getvalue()
    if table_format == "ndjson":
        return "".join(json.dumps(row, default=str) + "\n" for row in table.to_pylist()).encode()
    if table_format == "json":
        return json.dumps(table.to_pylist(), default=str).encode()
    if table_format == "xlsx":
        return xlsx(data=[table.column_names, *(row.values() for row in table.to_pylist())])
    return parquet(table) if table_format == "parquet" else arrow(table)
