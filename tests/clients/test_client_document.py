"""The document for generators, and the requests that their clients write."""

import json

import pytest

from tests.api.problems import problem_of
from tests.generated import CLIENT_OPENAPI

TEXT = CLIENT_OPENAPI.read_text(encoding="utf-8")
DOCUMENT = json.loads(TEXT)
SCHEMAS = DOCUMENT["components"]["schemas"]
PAIR = {"y_true": [1, 2, 4], "y_pred": [1, 3, 5]}


def unset(schema):
    """What Java's client sends for the fields of an object when none is set."""
    types = {name: each.get("type") for name, each in SCHEMAS[schema]["properties"].items()}
    return {name: [] if type_ == "array" else {} for name, type_ in types.items() if type_ in ("array", "object")}


def test_it_is_served_and_holds_nothing_that_generators_get_wrong(client):
    assert client.get("/openapi-client.json").json() == DOCUMENT
    assert set(DOCUMENT["paths"]) == {"/evaluate", "/compare", "/summarize", "/merge", "/report", "/catalog"}
    assert [word for word in ('"anyOf"', '"oneOf"', '"allOf"', '"parameters"', '"const"') if word in TEXT] == []
    assert TEXT.count('"type": "number"') == TEXT.count('"format": "double"')
    assert all("enum" in SCHEMAS[name] for name in ("Outcome", "Verdict", "Action"))
    assert "enum" not in SCHEMAS["Problem"]["properties"]["code"]


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("evaluate", PAIR),
        ("evaluate", {"y_true": [1, 2], "quantiles": {"0.5": [1, 3]}}),
        ("evaluate", {"y_pred": [1, 2], "id": ["a", "b"], "truth": {"id": ["b"], "y_true": [5]}}),
        ("compare", {"y_true": [1, 2], "models": {"a": {"y_pred": [1, 3]}, "b": {"y_pred": [0, 0]}}, "baseline": "a"}),
        ("summarize", PAIR),
        ("report", PAIR),
    ],
)
def test_empty_fields_count_as_absent(client, route, fields):
    padded = unset(f"{route.title()}Request") | fields
    if "truth" in fields:
        padded["truth"] = unset("Truth") | fields["truth"]
    if "models" in fields:
        padded["models"] = {name: unset("Prediction") | model for name, model in fields["models"].items()}
    reply = client.post(f"/{route}", json=padded)
    assert (reply.status_code, reply.text) == (200, client.post(f"/{route}", json=fields).text)


@pytest.mark.parametrize("field", PAIR)
def test_an_empty_field_that_is_required_is_still_a_fault(client, field):
    assert problem_of(client.post("/evaluate", json=PAIR | {field: []}), 422)["code"] == "empty_array"
