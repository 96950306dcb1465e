"""Only a small, plain evaluation runs on the event loop, and any request is scored once."""

import threading

import pytest

from regscore.pipeline.operations import Operation
from tests.api.bodies import SMALL, padded

NEGATIVE_R2 = {"y_true": [1, 2], "y_pred": [9, 0]}  # its reply has a note


@pytest.fixture
def threads_that_score(monkeypatch):
    names = []
    run = Operation.run

    def run_and_note_thread(*arguments):
        names.append(threading.current_thread().name)
        return run(*arguments)

    monkeypatch.setattr(Operation, "run", run_and_note_thread)
    return names


@pytest.mark.parametrize(
    ("path", "keywords", "takes_a_thread"),
    [
        ("/evaluate", {"json": SMALL}, False),
        ("/evaluate", {"json": NEGATIVE_R2}, False),
        ("/evaluate", {"json": SMALL | {"metrics": ["mae"], "gates": ["mae<1"]}}, False),
        ("/evaluate", {"json": SMALL | {"groups": [], "features": {}}}, False),
        ("/evaluate", {"content": padded(2**15 + 1)}, True),
        ("/evaluate", {"json": SMALL | {"confidence": 0.9}}, True),
        ("/evaluate", {"json": SMALL | {"gates": ["mae<1"] * 11}}, True),
        ("/evaluate", {"json": SMALL, "headers": {"Accept": "text/csv"}}, True),
        ("/evaluate", {"json": {"y_true": {"0": 1}, "y_pred": {"0": 2}}}, True),
        ("/summarize", {"json": SMALL}, True),
    ],
)
def test_where_a_request_is_scored(client, threads_that_score, path, keywords, takes_a_thread):
    assert client.post(path, **keywords).is_success
    (name,) = threads_that_score
    assert name.startswith("job") == takes_a_thread
