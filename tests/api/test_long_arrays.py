"""Long arrays are decoded in pieces, and short ones at once. Both ways must agree."""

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

ODDLY_WRITTEN = ["0", "-0", "7", "1E2", "2.5e-3", "1e-999", "0.1" + "0" * 30]
LONG_INTEGERS = ["9007199254740993", "123456789012345678901234567890"]
NUMBERS = st.floats(-1e6, 1e6).map(repr) | st.sampled_from(ODDLY_WRITTEN + LONG_INTEGERS)

JSON_NUMBER = r"-?(0|[1-9][0-9]{0,24})(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,3})?"
EDGES_OF_INTEGERS = [str(2**63 + 1025), str(2**64 - 1), str(2**64), str(-(2**63) - 1)]
EDGES_OF_FLOATS = ["4.9e-324", "2.2250738585072011e-308", "-0.0"]
HARD_NUMBERS = st.one_of(
    st.from_regex(JSON_NUMBER, fullmatch=True),
    st.sampled_from(EDGES_OF_INTEGERS + EDGES_OF_FLOATS),
)
WITH_SIMDJSON = st.sampled_from([False, json_body._HAS_SIMDJSON])

# Items that do not belong in an array of numbers.
NOT_NUMBERS = ["null", "true", "false", '"1"', '"]"', '"\\""']
NOT_FINITE = ["NaN", "Infinity", "-Infinity", "1e999", "9" * 400]
NESTED = ["[]", "[1]", "[1,2]", "[1,2,3]", "[[1],[2]]", "[null,true]", "{}", '{"a":[1,2,3,4,5,6]}']
MISWRITTEN = ["", " ", "+1", "01", "1.", ".5", "nan", "1 2", "1:2", "0x1", "\x0c1"]
UNBALANCED = ["[", "]", "][", "1]", "}", '"']
ODD_ITEMS = NOT_NUMBERS + NOT_FINITE + NESTED + MISWRITTEN + UNBALANCED

# Their keys, spaces and escapes are there to mislead a search for the arrays.
EVALUATION = '{"y_true": %(y)s, "missing":"%(missing)s", "groups":%(labels)s,"y_pred" : %(a)s }\n'
COMPARISON = (
    '{"baseline":"a","resamples":1,"missing":"%(missing)s","groups":{"[\\"":%(labels)s},'
    '"y_true":%(y)s,"models":{"a":%(a)s,"b\\\\":%(b)s}}'
)


@st.composite
def requests(draw):
    """An operation and its body.

    The body has at most one odd item, since the two ways may meet two faults in another order.
    """
    n_rows = draw(st.integers(1, 12))
    n_outputs = draw(st.sampled_from([None, None, 1, 2]))
    comma = draw(st.sampled_from([",", ", ", " ,\r\n\t"]))
    # Drawing each cell on its own would take most of the test's time.
    numbers = draw(st.lists(NUMBERS, min_size=4, max_size=4))
    rng = draw(st.randoms(use_true_random=True))

    def as_array(items):
        return f"[{comma.join(items)}]"

    def row():
        if n_outputs is None:
            return rng.choice(numbers)
        return as_array(rng.choices(numbers, k=n_outputs))

    arrays = {name: [row() for _ in range(n_rows)] for name in ("y", "a", "b")}
    arrays["labels"] = [str(number % 3) for number in range(n_rows)]
    if rng.random() < 0.75:
        spoilt = rng.choice(list(arrays.values()))
        spoilt[rng.randrange(n_rows)] = rng.choice(ODD_ITEMS)

    parts = {name: as_array(items) for name, items in arrays.items()}
    parts["missing"] = draw(st.sampled_from(["error", "drop"]))
    if draw(st.booleans()):
        return operations.EVALUATE, EVALUATION % parts
    return operations.COMPARE, COMPARISON % parts


def read_arrays(body):
    return Document(body).load(operations.EVALUATE, NO_LIMITS).request.arrays


def outcome(operation, body):
    try:
        return operation.run(Document(body.encode()), NO_LIMITS).reply()
    except InputError as error:
        if error.code == "invalid_json":  # only a whole text has a line and a column to name
            return error.code
        return error.code, error.field, error.index, error.detail


@settings(max_examples=1000)
@given(requests(), st.sampled_from([4, 9, 30]), WITH_SIMDJSON)
def test_pieces_and_the_whole_agree(operation_and_body, piece_bytes, has_simdjson):
    whole = outcome(*operation_and_body)
    with patch.multiple(json_body, PIECE_BYTES=piece_bytes, _HAS_SIMDJSON=has_simdjson):
        assert outcome(*operation_and_body) == whole


@settings(max_examples=300)
@given(
    st.lists(HARD_NUMBERS | NUMBERS, min_size=1, max_size=9),
    st.sampled_from([",", " ,\n"]),
    WITH_SIMDJSON,
)
def test_a_long_array_gives_the_very_bits_of_a_short_one(numbers, comma, has_simdjson):
    def bits(repeats):
        body = f'{{"y_pred": [1], "y_true": [{comma.join(numbers * repeats)}]}}'
        return read_arrays(body.encode())["y_true",].tobytes()

    repeats = 2 * json_body.PIECE_BYTES // len(comma.join(numbers) + comma)
    with patch.object(json_body, "_HAS_SIMDJSON", has_simdjson):
        assert bits(repeats) == bits(1) * repeats


@pytest.mark.parametrize("odd", [*ODD_ITEMS, "1,,2"], ids=lambda odd: odd[:9])
def test_a_long_array_meets_each_oddity_as_a_short_one_does(odd):
    def refusal(padding):
        spaces = " " * padding
        body = f'{{"y_pred": [1, 2, 3], "y_true": [1,{odd},{spaces}3]}}'
        return outcome(operations.EVALUATE, body)

    assert refusal(2 * json_body.PIECE_BYTES) == refusal(0)


def test_long_arrays_are_cut_out_wherever_data_stands():
    long = list(range(20_000))
    request = {
        "y_true": long,
        "groups": {"words": ["a"] * 20_000, "days": long},
        "models": {"a": long},
        "seed": 1,
    }
    fields = json_body.read_json(json.dumps(request).encode(), NO_LIMITS)
    assert isinstance(fields["y_true"], LongArray)
    assert isinstance(fields["groups"]["days"], LongArray)
    assert isinstance(fields["models"]["a"], LongArray)
    assert fields["groups"]["words"] == request["groups"]["words"]
    assert fields["seed"] == 1


def test_a_long_option_stays_a_list():
    request = {"output_weights": list(range(20_000))}
    assert json_body.read_json(json.dumps(request).encode(), NO_LIMITS) == request


def test_a_summary_with_long_arrays_merges(client):
    rows = np.arange(20_000)
    summary = regscore.summarize(rows, np.ones(20_000), groups=rows, metrics="mae")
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
        read_arrays(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(text)


@pytest.mark.parametrize("shape", [(200_000,), (100_000, 2)])
def test_a_large_body_is_read_exactly_in_less_memory_than_its_text(shape):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape) * 10.0 ** rng.integers(-300, 300, shape)
    array = json.dumps(values.tolist())
    body = f'{{"y_true": {array}, "y_pred": {array}}}'.encode()
    tracemalloc.start()
    arrays = read_arrays(body)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(arrays["y_pred",], values)
    assert peak < len(body)


def test_large_bodies_that_reuse_memory_are_each_scored_alone(client):
    def assert_scored_alone(n_rows, error):
        y_true = b"0.0000000000000000," * (n_rows - 1) + b"0"
        y_pred = b"%d.0000000000000000," % error * (n_rows - 1) + b"%d" % error
        body = b'{"y_true":[%b],"y_pred":[%b]}' % (y_true, y_pred)
        reply = client.post("/evaluate", content=body).json()
        assert reply["n"] == n_rows
        assert reply["metrics"]["mae"] == error

    sizes = [600_000, 450_000, 700_000, 450_001] * 2
    errors = [1, 2, 3, 4] * 2
    with ThreadPoolExecutor(2) as callers:
        list(callers.map(assert_scored_alone, sizes, errors))


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_gap_in_the_last_block_of_a_large_array_is_refused(gap):
    y_true = np.arange(500_000.0)
    with pytest.raises(regscore.InputError, match=r"y_pred\[499999\]"):
        regscore.evaluate(y_true, np.append(y_true[:-1], gap))
