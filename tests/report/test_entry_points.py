"""The report over HTTP and from the command line."""

import csv

import pytest

from tests.commands import run_script
from tests.report.pages import Page, noisy, numbers
from tests.serving import ROOT

TABLE = (
    "Sales of May\n\nactual,forecast,cost,cost_hat\n10,11,1,1\n20,,2,2\n\n30,37,3,9\n40,38,4,4\n"
)


def with_interval(scores, metric):
    return pytest.approx(
        [scores["metrics"][metric], *scores["intervals"][metric].values()], rel=1e-3
    )


def test_the_numbers_are_those_of_evaluate(client, boston):
    request = {
        **boston,
        "groups": ["a", "b"] * 76,
        "confidence": 0.9,
        "metrics": ["mae", "mse", "rmse", "r2", "mape"],
    }
    reply = client.post("/evaluate", json=request).json()
    response = client.post("/report", json=request)
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    page = Page(response.text)
    for text, metric in zip(page.cards.values(), request["metrics"], strict=True):
        assert numbers(text) == with_interval(reply, metric)
    rows = {row["Group"]: row for row in page["groups"].rows}
    for group in reply["groups"]:
        assert numbers(rows[group["key"]]["RMSE"]) == with_interval(group, "rmse")
        assert rows[group["key"]]["Rows"] == "76"
    assert "90% confidence intervals" in page.root.text


def test_the_differences_are_those_of_compare(client):
    models = {"old": noisy(80)["y_pred"].tolist(), "new": noisy(80, noise=0.8)["y_pred"].tolist()}
    request = {"y_true": noisy(80)["y_true"].tolist(), "models": models, "baseline": "old"}
    rows = Page(client.post("/report", json=request).text)["comparison"].rows
    comparisons = client.post("/compare", json=request).json()["comparisons"]
    for row, entry in zip(rows, comparisons, strict=True):
        expected = [entry["difference"], entry["low"], entry["high"]]
        assert numbers(row["Difference"]) == pytest.approx(expected, rel=1e-3)
        assert row["Verdict"] == entry["verdict"]


def test_a_table_gives_its_row_numbers_and_column_names(client):
    choices = {"y_true": ["actual", "cost"], "y_pred": ["forecast", "cost_hat"], "missing": "drop"}
    page = Page(client.post("/report", params=choices, files={"file": ("may.csv", TABLE)}).text)
    assert page["outputs"].column("Output") == ["cost output 1", "actual output 0"]
    assert page["worst-rows"].column("Row") == ["7", "7", "8", "4"]
    assert "y_pred: forecast and cost_hat" in page["summary"].text


def test_the_command_writes_the_same_bytes_and_is_quiet_with_no_writable_home(
    client, tmp_path, monkeypatch
):
    (tmp_path / "home").touch()  # nothing can be made under a plain file, even by root
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in ("MPLCONFIGDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    example = ROOT / "examples/boston.json"
    output = tmp_path / "report.html"
    done = run_script("report", example, "--output", output)
    assert (done.returncode, done.stderr) == (0, f"Wrote {output}\n")
    form = {"file": (example.name, example.read_bytes())}
    assert output.read_bytes() == client.post("/report", files=form).content
    assert '<p id="files" class="facts">\n<span><bdi>boston.json</bdi>' in output.read_text()


def test_the_upload_pages_sample_is_the_boston_example(client, boston):
    rows = list(csv.DictReader(client.get("/pages/boston.csv").text.splitlines()))
    assert [float(row["actual"]) for row in rows] == boston["y_true"]
    assert [float(row["predicted"]) for row in rows] == boston["y_pred"]
