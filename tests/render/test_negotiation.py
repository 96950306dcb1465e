"""The Accept header, against a real server."""

import pytest

from regscore.pipeline.objects import Objects
from regscore.pipeline.operations import OPERATIONS
from regscore.render.formats import TEXT_FORMATS
from regscore.schemas.limits import NO_LIMITS
from tests.render.replies import comparison_request

JSON, CSV, MARKDOWN = "application/json", "text/csv; charset=utf-8", "text/markdown; charset=utf-8"


@pytest.mark.parametrize(
    ("accept", "served"),
    [
        *((each, JSON) for each in ("", "*/*", "text/html", "text/*", "text/plain", ';;,"=', "text/csv;q=0")),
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
    assert (response.status_code, response.headers["content-type"], response.headers["vary"]) == (200, served, "Accept")


@pytest.mark.parametrize("text", TEXT_FORMATS, ids=lambda each: each.extension)
def test_each_route_renders_its_reply_and_refuses_with_a_problem(client, boston, text):
    headers, document = {"Accept": text.media_type}, client.get("/openapi.json").json()
    summary = client.post("/summarize", json=boston, headers=headers).json()
    for path, body in {
        "/evaluate": boston,
        "/compare": comparison_request(),
        "/merge": {"summaries": [summary]},
    }.items():
        result = OPERATIONS[path.strip("/")].run(Objects(body), NO_LIMITS).result
        assert client.post(path, json=body, headers=headers).text == text.render(result, NO_LIMITS)
        assert client.post(path, json={}, headers=headers).headers["content-type"] == "application/problem+json"
        assert text.media_type in document["paths"][path]["post"]["responses"]["200"]["content"]
