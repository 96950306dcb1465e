"""A row of totals in Parquet or Arrow is left out, refused or doubted, as it is in CSV."""

import pytest

from tests.tables.files import (
    PREDICTIONS,
    REGIONS,
    TRUTH,
    is_clean,
    note_codes,
    read,
    refusal,
    written,
)

WITH_TOTAL = {
    "region": [*REGIONS, "Total"],
    "y_true": [*TRUTH, sum(TRUTH)],
    "y_pred": [*PREDICTIONS, sum(PREDICTIONS)],
}

pytestmark = pytest.mark.parametrize("table_format", ["parquet", "arrow"])


def test_a_total_with_its_label_in_a_chosen_column_is_left_out(table_format):
    table = read(written(WITH_TOTAL, table_format), table_format, groups="region")
    assert is_clean(table)
    assert note_codes(table) == ["totals_row_skipped"]


def test_any_other_is_refused_until_it_is_left_out_or_kept(table_format):
    source = written(WITH_TOTAL, table_format)
    error = refusal(source, table_format)
    assert error.code == "totals_row"
    assert "Row 6 " in error.detail
    assert "totals=keep" in error.detail
    assert is_clean(read(source, table_format, where=["region!=Total"]))
    assert read(source, table_format, totals="keep").n_rows == 6


def test_a_total_of_rows_that_a_rule_leaves_out_is_a_doubt(table_format):
    source = written(WITH_TOTAL, table_format)
    (doubt,) = read(source, table_format, where=["region!=south"]).notes
    assert doubt.code == "possible_totals_row"
    table = read(source, table_format, where=["region!=south", "region!=Total"])
    assert table.fields["y_true"].tolist() == TRUTH[::2]
    assert not table.notes
