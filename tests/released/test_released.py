"""Programs written against the release keep working. recorder.py says how it was recorded."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.released.cases import CASES, SETTINGS_AT_WORK
from tests.released.deliberate_breaks import DELIBERATE_BREAKS, Break
from tests.released.differences import differences
from tests.released.observing import observer
from tests.released.recorder import RECORDING

RECORDED = json.loads(RECORDING.read_text())


@pytest.fixture(scope="module")
def observe():
    with observer() as function:
        yield function


@pytest.mark.parametrize("name", CASES)
def test_the_answer_is_that_of_the_release(observe, name):
    found = differences(RECORDED[name], observe(name))
    breaks = [each for each in DELIBERATE_BREAKS if name in each.cases]
    for deliberate in breaks:
        assert any(map(deliberate.allows, found)), f"This no longer differs: {deliberate.reason}"
    unexplained = [each for each in found if not any(known.allows(each) for known in breaks)]
    assert unexplained == []


def test_the_recording_and_the_breaks_name_the_cases():
    assert RECORDED.keys() == CASES.keys()
    for deliberate in DELIBERATE_BREAKS:
        assert set(deliberate.cases) <= CASES.keys()


def test_a_refusal_that_comes_to_be_answered_is_a_break():
    found = differences(RECORDED["refusal: lengths"], RECORDED["evaluation: defaults"])
    assert ("status", 422, 200) in found


def test_a_deliberate_break_allows_its_parts_alone():
    then = {"body": {"n": 4, "gates": [{"passed": True}]}}
    now = {"body": {"n": 5, "gates": [{"passed": False}]}}
    deliberate = Break(cases=[], parts=["body.gates.*.passed"], reason="")
    unexplained = [each.part for each in differences(then, now) if not deliberate.allows(each)]
    assert unexplained == ["body.n"]


def test_the_release_refused_the_refusals_and_answered_the_others():
    for name, seen in RECORDED.items():
        kind = name.partition(":")[0]
        if kind == "refusal":
            assert 400 <= seen["status"] < 500, name
        elif kind in ("evaluation", "comparison", "summary", "table"):
            assert seen["status"] == 200, name


def test_every_field_of_the_release_is_in_a_request_that_it_answered():
    document = RECORDED["format: get /openapi.json"]
    fields = set()
    for title, schema in document["schemas"].items():
        if title.endswith("Request"):
            fields.update(schema["properties"])
    for operation in document["operations"].values():
        fields.update(name.removeprefix("query ") for name in operation["parameters"])

    pinned = set()
    for name, case in CASES.items():
        is_request = isinstance(case, dict) and "url" in case
        if is_request and RECORDED[name]["status"] == 200:
            pinned.update(case.get("json", ()))
            pinned.update(parse_qs(urlsplit(case["url"]).query))
    assert len(fields) > 20
    assert fields - pinned == set()


def test_every_setting_of_the_release_is_in_a_pin():
    flags = set(RECORDED["command: help of serve"]["flags"]) - {"-h", "--help", "--no-access-log"}
    for flag in flags:
        setting = flag.removeprefix("--").replace("-", "_")
        assert setting in SETTINGS_AT_WORK or f"setting: {setting}" in CASES
