"""Histories, horizons and the files of forecast hubs."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import regscore
from tests.datasets import note_codes
from tests.tables.files import FORMATS, written

RNG = np.random.default_rng(2)


def test_no_nowcast_enters_its_own_scale_whatever_the_order_of_the_cutoffs():
    whole = RNG.normal(size=30).cumsum()
    time = np.array([20, 21, 17, 18])
    reply = regscore.evaluate(
        whole[time],
        whole[time] + 1,
        time=time,
        cutoff=[20, 20, 21, 21],
        history={"y_true": whole, "time": range(30)},
        metrics="mase",
    )
    expected = np.mean([1 / np.abs(np.diff(whole[:end])).mean() for end in (20, 17)])
    assert reply["metrics"]["mase"] == pytest.approx(expected)


def with_history(whole, n_past, end):
    y_true = whole[:, n_past:]
    codes = np.arange(len(whole))
    reply = regscore.evaluate(
        y_true.ravel(),
        y_true.ravel() + 0.5,
        series=codes.repeat(y_true.shape[1]),
        history={"y_true": whole[:, :end].ravel(), "series": codes.repeat(end)},
        metrics="mase",
        allow="history_not_cut",
    )
    return note_codes(reply)


@pytest.mark.parametrize(
    "whole", [RNG.poisson(0.7, (10, 100)), RNG.normal(size=(1, 100))], ids=["sales", "measures"]
)
def test_a_history_that_ends_in_the_truths_is_told_from_one_that_ends_before(whole):
    assert with_history(whole, n_past=72, end=100) == ["history_not_cut"]
    assert with_history(whole, n_past=72, end=72) == []


def test_a_history_that_holds_some_of_the_truths_is_a_doubt_too():
    assert with_history(RNG.normal(size=(3, 100)), n_past=72, end=80) == ["history_not_cut"]


def test_a_series_that_repeats_itself_is_none():
    assert with_history(np.tile([3, 9, 4, 1, 7, 2, 8], (2, 10)), n_past=56, end=56) == []


@pytest.mark.parametrize(
    ("times", "season", "notes"),
    [
        (pd.bdate_range("2026-01-01", periods=60), 5, []),
        (pd.date_range("2020-01-01", periods=60, freq="MS"), 12, []),
        (pd.date_range("2026-01-05 09:00", periods=60, freq="bh")[:39], 8, []),
        (pd.bdate_range("2026-01-01", periods=60).delete(20), 5, ["gaps_in_history"]),
        (pd.date_range("2020-01-01", periods=60, freq="MS").delete(20), 12, ["gaps_in_history"]),
        (pd.date_range("2026-01-01", periods=60).delete(20), 1, []),
        (pd.date_range("2026-01-01", periods=60).delete(57), 7, []),
    ],
    ids=["weekends", "months", "nights", "holiday", "lost month", "no season", "after the cut"],
)
def test_a_gap_in_the_history_counts_only_where_it_upsets_a_scale(times, season, notes):
    history = {"y_true": RNG.normal(size=len(times)), "time": times}
    options = {"metrics": "mase", "season": season, "allow": "gaps_in_history"}
    reply = regscore.evaluate([1], [2], time=times[-5:-4], history=history, **options)
    assert note_codes(reply) == notes


@pytest.mark.parametrize(
    ("time", "cutoff", "horizons"),
    [
        ([1, 2, 4, 3, 4], [0, 0, 0, 2, 2], [1, 2, 4, 1, 2]),
        ([1, 2, 3, 2, 3], [0] * 5, [1, 2, 3, 2, 3]),
        ([1, 2, 4, 2, 4], [0, 0, 0, 1, 1], [1, 2, 3, 1, 2]),
        ([2, 3, 4, 4, 5], [0, 0, 0, 2, 2], [1, 2, 3, 1, 2]),
    ],
    ids=["a lost row", "a lost first row", "a holiday", "all start late"],
)
def test_a_horizon_counts_the_skipped_times_that_other_rows_have(time, cutoff, horizons):
    fields = {"series": list("aaabb"), "time": time, "cutoff": cutoff}
    reply = regscore.evaluate(
        [0] * 5, horizons, **fields, by="horizon", metrics=["max_error", "mae"]
    )
    for group in reply["groups"]:
        assert set(group["metrics"].values()) == {int(group["key"])}


DRAWS = [4.0, 6.0, 11.0]
CRPS = np.abs(np.subtract(DRAWS, 5)).mean() - np.abs(np.subtract.outer(DRAWS, DRAWS)).mean() / 2
HUB = pl.DataFrame(
    {
        "location": "US",
        "target": "cases",
        "output_type": [*["sample"] * 3, "pmf", "cdf", "quantile", "mean"],
        "output_type_id": ["a", "b", "c", "rise", "0.25", "0.5", None],
        "observed": 5.0,
        "value": [*DRAWS, 0.3, 0.1, 7, 8],
    }
)


def send(client, table, table_format="csv", **options):
    query = {"id": "location", "y_true": "observed", "y_pred": "value", "metrics": "crps"}
    file = (f"hub.{table_format}", written(table.to_arrow(), table_format))
    return client.post("/evaluate", params=query | options, files={"file": file}).json()


@pytest.mark.parametrize("table_format", FORMATS)
def test_only_the_rows_of_the_right_output_type_count(client, table_format):
    of_draws = send(client, HUB, table_format, sample_id="output_type_id")
    assert of_draws["metrics"]["crps"] == pytest.approx(CRPS)
    assert note_codes(of_draws) == ["rows_without_level"]
    assert of_draws["columns"]["sample_id"] == ["output_type_id"]
    assert send(client, HUB, table_format, quantile_level="output_type_id")["metrics"]["crps"] == 2


def test_and_so_in_a_frame():
    options = {
        "y_true": "observed",
        "y_pred": "value",
        "id": "location",
        "sample_id": "output_type_id",
    }
    assert regscore.evaluate(HUB, **options, metrics="crps")["metrics"]["crps"] == pytest.approx(
        CRPS
    )


def test_a_hub_with_no_draws_is_refused(client):
    assert "has only" in send(client, HUB[3:], sample_id="output_type_id")["detail"]


def test_the_draws_of_two_targets_are_not_pooled(client):
    deaths = HUB[:3].with_columns(target=pl.lit("deaths"), output_type_id=pl.Series(list("xyz")))
    both = pl.concat([HUB, deaths])
    assert "Column 'target'" in send(client, both, sample_id="output_type_id")["detail"]
    reply = send(client, both, sample_id="output_type_id", where="target=cases")
    assert reply["metrics"]["crps"] == pytest.approx(CRPS)
