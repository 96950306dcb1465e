"""Summaries with `time` and `confidence`, which are of format 3."""

import json

import numpy as np
import pytest

import regscore
from benchmarks.calibration.errors import NORMAL
from benchmarks.calibration.forecasts import persistent
from regscore.service.summaries.checksum import checksum_of
from tests.datasets import assert_alike, note_codes, rows_of
from tests.replies import width_of

N = 4_096
OPTIONS = {"metrics": "mae", "confidence": 0.95}


def series(correlation):
    miss = persistent(NORMAL, np.random.default_rng(0), (N,), correlation)
    return {"y_true": np.zeros(N), "y_pred": miss, "time": np.arange(N), "groups": np.arange(N) % 2}


def in_parts(data, n_parts=8):
    parts = np.array_split(np.arange(N), n_parts)
    return [regscore.summarize(**rows_of(data, rows), **OPTIONS) for rows in parts]


def test_the_parts_give_the_interval_of_their_rows_in_any_order():
    data = series(correlation=0.9)
    parts = in_parts(data)
    assert {part["format"] for part in parts} == {3}
    merged = regscore.merge(parts)
    of_rows = regscore.evaluate(**data, **OPTIONS)
    assert merged["resampling"] == of_rows["resampling"]
    for own, expected in zip(
        [merged, *merged["groups"]], [of_rows, *of_rows["groups"]], strict=True
    ):
        width = width_of(expected["intervals"]["mae"])
        assert width_of(own["intervals"]["mae"]) == pytest.approx(width, rel=0.25)

    nested = regscore.merge([parts[0], regscore.merge(parts[:0:-1])["summary"]])
    assert_alike(nested["intervals"], merged["intervals"])


def test_errors_that_outlast_the_span_give_no_interval():
    reply = regscore.merge(in_parts(series(correlation=0.9995)))
    assert "intervals" not in reply
    assert "persistent_errors" in note_codes(reply)


@pytest.mark.parametrize(("confidence", "has_intervals"), [(None, False), (0.95, True)])
def test_it_merges_with_the_older_formats(confidence, has_intervals):
    data = series(correlation=0)
    (timed,) = in_parts(data, n_parts=1)
    del data["time"]
    older = regscore.summarize(**data, metrics="mae", confidence=confidence)
    assert older["format"] < 3
    reply = regscore.merge([timed, older])
    assert reply["n"] == 2 * N
    assert reply["metrics"]["mae"] == pytest.approx(np.abs(data["y_pred"]).mean())
    assert ("intervals" in reply) == has_intervals
    assert regscore.merge([json.loads(json.dumps(reply["summary"]))])["n"] == 2 * N


@pytest.mark.parametrize("key", ["groups", "starts", "n", "models"])
def test_a_timeline_that_does_not_fit_is_refused(key):
    (summary,) = in_parts(series(correlation=0), n_parts=1)
    summary["slices"][1]["timeline"][key].pop()
    summary["checksum"] = checksum_of(
        {name: summary[name] for name in summary.keys() - {"checksum"}}
    )
    with pytest.raises(regscore.InputError) as refusal:
        regscore.merge([summary])
    assert refusal.value.code == "damaged_summary"
