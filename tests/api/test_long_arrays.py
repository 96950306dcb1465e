"""Long arrays are decoded in pieces and short ones at once. Both ways must accept, refuse and compute alike."""

import json
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regscore
from regscore.core.errors import InputError
from regscore.pipeline import operations
from regscore.pipeline.documents import Document
from regscore.readers import json_body
from regscore.schemas.arrays.items import LongArray
from regscore.schemas.limits import NO_LIMITS

NUMBERS = st.floats(-1e6, 1e6).map(repr) | st.sampled_from(
    ["0", "-0", "7", "1E2", "2.5e-3", "1e-999", "9007199254740993", "123456789012345678901234567890", "0.1" + "0" * 30]
)
DIGITS = st.from_regex(
    r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,3})?", fullmatch=True
) | st.sampled_from(
    [str(2**63 + 1025), str(2**64 - 1), str(2**64), str(-(2**63) - 1), "4.9e-324", "2.2250738585072011e-308", "-0.0"]
)
READERS = st.sampled_from([False, json_body._HAS_SIMDJSON])
ODD_VALUES = ["null", "NaN", "true", "false", '"1"', '"]"', '"\\""', "Infinity", "-Infinity", "1e999", "9" * 400]
ODD_SHAPES = ["[]", "[1]", "[1,2]", "[1,2,3]", "[[1],[2]]", "[null,true]", "{}", '{"a":[1,2,3,4,5,6]}']
BROKEN = ["", " ", "+1", "01", "1.", ".5", "nan", "1 2", "[", "]", "][", "1]", "}", '"', "1:2", "0x1", "\x0c1"]


@st.composite
def bodies(draw):
    """A request with at most one odd item, since the two ways may meet two faults in another order."""
    n, width = draw(st.integers(1, 12)), draw(st.sampled_from([None, None, 1, 2]))
    comma = draw(st.sampled_from([",", ", ", " ,\r\n\t"]))

    def items(row_width):
        rows = [[draw(NUMBERS) for _ in range(row_width or 1)] for _ in range(n)]
        return [f"[{comma.join(row)}]" if row_width else row[0] for row in rows]

    arrays = {"y": items(width), "a": items(width), "b": items(width), "labels": [str(row % 3) for row in range(n)]}
    odd = draw(st.none() | st.sampled_from(ODD_VALUES) | st.sampled_from(ODD_SHAPES) | st.sampled_from(BROKEN))
    if odd is not None:
        arrays[draw(st.sampled_from(list(arrays)))][draw(st.integers(0, n - 1))] = odd
    y, a, b, labels = (f"[{comma.join(each)}]" for each in arrays.values())
    missing = draw(st.sampled_from(["error", "drop"]))
    if draw(st.booleans()):
        return operations.EVALUATE, f'{{"y_true": {y}, "missing":"{missing}", "groups":{labels},"y_pred" : {a} }}\n'
    data = f'"groups":{{"[\\"":{labels}}},"y_true":{y},"models":{{"a":{a},"b\\\\":{b}}}'
    return operations.COMPARE, f'{{"baseline":"a","resamples":1,"missing":"{missing}",{data}}}'


def outcome(operation, body):
    try:
        return operation.run(Document(body.encode()), NO_LIMITS).reply()
    except InputError as error:
        # Only a whole text has a line and a column to name.
        return error.code if error.code == "invalid_json" else (error.code, error.field, error.index, error.detail)


@settings(max_examples=1000)
@given(bodies(), st.sampled_from([4, 9, 30]), READERS)
def test_pieces_and_the_whole_agree(body, piece_bytes, has_simdjson):
    whole = outcome(*body)
    with patch.multiple(json_body, PIECE_BYTES=piece_bytes, _HAS_SIMDJSON=has_simdjson):
        assert outcome(*body) == whole


@settings(max_examples=300)
@given(st.lists(DIGITS | NUMBERS, min_size=1, max_size=9), st.sampled_from([",", " ,\n"]), READERS)
def test_a_long_array_gives_the_very_bits_of_a_short_one(numbers, comma, has_simdjson):
    def bits(repeats):
        body = f'{{"y_pred": [1], "y_true": [{comma.join(numbers * repeats)}]}}'
        return Document(body.encode()).load(operations.EVALUATE, NO_LIMITS).request.arrays["y_true",].tobytes()

    repeats = 2 * json_body.PIECE_BYTES // len(comma.join(numbers) + comma)
    with patch.object(json_body, "_HAS_SIMDJSON", has_simdjson):
        assert bits(repeats) == bits(1) * repeats


@pytest.mark.parametrize("odd", [*ODD_VALUES, *ODD_SHAPES, *BROKEN, "1,,2"], ids=lambda odd: odd[:9])
def test_a_long_array_meets_each_oddity_as_a_short_one_does(odd):
    def refusal(padding):
        return outcome(operations.EVALUATE, f'{{"y_pred": [1, 2, 3], "y_true": [1,{odd},{" " * padding}3]}}')

    assert refusal(2 * json_body.PIECE_BYTES) == refusal(0)


def test_long_arrays_are_cut_out_wherever_data_stands():
    long = list(range(20_000))
    request = {"y_true": long, "groups": {"words": ["a"] * 20_000, "days": long}, "models": {"a": long}, "seed": 1}
    fields = json_body.read_json(json.dumps(request).encode(), NO_LIMITS)
    assert all(
        isinstance(each, LongArray) for each in (fields["y_true"], fields["groups"]["days"], fields["models"]["a"])
    )
    assert (fields["seed"], fields["groups"]["words"]) == (1, request["groups"]["words"])


def test_a_long_option_stays_a_list():
    request = {"output_weights": list(range(20_000))}
    assert json_body.read_json(json.dumps(request).encode(), NO_LIMITS) == request


def test_a_summary_with_long_arrays_merges(client):
    summary = regscore.summarize(np.arange(20_000), np.ones(20_000), groups=np.arange(20_000), metrics="mae")
    assert len(client.post("/merge", json={"summaries": [summary]}).json()["groups"]) == 20_000


@pytest.mark.parametrize(
    "body",
    [
        {"y_true": [[[1], [2], [3]]] * 400_000, "y_pred": [1]},
        {"y_true": [1], "y_preds": [0.5] * 10**6},
        [[1, 2]] * 10**6,
    ],
    ids=["rows of rows", "a misspelt field", "an array of rows"],
)
def test_a_large_body_of_the_wrong_shape_is_refused_without_being_decoded(body):
    text = json.dumps(body).encode()
    tracemalloc.start()
    with pytest.raises(InputError):
        Document(text).load(operations.EVALUATE, NO_LIMITS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(text)


@pytest.mark.parametrize("shape", [(200_000,), (100_000, 2)])
def test_a_large_body_is_read_exactly_in_less_memory_than_its_text(shape):
    values = np.random.default_rng(0).normal(size=shape) * 10.0 ** np.random.default_rng(1).integers(-300, 300, shape)
    body = json.dumps({"y_true": values.tolist(), "y_pred": values.tolist()}).encode()
    tracemalloc.start()
    request = Document(body).load(operations.EVALUATE, NO_LIMITS).request
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(request.arrays["y_pred",], values)
    assert peak < len(body)


def test_large_bodies_that_reuse_memory_are_each_scored_alone(client):
    def body_of(n, miss):
        return b'{"y_true":[%b0],"y_pred":[%b%d]}' % (
            b"0.0000000000000000," * n,
            b"%d.0000000000000000," % miss * n,
            miss,
        )

    sizes = [(600_000, 1), (450_000, 2), (700_000, 3), (450_001, 4)] * 2
    with ThreadPoolExecutor(2) as callers:
        replies = callers.map(lambda size: client.post("/evaluate", content=body_of(*size)).json(), sizes)
        assert [(reply["n"] - 1, reply["metrics"]["mae"]) for reply in replies] == sizes


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_gap_in_the_last_block_of_a_large_array_is_refused(gap):
    y_true = np.arange(500_000.0)
    with pytest.raises(regscore.InputError, match=r"y_pred\[499999\]"):
        regscore.evaluate(y_true, np.append(y_true[:-1], gap))
