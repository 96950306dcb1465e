"""The service for a test. Keywords are its settings, such as `max_jobs`.

There are three ways, the quickest first:

- `in_process`: the app alone. For all that is not about the server.
- `forked_server`: a real server on loopback, whose libraries are already loaded.
- `serving`: a real server from a cold start. For a test of the start, or of its memory.
"""

import os
import socket
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import httpx2
import psutil
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

import regscore
from tests.warm.forks import fork_regscore

ROOT = Path(__file__).parent.parent
REGSCORE = str(Path(sys.executable).with_name("regscore"))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=60):
    """The condition's first true result. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def environment(**settings):
    """This process's environment, with the given REGSCORE_ variables in place of its own."""
    variables = {name: text for name, text in os.environ.items() if "REGSCORE_" not in name}
    for name, value in settings.items():
        variables[f"REGSCORE_{name.upper()}"] = str(value)
    return variables


def samples_of(client):
    """The service's Prometheus samples, by name and labels."""
    samples = {}
    for family in text_string_to_metric_families(client.get("/metrics").text):
        for sample in family.samples:
            samples[sample.name, *sample.labels.values()] = sample.value
    return samples


@contextmanager
def in_process(**settings):
    """Gives a client of the app. A fault of the app fails the test, with its traceback logged."""
    with patch.dict(os.environ, environment(), clear=True):
        app = regscore.create_app(**settings)
    with TestClient(app) as client:
        client.event_hooks["response"].append(_assert_no_fault)
        yield client


def _assert_no_fault(response):
    assert response.status_code != 500


@dataclass
class Server:
    process: psutil.Process
    port: int
    client: httpx2.Client
    log_file: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def log(self):
        """Its standard output and error. A thread writes them, so a line may be a little late."""
        return self.log_file.read_text()

    def samples(self):
        return samples_of(self.client)

    def is_up(self):
        assert not has_ended(self.process), self.log()
        try:
            return self.client.get("/health").is_success
        except httpx2.TransportError:
            return False


def forked_server(**settings):
    def start(env, log):
        with Path(os.devnull).open() as nothing:
            descriptors = [nothing.fileno(), log.fileno(), log.fileno()]
            fork = fork_regscore(["serve"], env=env, cwd=ROOT, descriptors=descriptors)
        return psutil.Process(fork.pid)

    return _running(start, settings)


def serving(command=(REGSCORE, "serve"), **settings):
    def start(env, log):
        return psutil.Popen(command, env=env, stdout=log, stderr=log, cwd=ROOT)

    return _running(start, settings)


@contextmanager
def _running(start, settings):
    settings = {"port": free_port(), "shutdown_delay": 0} | settings
    url = f"http://127.0.0.1:{settings['port']}"
    with (
        tempfile.NamedTemporaryFile(suffix=".log") as log,
        httpx2.Client(base_url=url, timeout=120, trust_env=False) as client,
    ):
        process = start(environment(**settings), log)
        try:
            server = Server(process, settings["port"], client, Path(log.name))
            wait_until(server.is_up)
            yield server
        finally:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
            process.wait()
