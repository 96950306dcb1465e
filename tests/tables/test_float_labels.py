"""A float is the same label whichever way it comes in. Stored summaries hold these spellings."""

import json

import numpy as np
import polars as pl
import pytest

import regscore
from regscore.readers.labels.spellings import spell_cells, spell_float
from tests.tables.files import keys_of, read, written

FLOATS = [1e-7, -1.5e-6, 1e-5, 2.5e-5, 0.25, 7.0]
LABELS = ["1e-7", "-1.5e-6", "0.00001", "0.000025", "0.25", "7"]
ZEROS = [0.0] * len(FLOATS)


def labels_read(source, table_format, column="g"):
    return keys_of(read(source, table_format, clusters=column).fields["clusters"])


@pytest.mark.parametrize("table_format", ["json", "parquet", "arrow"])
def test_a_typed_table_has_these_labels(table_format):
    source = written({"y_true": ZEROS, "y_pred": ZEROS, "g": FLOATS}, table_format)
    assert labels_read(source, table_format) == LABELS


def test_a_path_into_a_log_has_these_labels():
    records = [{"y_true": 0, "y_pred": 0, "request": {"g": each}} for each in FLOATS]
    source = "\n".join(map(json.dumps, records))
    assert labels_read(source, "ndjson", "request.g") == LABELS


def test_csv_that_holds_this_text_has_these_labels():
    source = "y_true,y_pred,g\n" + "".join(f"0,0,{label}\n" for label in LABELS)
    assert labels_read(source, "csv") == LABELS


@pytest.mark.parametrize("as_column", [list, np.array, pl.Series])
def test_python_has_these_labels(as_column):
    errors = range(len(FLOATS))
    reply = regscore.evaluate(ZEROS, errors, groups=as_column(FLOATS))
    error_by_label = {group["key"]: group["metrics"]["mae"] for group in reply["groups"]}
    assert error_by_label == dict(zip(LABELS, errors, strict=True))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_column_is_spelled_as_each_of_its_floats_is(dtype):
    rng = np.random.default_rng(0)
    of_every_size = rng.normal(size=2000) * 10.0 ** rng.integers(-12, 25, 2000)
    edges = [0, -0.0, 1e-5, 2.0**63, -(2.0**63), np.inf, -np.inf, np.nan]
    floats = np.array([*of_every_size, *edges], dtype)
    assert spell_cells(pl.Series(floats)).to_list() == [spell_float(each) for each in floats]
