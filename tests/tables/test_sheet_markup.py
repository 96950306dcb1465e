import io
import zipfile

import pandas as pd
import pytest
import xlsxwriter

from tests.tables.files import COLUMNS, ROWS, is_clean, keys_of, read, refusal, xlsx

FORMULAS = [["y_true", "y_pred"], [1, "=2*2"], [3, "=3*2"]]


def edited(source, old, new):
    with zipfile.ZipFile(io.BytesIO(source)) as before, zipfile.ZipFile(sink := io.BytesIO(), "w") as after:
        assert any(old in before.read(name) for name in before.namelist())
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(old, new))
    return sink.getvalue()


@pytest.mark.parametrize("stored", [b"<v>0</v>", b"<v></v>", b"<v />", b""])
def test_formulas_that_were_never_calculated_are_refused(stored):
    source = edited(xlsx((2, 26), notes=[["x"]], data=FORMULAS), b"</f><v>0</v>", b"</f>" + stored)
    error = refusal(source, "xlsx", sheet="data")
    assert (error.code, error.field) == ("uncalculated_formula", "y_pred")
    assert error.detail.startswith("Column 'y_pred', row 4 ")


def test_formulas_with_results_are_read():
    source = xlsx(data=FORMULAS)
    assert read(edited(source, b"3*2</f><v>0", b"3*2</f><v>6"), "xlsx").fields["y_pred"].tolist() == [0, 6]
    saved_by_a_spreadsheet = edited(source, b' fullCalcOnLoad="1"', b"")
    assert read(saved_by_a_spreadsheet, "xlsx").fields["y_pred"].tolist() == [0, 0]


def test_formulas_in_a_title_or_another_column_do_not_matter():
    assert is_clean(read(xlsx(data=[["Run", "=TODAY()"], *([*row, "=1+1"] for row in ROWS)]), "xlsx"))


def test_a_sheet_may_be_linked_by_an_absolute_path():
    assert is_clean(read(edited(xlsx(data=ROWS), b'Target="worksheets', b'Target="/xl/worksheets'), "xlsx"))


def test_a_merged_label_holds_for_all_its_rows():
    frame = pd.DataFrame(COLUMNS).set_index(["region", pd.RangeIndex(5)]).sort_index()
    frame.to_excel(sink := io.BytesIO(), engine="xlsxwriter", startrow=2, startcol=3)
    assert keys_of(read(sink.getvalue(), "xlsx", groups="region").fields["groups"]["region"]) == sorted(
        COLUMNS["region"]
    )


def test_a_merged_number_is_not_repeated():
    with xlsxwriter.Workbook(sink := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A2:A3", 5, book.add_format())
        sheet.write_column("B1", ["y_pred", 1, 2])
        sheet.write("A1", "y_true")
    assert str(read(sink.getvalue(), "xlsx", groups="y_true").fields["y_true"].tolist()) == "[5.0, nan]"
