"""The headers of the predictions and of the truth say which of them has each column."""

from collections import Counter

import pytest

import regscore
from regscore.readers import table_sources
from tests.api.problems import problem_of
from tests.datasets import assert_alike
from tests.tables.files import upload

PREDICTIONS = {"id": [1, 2, 3, 4], "y_pred": [1, 2, 3, 4], "shop": ["a", "a", "b", "b"]}
TRUTH = {
    "id": [4, 3, 2, 1],
    "y_true": [12, 7, 4, 2],
    "region": ["north", "south", "north", "south"],
    "weight": [4, 3, 2, 1],
    "status": ["ok", "void", "ok", "ok"],
}


def send(client, table_format="csv", **query):
    files = {"file": upload(PREDICTIONS, table_format), "truth": upload(TRUTH, table_format)}
    return client.post("/evaluate", params=query, files=files)


@pytest.fixture
def reads(monkeypatch):
    """How often the rows of each upload are read, by its content."""
    counts = Counter()
    read_table = table_sources.read_table

    def counting(job):
        counts[bytes(job.source)] += 1
        return read_table(job)

    monkeypatch.setattr(table_sources, "read_table", counting)
    return counts


@pytest.mark.parametrize("table_format", ["csv", "ndjson", "parquet"])
def test_columns_that_only_the_truth_has_are_found_with_one_read_of_each_table(
    client, reads, table_format
):
    query = {"groups": ["shop", "region"], "sample_weight": "weight", "where": "status=ok"}
    reply = send(client, table_format, **query).json()
    assert list(reads.values()) == [1, 1]

    by_hand = regscore.evaluate(
        y_true=[2, 4, 12],
        y_pred=[1, 2, 4],
        sample_weight=[1, 2, 4],
        groups={"shop": ["a", "a", "b"], "region": ["south", "north", "north"]},
    )
    for key in ("n", "metrics", "groups"):
        assert_alike(reply[key], by_hand[key])


@pytest.mark.parametrize("table_format", ["csv", "ndjson"])
@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("groups", "wind"),
        ("sample_weight", "wind"),
        ("y_true", "wind"),
        ("by", "wind:q2"),
        ("where", "wind=1"),
        ("duplicates", "latest:wind"),
    ],
)
def test_a_column_that_neither_has_is_refused_with_the_columns_of_both(
    client, reads, table_format, option, value
):
    problem = problem_of(send(client, table_format, **{option: value}), 422)
    assert problem["code"] == "column_not_found"
    assert problem["field"] == option
    assert set(problem["available_columns"]) == {*PREDICTIONS, *TRUTH}
    for name in ("wind", "shop", "region"):
        assert f"'{name}'" in problem["detail"]
    assert not reads
