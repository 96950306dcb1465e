"""Cells and layouts as programs and people write them."""

import datetime
import decimal

import pyarrow as pa
import pyarrow.compute as pc
import pytest

from regscore.readers.reading import outline_table
from tests.tables.files import (
    COLUMNS,
    REGIONS,
    arrow,
    is_clean,
    job,
    keys_of,
    note_codes,
    parquet,
    read,
    refusal,
)


@pytest.mark.parametrize(
    "cell",
    [
        "tensor(1.5000)",
        "tensor([1.5], device='cuda:0', grad_fn=<AddBackward0>)",
        "np.float32(1.5)",
        "[np.float64(1.5)]",
        "array([[1.5]], dtype=float32)",
        "Decimal('1.5')",
        "tf.Tensor(1.5, shape=(), dtype=float32)",
        "<tf.Tensor: shape=(), dtype=float32, numpy=1.5>",
    ],
)
def test_a_number_as_python_prints_it_is_read(cell):
    assert read(f'y_true,y_pred\n1,"{cell}"\n').fields["y_pred"].tolist() == [1.5]


@pytest.mark.parametrize(
    "cell", ["tensor([1.5, 2.5])", "array([1. , 2.])", "tensor(1,5)", "log(5)", "Q1"]
)
def test_a_call_that_is_not_one_number_is_refused(cell):
    assert refusal(f'y_true,y_pred\n1,"{cell}"\n').code == "not_a_number"


def test_the_first_refusal_counts_the_bad_cells():
    error = refusal("y_true,y_pred\n1,2\n1,n/a?\noops,2\n" + f"1,{'x' * 500}\n" * 20)
    assert error.detail.startswith("Column 'y_pred', row 3 is not a number: 'n/a?'.")
    assert "22 cells cannot be read. Next: 'oops' ('y_true', row 4)" in error.detail


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ('"y_true" "y_pred"\n"Mazda RX4" 5 6\n"Fiat" 7 8\n', " "),
        ('"y_true","y_pred"\n"14",5,6\n"3",7,8\n', None),
        ("y_true\ty_pred\nMazda\t5\t6\nFiat\t7\t8\n", None),
        ("y_true y_pred\n1 5 6\n2 7 8\n3 NA 1\n", " "),
    ],
)
def test_row_names_from_r_are_passed_over(text, separator):
    table = read(text, separator=separator)
    assert table.fields["y_true"][:2].tolist() == [5, 7]
    assert note_codes(table) == ["row_names_skipped"]


@pytest.mark.parametrize(
    "text",
    ["y_true,y_pred\n1,5,2\n2,5,3\n3,5,4\n", '"id","y_true","y_pred"\n"1",1,5,2\n"2",2,5,3\n'],
)
def test_a_decimal_comma_is_no_row_name(text):
    assert refusal(text).code == "ragged_row"


@pytest.mark.parametrize(
    "text", ["y_true y_pred\n1,5 2\n3,5 4\n", '"y_true" "y_pred"\n"1" 1 2\n', "a b\n1 2\n"]
)
def test_spaces_between_cells_get_advice_to_set_the_separator(text):
    assert "set separator" in refusal(text).detail


@pytest.mark.parametrize("title", ["Sales\n", "Sales,,\n\n", "Sales,2025\n"])
@pytest.mark.parametrize("header", ["region,2025,plan", "region,2024,2025"])
def test_a_header_may_have_a_year_in_it(title, header):
    source = f"{title}{header}\nnorth,12,13.5\nsouth,14,15\n"
    assert outline_table(job(source))["columns"] == header.split(",")


@pytest.mark.parametrize("names", [{}, {"y_true": "y_true", "where": ["region!=x"]}])
def test_run_end_encoded_columns_are_read(names):
    as_runs = {name: pc.run_end_encode(pa.array(cells)) for name, cells in COLUMNS.items()}
    source = arrow(as_runs, batch_rows=2)
    table = read(source, "arrow", groups="region", **names)
    assert is_clean(table)
    assert keys_of(table.fields["groups"]["region"]) == REGIONS


def labels_of(cells, **options):
    source = parquet(
        {"g": cells, "y_true": [1] * len(cells), "y_pred": [2] * len(cells)}, **options
    )
    return keys_of(read(source, "parquet", groups="g").fields["groups"]["g"])


def test_a_decimal_label_loses_its_scale():
    labels = ["7", "0", "700", "-7.05"]
    assert labels_of(pa.array(map(decimal.Decimal, labels), pa.decimal128(38, 10))) == labels


def test_a_far_date_in_int96_stays_what_it_is():
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    assert labels_of([datetime.datetime(9999, 12, 31)], **options) == ["9999-12-31"]
