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
from tests.tables.files import upload

REQUEST = {
    "id": ["a", "b", "c"],
    "y_pred": [2.5, 0, 2],
    "truth": {"id": ["c", "a"], "y_true": [2, 3]},
}
ANY_FORMAT = st.sampled_from(["csv", "tsv", "ndjson", "parquet", "arrow"])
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
        files = {"file": upload(predictions, formats[0]), "truth": upload(truth, formats[1])}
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
    assert reply["match_rate"] == 2 / 3
    assert note_codes(reply) == ["unmatched_rows"]
    assert reply["decision"]["outcome"] == "undecided"


def log_of(predicted, rng):
    """Records of which some were sent again, and three failed before a retry."""
    records = []
    for id_, (y_pred, region) in predicted.items():
        records += [(id_, y_pred, region)] * rng.choice([1, 1, 2, 3])
    for id_, (_, region) in rng.sample(list(predicted.items()), 3):
        records.append((id_, None, region))
    return records


def labels_of(true, rng):
    """Records of which some were sent again, and five are wrong and were corrected later."""
    records = []
    for id_, (y_true, weight) in true.items():
        records += [(id_, y_true, weight, "2026-02-10")] * rng.choice([1, 1, 2])
    for id_ in rng.sample(list(true), 5):
        records.append((id_, rng.gauss(0, 1), 9.0, "2026-02-09 23:00"))
    return records


def as_columns(records, names):
    return {name: [record[position] for record in records] for position, name in enumerate(names)}


@given(
    seed=st.integers(0, 2**32),
    kind=st.sampled_from(list(ID_KINDS)),
    formats=st.tuples(ANY_FORMAT, ANY_FORMAT),
)
def test_a_join_equals_the_rows_lined_up_by_hand(client, send, seed, kind, formats):
    rng = random.Random(seed)
    ids = [ID_KINDS[kind](number) for number in range(30)]

    def some_ids():
        """The first is always among them, so that there is a match."""
        return [ids[0], *rng.sample(ids, 22)]

    predicted = {id_: (rng.gauss(50, 9), rng.choice("ab")) for id_ in some_ids()}
    true = {id_: (rng.gauss(50, 9), rng.uniform(1, 2)) for id_ in some_ids()}
    log = log_of(predicted, rng)
    labels = labels_of(true, rng)
    rng.shuffle(log)
    rng.shuffle(labels)
    predictions = as_columns(log, ["id", "y_pred", "region"])
    truth = as_columns(labels, ["id", "y_true", "weight", "seen"])

    matched = [id_ for id_ in dict.fromkeys(predictions["id"]) if id_ in true]
    lined_up = [(*predicted[id_], *true[id_]) for id_ in matched]
    y_pred, region, y_true, weight = zip(*lined_up, strict=True)
    options = {"metrics": ["mae", "r2", "spearman"], "confidence": 0.9, "resamples": 50}
    by_hand = regscore.evaluate(
        y_true, y_pred, sample_weight=weight, groups={"region": region}, **options
    )
    counts = {
        "matched": len(matched),
        "predictions_without_truth": len(predicted) - len(matched),
        "truths_without_prediction": len(true) - len(matched),
        "duplicates": len(log) + len(labels) - len(predicted) - len(true),
    }

    options["duplicates"] = "latest:seen"
    options["allow"] = ["similar_ids"]  # 07 and 007 are two ids here.
    of_tables = send(
        predictions, truth, formats, groups="region", sample_weight="weight", **options
    )
    predictions["groups"] = {"region": predictions.pop("region")}
    truth["sample_weight"] = truth.pop("weight")
    of_json = client.post("/evaluate", json={**predictions, "truth": truth, **options})
    for reply in (of_tables.json(), of_json.json()):
        assert reply["join"] == counts
        for key in ("n", "metrics", "intervals", "groups"):
            assert_alike(reply.get(key), by_hand.get(key))


def test_ids_keep_their_identity(send):
    huge = 123456789012345678901234567890
    ids = ["7", "007", "7.0", str(2**53 + 1), str(2**53), str(huge)]
    predictions = {"id": ids, "y_pred": [1, 2, 3, 4, 5, 6]}

    as_integers = {"id": pa.array([2**53 + 1, 7]), "y_true": [4, 1]}
    reply = send(predictions, as_integers, ("csv", "parquet")).json()
    assert reply["n"] == 2
    assert reply["metrics"]["mae"] == 0

    mixed = {"id": [huge + 1, huge, " 007", 7.0], "y_true": [0, 6, 2, 1]}
    assert regscore.evaluate(**predictions, truth=mixed, metrics="mae")["metrics"] == {"mae": 0}

    as_floats = {"id": [7.0, 2.0**53], "y_true": [1, 5]}
    problem = problem_of(send(predictions, as_floats, ("csv", "parquet")), 422)
    assert problem["detail"].startswith("In the truth: Column 'id', row 2 is too large")


def test_equal_hashes_do_not_make_equal_ids(monkeypatch):
    def one_hash_for_all(frame):
        return pl.zeros(frame.height, pl.UInt64, eager=True)

    monkeypatch.setattr(pl.DataFrame, "hash_rows", one_hash_for_all)
    sides = [pl.DataFrame({"0": ["a", "b", None]}), pl.DataFrame({"0": ["b", None]})]
    assert first_rows(sides).tolist() == [0, 1, 2, 1, 4]


@pytest.mark.parametrize(("policy", "y_true"), [("first", 1), ("last", 3), ("latest:at", 2)])
def test_records_that_disagree_need_a_rule(policy, y_true):
    truth = {"id": [5, 5, 5], "y_true": [1, 2, 3]}
    error = refusal(id=[5], y_pred=[0], truth=truth)
    assert error.code == "duplicate_id"
    assert error.field == "truth.id"
    assert error.index == 1

    if policy == "latest:at":
        truth["at"] = ["9 Jan 2026", "10 Jan 2026", None]
    reply = regscore.evaluate(id=[5], y_pred=[0], truth=truth, duplicates=policy)
    assert reply["metrics"]["mae"] == y_true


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
    assert error.code == code
    assert error.field == field


def test_no_match_shows_an_id_from_each_side():
    error = refusal(id=[None, "7.0"], y_pred=[1, 1], truth={"id": [7], "y_true": [1]})
    assert error.code == "no_matching_ids"
    assert "'7.0'" in error.detail
    assert "'7'" in error.detail


def test_a_gate_on_match_rate_needs_a_join():
    assert refusal(y_true=[1], y_pred=[1], gates="match_rate>0").field == "id"


def test_ids_alone_make_a_repeated_record_count_once():
    reply = regscore.evaluate([1, 1, 2, 2], [2, 2, 2, 2], id=["a", "a", None, None])
    assert reply["n"] == 3
    assert reply["join"]["duplicates"] == 1


def test_a_key_of_several_columns_under_other_names(send):
    predictions = {
        "shop": [1, 1, 2],
        "day": [2, 1, 1],
        "forecast": [10, 20, 30],
        "size": ["s", "s", "l"],
    }
    truth = {
        "Store": [1, 2, 1],
        "Date": [1, 1, 2],
        "actual": [21, 33, None],
        "rain": ["y", "n", "y"],
    }
    query = {"id": ["shop", "day"], "truth_id": ["store", "date"], "groups": ["size", "rain"]}
    problem = problem_of(send(predictions, truth, **query), 422)
    assert problem["detail"].startswith("In the truth: Column 'actual', row 4")

    query |= {"missing": "drop", "separator": ","}
    reply = send(predictions, truth, ("parquet", "csv"), **query).json()
    assert reply["metrics"]["mae"] == 2
    assert [group["key"] for group in reply["groups"]] == ["l", "s", "n", "y"]
    assert reply["columns"]["id"] == ["shop", "day"]
    assert reply["columns"]["truth_id"] == ["Store", "Date"]

    absent = problem_of(send(predictions, truth, **query | {"groups": "wind"}), 422)
    assert {"size", "rain"} < set(absent["available_columns"])


@pytest.mark.parametrize(
    "flags",
    [[], ["--y-true", "SalePrice"], ["--id", "Id", "--y-true=SalePrice", "--y-pred=SalePrice"]],
)
def test_a_kaggle_submission_and_its_solution(tmp_path, flags):
    submission = tmp_path / "submission.csv"
    submission.write_text("Id,SalePrice\n1461,100\n1462,200\n")
    solution = tmp_path / "solution.csv"
    solution.write_text("Id,SalePrice,Usage\n1462,210,Public\n1461,130,Private\n")
    done = run_cli("evaluate", submission, "--truth", solution, *flags, "--json")
    assert json.loads(done.stdout)["metrics"]["mae"] == 20


def test_a_key_that_both_tables_have_is_not_taken_for_the_target(send):
    predictions = {"id": [1, 2], "store": [7, 8], "mine": [10, 12]}
    truth = {"id": [1, 2], "store": [7, 8], "revenue": [11, 15]}
    assert send(predictions, truth).json()["code"] == "column_not_found"
    named = send(predictions, truth, y_pred="mine", y_true="revenue").json()
    assert named["metrics"]["mae"] == 2


def test_a_copy_of_the_truth_is_not_taken_for_the_predictions(send):
    truth = {"id": [1, 2], "revenue": [11, 15]}
    refusal = send(truth | {"mine": [10, 12]}, truth, y_true="revenue").json()
    assert (refusal["code"], refusal["field"]) == ("column_not_found", "y_pred")

    submission = {"id": [1, 2], "store": ["a", "b"], "revenue": [10, 12]}
    assert send(submission, truth, groups="store").json()["metrics"]["mae"] == 2


@pytest.mark.parametrize("query", [{}, {"y_pred": "mine"}])
def test_a_copy_of_the_predictions_is_not_taken_for_the_truth(send, query):
    predictions = {"id": [1, 2, 3], "mine": [10, 12, 5]}
    truth = {"id": [2, 1], "mine": [12, 10], "revenue": [15, 11]}
    assert send(predictions, truth, **query).json()["code"] == "same_column"
    assert send(predictions, truth, y_pred="mine", y_true="revenue").json()["metrics"]["mae"] == 2
    assert send(predictions, truth, y_pred="mine", y_true="mine").json()["metrics"]["mae"] == 0


@pytest.mark.parametrize(
    ("of_predictions", "of_truth"), [({"target": [20, 30]}, {}), ({}, {"forecast": [20, 30]})]
)
def test_a_goal_or_an_older_forecast_is_not_taken_for_the_truth(send, of_predictions, of_truth):
    predictions = {"id": [1, 2], "forecast": [10, 12]} | of_predictions
    truth = {"id": [1, 2], "revenue": [11, 15]} | of_truth
    refused = send(predictions, truth, y_pred="forecast").json()
    assert (refused["code"], refused["field"]) == ("column_not_found", "y_true")
    assert send(predictions, truth, y_true="revenue").json()["metrics"]["mae"] == 2


def test_a_second_table_may_give_only_groups(send):
    scored = {"id": [1, 2], "actual": [11, 15], "forecast": [10, 12]}
    shops = {"id": [2, 1], "region": ["s", "n"], "size": [5, 6]}
    reply = send(scored, shops, groups="region").json()
    assert [group["metrics"]["mae"] for group in reply["groups"]] == [1, 3]


def test_a_submission_whose_column_is_called_target(send):
    reply = send({"id": [1, 2], "target": [10, 12]}, {"id": [2, 1], "target": [15, 11]}).json()
    assert reply["metrics"]["mae"] == 2


@pytest.mark.parametrize("key", ["Id", "shop_id", "PassengerId"])
def test_the_ids_of_two_frames_are_no_output(key):
    solution = pd.DataFrame({key: [1, 2], "price": [11, 15]})
    submission = pd.DataFrame({key: [2, 1], "price": [12, 10]})
    assert refusal(y_true=solution, y_pred=submission).code == "same_column"
    assert regscore.evaluate(data=submission, truth=solution, id=key)["metrics"]["mae"] == 2

    paid = {key: "paid"}
    assert (
        regscore.evaluate(solution.rename(columns=paid), submission.rename(columns=paid))["n"] == 2
    )


@pytest.mark.parametrize(("period", "n_periods"), [("M", 6), ("Q", 2)])
def test_a_period_does_not_meet_its_first_day(period, n_periods):
    days = pd.DataFrame({"id": pd.date_range("2026-01-01", "2026-06-30"), "actual": 1})
    sums = days.groupby(days["id"].dt.to_period(period))["actual"].sum().reset_index()
    forecasts = pd.DataFrame({"id": sums["id"], "forecast": sums["actual"] + 2})
    assert refusal(data=forecasts, truth=days).code == "ambiguous_time"

    reply = regscore.evaluate(forecasts, truth=sums.assign(id=sums["id"].dt.start_time))
    assert (reply["n"], reply["metrics"]["mae"]) == (n_periods, 2)


def test_a_reference_with_a_part_of_the_key_keeps_all_its_rows():
    reference = pd.DataFrame({"shop": [1, 1, 2, 2], "actual": 10, "forecast": [11, 13, 11, 13]})
    window = reference.assign(day=[1, 2, 1, 2])
    reply = regscore.evaluate(
        window, reference=reference, id=["shop", "day"], duplicates="last", metrics="mae"
    )
    assert reply["changes"][0]["reference"] == 2


def test_every_data_route_joins(client, send):
    predictions = {"id": [3, 1, 2], "a": [1, 2, 3], "b": [1, 2, 9]}
    truth = {"id": [1, 2], "y_true": [2, 4]}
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
    for ids in (
        np.array([1, 2]),
        pd.Series(["1", "2"]),
        pl.Series([1, 2], dtype=pl.UInt8),
        pa.array([1, 2]),
    ):
        reply = regscore.evaluate(id=ids, y_pred=pd.Series([1.0, 2.0]), truth=dict(truth))
        assert reply["metrics"]["mae"] == 0
        assert note_codes(reply) == []


def test_rules_features_and_slicings_find_their_columns_on_either_side(send):
    predictions = {
        "id": [1, 2, 3],
        "y_pred": [1, 2, 3],
        "status_code": [200, 500, 200],
        "size": [5, 6, 7],
    }
    truth = {
        "id": [3, 2, 1],
        "y_true": [5, 5, 5],
        "status": ["ok", "ok", "void"],
        "size": [7, 6, 5],
        "age": [30, 40, 50],
    }
    query = {"where": ["status=ok", "status_code=200"], "features": "*", "by": "size*age:35"}
    (group,) = send(predictions, truth, **query).json()["groups"]
    assert group["key"] == "7 * [-inf, 35)"
    assert group["metrics"]["mae"] == 2
