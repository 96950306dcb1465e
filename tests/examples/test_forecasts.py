"""The page on forecasts, on the frame that statsforecast wrote."""

import json
import re

import pandas as pd
import pytest
from utilsforecast.losses import mase

from regscore.readers.times import read_times
from tests.examples.running import blocks, console_steps, shell, text_of
from tests.serving import ROOT

PAGE = "docs/forecasts.md"
FOLDER = ROOT / "examples/forecasts"


def test_the_page_shows_the_frame_and_what_the_command_prints(tmp_path):
    ((command, printed),) = console_steps(PAGE)
    assert (FOLDER / "backtest.csv").read_text().startswith(*blocks(PAGE, "text"))
    assert shell(f"{command} --output {tmp_path}/reply.json 2>/dev/null", FOLDER) == printed

    backtest = pd.read_csv(FOLDER / "backtest.csv", parse_dates=["ds", "cutoff"])
    history = pd.read_csv(FOLDER / "history.csv", parse_dates=["ds"]).sort_values(["unique_id", "ds"])
    expected = mase(backtest, ["RWD", "AutoETS"], 1, history)
    for model in json.loads((tmp_path / "reply.json").read_text())["models"]:
        assert model["metrics"]["mase"] == pytest.approx(expected[model["name"]].mean())


def test_each_spelling_of_a_time_on_the_page_is_read():
    table = text_of(PAGE).partition("| Spelling | Examples |")[2].partition("\n\n")[0]
    read = [read_times({"time": [each]}, None)["time"].values[0] for each in re.findall("`(.*?)`", table)]
    expected = pd.to_datetime(
        [
            "2026-01-01 00:00",
            "2026-01-26 00:00",
            "2026-01-31 03:00",
            "2026-01-31 00:00",
            "2026-01-31 13:00",
            "2026-01-31 14:00",
        ]
    )
    assert set(read) == {moment.timestamp() for moment in expected}
