"""Small files with the quirks of real ones. JSON beside them gives their options and results."""

import json
from pathlib import Path

import numpy as np
import pytest

from regscore.core.errors import InputError
from regscore.readers.tables.table_format import EXTENSIONS
from tests.tables.files import read

SAMPLES = Path(__file__).parent / "samples"


def cases_in(pattern):
    cases = []
    for path in sorted(SAMPLES.glob(pattern)):
        cases += json.loads(path.read_text(encoding="utf-8"))
    return cases


def id_of(case):
    return case["id"]


# Missing values are dealt with after a table is read.
TABLES = [case for case in cases_in("expected.json") if case.get("refuse") != ["missing"]]


def read_sample(case):
    path = SAMPLES / case["file"]
    options = {name: value for name, value in case.get("query", {}).items() if name != "missing"}
    if "header" in options:
        options["header"] = json.loads(options["header"])
    return read(path, EXTENSIONS[path.suffix], **options)


def assert_names_a_cause(detail, causes):
    assert any(cause in detail for cause in causes), detail


@pytest.mark.parametrize("case", TABLES, ids=id_of)
def test_a_sample_gives_its_result_or_a_refusal_that_names_the_cause(case):
    try:
        fields = read_sample(case).fields
    except InputError as error:
        assert_names_a_cause(error.detail, case.get("refuse", case.get("or_names", [])))
        return
    errors = np.abs(fields["y_true"] - fields["y_pred"])
    assert np.nanmean(errors) == pytest.approx(case["expect"]["mae"], rel=1e-12)


@pytest.mark.parametrize("case", cases_in("more/expected.json"), ids=id_of)
def test_an_uploaded_sample_gives_its_scores_or_a_refusal_that_names_the_cause(client, case):
    upload = {"file": (case["file"], (SAMPLES / "more" / case["file"]).read_bytes())}
    reply = client.post("/evaluate", params=case.get("query"), files=upload).json()
    if "refuse" in case:
        assert_names_a_cause(reply["detail"], case["refuse"])
        return
    assert reply["n"] == case["n"]
    for name, score in case["expect"].items():
        expected = None if score is None else pytest.approx(score, rel=1e-12)
        assert reply["metrics"][name] == expected


def word_of_refusal_or_note(case):
    """None for a case that is to give its result."""
    # This sample allows either a refusal or scores, and it gives scores.
    may_be_refused = [] if case["id"] == "ends" else case.get("or_names")
    words = case.get("refuse") or may_be_refused or case.get("note", "").split()
    return words[0] if words else None


@pytest.mark.parametrize("case", cases_in("joins/*.json"), ids=id_of)
def test_a_sample_of_joins_and_times_gives_its_scores_or_names_the_cause(client, case):
    names = {"file": case["file"], **case.get("parts", {})}
    files = {part: (name, (SAMPLES / "joins" / name).read_bytes()) for part, name in names.items()}
    route = case.get("route", "evaluate")
    reply = client.post(f"/{route}", params=case.get("query"), files=files).json()
    if word := word_of_refusal_or_note(case):
        assert word in json.dumps([reply.get("detail"), reply.get("notes")]).lower()
    elif "columns" in case:
        assert reply["columns"] == case["columns"]
    else:
        assert reply["n"] == case["n"]
        scores = {name: reply["metrics"][name] for name in case["expect"]}
        assert scores == pytest.approx(case["expect"])
