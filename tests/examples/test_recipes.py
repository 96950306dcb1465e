"""The docs' Python caller, and the cost of a shortfall."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
import pytest

import regscore
from tests.examples.running import blocks


@pytest.fixture
def busy_at_first(client):
    """A server that answers 503 once, and then as the app does. Gives its URL and its statuses."""
    statuses = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            answer = client.post(self.path, content=body)
            statuses.append(answer.status_code if statuses else 503)
            self.send_response(statuses[-1])
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(answer.content)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", statuses
        server.shutdown()


def test_the_python_caller_retries_reads_a_refusal_and_follows_it(
    busy_at_first, capsys, monkeypatch
):
    url, statuses = busy_at_first
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (code,) = blocks("docs/clients.md", "python")
    exec(code.replace("http://127.0.0.1:8000", url), {})
    assert [capsys.readouterr().out] == blocks("docs/clients.md", "text")
    assert statuses == [503, 422, 200]


@pytest.mark.parametrize(("ordered", "cost"), [([8, 18, 28, 38], 6), ([13, 23, 33, 43], 3)])
def test_pinball_gives_the_cost_of_a_shortfall(ordered, cost):
    sold = [10, 20, 30, 40]
    surplus = pl.Series(ordered) - pl.Series(sold)
    costs = surplus.clip(lower_bound=0) + 3 * (-surplus).clip(lower_bound=0)
    score = regscore.evaluate(sold, ordered, metrics="pinball@0.75")["metrics"]["pinball@0.75"]
    assert 4 * score == costs.mean() == cost
