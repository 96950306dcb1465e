"""A unit that a column shares is passed over, and units that differ are always refused."""

import pytest

from regscore.core.errors import InputError
from regscore.pipeline.files import Files
from regscore.pipeline.operations import EVALUATE
from regscore.readers.formats import text
from regscore.schemas.limits import NO_LIMITS
from tests.tables.files import note_codes, read, refusal


def table(*rows):
    return "y_true;y_pred\n" + "".join(f"{row}\n" for row in rows)


def evaluated(folder, *texts, **parameters):
    paths = [folder / f"{number}.csv" for number in range(len(texts))]
    for path, content in zip(paths, texts, strict=True):
        path.write_text(content, encoding="utf-8")
    files = Files(paths, {name: [value] for name, value in parameters.items()})
    return EVALUATE.run(files, NO_LIMITS).reply()


@pytest.mark.parametrize(
    ("cells", "mark", "numbers"),
    [
        (
            ["$1,200.50", "($5.00)", "$ (5)", "-$5", "$-5", "$5-"],
            None,
            [1200.5, -5, -5, -5, -5, -5],
        ),
        (["12,50 €", "1.200,50\u00a0€", "(3 €)", "-3€"], ",", [12.5, 1200.5, -3, -3]),
        (["Rp 13.00", "Rp14"], None, [13, 14]),
        (["12.5%", "(2%)", "(2)%", "1e1 %"], None, [12.5, -2, -2, 10]),
        (["KES 7.50"], None, [7.5]),
        (["-3.5 °C"], None, [-3.5]),
    ],
)
def test_a_shared_unit_is_passed_over(cells, mark, numbers):
    found = read(table(*(f"{cell};{cell}" for cell in cells)), decimal=mark, totals="keep")
    assert found.fields["y_pred"].tolist() == numbers
    assert note_codes(found) == ["unit_ignored"]


@pytest.mark.parametrize(
    ("rows", "code", "words"),
    [
        (["$1;$2", "$1;€2"], "not_a_number", "'€'"),
        (["$1;$2", "$1;$2k"], "not_a_number", "'$ k'"),
        (["$1;$2", "$1;(-$2)"], "not_a_number", "Correct"),
        (["$1,200;$2"], "not_a_number", "decimal=."),
        (["$1;€2"], "mixed_units", "'€'"),
        (["1;2%"], "mixed_units", "'%'"),
        (["1200;1.2k"], "mixed_units", "'k'"),
    ],
)
def test_what_could_be_wrong_is_refused(rows, code, words):
    error = refusal(table(*rows))
    assert error.code == code
    assert words in error.detail


def test_a_point_in_money_may_part_thousands():
    assert "possible_thousands" in note_codes(read("y_true,y_pred\nRp 13.000,Rp 950\n"))


def test_rows_that_are_left_out_may_have_other_units():
    source = "c,y_true,y_pred\neu,€1,€2\neu,€1,€2\nus,$30,4\nus,$100,6\n"
    assert read(source, where=["c=us"]).fields["y_true"].tolist() == [30, 100]
    assert read(source, where=["c=us", "y_true>$50"]).fields["y_true"].tolist() == [100]


@pytest.mark.parametrize("metrics", ["mae", "median_absolute_error"], ids=["streamed", "stacked"])
def test_units_agree_across_files_and_batches(tmp_path, monkeypatch, metrics):
    monkeypatch.setenv("REGSCORE_MAX_BODY_BYTES", "1")
    monkeypatch.setattr(text, "BLOCK_BYTES", 32)
    dollars = table(*["$1;$3"] * 30)
    assert list(evaluated(tmp_path, dollars, dollars, metrics=metrics)["metrics"].values()) == [2]
    with pytest.raises(InputError, match=r"1\.csv: Column 'y_true' has the unit '€'"):
        evaluated(tmp_path, dollars, table("€1;€3"), metrics=metrics)
    # The first row is long enough to be a batch of its own.
    dollars_then_bare = table("$100000;$3000000", "100000000;30000000", "1;3")
    with pytest.raises(InputError, match="no unit in some rows"):
        evaluated(tmp_path, dollars_then_bare, dollars, metrics=metrics)


def test_units_agree_across_a_join(client):
    files = {"file": ("a.csv", b"id,y_pred\n1,5%\n"), "truth": ("b.csv", b"id,y_true\n1,0.05\n")}
    assert client.post("/evaluate", files=files).json()["code"] == "mixed_units"


@pytest.mark.parametrize("asked", [{"by": "price:q2"}, {"by": "price:q2", "features": "price"}])
def test_a_column_with_a_unit_can_be_cut(tmp_path, asked):
    source = "y_true,y_pred,price\n" + "".join(f"{n},{n + n % 3},${n}.50\n" for n in range(20))
    with_unit = evaluated(tmp_path, source, **asked)
    bare = evaluated(tmp_path, source.replace("$", ""), **asked)
    assert with_unit["groups"] == bare["groups"]


def test_a_streamed_batch_of_crossed_bounds_proves_no_swap(tmp_path, monkeypatch):
    monkeypatch.setenv("REGSCORE_MAX_BODY_BYTES", "1")
    header = "y_true,y_pred,lo,hi\n"
    crossed = header + "1,1,2,0\n"
    sound = header + "1,1,0,2\n" * 3
    asked = {"y_lower": "lo", "y_upper": "hi", "metrics": "coverage"}
    reply = evaluated(tmp_path, crossed, sound, **asked)
    assert reply["metrics"] == {"coverage": 0.75}
    (note,) = reply["notes"]
    assert note["message"].startswith("In 1 of 4 rows,")
    with pytest.raises(InputError, match=r"In 4 of 7 rows.*swapped"):
        evaluated(tmp_path, *[crossed] * 4, sound, **asked)
