"""Paths, replies and batches."""

import datetime
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regscore
from regscore.core.codes import ErrorCode
from regscore.core.messages import spell
from regscore.readers.formats import text
from regscore.schemas.limits import Limits
from tests.logs.writing import (
    FORMATS,
    SAMPLES,
    log_refusal,
    logged,
    predictions,
    read_log,
    tensor,
    with_nan_as_none,
)
from tests.tables.files import keys_of, note_codes

BATCHES = st.lists(st.none() | st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=4), max_size=6)


@pytest.mark.parametrize("table_format", FORMATS)
@given(batches=BATCHES, as_text=st.booleans())
def test_a_log_gives_the_rows_that_were_put_in_it(table_format, batches, as_text):
    records = []
    expected_rows = []
    for call, batch in enumerate([*batches, [1.5]]):
        reply = {"outputs": [tensor(batch, [len(batch), 1])]} if batch else {"error": "no"}
        records.append({"call": call, "r": {"body": json.dumps(reply) if as_text else reply}})
        for item, prediction in enumerate(batch or [None]):
            expected_rows.append((str(call), str(item), prediction))

    fields = read_log(records, table_format, y_pred="r.body", groups=["call", "_item"]).fields
    calls, items = map(keys_of, fields["groups"].values())
    assert list(zip(calls, items, with_nan_as_none(fields["y_pred"]), strict=True)) == expected_rows


@pytest.mark.parametrize("table_format", FORMATS)
@pytest.mark.parametrize(
    ("record", "path", "expected"),
    [
        ({"a": {"b": 1}, "a.b": 2}, "a.b", [2]),
        ({"A.x": {"b.c": [[3]]}}, 'a.x["b.c"][-1]', [3]),
        ({"a": json.dumps({"b": json.dumps({"c": "1.5"})})}, "a.b.c", [1.5]),
        ({"a": "eyJiIjogNH0="}, "a.base64().b", [4]),
        ({"a": [{"b": [1, 2]}, {"b": [3]}]}, "a[*].b[*]", [1, 2, 3]),
        ({"a": {"outputs": [tensor([1, 2, 3, 4], [2, 2])]}}, "a.outputs[0].data[*][1]", [2, 4]),
        (
            {"a": {"outputs": [tensor([1, 2, 3, 4], [2, 2])]}},
            "a.outputs[0].data[*]",
            [[1, 2], [3, 4]],
        ),
        ({"a": {"outputs": [tensor([[1, 2], [3, 4]], [2, 2])]}}, "a", [[1, 2], [3, 4]]),
        ({"a": {"outputs": [tensor([9]), tensor([None, 2], name="b")]}}, "a.outputs[1]", [None, 2]),
        ({"a": '{"predictions": [NaN, 2]}'}, "a", [None, 2]),
        ({"a": '{"predictions": []}'}, "a.predictions[*]", [None]),
        ({"predictions": [1, 2]}, "predictions", [1, 2]),
    ],
)
def test_a_path_finds_its_numbers(table_format, record, path, expected):
    assert predictions([record], table_format, y_pred=path) == expected


@pytest.mark.parametrize(
    ("value", "options", "code", "words"),
    [
        (
            {"outputs": [tensor([1]), tensor([2], name="sd")]},
            {},
            "ambiguous_tensor",
            "'price' and 'sd'",
        ),
        ({"outputs": [tensor([1], name="sd")]}, {"tensor": "price"}, "tensor_not_found", "'sd'"),
        ({"outputs": [tensor([1, 2, 3], [2, 1])]}, {}, "shape_mismatch", "3 values"),
        ({"predictions": [[1, 2]]}, {}, "shape_mismatch", "2 outputs"),
        (
            {"predictions": [1, "high"]},
            {},
            "not_a_number",
            "line 3, item 1 is not a number: 'high'",
        ),
        ({"predictions": [1, True]}, {}, "not_a_number", "item 1"),
        ('{"predictions": [1, ', {}, "invalid_json", "cut off"),
        ("1,234.5", {}, "not_a_number", "several numbers"),
        ([1, 2], {}, "shape_mismatch", "2 outputs"),
        (
            {"predictions": [1, 2, 3]},
            {"groups": "ids[*]"},
            "length_mismatch",
            "2 items, but 'r' has 3",
        ),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(value, options, code, words):
    sound = logged([{"r": {"predictions": [1]}}])
    faulty = logged([{"r": value, "ids": ["a", "b"]}])
    error = log_refusal(sound + b"\n" + faulty, y_pred="r", **options)
    assert error.code == code
    assert "line 3" in error.detail
    assert words in error.detail


def test_errors_are_missing_rows_however_many_come_first(monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 100)
    real_error = (SAMPLES / "error.txt").read_text()
    errors = [{"r": real_error}, {"r": {"error": "x"}}, {"r": "[Errno 111] refused"}, {}] * 5
    records = [*errors, {"r": {"predictions": [1]}}, *errors]
    assert predictions(records, y_pred="r") == [None] * 20 + [1] + [None] * 20


def test_an_error_is_a_missing_row_for_each_id_of_its_request():
    records = [{"ids": [1, 2]}, {"ids": [3], "p": [5]}]
    assert predictions(records, y_pred="p[*]", groups="ids[*]") == [None, None, 5]


def test_an_index_into_a_batch_is_noted():
    records = [{"predictions": [1]}, {"predictions": [2, 3]}]
    (note,) = read_log(records, y_pred="predictions[0]").notes
    assert note.code == "items_left_out"
    assert "line 2" in spell(note.message)
    assert note_codes(read_log(records[:1], y_pred="predictions[0]")) == []
    assert note_codes(read_log(records[1:], y_pred=["predictions[0]", "predictions[1]"])) == []


def test_a_real_reply_of_two_outputs_is_not_six_rows():
    reply = json.loads((SAMPLES / "two-outputs.json").read_text())
    records = [{"r": reply, "y": [[1, -1]] * 3, "z": 1}]
    fields = read_log(records, y_pred="r", y_true="y[*]").fields
    assert fields["y_pred"].shape == fields["y_true"].shape == (3, 2)
    assert (fields["y_pred"][:, 0] == -fields["y_pred"][:, 1]).all()
    assert "[*][0]" in log_refusal(records, y_pred="r", y_true="z").detail


@pytest.mark.parametrize("table_format", FORMATS)
def test_a_path_that_no_record_has_is_refused_with_those_that_exist(table_format):
    records = [{"r": json.dumps({"body": {"price": 1}}), "s": 1}]
    error = log_refusal(records, table_format, y_pred="r.body.prize")
    assert (error.code, error.column) == ("column_not_found", "r.body.prize")
    assert "Did you mean 'r.body.price'" in error.detail
    assert {"r.body.price", "s"} <= set(error.available_columns)


@pytest.mark.parametrize("path", ["k", "r.k", "s.k"])
def test_ids_keep_their_text(path):
    ids = [2**63 - 1, 2**64 + 1, 10**40 + 1, "007", "1e5", '{"a": 1}']
    records = [
        {"y_pred": 1, "k": each, "r": {"k": each}, "s": json.dumps({"k": each})} for each in ids
    ]
    assert keys_of(read_log(records, clusters=path).fields["clusters"]) == list(map(str, ids))


def test_flat_ids_past_64_bits_keep_their_text():
    ids = [2**64 + 1, -(2**63) - 1, 2**100 + 1]
    records = [{"y_pred": 1, "k": each} for each in ids]
    assert keys_of(read_log(records, clusters="k").fields["clusters"]) == list(map(str, ids))


def test_long_paths_count_against_the_limits():
    error = log_refusal([{"a": {}}] * 1000, y_pred="a" + ".b" * 60, limits=Limits(max_values=5000))
    assert ErrorCode(error.code).status == 413


def test_a_nested_date_is_spelled_as_a_flat_one():
    records = [{"r": {"p": 1, "day": datetime.datetime(2026, 1, 5)}}]
    table = read_log(records, "parquet", y_pred="r.p", clusters="r.day")
    assert keys_of(table.fields["clusters"]) == ["2026-01-05"]


def test_a_key_twice_is_refused_only_on_a_chosen_path():
    source = b'{"r": {"a": 1, "a": 2, "b": 3}}'
    assert predictions(source, y_pred="r.b") == [3]
    assert "'a' twice" in log_refusal(source, y_pred="r.a").detail


@pytest.mark.parametrize("table_format", FORMATS)
def test_where_acts_before_a_record_is_opened_and_then_on_its_items(table_format):
    records = [
        {"m": {"ok": False}, "r": '{"cut'},
        {"m": {"ok": True}, "r": '{"predictions": [1, "x", 3]}'},
    ]
    assert predictions(records, table_format, y_pred="r", where=["m.ok=true", "_item!=1"]) == [1, 3]


@pytest.mark.parametrize("table_format", FORMATS)
def test_repeats_count_against_the_limits(table_format):
    records = [{"p": [0] * 5000, "long": "x" * 5000, "a": 1, "b": 2}]
    for options in (
        {"groups": "long", "limits": Limits(max_body_bytes=10**6)},
        {"groups": ["a", "b"], "limits": Limits(max_values=14_000)},
    ):
        error = log_refusal(records, table_format, y_pred="p[*]", **options)
        assert ErrorCode(error.code).status == 413


def test_one_truth_is_not_repeated_for_a_whole_batch():
    log = pl.DataFrame({"y": [10.0], "r": [{"predictions": [11.0, 20.0, 32.0]}]})
    with pytest.raises(regscore.InputError, match="one true value, but its record has 3"):
        regscore.evaluate(log, y_true="y", y_pred="r")

    assert regscore.evaluate(log, y_true="y", y_pred="r.predictions[0]")["metrics"]["mae"] == 1
    assert regscore.evaluate(log, y_true="y", y_pred="r", groups="_item")["metrics"]["mae"] == 11
