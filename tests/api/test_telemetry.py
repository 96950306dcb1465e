"""The operator's view: health, the key, request ids, the log and Prometheus."""

import json
from importlib.metadata import version

import pytest

from tests.api.problems import problem_of
from tests.serving import serving, wait_until

SMALL = {"y_true": [1, 2], "y_pred": [1, 4]}
KEY = "open sesame 8731"


def test_health_gives_the_version(client):
    assert client.get("/health").json() == {"status": "ok", "version": version("regscore")}


@pytest.mark.parametrize(
    ("offered", "kept"), [("trace-7.a_b", True), ('a "b"', False), ("x" * 200, False), ("", False)]
)
def test_a_sound_request_id_is_passed_back_and_another_replaced(client, offered, kept):
    for path in ("/health", "/absent"):
        returned = client.get(path, headers={"X-Request-ID": offered}).headers["X-Request-ID"]
        assert returned == offered if kept else len(returned) == 32


def test_the_log_has_one_line_a_request_and_no_data(server):
    request = {"y_true": [987654.25, "secret-cell"], "y_pred": [1, 2]}
    server.client.post("/evaluate", json=request, headers={"X-Request-ID": "logged-1"})
    server.client.post("/evaluate?y_true=secret-column", json=SMALL)
    server.client.get("/secret-path", headers={"X-Request-ID": "logged-2"})
    wait_until(lambda: "logged-2" in server.log())

    (line,) = (json.loads(line) for line in server.log().splitlines() if "logged-1" in line)
    assert " ".join(line) == "time request_id trace_id method route status code rows duration_ms"
    assert (line["method"], line["route"], line["status"], line["code"]) == ("POST", "/evaluate", 422, "not_a_number")
    assert "secret" not in server.log()
    assert "987654.25" not in server.log()


def test_prometheus_counts_with_bounded_labels_and_the_log_can_be_off():
    with serving(access_log="false") as server:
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
    assert not any("absent" in label for key in samples for label in key)


def test_the_key_guards_the_post_routes_before_their_bodies_are_read():
    with serving(api_key=KEY, max_body_bytes=100) as server:
        routes = [
            path for path, methods in server.client.get("/openapi.json").json()["paths"].items() if "post" in methods
        ]
        assert "/merge" in routes
        for route in routes:
            refused = server.client.post(route, content=bytes(10**6))
            problem_of(refused, 401)
            assert refused.headers["WWW-Authenticate"] == "Bearer"
        for header in (f"Bearer {KEY}x", f"Basic {KEY}", KEY, b"Bearer \xff"):
            problem_of(server.client.post("/evaluate", json=SMALL, headers={"Authorization": header}), 401)
        assert server.client.post("/evaluate", json=SMALL, headers={"Authorization": f"bearer {KEY}"}).is_success
        assert all(server.client.get(path).is_success for path in ("/ready", "/metrics", "/catalog", "/docs"))
        assert KEY not in server.log()
