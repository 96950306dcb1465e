"""How single cells are read, as numbers and as labels."""

import datetime
import decimal
import math
import uuid

import numpy as np
import pyarrow as pa
import pytest

from regscore.core.messages import spell
from tests.tables.files import FORMATS, arrow, keys_of, read, refusal, written, xlsx


def with_cells(*cells):
    """A table whose predictions are a plain 2, and then these cells."""
    return "y_true;y_pred\n1;2\n" + "".join(f"7;{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "mark", "numbers"),
    [
        (
            ["1e3", "+.5", " 2 ", "\u22121.5", "\uff11\uff12", "[1.25]", "[[-3.]]"],
            None,
            [1e3, 0.5, 2, -1.5, 12, 1.25, -3],
        ),
        (["inf", "-Infinity", "1e999"], None, [math.inf, -math.inf, math.inf]),
        (["", "NA", "n/a", "NaN", "#N/A", " null "], None, [math.nan] * 6),
        (["1,234", "2,345.5"], None, [1234, 2345.5]),
        (["1,234"], ".", [1234]),
        (["1\u00a0234.5", "1'234"], None, [1234.5, 1234]),
        (["1,234", "-1,5E2", "NA", "1\u202f234,5"], ",", [1.234, -150, math.nan, 1234.5]),
        (["1.234", "2.345,5"], ",", [1234, 2345.5]),
        (["1.234", "950"], ",", [1234, 950]),
        (["745,79", "1,234", "1.346", "0,125"], None, [745.79, 1.234, 1346, 0.125]),
        (["-1.234,5"], None, [-1234.5]),
    ],
)
def test_spellings_with_one_meaning_are_read(cells, mark, numbers):
    predictions = read(with_cells(*cells), decimal=mark).fields["y_pred"]
    np.testing.assert_array_equal(predictions[1:], numbers)


@pytest.mark.parametrize(
    ("cell", "mark", "words"),
    [
        ("1,5", ".", "decimal=,"),
        ("1.234,5", ".", "decimal=,"),
        ("1,234", None, "decimal=."),
        ("0,123", ".", "decimal=,"),
        ("1,23,456.5", None, "thousands"),
        ("1.5", ",", "decimal point"),
        ("1,234.5", ",", "decimal point"),
        ("5%", None, "unit '%'"),
        ("$5", None, "unit '$'"),
        ("5,5 €", ",", "unit '€'"),
        ("(5.5)", None, "minus"),
        ("5.5-", None, "minus"),
        ("[1 2]", None, "one number"),
        ("#DIV/0!", None, "spreadsheet error"),
        ("TRUE", None, "Booleans"),
        ("2024-01-31", None, "Dates"),
        ("31.01.2024", None, "Dates"),
        ("Total", None, "totals row"),
        *(
            (cell, None, "Correct the cell")
            for cell in ["about 40", "1_0", "0x10", "10²", "-", "1 2", "<5"]
        ),
    ],
)
def test_any_other_spelling_is_refused_with_its_place_and_cause(cell, mark, words):
    error = refusal(with_cells(cell), decimal=mark)
    assert (error.code, error.field, error.index) == ("not_a_number", "y_pred", 1)
    assert error.detail.startswith(f"Column 'y_pred', row 3 is not a number: '{cell}'.")
    assert words in error.detail


def test_a_row_of_units_is_named():
    assert "units" in refusal("y_true,y_pred\nm2,m2\n1,2\n").detail


@pytest.mark.parametrize("table_format", FORMATS)
def test_numbers_keep_every_bit(table_format):
    rng = np.random.default_rng(0)
    of_every_size = rng.normal(size=300) * 10.0 ** rng.integers(-30, 30, 300)
    values = [float(f"{value:.16g}") for value in of_every_size]  # xlsxwriter keeps 16 digits.
    source = written({"y_true": values, "y_pred": [None, *values[1:]]}, table_format)
    fields = read(source, table_format).fields
    np.testing.assert_array_equal(fields["y_true"], values)
    np.testing.assert_array_equal(fields["y_pred"], [np.nan, *values[1:]])


DAY = datetime.datetime(2024, 1, 31)


@pytest.mark.parametrize("table_format", FORMATS)
@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (["NA", "007", " x ", "", None], ["NA", "007", "x", "", ""]),
        ([7, -1, None, 7], ["7", "-1", "", "7"]),
        ([7.0, 0.25, None], ["7", "0.25", ""]),
        ([True, False, None], ["true", "false", ""]),
        ([DAY.date(), None], ["2024-01-31", ""]),
        ([None, None], ["", ""]),
    ],
)
def test_equal_labels_give_equal_keys_in_every_format(cells, keys, table_format):
    ones = [1.0] * len(cells)
    source = written({"y_true": ones, "y_pred": ones, "g": cells}, table_format)
    assert keys_of(read(source, table_format, groups="g").fields["groups"]["g"]) == keys


@pytest.mark.parametrize("table_format", ["arrow", "parquet"])
@pytest.mark.parametrize(
    ("cells", "keys"),
    [
        (pa.array(["b", None]).dictionary_encode(), ["b", ""]),
        (pa.array([5, 6]).dictionary_encode(), ["5", "6"]),
        (
            pa.array(["a long label, not inlined", "b"], pa.string_view()),
            ["a long label, not inlined", "b"],
        ),
        (pa.array([2**64 - 1, 0], pa.uint64()), [str(2**64 - 1), "0"]),
        (pa.array([math.nan, 1e17]), ["", "100000000000000000"]),
        (pa.array([DAY, DAY.replace(hour=3)]), ["2024-01-31", "2024-01-31 03:00:00"]),
        (pa.array([DAY.replace(microsecond=50_000), None]), ["2024-01-31 00:00:00.05", ""]),
        (pa.array([datetime.time(10, 20), None]), ["10:20:00", ""]),
        (pa.array([uuid.UUID(int=1).bytes, None], pa.uuid()), [str(uuid.UUID(int=1)), ""]),
    ],
)
def test_typed_labels(cells, keys, table_format):
    source = written({"y_true": [1, 2], "y_pred": [3, 4], "g": cells}, table_format)
    assert keys_of(read(source, table_format, clusters="g").fields["clusters"]) == keys


def test_a_date_past_any_calendar_is_still_a_label(capfd):
    days = pa.array([2**31 - 1, 0], pa.date32())
    source = arrow({"y_true": [1, 2], "y_pred": [3, 4], "g": days})
    assert len(read(source, "arrow", groups="g").fields["groups"]["g"].keys) == 2
    assert capfd.readouterr().err == ""


def test_the_hour_that_a_clock_change_repeats_is_two_labels():
    hours = [datetime.datetime(2024, 10, 27, hour, tzinfo=datetime.UTC) for hour in (0, 1)]
    in_paris = pa.array(hours, pa.timestamp("s", "Europe/Paris"))
    source = arrow({"y_true": [1, 2], "y_pred": [3, 4], "g": in_paris})
    keys = keys_of(read(source, "arrow", clusters="g").fields["clusters"])
    assert keys == ["2024-10-27 02:00:00+0200", "2024-10-27 02:00:00+0100"]


@pytest.mark.parametrize("table_format", ["arrow", "parquet"])
@pytest.mark.parametrize(
    ("cells", "number"),
    [
        (pa.array([-128, None], pa.int8()), -128),
        (pa.array([2**64 - 1, None], pa.uint64()), 2.0**64),
        (pa.array([0.1, None], pa.float32()), float(np.float32(0.1))),
        (pa.array([0.5, None], pa.float16()), 0.5),
        (pa.array([decimal.Decimal("0.3"), None], pa.decimal256(50, 30)), 0.3),
        (pa.array(["0.3", "NA"]), 0.3),
    ],
)
def test_typed_numbers_become_float64(cells, number, table_format):
    source = written({"y_true": [1, 2], "y_pred": cells}, table_format)
    values = read(source, table_format).fields["y_pred"]
    np.testing.assert_array_equal(values, np.array([number, np.nan]), strict=True)


@pytest.mark.parametrize("table_format", FORMATS)
@pytest.mark.parametrize("cell", [True, DAY.date(), "high"])
def test_booleans_dates_and_words_are_not_numbers(cell, table_format):
    error = refusal(written({"y_true": [1.0], "y_pred": [cell]}, table_format), table_format)
    assert (error.code, error.field) == ("not_a_number", "y_pred")


@pytest.mark.parametrize("table_format", ["arrow", "parquet", "ndjson"])
def test_lists_are_not_numbers(table_format):
    source = written({"y_true": [1.0], "y_pred": [[1, 2]]}, table_format)
    assert refusal(source, table_format).code == "not_a_number"


def test_lists_are_not_labels():
    source = arrow({"y_true": [1], "y_pred": [1], "g": [[1]]})
    assert refusal(source, "arrow", groups="g").code == "not_a_label"


def test_in_a_sheet_the_decimal_option_governs_text_only():
    source = xlsx(data=[["y_true", "y_pred"], [1.234, "1,5"], [1e-12, "1.234,5"]])
    fields = read(source, "xlsx", decimal=",").fields
    assert fields["y_true"].tolist() == [1.234, 1e-12]
    assert fields["y_pred"].tolist() == [1.5, 1234.5]
    assert read(source, "xlsx").fields["y_pred"].tolist() == [1.5, 1234.5]
    mixed = xlsx(data=[["y_true", "y_pred"], [1, "1.234"], [1, 1.234], [1, "2,5"]])
    assert read(mixed, "xlsx").fields["y_pred"].tolist() == [1234, 1.234, 2.5]


def test_a_column_with_both_marks_is_refused():
    assert refusal(with_cells("1.5", "2,5")).code == "not_a_number"
    assert refusal(with_cells("1.5", *["2"] * 100, "2,5")).code == "not_a_number"
    assert refusal(with_cells("1,5", *["2"] * 100, "2.5")).code == "not_a_number"


def test_a_column_that_shows_no_mark_follows_its_neighbours_or_is_a_doubt():
    assert read("y_true;y_pred\n1,5;1,234\n").fields["y_pred"].tolist() == [1.234]
    in_doubt = "y_true\ty_pred\n1,5\t1.234\n"
    (doubt,) = read(in_doubt, "tsv").notes
    assert doubt.code == "possible_thousands"
    assert "decimal=," in spell(doubt.way_out)
    assert read(in_doubt, "tsv", decimal=",").fields["y_pred"].tolist() == [1234]


def test_an_unquoted_comma_between_commas_stays_refused():
    assert refusal("y_true,y_pred\n745,79,739,2\n371,23,369,8\n").code == "ragged_row"
