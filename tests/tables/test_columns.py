import pytest

from regscore.core.messages import spell
from regscore.readers.reading import outline_table
from tests.tables.files import CLEAN, COLUMNS, FORMATS, job, keys_of, read, refusal, written


@pytest.mark.parametrize(
    ("header", "options", "used"),
    [
        (" Y_TRUE , Y Pred ,x", {}, ("Y_TRUE", "Y Pred")),
        ("Forecast,Observed,x", {}, ("Observed", "Forecast")),
        ("actual,y_true,y_pred", {}, ("y_true", "y_pred")),
        ("# y_true,y_pred,x", {}, ("# y_true", "y_pred")),
        ("a,A,b", {"y_true": "A", "y_pred": " B "}, ("A", "b")),
        ("actual,target,x", {"y_pred": "target"}, ("actual", "target")),
        (
            "re\u0301el,pre\u0301vu,x",
            {"y_true": "RÉEL", "y_pred": "prévu"},
            ("re\u0301el", "pre\u0301vu"),
        ),
        ("^a.*$,*,x", {"y_true": "^a.*$", "y_pred": "*"}, ("^a.*$", "*")),
    ],
)
@pytest.mark.parametrize("table_format", FORMATS)
def test_columns_are_found_by_name(header, options, used, table_format):
    columns = {name: [1.0 + position, 7.0] for position, name in enumerate(header.split(","))}
    table = read(written(columns, table_format), table_format, **options)
    y_true, y_pred = used
    assert table.column_names == {"y_true": [y_true], "y_pred": [y_pred]}


@pytest.mark.parametrize(
    ("header", "options", "code"),
    [
        ("a,b,c", {}, "column_not_found"),
        ("y_true,y_pred,", {"sample_weight": ""}, "column_not_found"),
        ("actual,target,y_pred", {}, "ambiguous_column"),
        ("y_true,y_pred,y_pred", {}, "ambiguous_column"),
        ("y_true,Pred,PRED", {"y_pred": "pred"}, "ambiguous_column"),
        ("a,b,c", {"y_true": "a", "y_pred": "A"}, "same_column"),
        ("y_true,b,c", {"models": ["b", "B"]}, "same_column"),
        ("a,b,c", {"y_true": "a", "models": ["a", "b"]}, "same_column"),
        ("y_true,b,c", {"y_pred": ["b", "c"]}, "shape_mismatch"),
        ("y_true,b,c", {"compares": True}, "too_few_models"),
        ("y_true,b,c", {"models": "b"}, "too_few_models"),
    ],
)
def test_a_doubtful_choice_is_refused(header, options, code):
    assert refusal(f"{header}\n1,2,3\n", **options).code == code


def test_a_missing_column_comes_with_the_ones_there_are():
    error = refusal("Report\n\n,truth,guess\n0,1,2\n1,3,4\n", y_true="truht")
    assert error.field == "y_true"
    assert error.available_columns == ["truth", "guess"]
    assert "Did you mean 'truth'?" in error.detail


def test_many_long_names_make_a_short_message():
    header = ",".join(f"{at}{'x' * 500}" for at in range(300))
    assert len(refusal(f"{header}\n", y_true="y" * 500).available_columns) == 300


def test_every_field_is_read():
    source = "a,b,p,q,w,g,c\n1,2,3,4,5,x,\n6,7,8,9,10,y,k\n"
    choice = {
        "y_true": ["b", "a"],
        "y_pred": ["q", "p"],
        "y_lower": ["p", "p"],
        "y_upper": ["q", "q"],
    }
    table = read(source, **choice, sample_weight="w", groups=["g", "a"], clusters="c")
    assert table.fields["y_true"].tolist() == [[2, 1], [7, 6]]
    assert table.fields["y_upper"].tolist() == [[4, 4], [9, 9]]
    assert table.fields["sample_weight"].tolist() == [5, 10]
    assert keys_of(table.fields["groups"]["a"]) == ["1", "6"]
    assert keys_of(table.fields["clusters"]) == ["", "k"]
    assert spell(table.places.cell("y_pred", 1, 1)) == "Column 'p', row 3"
    assert spell(table.places.cell("groups.g", 0, None)) == "Column 'g', row 2"


def test_models_keep_the_order_asked():
    table = read("actual,v1.0,b,forecast\n1,2,3,4\n", models=["B", "v1.0"])
    models = table.fields["models"]
    assert list(models) == ["b", "v1.0"]
    assert models["b"].tolist() == [3]
    assert models["v1.0"].tolist() == [2]
    assert "y_pred" not in table.fields
    assert spell(table.places.cell("models.v1.0", 0, None)) == "Column 'v1.0', row 2"


def outline(source, table_format="csv"):
    return outline_table(job(source, table_format))


@pytest.mark.parametrize("table_format", FORMATS)
def test_the_outline_lists_the_columns(table_format):
    sheets = {"sheets": ["data"]} if table_format == "xlsx" else {}
    expected = {"columns": list(COLUMNS), "y_true": "y_true", "y_pred": "y_pred", **sheets}
    assert outline(written(COLUMNS, table_format), table_format) == expected


@pytest.mark.parametrize("above", ["", "Check, week 12\n\n", "Rows,5\nBy,me\n\n", ",Sales,Sales\n"])
@pytest.mark.parametrize("units", ["", ",(kg),(kg)\n"])
def test_the_outline_finds_a_header_of_unusual_names(above, units):
    source = above + CLEAN.replace("y_true,y_pred\n", f"a,b\n{units}")
    assert outline(source.encode()) == {"columns": ["region", "a", "b"]}
