"""The service for a test: in the test's own process, or as a real server on loopback."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families
from starlette.testclient import TestClient

import regscore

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


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("REGSCORE_")}
    return inherited | {f"REGSCORE_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def in_process(**settings):
    """A client of the app with the given settings. A server takes over a second to start."""
    with TestClient(regscore.create_app(**settings)) as client:
        yield client


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    client: httpx2.Client
    log_file: Path

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def log(self):
        return self.log_file.read_text()

    def samples(self):
        """Prometheus samples, by name and labels."""
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}

    def is_up(self):
        assert self.process.poll() is None, self.log()
        try:
            return self.client.get("/health").is_success
        except httpx2.TransportError:
            return False


@contextmanager
def serving(command=(REGSCORE, "serve"), **settings):
    """A server with the given REGSCORE_ settings, on a port of its own."""
    port = settings.get("port") or free_port()
    env = environment(**{"port": port, "shutdown_delay": 0, **settings})
    with (
        tempfile.NamedTemporaryFile(suffix=".log") as log,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as client,
        subprocess.Popen(command, env=env, stdout=log, stderr=log, cwd=ROOT) as process,
    ):
        try:
            server = Server(process, port, client, Path(log.name))
            wait_until(server.is_up)
            yield server
        finally:
            process.terminate()
