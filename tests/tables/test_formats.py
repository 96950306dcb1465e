"""What is particular to NDJSON, xlsx and Arrow, and how a format is told from another."""

import gzip
import io
import math

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from regscore.core.messages import spell
from regscore.readers.formats import text, workbook
from tests.tables.files import (
    CLEAN,
    COLUMNS,
    FORMATS,
    REGIONS,
    ROWS,
    arrow,
    is_clean,
    job,
    keys_of,
    note_codes,
    parquet,
    read,
    refusal,
    written,
    xlsx,
)


@pytest.mark.parametrize("stated", FORMATS)
@pytest.mark.parametrize("real", ["ndjson", "parquet", "arrow", "xlsx"])
def test_content_of_another_format_is_named(real, stated):
    if real == stated:
        assert is_clean(read(written(COLUMNS, real), stated))
    else:
        assert f"looks like {real}" in refusal(written(COLUMNS, real), stated).detail


@pytest.mark.parametrize(
    "source", [gzip.compress(CLEAN.encode()), b"\xd0\xcf\x11\xe0", b'[{"a": 1}]', b"<html>"]
)
def test_content_of_a_format_that_is_not_served_is_refused(source):
    assert refusal(source).code == "wrong_format"


@pytest.mark.parametrize(
    ("table_format", "option", "value"),
    [
        ("csv", "sheet", "a"),
        ("xlsx", "separator", ";"),
        ("xlsx", "encoding", "utf-8"),
        ("ndjson", "header", False),
        ("parquet", "decimal", ","),
    ],
)
def test_an_option_of_another_format_is_refused(table_format, option, value):
    error = refusal(written(COLUMNS, table_format), table_format, **{option: value})
    assert (error.code, error.field) == ("inapplicable_option", option)


def test_ndjson_keys_and_decimals_may_come_late(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    fields = read('{"y_true": 1}\n' * 300 + '{"y_pred": 2.5, "y_true": 1.5}', "ndjson").fields
    assert fields["y_true"][-1] == 1.5
    np.testing.assert_array_equal(fields["y_pred"], [math.nan] * 300 + [2.5])


def test_ndjson_reads_pythons_tokens_outside_strings_only():
    line = '{"g": "a\\": NaN, -Infinity", "y_true": NaN, "y_pred": -Infinity}\r\n'
    table = read(line, "ndjson", clusters="g")
    np.testing.assert_array_equal(table.fields["y_true"], [math.nan])
    np.testing.assert_array_equal(table.fields["y_pred"], [-math.inf])
    assert table.fields["clusters"].keys == ['a": NaN, -Infinity']


def test_ndjson_rows_are_its_lines():
    error = refusal('\n{"y_true": 1, "y_pred": 2}\n \n{"y_true": 1, "y_pred": true}\n', "ndjson")
    assert error.index == 1
    assert error.detail.startswith("Column 'y_pred', row 4")


@pytest.mark.parametrize("block_bytes", [64, 2**22])
@pytest.mark.parametrize(
    "line", ["[1, 2]", '{"y_true": 1', "x^", '{"a":' + "[" * 20_000 + "]" * 20_000 + "}"], ids=len
)
def test_a_faulty_ndjson_line_is_named(line, block_bytes, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
    assert "Line 10 " in refusal('{"y_true": 1, "y_pred": 2}\n' * 9 + line, "ndjson").detail


def test_a_table_may_start_anywhere_on_a_sheet():
    rows = [["Forecast check"], [], *ROWS[:3], [], *ROWS[3:]]
    table = read(xlsx(corner=(4, 2), data=rows), "xlsx", groups="region")
    assert is_clean(table)
    assert keys_of(table.fields["groups"]["region"]) == REGIONS
    assert spell(table.places.cell("y_pred", 2, None)) == "Column 'y_pred', row 11"


def test_of_a_sheets_error_cells_only_na_is_missing():
    fields = read(xlsx(data=[["y_true", "y_pred"], ["#N/A", "#N/A"], [1, " 2.5"]]), "xlsx").fields
    np.testing.assert_array_equal(fields["y_pred"], [np.nan, 2.5])
    error = refusal(xlsx(corner=(4, 2), data=[*ROWS, ["east", 1, "#DIV/0!"]]), "xlsx")
    assert error.detail.startswith("Column 'y_pred', row 11 is not a number: '#DIV/0!'")


def test_sheets_are_chosen_by_name_and_listed_when_the_choice_is_wrong():
    source = xlsx(notes=[["See the next sheet"]], Test=ROWS, empty=[])
    assert is_clean(read(source, "xlsx", sheet="test"))
    for sheet in (None, "empty", "train"):
        assert "'Test'" in refusal(source, "xlsx", sheet=sheet).detail


@pytest.mark.parametrize("choice", [{}, {"y_true": "absent"}])
def test_a_sheet_gives_its_column_names_whether_or_not_it_has_the_wanted_ones(choice):
    source = xlsx(notes=[["See the next sheet"]], test=[["Forecast check"], [], *ROWS])
    assert workbook.column_names(job(source, "xlsx", sheet="test", **choice)) == list(COLUMNS)


def test_a_second_sheet_with_the_same_columns_is_noted():
    assert note_codes(read(xlsx(train=ROWS, test=ROWS), "xlsx")) == ["other_sheet"]
    assert read(xlsx(train=ROWS, test=ROWS), "xlsx", sheet="train").notes == []
    assert read(xlsx(train=ROWS, notes=[["None"]], empty=[]), "xlsx").notes == []


@pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])
@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_arrow_in_any_framing(new, compression):
    columns = COLUMNS | {"region": pa.array(REGIONS).dictionary_encode(), "unread": [[1]] * 5}
    table = read(arrow(columns, 2, new, compression=compression), "arrow", groups="region")
    assert is_clean(table)
    assert keys_of(table.fields["groups"]["region"]) == REGIONS
    assert spell(table.places.cell("y_true", 0, None)) == "Column 'y_true', row 1"


@pytest.mark.parametrize("kind", [pl.String, pl.Categorical])
@pytest.mark.parametrize(
    ("method", "table_format"), [("ipc", "arrow"), ("ipc_stream", "arrow"), ("parquet", "parquet")]
)
def test_files_that_polars_writes(method, table_format, kind):
    frame = pl.DataFrame(COLUMNS).cast({"region": kind})
    sink = io.BytesIO()
    getattr(frame, f"write_{method}")(sink)
    table = read(sink.getvalue(), table_format, groups="region")
    assert is_clean(table)
    assert keys_of(table.fields["groups"]["region"]) == REGIONS


@pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])
def test_plain_arrow_is_not_copied(new):
    source = arrow(COLUMNS, new=new)
    assert np.shares_memory(read(source, "arrow").fields["y_true"], np.frombuffer(source, np.uint8))


def test_a_pandas_period_is_not_taken_for_its_ordinal():
    stored = {"ARROW:extension:name": "pandas.period", "ARROW:extension:metadata": '{"freq": "M"}'}
    month = pa.field("month", pa.int64(), metadata=stored)
    source = parquet(pa.table(COLUMNS).append_column(month, [[648] * 5]))
    error = refusal(source, "parquet", groups="month")
    assert error.code == "not_a_label"
    assert "period" in error.detail


def test_a_type_that_cannot_be_read_is_named_as_a_cause():
    sink = io.BytesIO()
    pl.DataFrame(COLUMNS).with_columns(id=pl.lit(1, pl.Int128)).write_parquet(sink)
    assert "Int128" in refusal(sink.getvalue(), "parquet").detail
