"""Writes records in each format that has paths, and reads their predictions with no truth."""

import json
import math
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pytest

from regscore.core.errors import InputError
from regscore.readers.reading import read_table
from tests.tables.files import arrow, job, parquet

SAMPLES = Path(__file__).parent / "samples"
FORMATS = ["ndjson", "json", "parquet", "arrow"]


def logged(records, table_format="ndjson"):
    if table_format == "ndjson":
        return "".join(json.dumps(record) + "\n" for record in records).encode()
    if table_format == "json":
        return json.dumps(records).encode()
    table = pa.Table.from_struct_array(pa.array(records))
    return parquet(table) if table_format == "parquet" else arrow(table)


def read_log(records, table_format="ndjson", **options):
    source = logged(records, table_format) if isinstance(records, list) else records
    return read_table(replace(job(source, table_format, **options), required=("y_pred",)))


def with_nan_as_none(array):
    """As a list that can be compared with ==."""
    return [
        None if isinstance(each, float) and math.isnan(each) else each for each in array.tolist()
    ]


def predictions(records, table_format="ndjson", **options):
    return with_nan_as_none(read_log(records, table_format, **options).fields["y_pred"])


def log_refusal(records, table_format="ndjson", **options):
    with pytest.raises(InputError) as caught:
        read_log(records, table_format, **options)
    return caught.value


def tensor(data, shape=None, name="price"):
    return {"name": name, "shape": shape or [len(data)], "datatype": "FP64", "data": data}
