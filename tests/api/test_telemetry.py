"""The operator's view: health, the key, request ids, the log and Prometheus."""

import json
from importlib.metadata import version

import pytest

from tests.api.bodies import SMALL, post_routes
from tests.api.problems import problem_of
from tests.serving import forked_server, wait_until

KEY = "open sesame 8731"


def test_health_gives_the_version(client):
    assert client.get("/health").json() == {"status": "ok", "version": version("regscore")}


def request_id_returned(client, path, offered):
    return client.get(path, headers={"X-Request-ID": offered}).headers["X-Request-ID"]


@pytest.mark.parametrize("path", ["/health", "/absent"])
def test_a_valid_request_id_is_passed_back_and_another_replaced(client, path):
    assert request_id_returned(client, path, "trace-7.a_b") == "trace-7.a_b"
    for invalid in ('a "b"', "x" * 200, ""):
        assert len(request_id_returned(client, path, invalid)) == 32


def test_the_log_has_one_line_a_request_and_no_data(server):
    request = {"y_true": [987654.25, "secret-cell"], "y_pred": [1, 2]}
    server.client.post("/evaluate", json=request, headers={"X-Request-ID": "logged-1"})
    server.client.post("/evaluate?y_true=secret-column", json=SMALL)
    server.client.get("/secret-path", headers={"X-Request-ID": "logged-2"})
    wait_until(lambda: "logged-2" in server.log())

    (line,) = [json.loads(line) for line in server.log().splitlines() if "logged-1" in line]
    assert " ".join(line) == "time request_id trace_id method route status code rows duration_ms"
    expected = {"method": "POST", "route": "/evaluate", "status": 422, "code": "not_a_number"}
    assert expected.items() <= line.items()
    assert "secret" not in server.log()
    assert "987654.25" not in server.log()


def test_prometheus_counts_with_bounded_labels_and_the_log_can_be_off():
    with forked_server(access_log="false") as server:
        for number in range(3):
            server.client.post("/evaluate", json=SMALL)
            server.client.post("/evaluate", json=SMALL | {f"field{number}": 1})
            server.client.get(f"/absent{number}")
        samples = server.samples()
        assert "request_id" not in server.log()
    assert samples["regscore_requests_total", "/evaluate", "200"] == 3
    assert samples["regscore_requests_total", "other", "404"] == 3
    assert samples["regscore_request_duration_seconds_count", "/evaluate"] == 6
    assert samples["regscore_rows_total", "/evaluate"] == 6
    assert samples["regscore_refusals_total", "unknown_field"] == 3
    assert not any("absent" in " ".join(name_and_labels) for name_and_labels in samples)


def test_the_key_guards_the_post_routes_before_their_bodies_are_read():
    with forked_server(api_key=KEY, max_body_bytes=100) as server:
        client = server.client
        routes = post_routes(client.get("/openapi.json").json())
        assert "/merge" in routes
        for route in routes:
            refused = client.post(route, content=bytes(10**6))
            problem_of(refused, 401)
            assert refused.headers["WWW-Authenticate"] == "Bearer"

        def evaluate_with(authorization):
            return client.post("/evaluate", json=SMALL, headers={"Authorization": authorization})

        for wrong in (f"Bearer {KEY}x", f"Basic {KEY}", KEY, b"Bearer \xff"):
            problem_of(evaluate_with(wrong), 401)
        assert evaluate_with(f"bearer {KEY}").is_success
        for path in ("/ready", "/metrics", "/catalog", "/docs"):
            assert client.get(path).is_success
        assert KEY not in server.log()
