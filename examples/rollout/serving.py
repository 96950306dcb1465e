"""Two models behind MLServer, on loopback."""

import json
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import joblib
import numpy as np
from deliveries import draw_orders
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

# The candidate can learn that rain costs more on a long trip.
MODELS = {
    "champion": LinearRegression(),
    "candidate": make_pipeline(PolynomialFeatures(2), LinearRegression()),
}
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def train(folder):
    """Saves each model with its settings, where MLServer looks for them."""
    features, minutes = draw_orders(np.random.default_rng(0), 2000)
    for name, model in MODELS.items():
        (folder / name).mkdir(parents=True)
        joblib.dump(model.fit(features, minutes), folder / name / "model.joblib")
        settings = {"name": name, "implementation": "mlserver_sklearn.SKLearnModel"}
        (folder / name / "model-settings.json").write_text(json.dumps(settings))


@contextmanager
def mlserver(folder):
    """Train the models, serve them from the folder, and yield the URL under which they answer."""
    train(folder)
    ports = free_ports("http_port", "grpc_port", "metrics_port")
    # MLServer 1.7.1's worker processes die under uvloop 0.24.
    settings = {"host": "127.0.0.1", "parallel_workers": 0, **ports}
    (folder / "settings.json").write_text(json.dumps(settings))

    url = f"http://127.0.0.1:{ports['http_port']}/v2/models"
    command = [Path(sys.executable).with_name("mlserver"), "start", "."]
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server,
    ):
        try:
            if not becomes_ready(url, server):
                sys.exit(f"MLServer did not start. See {log.name}.")
            yield url
        finally:
            server.terminate()


def free_ports(*names):
    """Each is held until all are found, so that no two are the same."""
    ports = {}
    with ExitStack() as held:
        for name in names:
            listener = held.enter_context(socket.create_server(("127.0.0.1", 0)))
            ports[name] = listener.getsockname()[1]
    return ports


def becomes_ready(url, server):
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError):
            for name in MODELS:
                DIRECT.open(f"{url}/{name}/ready", timeout=5).close()
            return True
        time.sleep(0.2)
    return False


def infer(url, model, request_id, rows):
    """The status and the body of the server's reply, whatever they are."""
    tensor = {
        "name": "orders",
        "shape": [len(rows), len(rows[0])],
        "datatype": "FP64",
        "data": rows,
    }
    body = json.dumps({"id": request_id, "inputs": [tensor]}).encode()
    request = urllib.request.Request(
        f"{url}/{model}/infer", body, {"Content-Type": "application/json"}
    )
    try:
        with DIRECT.open(request, timeout=10) as reply:
            return reply.status, json.load(reply)
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
