"""What the platform does to a real server: its environment, its log's reader, and its decoding children."""

import os
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection

import psutil
import pytest

from tests.api.problems import problem_of
from tests.commands import run_cli
from tests.serving import REGSCORE, serving, wait_until
from tests.tables.files import parquet

KEY = "open-sesame"
SMALL = {"y_true": [1, 2], "y_pred": [1, 4]}

# Each Python process of the server runs this first.
OTHER_SYSTEMS = """
import mimetypes, os, pathlib, resource, sys

def as_on_macos(kind, limits, set_limit=resource.setrlimit):
    if kind == resource.RLIMIT_DATA and limits[0] != limits[1]:
        raise ValueError("current limit exceeds maximum limit")
    set_limit(kind, limits)

resource.setrlimit = as_on_macos
for extension in (".js", ".css"):
    mimetypes.add_type("text/plain", extension)  # as a Windows registry may have it
if pathlib.Path(__file__).with_name("broken").exists():
    os.write(2, b"libarrow.so is missing\\n")
    os._exit(7)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "sitecustomize.py").write_text(OTHER_SYSTEMS)
    return folder


@pytest.fixture(scope="module")
def abroad(site):
    """A server on stand-ins for macOS and Windows, with a key from `echo`."""
    path = os.pathsep.join([str(site), *filter(None, sys.path)])
    with serving(("env", f"PYTHONPATH={path}", REGSCORE, "serve"), api_key=f"{KEY}\n") as server:
        server.client.headers["Authorization"] = f"Bearer {KEY}"
        yield server


def post_parquet(server, **headers):
    headers["Content-Type"] = "application/vnd.apache.parquet"
    return server.client.post("/evaluate", content=parquet(SMALL), headers=headers)


def decoders_of(server):
    return psutil.Process(server.process.pid).children()


def kill_decoders(server):
    for child in decoders_of(server):
        with suppress(psutil.NoSuchProcess):
            child.kill()


def is_dead(process):
    """A process shows as a zombie while its other threads still end, and its parent takes it for alive till then."""
    return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1


def test_a_key_that_ends_in_a_newline_works_and_a_blank_one_stops_the_start(abroad):
    assert abroad.client.post("/evaluate", json=SMALL).status_code == 200
    problem_of(abroad.client.post("/evaluate", json=SMALL, headers={"Authorization": "Bearer x"}), 401)
    refused = run_cli("serve", api_key="\n")
    assert (refused.returncode, "REGSCORE_API_KEY" in refused.stderr) == (2, True)


def test_parquet_is_read_where_the_cap_on_memory_is_refused(abroad):
    assert post_parquet(abroad).json()["metrics"]["mae"] == 1


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/pages/upload.js", "text/javascript"),
        ("/pages/upload.css", "text/css"),
        ("/swagger/swagger-ui-bundle.js", "text/javascript"),
    ],
)
def test_scripts_and_styles_keep_their_types_whatever_the_system_says(abroad, path, media_type):
    assert abroad.client.get(path).headers["Content-Type"].startswith(media_type)


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_decoder_that_is_killed_at_work_is_replaced_and_the_file_is_read(abroad, ending):
    kill_decoders(abroad)
    wait_until(lambda: all(map(is_dead, decoders_of(abroad))))
    earlier, logged = set(decoders_of(abroad)), len(abroad.log())
    with ThreadPoolExecutor(1) as caller:
        reply = caller.submit(post_parquet, abroad)
        (starting,) = wait_until(lambda: set(decoders_of(abroad)) - earlier)
        getattr(starting, ending)()
        assert reply.result().json()["metrics"]["mae"] == 1
    wait_until(lambda: "The table decoder was ended by SIG" in abroad.log()[logged:])


def test_a_decoder_that_is_killed_twice_gives_503(abroad):
    kill_decoders(abroad)
    with ThreadPoolExecutor(1) as caller:
        reply = caller.submit(post_parquet, abroad)
        wait_until(lambda: reply.done() or kill_decoders(abroad))
    assert problem_of(reply.result(), 503)["code"] == "decoder_killed"
    assert reply.result().headers["Retry-After"]


def test_a_500_is_logged_with_its_request_id_and_the_childs_own_error(abroad, site):
    kill_decoders(abroad)
    (site / "broken").touch()
    try:
        failed = post_parquet(abroad, **{"X-Request-ID": "trace-500"})
    finally:
        (site / "broken").unlink()
    assert "libarrow" not in problem_of(failed, 500)["detail"]
    wait_until(lambda: "libarrow.so is missing" in abroad.log())
    assert "X-Request-ID trace-500 failed.\nTraceback" in abroad.log()
    assert post_parquet(abroad).status_code == 200


@pytest.mark.parametrize("path", ["/health", "/ready", "/metrics", "/catalog", "/", "/docs"])
def test_head_is_answered_as_get_is(client, path):
    head, get = client.head(path), client.get(path)
    assert (head.status_code, head.headers["Content-Type"], head.content) == (200, get.headers["Content-Type"], b"")


def test_the_port_that_a_kubernetes_service_sets_is_ignored():
    try:
        socket.create_server(("127.0.0.1", 8000)).close()
    except OSError:
        pytest.skip("the default port is in use")
    with serving(("env", "REGSCORE_PORT=tcp://10.96.0.7:80", REGSCORE, "serve"), port=8000) as server:
        assert server.client.get("/ready").is_success


def test_a_log_that_nobody_reads_costs_counted_lines_and_holds_up_no_request_nor_the_exit(tmp_path):
    os.mkfifo(pipe := tmp_path / "log")
    n_requests = 5_000
    with (
        os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as reader,
        serving(("sh", "-c", 'exec "$0" serve > "$1" 2>&1', REGSCORE, pipe)) as server,
        closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection,
    ):

        def call(times):
            for _ in range(times):
                connection.request("GET", "/health", headers={"X-Request-ID": "x" * 128})
                assert connection.getresponse().read()

        call(n_requests)
        dropped = server.samples()["regscore_log_lines_dropped_total",]
        assert 0 < dropped < n_requests

        read = bytearray()
        wait_until(lambda: read.extend(reader.read(2**20) or b"") or read.count(b"x" * 128) + dropped >= n_requests)
        assert read.count(b"x" * 128) + dropped == n_requests

        call(500)  # to fill the pipe again
        server.process.terminate()
        server.process.wait(20)
