"""The examples and the docs' commands, run as they stand."""

import json
import re
import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from prometheus_client.parser import text_string_to_metric_families

import regscore
from regscore.settings import Settings
from tests.examples.running import blocks, console_steps, printed_by, run, shell, text_of
from tests.serving import ROOT

PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@needs("curl")
def test_the_readmes_call_gives_its_reply(server):
    (call,) = (block for block in blocks("README.md", "sh") if block.startswith("curl"))
    printed = shell(call.replace("curl localhost:8000", f"curl --silent {server.url}"))
    assert json.loads(printed) == json.loads(blocks("README.md", "json")[0])


@pytest.mark.parametrize(
    "command",
    [
        "python examples/evaluate.py",
        pytest.param("node examples/evaluate.mjs", marks=needs("node")),
        pytest.param("java examples/Evaluate.java", marks=needs("java")),
        pytest.param("sh examples/evaluate.sh", marks=needs("curl")),
    ],
)
def test_each_caller_scores_boston(server, command):
    reply = json.loads(shell(f"{command} {server.url}"))
    assert reply["metrics"]["r2"] == pytest.approx(0.7836295385076281, rel=1e-13)


def test_the_monitor_prints_what_the_docs_show(tmp_path):
    done = run(f"python {ROOT / 'examples/late_labels.py'} .", tmp_path)
    ((command, printed),) = console_steps("docs/monitoring.md")
    assert done.returncode == 1
    assert done.stdout == shell(command, tmp_path)
    assert done.stdout.startswith(printed.removesuffix("…\n"))
    store = blocks("docs/monitoring.md", "sh")[1]
    stored = (tmp_path / "reference.json").read_text()
    shell(store, tmp_path)
    assert (tmp_path / "reference.json").read_text() == stored


def test_the_diagnosis_prints_what_the_docs_show(tmp_path):
    (tmp_path / "visits.csv").write_text(printed_by("doctor_visits.py"))
    ((command, printed),) = console_steps("docs/diagnosis.md")
    assert shell(command, tmp_path) == printed


def test_the_walk_through_prints_what_the_docs_show(tmp_path):
    (tmp_path / "diabetes.csv").write_text(printed_by("diabetes.py"))
    steps = console_steps("docs/choosing-a-model.md")
    assert len(steps) == 2
    for command, printed in steps:
        assert shell(command, tmp_path) == printed


def test_the_python_example_runs(capsys):
    exec("".join(blocks("docs/local-use.md", "python")), {})
    assert capsys.readouterr().out.startswith("missing_value y_pred 2 ")


def test_the_notebook_goes_from_a_frame_to_a_ranking_and_a_report():
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", as_version=4)
    cells = NotebookClient(notebook).execute().cells
    outputs = [cell.outputs[-1] for cell in cells if cell.get("outputs")]
    tables, ranking, report = (output["data"]["text/html"] for output in outputs)
    assert "Switch to &#39;linear" in tables
    assert ranking.index("linear") < ranking.index("neighbours") < ranking.index("tree")
    assert "Regression report" in report


def test_each_of_the_six_jobs_runs(tmp_path):
    rng = np.random.default_rng(0)
    sold = rng.normal(50, 10, 200)
    old, new = sold + rng.normal(0, [[3], [2]], (2, 200))
    rows = pd.DataFrame(
        {
            "actual": sold,
            "predicted": new,
            "shop": "a",
            "day": range(200),
            "model": ["champion", "canary"] * 100,
        }
    )
    rows["step"] = rows["day"] // 100
    pd.DataFrame({"sold": sold, "old": old, "new": new}).to_csv(tmp_path / "week.csv", index=False)
    tables = {"served": rows, "validation": rows, "history": rows[:150], "forecast": rows[150:]}
    for name, part in tables.items():
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    printed = shell(blocks("docs/jobs.md", "sh")[0], tmp_path)
    for answer in (
        "best baseline",
        "Switch to 'new'",
        "the MAE of 'canary'",
        "than its reference",
        "Its MASE is",
    ):
        assert answer in printed


def test_the_readmes_finding_is_that_of_boston_scaled_down(boston):
    reply = regscore.evaluate(boston["y_true"], np.multiply(boston["y_pred"], 0.8), diagnose=True)
    assert f"> {reply['diagnosis']['findings'][0]['message']}" in text_of("README.md")


def test_the_docs_list_each_setting_with_its_default():
    name_and_default = re.compile(r"^\| `REGSCORE_(\w+)` \| (\S+) \|", re.MULTILINE)
    listed = dict(name_and_default.findall(text_of("docs/deployment.md")))
    assert listed == {
        name.upper(): "none" if field.default in ((), "") else str(field.default).lower()
        for name, field in Settings.model_fields.items()
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    local_link = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")
    for target, anchor in local_link.findall(page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def samples_in(text):
    samples = []
    for family in text_string_to_metric_families(text):
        samples += family.samples
    return samples


def test_the_command_for_a_textfile_collector_labels_every_series(client, boston, tmp_path):
    as_prometheus = {"Accept": "text/plain;version=0.0.4"}
    reply = client.post("/evaluate", json=boston | {"gates": ["mae<1"]}, headers=as_prometheus)
    (tmp_path / "eta.prom").write_text(reply.text)
    (tmp_path / "textfiles").mkdir()
    shell(blocks("docs/outputs.md", "sh")[-1], tmp_path)

    before = samples_in(reply.text)
    after = samples_in((tmp_path / "textfiles/eta.prom").read_text())
    assert before
    assert after == [sample._replace(labels=sample.labels | {"check": "eta"}) for sample in before]
