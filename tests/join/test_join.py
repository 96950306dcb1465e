"""Truth that comes later, lined up by id."""

import json
import random
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regscore
from regscore.readers.join.numbering import first_rows
from tests.api.problems import problem_of
from tests.commands import run_cli
from tests.datasets import assert_alike, note_codes
from tests.tables.files import written

REQUEST = {"id": ["a", "b", "c"], "y_pred": [2.5, 0, 2], "truth": {"id": ["c", "a"], "y_true": [2, 3]}}
ID_KINDS = {
    "small": lambda number: number,
    "64-bit": lambda number: 2**63 - 1 - number,
    "padded": lambda number: "0" * (number % 3) + str(number // 3),
    "uuid": lambda number: str(uuid.UUID(int=number * 2**90 + 7)),
}


def refusal(**request):
    with pytest.raises(regscore.InputError) as caught:
        regscore.evaluate(**request)
    return caught.value


@pytest.fixture(scope="module")
def send(client):
    def post(predictions, truth, formats=("csv", "csv"), route="/evaluate", **query):
        tables = zip(("file", "truth"), (predictions, truth), formats, strict=True)
        files = {part: (f"{part}.{kind}", written(columns, kind)) for part, columns, kind in tables}
        return client.post(route, params=query, files=files)

    return post


def test_the_matched_rows_are_scored_and_the_rest_counted(client):
    reply = client.post("/evaluate", json=REQUEST | {"gates": ["match_rate>=0.9"]}).json()
    assert reply["metrics"] == regscore.evaluate([3, 2], [2.5, 2])["metrics"]
    assert reply["join"] == {
        "matched": 2,
        "predictions_without_truth": 1,
        "truths_without_prediction": 0,
        "duplicates": 0,
    }
    assert (reply["match_rate"], note_codes(reply)) == (2 / 3, ["unmatched_rows"])
    assert reply["decision"]["outcome"] == "undecided"


@given(
    seed=st.integers(0, 2**32),
    kind=st.sampled_from(list(ID_KINDS)),
    formats=st.tuples(*[st.sampled_from(["csv", "tsv", "ndjson", "parquet", "arrow"])] * 2),
)
def test_a_join_equals_the_rows_lined_up_by_hand(client, send, seed, kind, formats):
    rng = random.Random(seed)
    ids = [ID_KINDS[kind](number) for number in range(30)]
    predicted = {id_: (rng.gauss(50, 9), rng.choice("ab")) for id_ in [ids[0], *rng.sample(ids, 22)]}
    true = {id_: (rng.gauss(50, 9), rng.uniform(1, 2)) for id_ in [ids[0], *rng.sample(ids, 22)]}
    log = [(id_, *record) for id_, record in predicted.items() for _ in range(rng.choice([1, 1, 2, 3]))]
    log += [(id_, None, region) for id_, (_, region) in rng.sample(list(predicted.items()), 3)]  # failed, then retried
    labels = [(id_, *record, "2026-02-10") for id_, record in true.items() for _ in range(rng.choice([1, 1, 2]))]
    labels += [(id_, rng.gauss(0, 1), 9.0, "2026-02-09 23:00") for id_ in rng.sample(list(true), 5)]  # later corrected
    rng.shuffle(log)
    rng.shuffle(labels)
    predictions = dict(zip(("id", "y_pred", "region"), map(list, zip(*log, strict=True)), strict=True))
    truth = dict(zip(("id", "y_true", "weight", "seen"), map(list, zip(*labels, strict=True)), strict=True))

    matched = [id_ for id_ in dict.fromkeys(predictions["id"]) if id_ in true]
    (y_pred, region), (y_true, weight) = (zip(*map(side.get, matched), strict=True) for side in (predicted, true))
    options = {"metrics": ["mae", "r2", "spearman"], "confidence": 0.9, "resamples": 50}
    by_hand = regscore.evaluate(y_true, y_pred, sample_weight=weight, groups={"region": region}, **options)
    counts = {
        "matched": len(matched),
        "predictions_without_truth": len(predicted) - len(matched),
        "truths_without_prediction": len(true) - len(matched),
        "duplicates": len(log) + len(labels) - len(predicted) - len(true),
    }

    options["duplicates"] = "latest:seen"
    of_tables = send(predictions, truth, formats, groups="region", sample_weight="weight", **options)
    predictions["groups"], truth["sample_weight"] = {"region": predictions.pop("region")}, truth.pop("weight")
    of_json = client.post("/evaluate", json={**predictions, "truth": truth, **options})
    for reply in (of_tables.json(), of_json.json()):
        assert reply["join"] == counts
        for key in ("n", "metrics", "intervals", "groups"):
            assert_alike(reply.get(key), by_hand.get(key))


def test_ids_keep_their_identity(send):
    ids = ["7", "007", "7.0", "9007199254740993", "9007199254740992", "123456789012345678901234567890"]
    predictions = {"id": ids, "y_pred": [1, 2, 3, 4, 5, 6]}
    truth = {"id": pa.array([2**53 + 1, 7]), "y_true": [4, 1]}
    reply = send(predictions, truth, ("csv", "parquet")).json()
    assert (reply["n"], reply["metrics"]["mae"]) == (2, 0)
    huge = {"id": [int(ids[-1]) + 1, int(ids[-1]), " 007", 7.0], "y_true": [0, 6, 2, 1]}
    assert regscore.evaluate(**predictions, truth=huge, metrics="mae")["metrics"] == {"mae": 0}
    rounded = send(predictions, {"id": [7.0, 2.0**53], "y_true": [1, 5]}, ("csv", "parquet"))
    assert problem_of(rounded, 422)["detail"].startswith("In the truth: Column 'id', row 2 is too large")


def test_equal_hashes_do_not_make_equal_ids(monkeypatch):
    monkeypatch.setattr(pl.DataFrame, "hash_rows", lambda frame: pl.zeros(frame.height, pl.UInt64, eager=True))
    assert first_rows([pl.DataFrame({"0": ["a", "b", None]}), pl.DataFrame({"0": ["b", None]})]).tolist() == [
        0,
        1,
        2,
        1,
        4,
    ]


@pytest.mark.parametrize(("policy", "y_true"), [("first", 1), ("last", 3), ("latest:at", 2)])
def test_records_that_disagree_need_a_rule(policy, y_true):
    truth = {"id": [5, 5, 5], "y_true": [1, 2, 3]}
    error = refusal(id=[5], y_pred=[0], truth=truth)
    assert (error.code, error.field, error.index) == ("duplicate_id", "truth.id", 1)
    truth |= {"at": ["9 Jan 2026", "10 Jan 2026", None]} if ":" in policy else {}
    assert regscore.evaluate(id=[5], y_pred=[0], truth=truth, duplicates=policy)["metrics"]["mae"] == y_true


@pytest.mark.parametrize(
    ("change", "code", "field"),
    [
        ({"id": ["a", "a", "c"], "duplicates": "latest:y"}, "column_not_found", "duplicates"),
        ({"id": ["a", "a", "c"], "at": [1, 1, 2], "duplicates": "latest:at"}, "duplicate_id", "id"),
        ({"duplicates": "newest"}, "invalid_value", "duplicates"),
        ({"id": None}, "missing_field", "id"),
        ({"id": ["a", "b"]}, "length_mismatch", "y_pred"),
        ({"id": ["a", 1.5, "c"]}, "invalid_label", "id"),
        ({"y_true": [1, 2, 3]}, "conflicting_options", "y_true"),
        ({"truth": {"id": ["a"]}}, "missing_field", "y_true"),
        ({"truth": {"id": ["a"], "y_ture": [1]}}, "unknown_field", "truth"),
        ({"truth": {"id": ["c", "a"], "y_true": [None, 1]}}, "missing_value", "truth.y_true"),
        ({"truth": {"id": {"k": ["a"], "j": [1]}, "y_true": [1]}}, "shape_mismatch", "truth.id"),
        ({"truth": [1, 2]}, "invalid_type", "truth"),
    ],
)
def test_a_faulty_join_is_refused(change, code, field):
    error = refusal(**REQUEST | change)
    assert (error.code, error.field) == (code, field)


def test_no_match_shows_an_id_from_each_side():
    error = refusal(id=[None, "7.0"], y_pred=[1, 1], truth={"id": [7], "y_true": [1]})
    assert (error.code, "'7.0'" in error.detail, "'7'" in error.detail) == ("no_matching_ids", True, True)


def test_a_gate_on_match_rate_needs_a_join():
    assert refusal(y_true=[1], y_pred=[1], gates="match_rate>0").field == "id"


def test_ids_alone_make_a_repeated_record_count_once():
    reply = regscore.evaluate([1, 1, 2, 2], [2, 2, 2, 2], id=["a", "a", None, None])
    assert (reply["n"], reply["join"]["duplicates"]) == (3, 1)


def test_a_key_of_several_columns_under_other_names(send):
    predictions = {"shop": [1, 1, 2], "day": [2, 1, 1], "forecast": [10, 20, 30], "size": ["s", "s", "l"]}
    truth = {"Store": [1, 2, 1], "Date": [1, 1, 2], "actual": [21, 33, None], "rain": ["y", "n", "y"]}
    query = {"id": ["shop", "day"], "truth_id": ["store", "date"], "groups": ["size", "rain"]}
    assert problem_of(send(predictions, truth, **query), 422)["detail"].startswith(
        "In the truth: Column 'actual', row 4"
    )
    reply = send(predictions, truth, ("parquet", "csv"), **query, missing="drop", separator=",").json()
    assert (reply["metrics"]["mae"], [group["key"] for group in reply["groups"]]) == (2, ["l", "s", "n", "y"])
    assert (reply["columns"]["id"], reply["columns"]["truth_id"]) == (["shop", "day"], ["Store", "Date"])
    absent = problem_of(send(predictions, truth, **query | {"groups": "wind"}), 422)
    assert {"size", "rain"} < set(absent["available_columns"])


@pytest.mark.parametrize(
    "flags", [[], ["--y-true", "SalePrice"], ["--id", "Id", "--y-true=SalePrice", "--y-pred=SalePrice"]]
)
def test_a_kaggle_submission_and_its_solution(tmp_path, flags):
    (tmp_path / "submission.csv").write_text("Id,SalePrice\n1461,100\n1462,200\n")
    (tmp_path / "solution.csv").write_text("Id,SalePrice,Usage\n1462,210,Public\n1461,130,Private\n")
    done = run_cli("evaluate", tmp_path / "submission.csv", "--truth", tmp_path / "solution.csv", *flags, "--json")
    assert json.loads(done.stdout)["metrics"]["mae"] == 20


def test_every_data_route_joins(client, send):
    predictions, truth = {"id": [3, 1, 2], "a": [1, 2, 3], "b": [1, 2, 9]}, {"id": [1, 2], "y_true": [2, 4]}
    compared = send(predictions, truth, route="/compare", models=["a", "b"]).json()
    assert [model["metrics"]["mae"] for model in compared["models"]] == [0.5, 2.5]
    summary = send(predictions, truth, route="/summarize", y_pred="b").json()
    assert "matched: 2" in summary["notes"][-1]["message"]
    assert regscore.merge([summary])["metrics"]["mae"] == 2.5
    assert "<tr><td>4</td>" in send(predictions, truth, route="/report", y_pred="b").text
    unlabelled = send(predictions, {"id": [], "y_true": []}, route="/summarize", y_pred="b").json()
    assert regscore.merge([unlabelled])["n"] == 0


def test_the_two_sides_may_be_frames_columns_of_any_library():
    truth = pd.DataFrame({"id": [2, 1, 9], "y_true": [2.0, 1.0, 0.0]}, index=[7, 8, 9])
    for ids in (np.array([1, 2]), pd.Series(["1", "2"]), pl.Series([1, 2], dtype=pl.UInt8), pa.array([1, 2])):
        reply = regscore.evaluate(id=ids, y_pred=pd.Series([1.0, 2.0]), truth=dict(truth))
        assert (reply["metrics"]["mae"], note_codes(reply)) == (0, [])


def test_rules_features_and_slicings_find_their_columns_on_either_side(send):
    predictions = {"id": [1, 2, 3], "y_pred": [1, 2, 3], "status_code": [200, 500, 200], "size": [5, 6, 7]}
    truth = {
        "id": [3, 2, 1],
        "y_true": [5, 5, 5],
        "status": ["ok", "ok", "void"],
        "size": [7, 6, 5],
        "age": [30, 40, 50],
    }
    reply = send(predictions, truth, where=["status=ok", "status_code=200"], features="*", by="size*age:35").json()
    assert [(group["key"], group["metrics"]["mae"]) for group in reply["groups"]] == [("7 * [-inf, 35)", 2)]
