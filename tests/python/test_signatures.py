"""What `help`, an editor and a type checker see, and the ways to give a frame."""

import inspect
import os
import subprocess
import sys
from itertools import chain

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import regscore
from regscore.pipeline.operations import OPERATIONS
from regscore.schemas.options import DEFAULT_OPTIONS
from regscore.schemas.requests import ALL_FIELDS, fields_of
from regscore.schemas.sections import SECTIONS
from regscore.schemas.table_options import TableOptions

ON_FRAMES = {
    "y_true_or_data",
    "data",
    "where",
    "truth_where",
    "truth_id",
    "quantile_level",
    "sample_id",
    "tensor",
}
SOLD = np.arange(40.0)
SALES = pd.DataFrame(
    {"sold": SOLD, "old": SOLD + 3 + SOLD % 3, "forecast": SOLD + SOLD % 2, "shop": ["a", "b"] * 20}
)


@pytest.mark.parametrize("name", OPERATIONS)
def test_the_keywords_are_the_fields_with_their_defaults_and_meanings(name):
    function = getattr(regscore, name)
    fields = fields_of(*OPERATIONS[name].routes)
    keywords = inspect.signature(function).parameters
    assert keywords.keys() - fields.keys() == (set() if name == "merge" else ON_FRAMES)
    for field in fields.keys() - {"summaries"}:
        assert keywords[field].default == getattr(DEFAULT_OPTIONS, field, None)
        assert keywords[field].annotation is not inspect.Parameter.empty
        assert f"{field}: {fields[field].description}" in function.__doc__


def test_each_field_belongs_to_one_job():
    names = {*ALL_FIELDS, *TableOptions.model_fields} - {"summaries"}
    assert sorted(chain(*SECTIONS.values())) == sorted(names)


CALLER = """\
import numpy as np, polars as pl, regscore
frame = pl.DataFrame()
regscore.evaluate([1, None], np.ones(2), metrics='mae', missing='drop')['metrics']
regscore.evaluate([1, 2], [1, 2], groups={'a': ['x', 'y']})
regscore.compare(frame, y_true='sold', models=['old', 'new'])['recommendation']['action']
regscore.merge([regscore.summarize(data=frame)], gates=['mae<1'])
regscore.evaluate([1], [2], confidnce=0.9)
"""
# Other libraries are in no signature, and mypy would spend most of its time on them.
MYPY_INI = """\
[mypy]
follow_imports = skip
[mypy-regscore.*,numpy.*,polars.*]
follow_imports = silent
"""


def test_mypy_rejects_a_misspelt_keyword_and_nothing_else(tmp_path):
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "mypy.ini").write_text(MYPY_INI)
    command = [sys.executable, "-m", "mypy", "--cache-dir", os.devnull, "caller.py"]
    checked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (error,) = (line for line in checked.stdout.splitlines() if ": error:" in line)
    assert error.startswith('caller.py:7: error: Unexpected keyword argument "confidnce"')


def test_at_run_time_it_is_still_refused_as_over_http():
    with pytest.raises(regscore.InputError, match="Did you mean 'confidence'"):
        regscore.evaluate([1], [2], confidnce=0.9)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_may_come_first_or_hold_the_models(make):
    frame = make(SALES.to_dict("list"))
    assert regscore.evaluate(frame, y_true="sold") == regscore.evaluate(data=frame, y_true="sold")
    of_old = regscore.evaluate(frame, "old", y_true="sold")
    assert of_old["metrics"] == regscore.evaluate(SOLD, SALES.old)["metrics"]

    expected = regscore.compare(SOLD, {"old": SALES.old, "forecast": SALES.forecast})
    by_names = regscore.compare(frame, ["old", "forecast"], y_true="sold")
    assert by_names["ranking"] == expected["ranking"]
    models = make(SALES[["old", "forecast"]].to_dict("list"))
    assert regscore.compare(SOLD, models) == expected
    assert "Switch to" in regscore.report(SOLD, models)


def test_two_frames_are_still_several_outputs():
    reply = regscore.evaluate(SALES[["sold", "old"]], SALES[["forecast", "old"]] + 1)
    assert len(reply["outputs"]) == 2
    with pytest.raises(regscore.InputError, match="twice"):
        regscore.evaluate(SOLD, SOLD, y_true=SOLD)


def test_a_reply_is_shown_as_tables_in_which_labels_stay_text():
    reply = regscore.compare(SOLD, {"<b>old": SALES.old, "new": SALES.forecast}, diagnose=True)
    shown = regscore.show(reply)
    assert str(shown).startswith(reply["recommendation"]["message"])
    assert "<table>" in shown._repr_html_()
    assert "&lt;b&gt;old" in shown._repr_html_()
    with pytest.raises(regscore.InputError, match="once it is merged"):
        regscore.show(regscore.summarize(SOLD, SOLD))


def test_each_part_of_a_comparison_makes_a_frame():
    reply = regscore.compare(
        SALES, ["old", "forecast"], y_true="sold", groups="shop", gates="mae<2", metrics="mae"
    )
    differences = pd.DataFrame(regscore.to_rows(reply, "comparisons"))
    assert list(differences.key[1:]) == ["a", "b"]
    assert differences.relative_low[0] == reply["comparisons"][0]["relative"]["low"]
    assert regscore.to_rows(reply, "ranking") == reply["ranking"]
    gates = regscore.to_rows(reply, "gates")
    assert [row["model"] for row in gates] == ["old", "forecast"]
    assert [row["passed"] for row in gates] == [False, True]


def test_each_part_of_an_evaluation_makes_a_frame():
    rng = np.random.default_rng(0)
    size = rng.random(2000)
    miss = rng.normal(0, np.where(size > 0.8, 5, 1))
    data = {"y_true": np.zeros(2000), "y_pred": miss, "metrics": "mae"}
    reference = regscore.summarize(**data, confidence=0.9)
    reply = regscore.evaluate(**data, features={"size": size}, segments=1, reference=reference)

    (segment,) = regscore.to_rows(reply, "segments")
    assert segment["mae"] > 3 * segment["rest_mae"]
    (change,) = regscore.to_rows(reply, "changes")
    assert change["by"] is None
    assert change["difference"] == 0
    assert regscore.to_rows(reply, "ranking") == []
    with pytest.raises(regscore.InputError, match="must be one of"):
        regscore.to_rows(reply, "notes")


def test_the_catalog_is_that_of_the_route(client):
    assert regscore.catalog() == client.get("/catalog").json()
