"""What the platform does to a real server: to its environment, its log and its decoders."""

import os
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPConnection

import psutil
import pytest

from tests.api.bodies import SMALL
from tests.api.problems import problem_of
from tests.commands import run_cli
from tests.serving import REGSCORE, serving, wait_until
from tests.tables.files import parquet

KEY = "open-sesame"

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
def elsewhere(site):
    """A server on stand-ins for macOS and Windows, with a key from `echo`."""
    path = os.pathsep.join([str(site), *filter(None, sys.path)])
    with serving(("env", f"PYTHONPATH={path}", REGSCORE, "serve"), api_key=f"{KEY}\n") as server:
        server.client.headers["Authorization"] = f"Bearer {KEY}"
        yield server


def post_parquet(server, **headers):
    headers["Content-Type"] = "application/vnd.apache.parquet"
    return server.client.post("/evaluate", content=parquet(SMALL), headers=headers)


def decoders_of(server):
    return server.process.children()


def kill_decoders(server):
    for child in decoders_of(server):
        with suppress(psutil.NoSuchProcess):
            child.kill()


def is_dead(process):
    """A zombie's other threads may still be ending. Until then its parent takes it for alive."""
    return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() == 1


def test_a_key_that_ends_in_a_newline_works_and_a_blank_one_stops_the_start(elsewhere):
    assert elsewhere.client.post("/evaluate", json=SMALL).status_code == 200
    wrong_key = {"Authorization": "Bearer x"}
    problem_of(elsewhere.client.post("/evaluate", json=SMALL, headers=wrong_key), 401)
    refused = run_cli("serve", api_key="\n")
    assert refused.returncode == 2
    assert "REGSCORE_API_KEY" in refused.stderr


def test_parquet_is_read_where_the_cap_on_memory_is_refused(elsewhere):
    assert post_parquet(elsewhere).json()["metrics"]["mae"] == 1


@pytest.mark.parametrize(
    ("path", "media_type"),
    [
        ("/pages/upload.js", "text/javascript"),
        ("/pages/upload.css", "text/css"),
        ("/swagger/swagger-ui-bundle.js", "text/javascript"),
    ],
)
def test_scripts_and_styles_keep_their_types_whatever_the_system_says(elsewhere, path, media_type):
    assert elsewhere.client.get(path).headers["Content-Type"].startswith(media_type)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_decoder_that_is_killed_at_work_is_replaced_and_the_file_is_read(elsewhere, ending):
    kill_decoders(elsewhere)
    wait_until(lambda: all(map(is_dead, decoders_of(elsewhere))))
    earlier = set(decoders_of(elsewhere))
    n_logged = len(elsewhere.log())
    with ThreadPoolExecutor(1) as caller:
        reply = caller.submit(post_parquet, elsewhere)
        (starting,) = wait_until(lambda: set(decoders_of(elsewhere)) - earlier)
        starting.send_signal(ending)
        assert reply.result().json()["metrics"]["mae"] == 1
    wait_until(lambda: "The table decoder was ended by SIG" in elsewhere.log()[n_logged:])


def test_a_decoder_that_is_killed_twice_gives_503(elsewhere):
    kill_decoders(elsewhere)
    with ThreadPoolExecutor(1) as caller:
        reply = caller.submit(post_parquet, elsewhere)
        while not reply.done():
            kill_decoders(elsewhere)
            time.sleep(0.02)
    assert problem_of(reply.result(), 503)["code"] == "decoder_killed"
    assert reply.result().headers["Retry-After"]


def test_a_500_is_logged_with_its_request_id_and_the_childs_own_error(elsewhere, site):
    kill_decoders(elsewhere)
    (site / "broken").touch()
    try:
        failed = post_parquet(elsewhere, **{"X-Request-ID": "trace-500"})
    finally:
        (site / "broken").unlink()
    assert "libarrow" not in problem_of(failed, 500)["detail"]
    wait_until(lambda: "libarrow.so is missing" in elsewhere.log())
    assert "X-Request-ID trace-500 failed.\nTraceback" in elsewhere.log()
    assert post_parquet(elsewhere).status_code == 200


@pytest.mark.parametrize("path", ["/health", "/ready", "/metrics", "/catalog", "/", "/docs"])
def test_head_is_answered_as_get_is(server, path):
    head = server.client.head(path)
    assert head.status_code == 200
    assert head.headers["Content-Type"] == server.client.get(path).headers["Content-Type"]
    assert head.content == b""


def test_the_port_that_a_kubernetes_service_sets_is_ignored():
    try:
        socket.create_server(("127.0.0.1", 8000)).close()
    except OSError:
        pytest.skip("the default port is in use")
    command = ("env", "REGSCORE_PORT=tcp://10.96.0.7:80", REGSCORE, "serve")
    with serving(command, port=8000) as server:
        assert server.client.get("/ready").is_success


def test_a_log_that_nobody_reads_costs_counted_lines_and_holds_up_no_request_nor_the_exit(tmp_path):
    pipe = tmp_path / "log"
    os.mkfifo(pipe)
    n_requests = 5_000
    long_id = b"x" * 128
    with (
        os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as reader,
        serving(("sh", "-c", 'exec "$0" serve > "$1" 2>&1', REGSCORE, pipe)) as server,
        closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection,
    ):

        def call(times):
            for _ in range(times):
                connection.request("GET", "/health", headers={"X-Request-ID": long_id})
                assert connection.getresponse().read()

        call(n_requests)
        dropped = server.samples()["regscore_log_lines_dropped_total",]
        assert 0 < dropped < n_requests

        logged = bytearray()

        def n_lines_logged():
            logged.extend(reader.read(2**20) or b"")
            return logged.count(long_id)

        wait_until(lambda: n_lines_logged() + dropped >= n_requests)
        assert n_lines_logged() + dropped == n_requests

        call(500)  # to fill the pipe again
        server.process.terminate()
        server.process.wait(20)
