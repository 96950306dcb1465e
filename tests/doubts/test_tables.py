"""Strong and weak signs in tables, older workbooks, and the command that a refusal offers."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest

from regscore.readers.formats import text
from tests.commands import run_cli
from tests.tables.files import CLEAN, ROWS, is_clean, keys_of, note_codes, read, refusal, xlsx

SAMPLES = Path(__file__).parent / "samples"
HEADER = "shop,y_true,y_pred\n"
SHOPS = [f"s{at},{40.5 + at},{43.25 + at}\n" for at in range(20)]


def with_row(row, at):
    return HEADER + "".join([*SHOPS[:at], row + "\n", *SHOPS[at:]])


@pytest.mark.parametrize(
    ("row", "at", "is_doubt"),
    [
        ("Total,900.5,950", 20, True),
        ("Mean,55.5,51", 20, True),
        ("Total,900.5,950", 0, True),
        ("North Total,420.5,410", 10, True),
        ("Samtals,1100.5,1150", 20, True),
        ("Total,45.5,47", 10, False),
        ("average,45.5,47", 10, False),
        ("flagship,300.5,310", 20, False),
    ],
)
@pytest.mark.parametrize("block_bytes", [100, 2**20])
def test_a_row_that_does_not_add_up(monkeypatch, block_bytes, row, at, is_doubt):
    monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
    table = read(with_row(row, at))
    assert table.n_rows == 21
    assert note_codes(table) == ["possible_totals_row"] * is_doubt
    assert read(with_row(row, at), where=[f"shop!={row.partition(',')[0]}"]).notes == []


def test_a_pivot_table_has_its_subtotals_above_their_rows():
    north = f"North,{40.5 + 41.5 + 42.5},{43.25 + 44.25 + 45.25}"
    assert note_codes(read(with_row(north, 0))) == ["possible_totals_row"]
    assert read(with_row("North,124.5,120", 0)).notes == []


@pytest.mark.parametrize("name", ["Actuals", "Actual sales"])
def test_beside_actual_values_a_target_may_be_a_goal(name):
    source = f"{name},Target,Forecast\n11,20,10\n15,20,12\n"
    assert refusal(source).code == "ambiguous_column"
    assert read(source, y_true=name).fields["y_true"].tolist() == [11, 15]


def test_a_rating_called_average_is_data_though_it_equals_the_mean():
    table = read(HEADER + "good,4,4\npoor,2,2\naverage,3,3\ngood,5,4\n")
    assert (table.n_rows, table.notes) == (4, [])


@pytest.mark.parametrize(("late", "is_doubt"), [(["1.234"], True), (["1.234", "0.5"], False)])
def test_a_point_that_first_comes_far_down_a_column(late, is_doubt):
    cells = [*map(str, range(500, 700)), *late]
    source = "y_true;y_pred\n" + "".join(f"{cell};600\n" for cell in cells)
    assert note_codes(read(source)) == ["possible_thousands"] * is_doubt


def test_a_full_column_with_no_name_is_no_shifted_row():
    assert read("y_true,y_pred,\n1.5,2.25,0.75\n3,4.5,1.5\n").notes == []


@pytest.mark.parametrize(
    ("name", "values", "options", "is_doubt"),
    [
        ("alpha", [0.1, 0.5, 0.9], {}, True),
        ("alpha", [0.1, 1, 10], {}, False),
        ("rep", [1, 2, 3], {}, False),
        ("member", [1, 2, 3], {}, True),
        ("member", [1, 2, 3], {"groups": "member"}, False),
    ],
)
def test_the_same_cases_under_each_value_of_a_column(name, values, options, is_doubt):
    truths = np.random.default_rng(0).normal(size=10)
    rows = "".join(f"{value},{y},{y + 1}\n" for value in values for y in truths)
    table = read(f"{name},y_true,y_pred\n{rows}", **options)
    assert note_codes(table) == ["possible_long_format"] * is_doubt


def test_a_sheet_that_has_only_the_header_is_no_rival():
    assert read(xlsx(data=ROWS, template=ROWS[:1]), "xlsx").notes == []


def ods(**sheets):
    """Each sheet is a list of rows. One whose name starts with _ is hidden."""

    def cell(value):
        if value is None:
            return "<table:table-cell/>"
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string" office:string-value="{value}"/>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    tables = ""
    for name, rows in sheets.items():
        style = "hidden" if name.startswith("_") else "shown"
        tables += f'<table:table table:name="{name}" table:style-name="{style}">'
        for row in rows:
            tables += f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        tables += "</table:table>"
    unseen = '<style:table-properties table:display="false"/>'
    styles = f'<style:style style:name="hidden">{unseen}</style:style>'
    with zipfile.ZipFile(sink := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:body>{styles}{tables}</office:body>")
    return sink.getvalue()


def test_an_ods_workbook_meets_the_rules_for_any_sheet():
    assert is_clean(read(ods(data=[["Results"], *ROWS, ["Total", 4256, 4303.5]]), "ods"))
    assert note_codes(read(ods(train=ROWS, test=ROWS), "ods")) == ["other_sheet"]
    beside_a_hidden_one = read(ods(_old=ROWS[:3], data=ROWS), "ods")
    assert is_clean(beside_a_hidden_one)
    assert beside_a_hidden_one.notes == []


def test_labels_that_may_be_merged_are_refused_where_that_cannot_be_seen():
    def with_labels(*labels):
        return ods(data=[ROWS[0], *([each, 1.5, 2] for each in labels)])

    error = refusal(with_labels("north", None, None, "south", None), "ods", groups="region")
    assert "row 3 is empty" in error.detail
    table = read(with_labels("a", "a", None, "b"), "ods", groups="region")
    assert keys_of(table.fields["groups"]["region"]) == ["a", "a", "", "b"]


@pytest.mark.parametrize(
    "content", [CLEAN, CLEAN.replace(",", "\t"), xlsx(data=ROWS), ods(data=ROWS)], ids=range(4)
)
def test_a_file_that_is_named_xls_is_read_as_what_it_is(content):
    assert is_clean(read(content, "xls"))


def test_or_is_told_what_it_is():
    assert "HTML" in refusal("<table><tr><td>1,5</td></tr></table>", "xls").detail
    assert "holds text" in refusal(CLEAN, "xlsx").detail


@pytest.mark.parametrize("name", ["old-excel.xls", "libreoffice.ods", "download.xls"])
def test_older_workbooks_are_read_at_the_prompt_also_among_others(tmp_path, name):
    copy = tmp_path / name
    copy.write_bytes((SAMPLES / name).read_bytes())
    assert "3.09" in run_cli("evaluate", copy).stdout
    assert "3.09" in run_cli("evaluate", copy, SAMPLES / name).stdout


@pytest.mark.parametrize("name", ["old-excel.xls", "libreoffice.ods"])
def test_one_that_is_cut_off_is_refused(name):
    content = (SAMPLES / name).read_bytes()
    assert refusal(content[: len(content) // 2], name[-3:]).code == "damaged_file"


@pytest.mark.parametrize(
    ("header", "offered"),
    [
        ("YR,MOD_RUN,OBS_RUN", "--y-true OBS_RUN --y-pred MOD_RUN"),
        ("day,Qsim,Qobs", "--y-true Qobs --y-pred Qsim"),
        ("n_obs,yHat,measured", "--y-true measured --y-pred yHat"),
        ("a,b,c", ""),
        ("jobs,price,estimate", ""),
        ("actual,plan_a,plan_b", ""),
    ],
)
def test_a_command_is_offered_only_where_the_names_say_which_is_which(tmp_path, header, offered):
    path = tmp_path / "t.csv"
    path.write_text(f"{header}\n1990,2.5,3.5\n1991,4.5,4\n")
    said = run_cli("evaluate", path).stderr
    assert said.partition(f"try: regscore evaluate {path} ")[2].strip() == offered
    assert all(f"'{name}'" in said for name in header.split(","))
