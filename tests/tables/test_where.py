"""`where` keeps the same rows in every format, before any number is checked."""

import datetime

import pytest

from tests.tables.files import FORMATS, note_codes, parquet, read, refusal, written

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


def rows_with(cells, table_format="csv"):
    numbers = list(range(1, len(cells) + 1))
    return written({"x": cells, "y_true": numbers, "y_pred": numbers}, table_format)


DAYS = ["2025-12-31", "2026-01-01", "2026-01-06", "2026-02-01"]


@pytest.mark.parametrize("table_format", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("cells", "rule", "kept"),
    [
        (["50", "unknown", "700", "-"], "x>100", [3]),
        (["50", "unknown", "700", "-"], "x<100", [1]),
        (["d_8", "d_9", "d_10"], "x>d_8", [2, 3]),
        (["v1.9", "v1.10", "v2.0"], "x<v1.10", [1]),
        (["test", "test"], "x!=train", [1, 2]),
        (["b", "B"], "x!=b", [2]),
        (DAYS, "x=2026-01", [2, 3]),
        (DAYS, "x>Jan 2026", [4]),
        (DAYS, "x<=2026-W01", [1, 2]),
        (DAYS, "x!=2026Q1", [1]),
        (DAYS, "x>=2026", [2, 3, 4]),
        (["31/12/2025", "15/01/2026"], "x<=2025", [1]),
    ],
)
def test_a_rule_is_read_as_its_writer_means_it(table_format, cells, rule, kept):
    table = read(rows_with(cells, table_format), table_format, where=[rule])
    assert table.fields["y_true"].tolist() == kept


@pytest.mark.parametrize(
    ("cells", "rule", "mended", "kept"),
    [
        (["950", "1,200", "12,000"], "x>1000", {"where": ["x>1000"], "decimal": "."}, [2, 3]),
        ([950, 1200], "x>1,000", {"where": ["x>1000"]}, [2]),
        ([950, 12000], "x>5k", {"where": ["x>5000"]}, [2]),
        ([1, 2, 3], "x>=2 and x<3", {"where": ["x>=2", "x<3"]}, [2]),
        ([1, 2, 3], "x!=1,2", {"where": ["x!=1", "x!=2"]}, [3]),
        (DAYS, "x>='2026-01-06'", {"where": ["x>=2026-01-06"]}, [3, 4]),
        (DAYS, "x<20260106", {"where": ["x<2026-01-06"]}, [1, 2]),
        (["train", "test"], "x!='train'", {"where": ["x!=train"]}, [2]),
        (["train", "test"], "x!=Train", {"where": ["x!=train"]}, [2]),
        ([True, False], "x!=1", {"where": ["x!=true"]}, [2]),
        ([None, 5], "x!=null", {"where": ["x!="]}, [2]),
    ],
)
def test_a_rule_that_would_keep_other_rows_is_refused(cells, rule, mended, kept):
    error = refusal(rows_with(cells), where=[rule])
    assert (error.code, error.field) == ("invalid_value", "where")
    assert read(rows_with(cells), **mended).fields["y_true"].tolist() == kept


def test_a_point_may_part_thousands_in_the_column_of_a_rule():
    source = "size;y_true;y_pred\n950;1,5;2,5\n1.200;3,5;4,5\n"
    assert note_codes(read(source, where=["size<1000"])) == ["possible_thousands"]
    assert read(source, where=["size<1000"], decimal=",").fields["y_true"].tolist() == [1.5]


def test_a_typed_time_meets_iso_8601():
    times = [datetime.datetime(2026, 1, 5, hour, tzinfo=datetime.UTC) for hour in (0, 9, 11)]
    source = parquet({"at": times, "y_true": [1, 2, 3], "y_pred": [1, 2, 3]})

    def kept_by(rule):
        return read(source, "parquet", where=[rule]).fields["y_true"].tolist()

    assert kept_by("at>=2026-01-05T09:00Z") == [2, 3]
    assert kept_by("at<=2026-01-05") == [1, 2, 3]


def test_a_totals_row_is_known_by_the_rows_that_a_rule_leaves_out():
    source = "shop,y_true,y_pred\na,110,120\nb,205,190\nc,330,300\nd,415,400\nTotal,1060,1010\n"
    assert read(source, where=["shop!=a"]).fields["y_true"].tolist() == [205, 330, 415]
