"""Each limit: the refusal names its setting, and the service goes on."""

import gzip
import json
import re
import resource
import sys
import urllib.error
import urllib.request

import pytest

from tests.api.bodies import padded
from tests.api.problems import problem_of
from tests.datasets import as_lists, regression
from tests.serving import forked_server, serving

MIB = 2**20
LIMITS = {
    "max_body_bytes": 200_000,
    "max_values": 10_000,
    "max_outputs": 3,
    "max_groups": 20,
    "max_result_cells": 100,
    "max_resampling_work": 2_000_000,
}


@pytest.fixture(scope="module")
def limited():
    with forked_server(**LIMITS) as server:
        yield server
        assert "Traceback" not in server.log()


def assert_refused(response, setting):
    assert f"REGSCORE_{setting.upper()}" in problem_of(response, 413)["detail"]


def pairs(n_rows, **options):
    return {"y_true": [1] * n_rows, "y_pred": [2] * n_rows, **options}


# Each of these gives the keywords of a request that has the given amount of something.
def declared_bytes(size):
    return {"content": padded(size)}


def chunked_bytes(size):
    return {"content": iter([padded(size)])}


def gzipped_bytes(size):
    return {"content": gzip.compress(padded(size)), "headers": {"Content-Encoding": "gzip"}}


def json_rows(n_rows):
    return {"json": pairs(n_rows)}


def csv_rows(n_rows):
    table = "y_true,y_pred\n" + "1,2\n" * n_rows
    return {"content": table, "headers": {"Content-Type": "text/csv"}}


def outputs(n_outputs):
    return {"json": {"y_true": [[1] * n_outputs], "y_pred": [[2] * n_outputs]}}


def groups(n_groups, **options):
    return {"json": pairs(n_groups, groups=list(range(n_groups)), **options)}


def groups_with_five_metrics(n_groups):
    return groups(n_groups, metrics=["mae", "MAE", "mse", "r2", "bias"])


@pytest.mark.parametrize(
    ("setting", "request_with", "most"),
    [
        ("max_body_bytes", declared_bytes, 200_000),
        ("max_body_bytes", chunked_bytes, 200_000),
        ("max_body_bytes", gzipped_bytes, 200_000),
        ("max_values", json_rows, 5_000),
        ("max_values", csv_rows, 5_000),
        ("max_outputs", outputs, 3),
        ("max_groups", groups, 20),
        ("max_result_cells", groups_with_five_metrics, 19),
    ],
)
def test_at_the_limit_and_one_past_it(limited, setting, request_with, most):
    assert_refused(limited.client.post("/evaluate", **request_with(most + 1)), setting)
    assert limited.client.post("/evaluate", **request_with(most)).status_code == 200


def test_the_resamples_that_would_fit_do_fit(limited):
    def post(**options):
        request = as_lists(regression(100)) | {"confidence": 0.95} | options
        return limited.client.post("/evaluate", json=request)

    refused = post()
    assert_refused(refused, "max_resampling_work")
    advised = int(re.search(r"resamples=(\d+)", refused.json()["detail"])[1])
    assert "intervals" in post(resamples=advised).json()
    assert_refused(post(resamples=advised + 1), "max_resampling_work")


def test_merging_cannot_step_past_the_limit_on_groups(limited):
    shards = [pairs(15, groups=list(range(first, first + 15))) for first in (0, 15)]
    summaries = [limited.client.post("/summarize", json=shard).json() for shard in shards]
    assert_refused(limited.client.post("/merge", json={"summaries": summaries}), "max_groups")


def test_a_refusal_reaches_a_caller_that_reads_nothing_until_its_upload_is_done(limited):
    with_no_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError) as refusal:
        with_no_proxy.open(f"{limited.url}/evaluate", padded(50_000_000))
    with refusal.value as response:
        assert json.load(response)["code"] == "too_many_body_bytes"


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_the_default_limits_refuse_under_a_memory_cap():
    four_gib_gzipped = gzip.compress(bytes(64 * MIB), compresslevel=1) * 64
    endless_chunks = (bytes(MIB) for _ in range(1500))
    empty_strings = b'{"y_true":[' + b'"",' * 30_000_000 + b'""]}'
    deep_list = b"[" * 100 + b"]" * 100 + b","
    deep_lists = b'{"y_true":[' + deep_list * 200_000 + b'"0"]}'
    resampled = pairs(10**6, confidence=0.95, resamples=100_000, metrics=["spearman"])
    oversized = [
        ("max_body_bytes", {"content": four_gib_gzipped, "headers": {"Content-Encoding": "gzip"}}),
        ("max_body_bytes", {"content": endless_chunks}),
        ("max_values", {"content": empty_strings}),
        ("max_values", {"content": deep_lists}),
        ("max_outputs", outputs(10**6)),
        ("max_groups", groups(10**6)),
        ("max_result_cells", groups(90_000, metrics=["all"])),
        ("max_resampling_work", {"json": resampled}),
    ]
    with serving() as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (1024 * MIB, 1024 * MIB))
        for setting, request in oversized:
            assert_refused(server.client.post("/evaluate", **request), setting)
        assert server.client.post("/evaluate", json=pairs(10**6)).json()["n"] == 10**6


def test_long_labels_count_towards_the_size_of_a_reply(limited):
    request = pairs(1, groups=["a" * 5_000], gates=["mae<1"] * 5, gate_groups=True)
    assert_refused(limited.client.post("/evaluate", json=request), "max_result_cells")


@pytest.fixture(scope="module")
def with_no_collector():
    """A server that never collects reference cycles, as one that makes few objects hardly does."""
    script = "import gc; gc.disable(); from regscore.cli import main; main()"
    with serving([sys.executable, "-c", script, "serve"]) as server:
        yield server


@pytest.mark.parametrize("ending", [b'"NA"]}', b"true]}", b"null]}", b"1,]}", b'1],"metrics":[1]}'])
def test_a_refused_body_is_freed_at_once(with_no_collector, ending):
    server = with_no_collector
    numbers = b"0.5,".ljust(80) * 125_000  # the spaces make a large body that is quick to read
    body = b'{"y_true":[' + numbers + b'1],"y_pred":[' + numbers + ending

    def memory_after(n_requests):
        for _ in range(n_requests):
            assert server.client.post("/evaluate", content=body).status_code in (400, 422)
        return server.process.memory_info().rss

    before = memory_after(3)
    assert memory_after(8) - before < 3 * len(body)


@pytest.mark.parametrize("accept", ["text/plain;version=0.0.4", "text/csv"])
def test_a_reply_is_bounded_by_its_bytes_in_the_format_that_is_asked_for(client, accept):
    metrics = [f"pinball@0.{digits}" for digits in range(100, 300)]
    request = pairs(2, groups=["x" * 10**6, "y" * 10**6], metrics=metrics)
    refused = client.post("/evaluate", json=request, headers={"Accept": accept})
    assert_refused(refused, "max_result_cells")
    assert "JSON repeats them least" in refused.text
    assert client.post("/evaluate", json=request).is_success


@pytest.mark.parametrize("path", ["/evaluate", "/summarize", "/report"])
def test_a_long_label_crossed_with_many_items_is_refused_before_the_keys_are_made(client, path):
    record = json.dumps({"label": "x" * 10_000, "y": [1] * 20_000, "p": [2] * 20_000})
    url = f"{path}?y_true=y[*]&y_pred=p[*]&by=label*_item"
    refused = client.post(url, content=record, headers={"Content-Type": "application/x-ndjson"})
    assert_refused(refused, "max_result_cells")


def test_long_names_count_towards_a_replys_bytes(client):
    request = {
        "y_true": [[1, 1]] * 1_500,
        "y_pred": [[1, 2]] * 1_500,
        "groups": list(range(1_500)),
        "metrics": [f"pinball@0.{digits}{'0' * 180}" for digits in range(100, 300)],
        "output_names": ["a" * 200, "b"],
    }
    assert_refused(client.post("/evaluate", json=request), "max_result_cells")
