"""The service without the table and plotting libraries: not loaded, and not even installed."""

import re
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distribution
from pathlib import Path

import pytest

from tests.api.bodies import SMALL, json_examples
from tests.api.problems import problem_of
from tests.serving import ROOT, serving
from tests.tables.files import parquet

CSV = {"content": "y_true,y_pred\n1,1\n2,4\n", "headers": {"Content-Type": "text/csv"}}
PARQUET = {"content": parquet(SMALL), "headers": {"Content-Type": "application/vnd.apache.parquet"}}
NEED_A_LIBRARY = [
    ("/evaluate", CSV),
    ("/evaluate", {"json": [{"y_true": 1, "y_pred": 1}]}),
    ("/evaluate", PARQUET),
    ("/evaluate", {"json": SMALL | {"id": ["a", "b"]}}),
    ("/evaluate", {"json": SMALL | {"time": ["2026-01-30", "2026-01-31"]}}),
    ("/columns", CSV),
    ("/report", {"json": SMALL}),
]
REPLY_TYPES = ["application/json", "text/csv", "text/markdown", "text/plain;version=0.0.4"]


def copy_installed_package(name, version, site_packages):
    """From the tests' own environment, since downloading and compiling it takes far longer."""
    installed = distribution(name)
    assert installed.version == version
    for file in installed.files:
        if ".." not in file.parts:  # those are its programs
            copy = site_packages / file
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file.locate(), copy)  # with its time, which keeps its bytecode valid


@pytest.fixture(scope="module")
def slim_program(tmp_path_factory):
    """`regscore` in a new environment, with only the packages of requirements/slim.txt."""
    folder = tmp_path_factory.mktemp("slim")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    site_packages = Path(sysconfig.get_path("purelib", "venv", vars={"base": folder}))
    pins = (ROOT / "requirements/slim.txt").read_text()
    for name, version in re.findall(r"^(\S+)==(\S+)", pins, re.MULTILINE):
        copy_installed_package(name, version, site_packages)

    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", ROOT], check=True)
    return folder / "bin/regscore"


@pytest.fixture(scope="module")
def slim(slim_program):
    with serving((slim_program, "serve")) as server:
        yield server.client


def test_slim_answers_json_as_the_full_service_does(slim, client, boston):
    scores = slim.post("/evaluate", json=boston).json()["metrics"]
    assert scores["r2"] == pytest.approx(0.78362953850763)

    rows = list(range(20_000))
    analyses = {"features": {"x": rows}, "by": ["x:q4"], "segments": 1, "diagnose": True}
    requests = [("/evaluate", {"y_true": rows, "y_pred": rows[::-1]} | analyses)]
    for path, title, body in json_examples():
        needs_a_library = path == "/report" or re.search("came later|forecast", title)
        if not needs_a_library:
            requests.append((path, body))

    for path, body in requests:
        for reply_type in REPLY_TYPES:
            request = {"json": body, "headers": {"Accept": reply_type}}
            reply = slim.post(path, **request)
            assert reply.status_code == 200
            assert reply.text == client.post(path, **request).text


@pytest.mark.parametrize(
    "path",
    ["/docs", "/swagger/swagger-ui-bundle.js", "/openapi.json", "/openapi-client.json", "/catalog"],
)
def test_slim_serves_the_documents(slim, path):
    assert slim.get(path).is_success


def test_slim_names_the_way_out_for_what_it_lacks(slim, slim_program):
    for path, request in NEED_A_LIBRARY * 2:  # a failed import must fail the same way again
        problem = problem_of(slim.post(path, **request), 501)
        assert problem["code"] == "not_installed"
        assert "default image" in problem["detail"]

    command = [slim_program, "evaluate", ROOT / "examples/boston.json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert "requirements/runtime.txt" in done.stderr
    assert "one command, regscore serve" in done.stderr
    assert slim.post("/evaluate", content=command[-1].read_bytes()).is_success


def libraries_loaded_by(server):
    mapped_files = Path(f"/proc/{server.process.pid}/maps").read_text()
    return set(re.findall("polars|pyarrow|matplotlib", mapped_files))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_libraries_load_on_first_use_even_for_many_callers_at_once(boston):
    n_callers = len(NEED_A_LIBRARY)
    with serving(max_jobs=n_callers) as server, ThreadPoolExecutor(n_callers) as callers:
        post = server.client.post
        assert post("/evaluate", json=boston).is_success
        assert libraries_loaded_by(server) == set()

        calls = [callers.submit(post, path, **request) for path, request in NEED_A_LIBRARY]
        assert {call.result().status_code for call in calls} == {200}, server.log()
        assert libraries_loaded_by(server) == {"polars", "pyarrow", "matplotlib"}
