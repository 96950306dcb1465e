"""Each limit, against a real server: the refusal names its setting, and the server goes on."""

import gzip
import json
import re
import resource
import sys
import urllib.error
import urllib.request

import psutil
import pytest

from tests.api.problems import problem_of
from tests.datasets import as_lists, regression
from tests.serving import serving

LIMITS = {
    "max_body_bytes": 200_000,
    "max_values": 10_000,
    "max_outputs": 3,
    "max_groups": 20,
    "max_result_cells": 100,
    "max_resampling_work": 2_000_000,
}
CSV, GZIP = {"Content-Type": "text/csv"}, {"Content-Encoding": "gzip"}


@pytest.fixture(scope="module")
def limited():
    with serving(**LIMITS) as server:
        yield server
        assert "Traceback" not in server.log()


def pairs(n, **more):
    return {"y_true": [1] * n, "y_pred": [2] * n, **more}


def padded(size):
    return json.dumps(pairs(1)).encode().ljust(size)


def assert_refused(response, setting):
    assert f"REGSCORE_{setting.upper()}" in problem_of(response, 413)["detail"]


@pytest.mark.parametrize(
    ("setting", "request_of", "most"),
    [
        ("max_body_bytes", lambda size: {"content": padded(size)}, 200_000),
        ("max_body_bytes", lambda size: {"content": iter([padded(size)])}, 200_000),
        ("max_body_bytes", lambda size: {"content": gzip.compress(padded(size)), "headers": GZIP}, 200_000),
        ("max_values", lambda n: {"json": pairs(n)}, 5_000),
        ("max_values", lambda n: {"content": "y_true,y_pred\n" + "1,2\n" * n, "headers": CSV}, 5_000),
        ("max_outputs", lambda n: {"json": {"y_true": [[1] * n], "y_pred": [[2] * n]}}, 3),
        ("max_groups", lambda n: {"json": pairs(n, groups=list(range(n)))}, 20),
        (
            "max_result_cells",
            lambda n: {"json": pairs(n, groups=list(range(n)), metrics=["mae", "MAE", "mse", "r2", "bias"])},
            19,
        ),
    ],
    ids=["declared", "chunked", "decompressed", "values", "cells", "outputs", "groups", "result"],
)
def test_at_the_limit_and_one_past_it(limited, setting, request_of, most):
    assert_refused(limited.client.post("/evaluate", **request_of(most + 1)), setting)
    assert limited.client.post("/evaluate", **request_of(most)).status_code == 200


def test_the_resamples_that_would_fit_do_fit(limited):
    request = as_lists(regression(100)) | {"confidence": 0.95}
    refused = limited.client.post("/evaluate", json=request)
    assert_refused(refused, "max_resampling_work")
    fitting = int(re.search(r"resamples=(\d+)", refused.json()["detail"])[1])
    assert "intervals" in limited.client.post("/evaluate", json=request | {"resamples": fitting}).json()
    assert_refused(limited.client.post("/evaluate", json=request | {"resamples": fitting + 1}), "max_resampling_work")


def test_merging_cannot_step_past_the_limit_on_groups(limited):
    shards = [pairs(15, groups=list(range(first, first + 15))) for first in (0, 15)]
    summaries = [limited.client.post("/summarize", json=shard).json() for shard in shards]
    assert_refused(limited.client.post("/merge", json={"summaries": summaries}), "max_groups")


def test_a_refusal_reaches_a_caller_that_reads_nothing_until_its_upload_is_done(limited):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as refusal:
        direct.open(f"{limited.url}/evaluate", padded(50_000_000))
    with refusal.value as response:
        assert json.load(response)["code"] == "too_many_body_bytes"


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_the_default_limits_refuse_under_a_memory_cap():
    mib = 2**20
    oversized = {
        "max_body_bytes": {"content": gzip.compress(bytes(64 * mib), 1) * 64, "headers": GZIP},
        "max_values": {"content": b'{"y_true":[' + b'"",' * 30_000_000 + b'""]}'},
        "max_outputs": {"json": {"y_true": [[1] * 10**6], "y_pred": [[1] * 10**6]}},
        "max_groups": {"json": pairs(10**6, groups=list(range(10**6)))},
        "max_result_cells": {"json": pairs(90_000, groups=list(range(90_000)), metrics=["all"])},
        "max_resampling_work": {"json": pairs(10**6, confidence=0.95, resamples=100_000, metrics=["spearman"])},
    }
    with serving() as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (1024 * mib,) * 2)
        for setting, request in oversized.items():
            assert_refused(server.client.post("/evaluate", **request), setting)
        nested = b'{"y_true":[' + (b"[" * 100 + b"]" * 100 + b",") * 200_000 + b'"0"]}'
        assert_refused(server.client.post("/evaluate", content=nested), "max_values")
        endless = (bytes(mib) for _ in range(1500))
        assert_refused(server.client.post("/evaluate", content=endless), "max_body_bytes")
        assert server.client.post("/evaluate", json=pairs(10**6)).json()["n"] == 10**6


def test_long_labels_count_towards_the_size_of_a_reply(limited):
    request = pairs(1, groups=["a" * 5_000], gates=["mae<1"] * 5, gate_groups=True)
    assert_refused(limited.client.post("/evaluate", json=request), "max_result_cells")


@pytest.fixture(scope="module")
def uncollected():
    """A server that never collects reference cycles, as one that makes few objects hardly does."""
    with serving(
        [sys.executable, "-c", "import gc; gc.disable(); from regscore.cli import main; main()", "serve"]
    ) as server:
        yield server


@pytest.mark.parametrize("ending", [b'"NA"]}', b"true]}", b"null]}", b"1,]}", b'1],"metrics":[1]}'])
def test_a_refused_body_is_freed_at_once(uncollected, ending):
    numbers = b"0.12345678901234567," * 500_000
    body = b'{"y_true":[' + numbers + b'1],"y_pred":[' + numbers + ending

    def memory_after(requests):
        assert {uncollected.client.post("/evaluate", content=body).status_code for _ in range(requests)} <= {400, 422}
        return psutil.Process(uncollected.process.pid).memory_info().rss

    assert -memory_after(3) + memory_after(8) < 3 * len(body)


@pytest.mark.parametrize("accept", ["text/plain;version=0.0.4", "text/csv"])
def test_a_reply_is_bounded_by_its_bytes_in_the_format_that_is_asked_for(client, accept):
    request = {"y_true": [1, 2], "y_pred": [1, 4], "groups": ["x" * 10**6, "y" * 10**6]}
    request["metrics"] = [f"pinball@0.{at}" for at in range(100, 300)]
    refused = client.post("/evaluate", json=request, headers={"Accept": accept})
    assert_refused(refused, "max_result_cells")
    assert "JSON repeats them least" in refused.text
    assert client.post("/evaluate", json=request).is_success


@pytest.mark.parametrize("path", ["/evaluate", "/summarize", "/report"])
def test_a_long_label_crossed_with_many_items_is_refused_before_the_keys_are_made(client, path):
    record = json.dumps({"label": "x" * 10_000, "y": [1] * 20_000, "p": [2] * 20_000})
    query, log = "y_true=y[*]&y_pred=p[*]&by=label*_item", {"Content-Type": "application/x-ndjson"}
    assert_refused(client.post(f"{path}?{query}", content=record, headers=log), "max_result_cells")


def test_long_names_count_towards_a_replys_bytes(client):
    names = [f"pinball@0.{at}{'0' * 180}" for at in range(100, 300)]
    request = {"y_true": [[1, 1]] * 1_500, "y_pred": [[1, 2]] * 1_500, "groups": list(range(1_500)), "metrics": names}
    assert_refused(client.post("/evaluate", json=request | {"output_names": ["a" * 200, "b"]}), "max_result_cells")
