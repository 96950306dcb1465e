"""The document for generators, and the requests that their clients write."""

import json

import pytest

from tests.api.problems import problem_of
from tests.generated import CLIENT_OPENAPI

TEXT = CLIENT_OPENAPI.read_text(encoding="utf-8")
DOCUMENT = json.loads(TEXT)
SCHEMAS = DOCUMENT["components"]["schemas"]
MODELS = {"a": {"y_pred": [1, 3]}, "b": {"y_pred": [0, 0]}}
PAIR = {"y_true": [1, 2, 4], "y_pred": [1, 3, 5]}


def unset(schema):
    """What Java's client sends for the fields of an object when none is set."""
    fields = {}
    for name, field in SCHEMAS[schema]["properties"].items():
        if field.get("type") == "array":
            fields[name] = []
        elif field.get("type") == "object":
            fields[name] = {}
    return fields


def test_it_is_served_and_holds_nothing_that_generators_get_wrong(client):
    assert client.get("/openapi-client.json").json() == DOCUMENT
    assert set(DOCUMENT["paths"]) == {
        "/evaluate",
        "/compare",
        "/summarize",
        "/merge",
        "/report",
        "/catalog",
    }
    for keyword in ("anyOf", "oneOf", "allOf", "parameters", "const"):
        assert f'"{keyword}"' not in TEXT
    assert TEXT.count('"type": "number"') == TEXT.count('"format": "double"')
    assert all("enum" in SCHEMAS[name] for name in ("Outcome", "Verdict", "Action"))
    assert "enum" not in SCHEMAS["Problem"]["properties"]["code"]


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("evaluate", PAIR),
        ("evaluate", {"y_true": [1, 2], "quantiles": {"0.5": [1, 3]}}),
        ("evaluate", {"y_pred": [1, 2], "id": ["a", "b"], "truth": {"id": ["b"], "y_true": [5]}}),
        ("compare", {"y_true": [1, 2], "models": MODELS, "baseline": "a"}),
        ("summarize", PAIR),
        ("report", PAIR),
    ],
)
def test_empty_fields_count_as_absent(client, route, fields):
    padded = unset(f"{route.title()}Request") | fields
    if "truth" in fields:
        padded["truth"] = unset("Truth") | fields["truth"]
    if "models" in fields:
        padded["models"] = {
            name: unset("Prediction") | model for name, model in fields["models"].items()
        }
    reply = client.post(f"/{route}", json=padded)
    assert reply.status_code == 200
    assert reply.text == client.post(f"/{route}", json=fields).text


@pytest.mark.parametrize("field", PAIR)
def test_an_empty_field_that_is_required_is_still_a_fault(client, field):
    refused = client.post("/evaluate", json=PAIR | {field: []})
    assert problem_of(refused, 422)["code"] == "empty_array"
