"""What only a sheet's XML tells: formulas, merged cells, times and hidden sheets."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from regscore.readers.reading import outline_table
from tests.tables.files import COLUMNS, ROWS, is_clean, job, keys_of, read, refusal, xlsx
from tests.tables.workbooks import edited

FORMULAS = [["y_true", "y_pred"], [1, "=2*2"], [3, "=3*2"]]


def respelled(source, pattern, replacement):
    """The workbook, with a pattern replaced in its first sheet."""
    with zipfile.ZipFile(io.BytesIO(source)) as archive:
        sheet = archive.read("xl/worksheets/sheet1.xml")
    assert re.search(pattern, sheet)
    return edited(source, sheet, re.sub(pattern, replacement, sheet))


def prefixed(source):
    """With x: before each tag of the first sheet, as some libraries write them."""
    source = respelled(source, rb"<(/?)(?=\w)", rb"<\1x:")
    return edited(source, b"<x:worksheet xmlns=", b"<x:worksheet xmlns:x=")


def book_with(write, **options):
    """Two rows of data with no labels in column A, and then whatever `write(book, sheet)` adds."""
    sink = io.BytesIO()
    with xlsxwriter.Workbook(sink, options) as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([["g", "y_true", "y_pred"], [None, 1, 2], [None, 3, 5]]):
            sheet.write_row(row, 0, cells)
        write(book, sheet)
    return sink.getvalue()


def labels_in(source, column):
    return keys_of(read(source, "xlsx", groups=column).fields["groups"][column])


@pytest.mark.parametrize("stored", [b"<v>0</v>", b"<v></v>", b"<v />", b""])
def test_formulas_that_were_never_calculated_are_refused(stored):
    source = xlsx(corner=(2, 26), notes=[["x"]], data=FORMULAS)
    source = edited(source, b"</f><v>0</v>", b"</f>" + stored)
    error = refusal(source, "xlsx", sheet="data")
    assert (error.code, error.field) == ("uncalculated_formula", "y_pred")
    assert error.detail.startswith("Column 'y_pred', row 4 ")


def test_formulas_with_results_are_read():
    one_calculated = edited(xlsx(data=FORMULAS), b"3*2</f><v>0", b"3*2</f><v>6")
    assert read(one_calculated, "xlsx").fields["y_pred"].tolist() == [0, 6]
    among_values = edited(xlsx(data=[*FORMULAS, [5, 7]]), b' fullCalcOnLoad="1"', b"")
    assert read(among_values, "xlsx").fields["y_pred"].tolist() == [0, 0, 7]


def test_formulas_in_a_title_or_another_column_do_not_matter():
    title = ["Run", "=TODAY()"]
    rows = [[*row, "=1+1"] for row in ROWS]
    assert is_clean(read(xlsx(data=[title, *rows]), "xlsx"))


def test_a_sheet_may_be_linked_by_an_absolute_path():
    source = edited(xlsx(data=ROWS), b'Target="worksheets', b'Target="/xl/worksheets')
    assert is_clean(read(source, "xlsx"))


def test_a_merged_label_holds_for_all_its_rows():
    frame = pd.DataFrame(COLUMNS).set_index(["region", pd.RangeIndex(5)]).sort_index()
    sink = io.BytesIO()
    frame.to_excel(sink, engine="xlsxwriter", startrow=2, startcol=3)
    assert labels_in(sink.getvalue(), "region") == sorted(COLUMNS["region"])


def test_a_merged_number_is_not_repeated():
    sink = io.BytesIO()
    with xlsxwriter.Workbook(sink) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A2:A3", 5, book.add_format())
        sheet.write_column("B1", ["y_pred", 1, 2])
        sheet.write("A1", "y_true")
    table = read(sink.getvalue(), "xlsx", groups="y_true")
    np.testing.assert_array_equal(table.fields["y_true"], [5, np.nan])


@pytest.mark.parametrize(
    "respell",
    [
        prefixed,
        lambda source: edited(source, b' fullCalcOnLoad="1"', b""),
        lambda source: respelled(source, rb'<c r="(B[23])">', rb"<c s='0' r='\1'>\n"),
        lambda source: respelled(source, rb' r="\w+"', b""),
    ],
)
def test_uncalculated_formulas_are_found_however_the_markup_is_spelled(respell):
    assert refusal(respell(xlsx(data=FORMULAS)), "xlsx").code == "uncalculated_formula"


def test_uncalculated_formulas_are_found_in_the_later_columns_of_an_array():
    def write(_, sheet):
        sheet.write_array_formula("D2:E3", "{=B2:C3*2}")
        sheet.write_row("D1", ["one", "two"])

    assert refusal(book_with(write), "xlsx", y_pred="two").code == "uncalculated_formula"


def test_merged_labels_are_found_under_a_prefix():
    def write(book, sheet):
        sheet.merge_range("A2:A3", "north", book.add_format())

    assert labels_in(prefixed(book_with(write)), "g") == ["north", "north"]


@pytest.mark.parametrize(
    ("shown_as", "is_1904", "labels"),
    [
        ("[h]:mm", False, ["12:00:00", "1686:00:00"]),
        (46, True, ["12:00:00", "1686:00:00"]),  # the built-in [h]:mm:ss
        ("yyyy-mm-dd hh:mm", True, ["1904-01-01 12:00:00", "1904-03-11 06:00:00"]),
    ],
)
def test_times_and_durations_are_no_dates(shown_as, is_1904, labels):
    def write(book, sheet):
        sheet.write_column("A2", [0.5, 70.25], book.add_format({"num_format": shown_as}))

    assert labels_in(book_with(write, date_1904=is_1904), "g") == labels


def test_a_new_kind_of_error_matters_only_in_a_chosen_column():
    source = xlsx(data=[["y_true", "y_pred", "other"], [1, 2, "#REF!"]])
    source = edited(source, b"#REF!", b"#SPILL!")
    assert read(source, "xlsx").fields["y_pred"].tolist() == [2]
    assert "'#SPILL!'" in refusal(source, "xlsx", y_pred="other").detail


def test_the_first_visible_sheet_is_read():
    source = xlsx(old=[["y_true", "y_pred"], [1, 1]], new=ROWS)
    source = edited(source, b'name="old"', b'name="old" state="hidden"')
    assert is_clean(read(source, "xlsx"))
    assert outline_table(job(source, "xlsx"))["sheets"] == ["new", "old"]


@pytest.mark.parametrize("cover", [[], [["Read me"], ["Version", 3]]])
def test_the_outline_names_the_sheet_with_the_table(cover):
    source = xlsx(cover=cover, data=ROWS)
    outline = outline_table(job(source, "xlsx"))
    assert (outline["sheets"], outline["sheet_with_table"]) == (["cover", "data"], "data")
    assert "sheet_with_table" not in outline_table(job(source, "xlsx", sheet="data"))
