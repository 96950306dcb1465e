"""Small inputs that are easily misread. JSON beside them gives their options and results."""

import json
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "samples"
CASES = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))


def send(client, case):
    route = f"/{case.get('route', 'evaluate')}"
    if "request" in case:
        return client.post(route, json=case["request"])
    names = {"file": case["file"], **case.get("parts", {})}
    files = {part: (name, (SAMPLES / name).read_bytes()) for part, name in names.items()}
    return client.post(route, params=case.get("query"), files=files)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_sample_gets_the_right_number_or_a_refusal_that_names_the_cause(client, case):
    response = send(client, case)
    reply = response.json()
    if "refuse" in case or response.status_code != 200:
        assert response.status_code == 422
        causes = case.get("refuse") or case["or_refuse"]
        assert any(cause in reply["detail"].lower() for cause in causes)
        return
    assert reply["n"] == case.get("n", reply["n"])
    assert {name: reply["metrics"][name] for name in case["expect"]} == pytest.approx(
        case["expect"]
    )
