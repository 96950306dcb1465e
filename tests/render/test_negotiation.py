"""The Accept header, against a real server."""

import pytest

from regscore.pipeline.objects import Objects
from regscore.pipeline.operations import OPERATIONS
from regscore.render.formats import TEXT_FORMATS
from regscore.schemas.limits import NO_LIMITS
from tests.render.samples import comparison_request

JSON = "application/json"
CSV = "text/csv; charset=utf-8"
MARKDOWN = "text/markdown; charset=utf-8"


@pytest.mark.parametrize(
    ("accept", "served"),
    [
        ("", JSON),
        ("*/*", JSON),
        ("text/html", JSON),
        ("text/*", JSON),
        ("text/plain", JSON),
        (';;,"=', JSON),
        ("text/csv;q=0", JSON),
        ("text/csv, */*;q=0.001", JSON),
        ("text/csv, application/*", JSON),
        ("text/csv, */*;q=0, application/json;q=.2", JSON),
        (["text/csv", "application/json"], JSON),
        ("text/plain;version=1.0.0", JSON),
        ('text/html;note="a,text/csv,b"', JSON),
        ("TEXT/CSV; charset=utf-8", CSV),
        ("text/csv, application/json;q=0, */*", CSV),
        ("text/csv;q=nan, text/markdown", CSV),
        ("text/csv;q=0.5, text/markdown;q=0.6", MARKDOWN),
        ('text/plain; version="0.0.4"', "text/plain; version=0.0.4; charset=utf-8"),
    ],
)
def test_json_wins_wherever_it_is_admitted(client, boston, accept, served):
    headers = [("Accept", each) for each in (accept if isinstance(accept, list) else [accept])]
    response = client.post("/evaluate", json=boston, headers=headers)
    assert response.status_code == 200
    assert response.headers["content-type"] == served
    assert response.headers["vary"] == "Accept"


@pytest.mark.parametrize("text_format", TEXT_FORMATS, ids=lambda each: each.extension)
def test_each_route_renders_its_reply_and_refuses_with_a_problem(client, boston, text_format):
    headers = {"Accept": text_format.media_type}
    documented = client.get("/openapi.json").json()["paths"]
    summary = client.post("/summarize", json=boston, headers=headers).json()
    bodies = {
        "evaluate": boston,
        "compare": comparison_request(),
        "merge": {"summaries": [summary]},
    }
    for name, body in bodies.items():
        path = f"/{name}"
        result = OPERATIONS[name].run(Objects(body), NO_LIMITS).result
        response = client.post(path, json=body, headers=headers)
        assert response.text == text_format.render(result, NO_LIMITS)

        refusal = client.post(path, json={}, headers=headers)
        assert refusal.headers["content-type"] == "application/problem+json"
        assert text_format.media_type in documented[path]["post"]["responses"]["200"]["content"]
