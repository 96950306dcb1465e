"""The short way for two arrays gives the full path's reply to the last bit, or leaves the request to it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import regscore
from regscore.pipeline.operations import EVALUATE
from regscore.pipeline.sources import Objects
from regscore.pipeline.two_arrays import reply_to_two_arrays
from regscore.schemas.limits import NO_LIMITS, Limits

ODDITIES = st.sampled_from([np.nan, np.inf, -np.inf, 1e4, 1e200, 1e308, 0.0])


@settings(max_examples=400)
@given(
    st.sampled_from([1, 2, 19, 20, 100, 200]),
    st.sampled_from([0, 0.1, 0.1, 3]),
    st.sampled_from([1, 1, 1, 0, 1e-170, 1e150]),
    st.lists(st.tuples(st.integers(0, 1), ODDITIES), max_size=2),
)
def test_it_never_differs_from_the_full_path(n, noise, scale, oddities):
    rng = np.random.default_rng(n)
    columns = (rng.normal(size=n) + rng.normal(size=(2, n)) * noise) * scale
    for column, value in oddities:
        columns[column, 0] = value
    fields = {"y_true": columns[0], "y_pred": columns[1].tolist()}
    if reply := reply_to_two_arrays(fields, NO_LIMITS):
        assert repr(reply) == repr(EVALUATE.run(Objects(fields), NO_LIMITS).reply())


def test_an_ordinary_call_takes_it_unless_a_limit_forbids(boston, monkeypatch):
    assert reply_to_two_arrays(boston, Limits(max_values=303)) is None
    assert reply_to_two_arrays(boston, Limits(max_result_cells=3)) is None
    monkeypatch.delattr(Objects, "load")
    assert regscore.evaluate(**boston) == regscore.evaluate(boston["y_true"], np.array(boston["y_pred"]))


@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_gap_in_one_block_of_a_large_array_is_still_refused(gap):
    y_true = np.arange(500_000.0)
    with pytest.raises(regscore.InputError, match=r"y_pred\[499999\]"):
        regscore.evaluate(y_true, np.append(y_true[:-1], gap))
