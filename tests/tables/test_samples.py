"""Small files with the quirks of real ones. samples/expected.json gives each one's options and right result."""

import json
from pathlib import Path

import numpy as np
import pytest

from regscore.core.errors import InputError
from regscore.readers.tables.table_format import EXTENSIONS
from tests.tables.files import read

SAMPLES = Path(__file__).parent / "samples"
CASES = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))


def outcome(case):
    path = SAMPLES / case["file"]
    options = {name: value for name, value in case.get("query", {}).items() if name != "missing"}
    if "header" in options:
        options["header"] = json.loads(options["header"])
    try:
        fields = read(path, EXTENSIONS[path.suffix], **options).fields
    except InputError as error:
        return error.detail
    return np.abs(fields["y_true"] - fields["y_pred"])


@pytest.mark.parametrize("case", [case for case in CASES if case.get("refuse") != ["missing"]], ids=lambda c: c["id"])
def test_a_sample_gives_its_result_or_a_refusal_that_names_the_cause(case):
    errors = outcome(case)
    if isinstance(errors, str):
        assert any(word in errors for word in case.get("refuse", case.get("or_names", [])))
    else:
        assert np.nanmean(errors) == pytest.approx(case["expect"]["mae"], rel=1e-12)


@pytest.mark.parametrize("case", json.loads((SAMPLES / "more/expected.json").read_text()), ids=lambda c: c["id"])
def test_an_uploaded_sample_gives_its_scores_or_a_refusal_that_names_the_cause(client, case):
    upload = {"file": (case["file"], (SAMPLES / "more" / case["file"]).read_bytes())}
    reply = client.post("/evaluate", params=case.get("query"), files=upload).json()
    if "refuse" in case:
        assert any(word in reply["detail"] for word in case["refuse"])
    else:
        assert reply["n"] == case["n"]
        for name, value in case["expect"].items():
            assert reply["metrics"][name] == (None if value is None else pytest.approx(value, rel=1e-12))


JOINS = [case for path in sorted(SAMPLES.glob("joins/*.json")) for case in json.loads(path.read_text())]


@pytest.mark.parametrize("case", JOINS, ids=lambda c: c["id"])
def test_a_sample_of_joins_and_times_gives_its_scores_or_names_the_cause(client, case):
    names = {"file": case["file"], **case.get("parts", {})}
    files = {part: (name, (SAMPLES / "joins" / name).read_bytes()) for part, name in names.items()}
    reply = client.post(f"/{case.get('route', 'evaluate')}", params=case.get("query"), files=files).json()
    causes = [] if case["id"] == "ends" else case.get("or_names")
    if words := case.get("refuse") or causes or case.get("note", "").split():
        assert words[0] in json.dumps([reply.get("detail"), reply.get("notes")]).lower()
    elif "columns" in case:
        assert reply["columns"] == case["columns"]
    else:
        assert reply["n"] == case["n"]
        assert {name: reply["metrics"][name] for name in case["expect"]} == pytest.approx(case["expect"])
