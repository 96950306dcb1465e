"""Writes backtest.csv and history.csv beside this file. Needs statsforecast and statsmodels."""

from pathlib import Path

import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import AutoETS, RandomWalkWithDrift
from statsmodels.datasets import macrodata

SERIES = [
    "realgdp",
    "realcons",
    "realinv",
    "realgovt",
    "realdpi",
    "cpi",
    "m1",
    "tbilrate",
    "unemp",
    "pop",
]
HERE = Path(__file__).parent

wide = macrodata.load_pandas().data
wide["ds"] = pd.date_range("1959-01-01", periods=len(wide), freq="QS")
history = wide[wide["year"] >= 1980].melt("ds", SERIES, var_name="unique_id", value_name="y")
history.to_csv(HERE / "history.csv", index=False)

forecaster = StatsForecast([RandomWalkWithDrift(), AutoETS()], freq="QS")
backtest = forecaster.cross_validation(df=history, h=4, step_size=4, n_windows=12, level=[80])
backtest.to_csv(HERE / "backtest.csv", index=False)
