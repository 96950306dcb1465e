"""The page on forecasts, on the frame that statsforecast wrote."""

import json
import re

import pandas as pd
import pytest
from utilsforecast.losses import mase

from regscore.readers.times.columns import read_times
from tests.examples.running import command_with, shell, text_of
from tests.serving import ROOT

PAGE = "docs/forecasts.md"
FOLDER = ROOT / "examples/forecasts"


def reply_to_the_command_with(words):
    return json.loads(shell(f"{command_with(words, PAGE)} --json", FOLDER))


def test_the_backtest_has_the_mase_of_utilsforecast():
    reply = reply_to_the_command_with("compare backtest.csv")

    backtest = pd.read_csv(FOLDER / "backtest.csv", parse_dates=["ds", "cutoff"])
    history = pd.read_csv(FOLDER / "history.csv", parse_dates=["ds"])
    history = history.sort_values(["unique_id", "ds"])
    expected = mase(backtest, ["RWD", "AutoETS"], 1, history)
    for model in reply["models"]:
        assert model["metrics"]["mase"] == pytest.approx(expected[model["name"]].mean())


def test_the_hub_is_scored_by_the_published_formula():
    reply = reply_to_the_command_with("compare hub.csv")

    long = pd.read_csv(FOLDER / "hub.csv").merge(pd.read_csv(FOLDER / "hub-truth.csv"))
    long = long[long["target"] == "wk inc flu hosp"]
    assert long["horizon"].min() == -1
    keys = ["model_id", "reference_date", "location", "target_end_date", "observation"]
    quantiles = long.pivot(index=keys, columns="output_type_id", values="value")
    y = quantiles.index.get_level_values("observation").to_numpy()
    # Bracher, Ray, Gneiting and Reich (2021): a weighted sum of the median's error and of each
    # interval's score.
    wis = (quantiles[0.5] - y).abs() / 2
    for low, high in ((0.05, 0.95), (0.25, 0.75)):
        lower = quantiles[low]
        upper = quantiles[high]
        wis += low * (upper - lower) + (lower - y).clip(0) + (y - upper).clip(0)
    covered = (quantiles[0.05] <= y) & (y <= quantiles[0.95])
    for model in reply["models"]:
        expected = {
            "wis": wis[model["name"]].mean() / 2.5,
            "coverage@0.9": covered[model["name"]].mean(),
        }
        assert model["metrics"] == pytest.approx(expected)


def test_each_spelling_of_a_time_on_the_page_is_read():
    table = (
        text_of("docs/time-series.md").partition("| Spelling | Examples |")[2].partition("\n\n")[0]
    )
    spellings = re.findall("`(.*?)`", table)
    read = [read_times({"time": [each]}, None)["time"].values[0] for each in spellings]
    days = ["01 00:00", "26 00:00", "31 00:00", "31 03:00", "31 13:00", "31 14:00"]
    expected = pd.to_datetime([f"2026-01-{each}" for each in days])
    assert set(read) == {moment.timestamp() for moment in expected}
