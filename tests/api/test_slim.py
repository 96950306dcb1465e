"""The service without the table and plotting libraries: not loaded, and not even installed."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.api.problems import problem_of
from tests.api.test_openapi import EXAMPLES
from tests.serving import ROOT, serving
from tests.tables.files import parquet

SMALL = {"y_true": [1, 2], "y_pred": [1, 4]}
CSV = {"content": "y_true,y_pred\n1,1\n2,4\n", "headers": {"Content-Type": "text/csv"}}
NEED_A_LIBRARY = [
    ("/evaluate", CSV),
    ("/evaluate", {"json": [{"y_true": 1, "y_pred": 1}]}),
    ("/evaluate", {"content": parquet(SMALL), "headers": {"Content-Type": "application/vnd.apache.parquet"}}),
    ("/evaluate", {"json": SMALL | {"id": ["a", "b"]}}),
    ("/evaluate", {"json": SMALL | {"time": ["2026-01-30", "2026-01-31"]}}),
    ("/columns", CSV),
    ("/report", {"json": SMALL}),
]


@pytest.fixture(scope="module")
def slim(tmp_path_factory):
    """The command of a new environment. It takes what is pinned from the package index, as `make test` did."""
    folder = tmp_path_factory.mktemp("slim")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    install = [sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--quiet", "--no-compile"]
    subprocess.run([*install, "--no-deps", "--requirement", ROOT / "requirements/slim.txt", ROOT], check=True)
    return folder / "bin/regscore"


def test_slim_serves_json_and_names_the_way_out_for_the_rest(slim, client, boston):
    with serving((slim, "serve")) as server:
        assert server.client.post("/evaluate", json=boston).json()["metrics"]["r2"] == pytest.approx(0.78362953850763)
        rows = list(range(20_000))
        rich = {"y_true": rows, "y_pred": rows[::-1], "features": {"x": rows}, "by": ["x:q4"], "segments": 1}
        requests = [each.values for each in EXAMPLES if not re.search("/report|came later|forecast", each.id)]
        for path, body in [*requests, ("/evaluate", rich | {"diagnose": True})]:
            for accept in ("application/json", "text/csv", "text/markdown", "text/plain;version=0.0.4"):
                ours, full = (
                    each.post(path, json=body, headers={"Accept": accept}) for each in (server.client, client)
                )
                assert (ours.status_code, ours.text) == (200, full.text)
        for path in ("/docs", "/swagger/swagger-ui-bundle.js", "/openapi.json", "/openapi-client.json", "/catalog"):
            assert server.client.get(path).is_success
        for path, request in NEED_A_LIBRARY * 2:
            problem = problem_of(server.client.post(path, **request), 501)
            assert (problem["code"], "default image" in problem["detail"]) == ("not_installed", True)
    command = subprocess.run([slim, "evaluate", ROOT / "examples/boston.json"], capture_output=True, text=True)
    assert (command.returncode, "requirements/runtime.txt" in command.stderr) == (2, True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_libraries_load_on_first_use_even_for_many_callers_at_once(boston):
    with serving(max_jobs=len(NEED_A_LIBRARY)) as server, ThreadPoolExecutor(len(NEED_A_LIBRARY)) as callers:

        def loaded():
            return set(re.findall("polars|pyarrow|matplotlib", Path(f"/proc/{server.process.pid}/maps").read_text()))

        assert server.client.post("/evaluate", json=boston).is_success
        assert loaded() == set()
        replies = callers.map(lambda each: server.client.post(each[0], **each[1]), NEED_A_LIBRARY)
        assert {reply.status_code for reply in replies} == {200}, server.log()
        assert loaded() == {"polars", "pyarrow", "matplotlib"}
