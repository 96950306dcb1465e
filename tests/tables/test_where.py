"""`where` keeps the same rows in every format, before any number is checked."""

import datetime

import pytest

from tests.tables.files import FORMATS, parquet, read, refusal, written

LOG = {
    "status": [200, 500, 200, 1000, None],
    "model": ["a", "b", "B", "a", "b"],
    "key": ["9007199254740992", "9007199254740993", "007", "x", "7"],
    "y_true": [1, 2, 3, 4, 5],
    "y_pred": ["1", "timeout", "3", "4", "5"],
}


@pytest.mark.parametrize("table_format", FORMATS)
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["status=200"], [1, 3]),
        (["Status == 200.0", "model!=a"], [3]),
        (["status!=500"], [1, 3, 4, 5]),
        (["status<500"], [1, 3]),
        (["status>500"], [4]),
        (["status="], [5]),
        (["model<=a"], [1, 3, 4]),
        (["key=9007199254740992"], [1]),
        (["y_true>=3"], [3, 4, 5]),
    ],
)
def test_rules_keep_rows(table_format, where, kept):
    table = read(written(LOG, table_format), table_format, where=where, totals="keep")
    assert table.fields["y_true"].tolist() == table.fields["y_pred"].tolist() == kept


@pytest.mark.parametrize("table_format", FORMATS)
@pytest.mark.parametrize(
    ("rule", "code", "words"),
    [
        ("status=404", "empty_table", "'status=404'"),
        ("stats=200", "column_not_found", "Did you mean 'status'"),
        ("status", "invalid_value", "not a rule"),
        ("status=>200", "invalid_value", "not a rule"),
    ],
)
def test_a_rule_that_cannot_serve_says_so(table_format, rule, code, words):
    error = refusal(written(LOG, table_format), table_format, where=[rule])
    assert error.code == code
    assert error.field == "where"
    assert words in error.detail


def test_a_typed_time_meets_iso_8601():
    times = [datetime.datetime(2026, 1, 5, hour, tzinfo=datetime.UTC) for hour in (0, 9, 11)]
    source = parquet({"at": times, "y_true": [1, 2, 3], "y_pred": [1, 2, 3]})

    def kept_by(rule):
        return read(source, "parquet", where=[rule]).fields["y_true"].tolist()

    assert kept_by("at>=2026-01-05T09:00Z") == [2, 3]
    assert kept_by("at<=2026-01-05") == [1]


def test_a_totals_row_is_known_by_the_rows_that_a_rule_leaves_out():
    source = "shop,y_true,y_pred\na,110,120\nb,205,190\nc,330,300\nd,415,400\nTotal,1060,1010\n"
    assert read(source, where=["shop!=a"]).fields["y_true"].tolist() == [205, 330, 415]
