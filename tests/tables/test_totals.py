"""A row that sums up other rows is left out, refused or doubted, and plain data raises no doubt."""

import numpy as np
import pytest

from regscore.readers.formats import text
from tests.tables.files import CLEAN, ROWS, is_clean, note_codes, read, refusal, xlsx

HEADER, BODY = CLEAN.split("\n", 1)
SUMS = "4256,4303.5\n"
TOTAL_LABELS = ["Total", "GRAND TOTAL:", "Total (all regions)", "Итого", "合计", "Summe"]


def with_subtotals(label):
    """One after the first two rows, and one after the last three."""
    source = CLEAN.replace("north,1430.25", f"{label},2180.5,2191\nnorth,1430.25")
    return source + f"{label},2075.5,2112.5\n"


def in_both_columns(values):
    return "y_true,y_pred\n" + "".join(f"{value},{value}\n" for value in values)


@pytest.mark.parametrize(
    "source",
    [
        *(f"{CLEAN}{label},{SUMS}" for label in TOTAL_LABELS),
        CLEAN + "Average,851.2,860.7\n",
        CLEAN + "Mean,851,861\n",
        CLEAN + "Total,4256,\n",
        CLEAN + f"\nTotal,{SUMS}Mean,851.2,860.7\n",
        with_subtotals("north Total") + f"Total,{SUMS}",
    ],
)
def test_a_row_labelled_as_a_total_and_equal_to_one_is_left_out(source):
    table = read(source)
    assert is_clean(table)
    assert note_codes(table) == ["totals_row_skipped"]


def test_a_sheet_meets_the_same_rule():
    assert is_clean(read(xlsx(data=[*ROWS, ["Total", 4256, 4303.5]]), "xlsx"))


@pytest.mark.parametrize(
    "source",
    [
        f"{CLEAN},{SUMS}",
        f"{CLEAN}Samtals,{SUMS}Source,,\n",
        f"{HEADER}\nTotal,{SUMS}{BODY}",
        f"{CLEAN}Total,{SUMS}Std,490.1,470.3\n",
    ],
)
def test_a_likely_total_that_cannot_be_left_out_safely_is_refused(source):
    assert refusal(source).code == "totals_row"


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        (CLEAN + "Total,77,78\n", 6),
        (CLEAN + ",851.2,860.7\n", 6),
        (f"{CLEAN}east,{SUMS}west,1,2\n", 7),
        (with_subtotals("Samtals"), 7),
    ],
)
def test_a_row_that_may_be_real_is_a_doubt(source, rows):
    table = read(source)
    assert (table.n_rows, note_codes(table)) == (rows, ["possible_totals_row"])


@pytest.mark.parametrize("values", [[1, 2, 3], [1, 2, 3, 4, 5], [0] * 9, [5] * 9, [1e308] * 5])
def test_plain_series_raise_no_doubt(values):
    table = read(in_both_columns(values))
    assert (table.n_rows, table.notes) == (len(values), [])


def test_a_category_named_average_is_data():
    rng = np.random.default_rng(0)
    source = f"{HEADER}\n"
    for _ in range(900):
        category = rng.choice(["poor", "average", "good"])
        source += f"{category},{rng.integers(1, 6)},{rng.integers(1, 6)}\n"
    assert read(source).n_rows == 900


def test_a_column_that_says_mean_in_every_row_is_no_label_of_totals():
    table = read(f"{HEADER},statistic\n" + BODY.replace("\n", ",mean\n"))
    assert is_clean(table)
    assert table.notes == []


def test_totals_are_followed_across_blocks(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 30)
    assert is_clean(read(with_subtotals("Subtotal") + f"Total,{SUMS}"))
    assert refusal(f"{CLEAN},{SUMS}").code == "totals_row"


@pytest.mark.parametrize(
    "values", [[1, 2, 3, 2], [1, 1, 2, 4, 5, 3], [0, 0, 1, 1], [2.5, -4, 3, 1.5, 7]]
)
def test_chance_sums_and_means_raise_no_doubt(values):
    assert read(in_both_columns(values)).notes == []


@pytest.mark.parametrize(("low", "high"), [(0, 2), (1, 6), (-5, 6)])
def test_small_whole_numbers_raise_no_doubt(low, high):
    for values in np.random.default_rng(0).integers(low, high, (20, 100)):
        assert read(in_both_columns(values)).notes == []


@pytest.mark.parametrize("values", [[1, 2, 3, 6], [10, 5, 3, 2]])
def test_a_small_whole_sum_at_an_end_says_nothing(values):
    table = read(in_both_columns(values))
    assert (table.n_rows, table.notes) == (4, [])


def test_a_labelled_row_that_repeats_the_first_is_kept():
    assert read(f"{HEADER}\ngood,3,3\naverage,3,3\npoor,1,2\n").n_rows == 3


@pytest.mark.parametrize("label", ["SD", "Max", "ALL"])
def test_the_name_of_a_statistic_is_a_plain_label_amid_the_data(label):
    assert read(CLEAN.replace("south", label)).notes == []
    assert note_codes(read(f"{CLEAN}{label},77,78\nSource,,\n")) == ["possible_totals_row"]


def test_the_edge_of_a_block_is_no_end_of_the_table(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 30)
    assert read(CLEAN.replace("south", "SD")).notes == []


def test_a_total_is_found_below_many_rows_whose_labels_repeat(client):
    rows = "".join(f"shop {at % 3},{at % 7},{at % 5}\n" for at in range(3500))
    table = f"shop,y_true,y_pred\n{rows}Total,10500,7000\n"
    reply = client.post("/evaluate", content=table, headers={"Content-Type": "text/csv"}).json()
    assert reply["n"] == 3500
