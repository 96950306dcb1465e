"""CSV: its separators, quotes, encodings and headers, and rows that are not data."""

import csv
import io
import random

import numpy as np
import pytest

from regscore.core.codes import ErrorCode
from regscore.readers.formats import text
from tests.tables.files import CLEAN, REGIONS, is_clean, job, keys_of, note_codes, read, refusal

HEADER, BODY = CLEAN.split("\n", 1)
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines())

ORDINARY = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "empty rows": "\n\n" + CLEAN.replace("\nsouth", "\n\n  \n,,\n,\nsouth") + "\n,,,,\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in the header": f"{HEADER},\n{BODY}",
    "trailing separator in the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "no-break spaces": CLEAN.replace(",", "\u00a0,"),
    "quotes": QUOTED,
    "spaces before quotes": QUOTED.replace(",", ", "),
    "titles": 'Actual, predicted\nRun,7\n5" pipes\n\n' + CLEAN,
    "title that fits": "Actual, predicted\n" + CLEAN,
    "comments above": "# made by run 7, seed 1\n" + CLEAN,
    "two-row header": ",Sales,Sales\n" + CLEAN,
    "sep line": "sep=|\n" + CLEAN.replace(",", "|"),
    "stray quotes": f"{HEADER},size\n" + BODY.replace("\n", ',5" pipe\n'),
    "quoted separators": f"{HEADER},note\n" + BODY.replace("\n", ',"a,b\n""c"""\n'),
    "start like zlib": "x^," + CLEAN.replace("\n", "\nx^,").removesuffix("x^,"),
}


@pytest.mark.parametrize("source", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_file_gives_the_clean_result(source):
    table = read(source, groups="region")
    assert is_clean(table)
    assert keys_of(table.fields["groups"]["region"]) == REGIONS
    assert table.notes == []


@pytest.mark.parametrize(
    ("source", "note"),
    [
        (CLEAN.replace("south,-15.5", f"\ufeff{HEADER}\nsouth,-15.5"), "repeated_header_skipped"),
        (CLEAN.replace("south,-15.5", "# checked, by, me\nsouth,-15.5"), "comment_skipped"),
        (CLEAN.replace("south,-15.5", "#checked\nsouth,-15.5"), "comment_skipped"),
        (CLEAN + "\nSource: the 2024 survey\n(5 rows)\n", "footer_skipped"),
    ],
)
def test_rows_that_are_not_data_are_left_out_with_a_note(source, note):
    table = read(source)
    assert is_clean(table)
    assert note_codes(table) == [note]


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("y_true,y_pred,note\n1,2,\n1,200.5,1180,\n3,4,\n", "Row 3 has 4 cells"),
        ("y_true,y_pred,a,b\n1,2,x,y\n1,200,5,x,y\n3,4,x\n", "Row 3 has 5 cells"),
        ("id,y_true,y_pred,x\n1,2,3,4\n5,6,7\n8,9,10,11\n", "Row 3 has 3 cells"),
        ('id,y_true,y_pred,x\n"a,b",2,3,\n"c,d",6,7\n"e",9,10,\n', "Row 3 has 3 cells"),
        ("y_true,y_pred\n1,5,2,5\n3,5,4,5\n", "decimal comma"),
        ("y_true,y_pred\n1,2,\n3,4,\n" + "5,6,\n" * 200 + "1,200,5\n", "Row 204 has 3 cells"),
        ("y_true,y_pred\n1,5,6\n2,7,8\n", "as R writes"),
        ("y_true,y_pred\n1,2\nsecond half\n3,4\n", "Row 3 has 1 cell"),
        ("y_true,y_pred\n1,2\n3,4\n5;6\n", "Row 4 has 1 cell"),
        ("y_true,y_pred\n1,2\n3,4\n5", "Row 4 has 1 cell"),
    ],
)
def test_a_row_with_other_than_the_headers_cells_is_refused(source, words):
    error = refusal(source)
    assert error.code == "ragged_row"
    assert words in error.detail


def test_a_shifted_row_that_a_spreadsheet_has_padded_is_noted():
    assert note_codes(read("y_true,y_pred,\n900,910,\n1,200.5,1180\n")) == ["possible_shifted_row"]


@pytest.mark.parametrize(
    "cell", ['"open', '"open"ed', '"open\n' + "1,2,x\n" * 50_000], ids=["end", "middle", "long"]
)
def test_a_broken_quote_is_refused_with_its_row(cell):
    error = refusal(f"y_true,y_pred,note\n1,2,x\n3,4,{cell}\n5,6,x\n")
    assert error.code == "broken_quote"
    assert error.detail.startswith("Row 3")


def test_a_broken_quote_does_not_swallow_rows_up_to_the_next_one():
    assert refusal('y_true,y_pred,note\n1,2,"open\n3,4,"b"\n5,6,""c"\n').code == "broken_quote"


def test_rows_between_two_stray_quotes_are_noted():
    table = read('y_true\ty_pred\tnote\n1\t2\t"Hello\n3\t4\tx\n5\t6\tbye"\n7\t8\tx\n', "tsv")
    assert (table.n_rows, note_codes(table)) == (2, ["possible_stray_quote"])


def test_data_above_the_header_is_not_taken_for_a_title():
    assert refusal(f"{BODY}{HEADER}\n{BODY}").code == "data_above_header"


def test_a_table_without_a_header():
    assert "header=false" in refusal(BODY).detail
    table = read("\n# run 7\n" + BODY, header=False, y_true="2", y_pred="3")
    assert is_clean(table)
    assert table.places.row_number(0) == 3
    assert "header=false" in refusal(CLEAN, header=False, y_true="2", y_pred="3").detail
    assert refusal("1,5;2,5\n", header=False, y_true="1", y_pred="3").code == "column_not_found"
    assert note_codes(read("1,2\n5,7\n", y_true="1", y_pred="2")) == ["numeric_header"]


def test_rows_are_numbered_as_in_a_spreadsheet():
    table = read('sep=,\nTitle\n\nnote,y_true,y_pred\n"two\nlines",1,2\n\nx,,\n')
    assert [table.places.row_number(index) for index in range(table.n_rows)] == [4, 6]
    assert np.isnan(table.fields["y_true"][1])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_another_encoding_takes_the_option(encoding):
    source = CLEAN.replace("north", "Zürich").encode(encoding)
    error = refusal(source)
    assert (ErrorCode(error.code).status, error.field) == (400, "encoding")
    table = read(source, encoding=encoding, groups="region")
    assert "Zürich" in table.fields["groups"]["region"].keys


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_block_may_end_inside_a_letter_or_a_line_end(encoding, line_end, monkeypatch):
    lines = "北京,é\n\n上海,1\n" * 3
    source = job(lines.replace("\n", line_end).encode(encoding), encoding=encoding)
    for block_bytes in range(1, 12):
        monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
        blocks = list(text.text_blocks(source))
        assert all(block.endswith(b"\n") for block in blocks)
        assert b"".join(blocks).decode() == lines


@pytest.mark.parametrize(
    "encoding", ["klingon", "", "zlib", "rot13", "punycode", "unicode_escape", "a\0", "\ud800"]
)
def test_an_unknown_encoding_is_refused(encoding):
    assert refusal(CLEAN, encoding=encoding).code == "unknown_encoding"


@pytest.mark.parametrize(
    ("option", "character"), [("|", "|"), ("tab", "\t"), ("\\t", "\t"), (" ", "   ")]
)
def test_the_separator_option(option, character):
    assert is_clean(read(CLEAN.replace(",", character), separator=option))


def test_a_separator_that_is_not_tried_is_named_as_the_cause():
    assert "set separator" in refusal(CLEAN.replace(",", "|")).detail


@pytest.mark.parametrize("separator", ["", ",,", '"', "\n", "§", "1", "."])
def test_an_impossible_separator_is_refused(separator):
    assert refusal(CLEAN, separator=separator).code == "invalid_separator"


@pytest.mark.parametrize("source", ["", "\n \n", "\ufeff", HEADER, HEADER + "\n\n,,\n"])
def test_a_table_with_no_data_is_refused(source):
    assert refusal(source).code == "empty_table"


@pytest.mark.parametrize("seed", range(25))
def test_where_blocks_are_cut_changes_nothing(seed, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(text, "BLOCK_BYTES", rng.randrange(40, 200))
    labels = ["a", "é", "b,c", 'd"e', "f\ng", "h\n\n,\ni", "NA", "", "#1"]
    rows = [(rng.choice(labels), rng.random(), rng.random(), rng.choice(labels)) for _ in range(40)]
    sink = io.StringIO()
    writer = csv.writer(sink, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows([("g", "y_true", "y_pred", "h"), *rows])

    table = read(sink.getvalue(), groups=["g", "h"])
    fields = table.fields
    g, h = map(keys_of, fields["groups"].values())
    assert list(zip(g, fields["y_true"], fields["y_pred"], h, strict=True)) == rows
    assert table.places.row_number(39) == 41


@pytest.mark.parametrize(
    ("rows", "options", "notes"),
    [
        ("1.234;1.300\n2.500;2.950", {}, ["possible_thousands"]),
        ("1.234\t1.300\n987\tNA", {}, ["possible_thousands"]),
        ("1.234;1.300\n987;950", {"decimal": "."}, []),
        ("1.234;1.300\n0.987;2.5", {}, []),
        ("1.234\t1\n2.500\t3", {}, []),
        ("1.234,1.300\n987,950", {}, []),
    ],
)
def test_points_that_may_part_thousands_are_a_doubt(rows, options, notes):
    separator = rows.removeprefix("1.234")[0]
    assert note_codes(read(f"y_true{separator}y_pred\n{rows}", **options)) == notes


@pytest.mark.parametrize("second", [",2024,2024\n", "year,2024,2024\nregion,,\n"])
def test_a_second_header_of_numbers_is_a_doubt(second):
    assert note_codes(read(f",y_true,y_pred\n{second}{BODY}")) == ["possible_second_header"]
    assert read(f",y_true,y_pred\n{BODY}").notes == []


def test_a_title_is_named_as_the_cause_where_there_is_no_header():
    error = refusal(f"Results\n{BODY}", header=False, y_true="2", y_pred="3")
    assert "remove any title" in error.detail
