"""The docs' commands and the examples, run as they stand."""

import doctest
import json
import re
import runpy
import shutil

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient
from prometheus_client.parser import text_string_to_metric_families

import regscore
from regscore.schemas.sections import SECTIONS
from regscore.settings import Settings
from tests.examples.pages import PAGES, run_page
from tests.examples.running import blocks, command_with, console_steps, shell, text_of
from tests.generated import where_refused
from tests.programs import require
from tests.serving import ROOT

# How a line of an `sh` block may start. Any other command belongs in a `console` block.
INSTALLS_OR_DEPLOYS = ("make ", "docker ", "kubectl ", "python3.11 -m venv ", "/tmp/mlserver/")
RUN_BY_THE_TESTS_OF_CLIENTS = ("openapi-generator-cli ", "npx ")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


@pytest.mark.parametrize("page", [page for page in PAGES if console_steps(page)])
def test_each_command_prints_what_its_page_shows(page, tmp_path, server):
    require("curl")
    for outcome in run_page(page, tmp_path, server.url):
        command = f"$ {outcome.step.command}\n{outcome.printed}"
        assert not outcome.failed_unseen, command
        assert outcome.is_as_shown, f"{command}\nRun `python -m tests.examples.pages {page}`."


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "pycon")])
def test_each_line_of_python_gives_what_its_page_shows(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    session = "\n".join(blocks(page, "pycon"))
    lines = doctest.DocTestParser().get_doctest(session, {}, page, page, lineno=0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS, verbose=False).run(lines)
    assert results.attempted
    assert not results.failed


@pytest.mark.parametrize("page", PAGES)
def test_no_command_stands_in_a_block_that_is_not_run(page):
    for line in "".join(blocks(page, "sh")).splitlines():
        assert line.startswith(INSTALLS_OR_DEPLOYS + RUN_BY_THE_TESTS_OF_CLIENTS)


@pytest.mark.parametrize(
    "script",
    ["diabetes.py", "doctor_visits.py", "sales.py", "monitor/simulate.py", "rollout/served.py"],
)
def test_each_script_writes_the_data_that_stands_beside_it(script, tmp_path, monkeypatch):
    path = ROOT / "examples" / script
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(path))
    written = list(tmp_path.rglob("*.*"))
    assert written
    for file in written:
        stored = path.parent / file.relative_to(tmp_path)
        if file.suffix == ".ndjson":
            assert file.read_text() == stored.read_text()
        else:
            pd.testing.assert_frame_equal(pd.read_csv(file), pd.read_csv(stored), atol=0.002)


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


def test_the_notebook_goes_from_a_frame_to_a_ranking_and_a_report():
    notebook = nbformat.read(ROOT / "examples/notebook.ipynb", as_version=4)
    cells = NotebookClient(notebook).execute().cells
    outputs = [cell.outputs[-1] for cell in cells if cell.get("outputs")]
    tables, ranking, report = (output["data"]["text/html"] for output in outputs)
    assert "Switch to &#39;linear" in tables
    assert ranking.index("linear") < ranking.index("neighbours") < ranking.index("tree")
    assert "Regression report" in report


def refuses_the_name(call):
    try:
        call()
    except regscore.InputError as error:
        return error.code in ("unknown_field", "inapplicable_option")
    return False


@pytest.mark.parametrize("name", [name for names in SECTIONS.values() for name in names])
def test_the_table_of_options_says_what_json_and_python_refuse(name, client):
    refused = where_refused(name)
    route = "compare" if "evaluate" in refused else "evaluate"
    problem = client.post(f"/{route}", json={name: "x"}).json()
    assert (problem["code"] == "unknown_field") == ("JSON" in refused)
    assert ("how to read a table" in problem["detail"]) == ("JSON" in refused)

    frame = pd.DataFrame({"actual": [1.0], "predicted": [2.0]})
    function = getattr(regscore, route)
    assert refuses_the_name(lambda: function(data=frame, **{name: "x"})) == ("Python" in refused)


def test_the_docs_list_each_setting_with_its_default():
    name_and_default = re.compile(r"^\| `REGSCORE_(\w+)` \| (\S+) \|", re.MULTILINE)
    listed = dict(name_and_default.findall(text_of("docs/deployment.md")))
    assert listed == {
        name.upper(): "none" if field.default in ((), "") else str(field.default).lower()
        for name, field in Settings.model_fields.items()
    }


def anchors_of(file):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    local_link = re.compile(r"\]\((?!http)([^)#]*)#?([^)]*)\)")
    for target, anchor in local_link.findall(text_of(page)):
        file = (ROOT / page).parent / target if target else ROOT / page
        assert file.exists()
        if anchor:
            assert anchor in anchors_of(file)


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
    shell(command_with("sed -E", "docs/outputs.md"), tmp_path)

    before = samples_in(reply.text)
    after = samples_in((tmp_path / "textfiles/eta.prom").read_text())
    assert before
    assert after == [sample._replace(labels=sample.labels | {"check": "eta"}) for sample in before]
