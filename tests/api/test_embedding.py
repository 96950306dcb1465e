"""`regscore.create_app`, and the settings that fit the service into a platform."""

import pytest
from fastapi import FastAPI
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.testclient import TestClient

import regscore
from tests.api.bodies import SMALL
from tests.api.problems import problem_of


def test_a_mounted_app_serves_its_routes_and_names_them_in_the_metrics():
    host = FastAPI()
    host.mount("/scores", regscore.create_app())
    host.mount("/strict", regscore.create_app(max_values=3))
    with TestClient(host) as client:
        assert client.post("/scores/evaluate", json=SMALL).json()["metrics"]["mae"] == 1
        assert "</html>" in client.post("/scores/report", json=SMALL).text
        problem_of(client.post("/strict/evaluate", json=SMALL), 413)
        problem_of(client.get("/scores/absent"), 404)
        for path in ("", "ready", "docs", "pages/docs.js", "swagger/swagger-ui.css"):
            assert client.get(f"/scores/{path}").status_code == 200
        for document in ("openapi.json", "openapi-client.json"):
            assert client.get(f"/scores/{document}").json()["servers"] == [{"url": "/scores"}]
        metrics = client.get("/scores/metrics").text
    assert 'regscore_requests_total{route="/evaluate",status="200"} 1.0' in metrics
    assert 'regscore_requests_total{route="other",status="404"} 1.0' in metrics
    assert 'status="413"' not in metrics


def test_middleware_sees_the_post_routes():
    app = regscore.create_app()
    app.add_middleware(GZipMiddleware)

    @app.middleware("http")
    async def stamp(request, call_next):
        response = await call_next(request)
        response.headers["X-Seen"] = "yes"
        return response

    rows = list(range(5000))
    request = {"y_true": rows, "y_pred": rows, "groups": rows}
    reply = TestClient(app).post("/evaluate", json=request)
    assert reply.headers["X-Seen"] == "yes"
    assert reply.headers["Content-Encoding"] == "gzip"
    assert len(reply.json()["groups"]) == 5000


def test_a_root_path_is_served_with_and_without_its_prefix():
    client = TestClient(regscore.create_app(root_path="tools/regscore/"))
    for prefix in ("/tools/regscore", ""):
        assert client.post(f"{prefix}/evaluate", json=SMALL).is_success
        assert client.get(f"{prefix}/pages/upload.js").is_success


@pytest.mark.parametrize(("key", "status"), [("new", 200), ("old", 200), ("other", 401), ("", 401)])
def test_either_key_opens_in_either_header(key, status):
    client = TestClient(regscore.create_app(api_key="new", previous_api_key="old"))
    as_bearer = {"Authorization": f"Bearer {key}"}
    behind_a_gateway = {"X-API-Key": key, "Authorization": "Bearer of-the-gateway"}
    for headers in (as_bearer, behind_a_gateway):
        assert client.post("/evaluate", json=SMALL, headers=headers).status_code == status


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"previous_api_key": "old"}, "needs REGSCORE_API_KEY"),
        ({"cors_origins": "app.example.com"}, "a scheme and a host"),
        ({"cors_origins": ["https://app.example.com/page"]}, "no path"),
        ({"max_job": 1}, "max_job"),
    ],
)
def test_a_bad_setting_is_named(settings, words):
    with pytest.raises(regscore.InputError, match=words):
        regscore.create_app(**settings)
