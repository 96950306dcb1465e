"""The docs' Python caller, the cost of a shortfall, sums, and a file for each model."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
import pytest

from tests.examples.running import blocks, shell
from tests.sums.sales import day, sales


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


def test_pinball_gives_the_cost_of_a_shortfall(capsys):
    (code,) = blocks("docs/metrics.md", "python")
    names = {}
    exec(code, names)
    printed = capsys.readouterr().out
    assert [printed] == blocks("docs/metrics.md", "text")
    for line, ordered in zip(printed.splitlines(), names["orders"].values(), strict=True):
        surplus = pl.Series(ordered) - pl.Series(names["sold"])
        costs = surplus.clip(lower_bound=0) + 3 * (-surplus).clip(lower_bound=0)
        assert line.endswith(f"cost {costs.mean()}")


def test_the_commands_and_the_request_for_sums_run(tmp_path, client):
    rows = sales()
    is_past = pl.col("day") < day(56)
    rows.filter(is_past).write_csv(tmp_path / "history.csv")
    rows.filter(~is_past).write_csv(tmp_path / "sales.csv")
    printed = shell(blocks("docs/sums.md", "sh")[0], tmp_path)
    assert printed.count("48 sums scored") == 2
    assert "Its MASE is" in printed
    reply = client.post("/evaluate", content=blocks("docs/sums.md", "json")[0]).json()
    assert (reply["n"], reply["metrics"]["mae"]) == (2, 1)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_commands_for_a_file_for_each_model_run(tmp_path, server):
    rows = sales().filter(item="tea")
    rows.select("shop", "day", "sold", forecast="old").write_csv(tmp_path / "linear.csv")
    rows.select("shop", "day", "sold", forecast="new").reverse().write_csv(tmp_path / "boosted.csv")
    (block,) = (each for each in blocks("docs/choosing-a-model.md", "sh") if "boosted" in each)
    command, call = block.splitlines()
    assert shell(command, tmp_path).startswith("Switch to 'boosted'")
    call = call.replace("localhost:8000", server.url).replace("curl", "curl --silent")
    assert json.loads(shell(call, tmp_path))["recommendation"]["action"] == "switch"
