"""A backtest in the layout of statsforecast: series of very unlike sizes, at several cutoffs."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import scipy.stats

LEVELS = (0.1, 0.25, 0.5, 0.75, 0.9)
SEASON = 7


def backtest(n_series=12, length=90, cutoffs=(55, 62, 76), horizon=14, seed=0):
    """The whole series, and the forecasts."""
    rng = np.random.default_rng(seed)
    series, step = np.divmod(np.arange(n_series * length), length)
    size = 10.0 ** rng.integers(-3, 10, n_series)[series]
    seasonal = np.sin(step * 2 * np.pi / SEASON)
    days = np.array([date(2026, 1, 1) + timedelta(days=day) for day in range(length)])
    history = pl.DataFrame(
        {
            "unique_id": [f"s{number}" for number in series],
            "ds": list(days[step]),
            "y": size * (10 + seasonal + rng.normal(size=len(step))),
            "size": size,
        }
    )
    windows = []
    for cutoff in cutoffs:
        in_horizon = (step > cutoff) & (step <= cutoff + horizon)
        windows.append(history.filter(in_horizon).with_columns(cutoff=days[cutoff]))
    scored = pl.concat(windows)
    point = scored["y"] + scored["size"] * rng.normal(size=scored.height)
    quantiles = {
        f"q{level}": point + scored["size"] * scipy.stats.norm.ppf(level) for level in LEVELS
    }
    return history.drop("size"), scored.with_columns(model=point, **quantiles).drop("size")


def request_of(history, scored):
    return {
        "y_true": scored["y"],
        "quantiles": {level: scored[f"q{level}"] for level in LEVELS},
        "series": scored["unique_id"],
        "time": scored["ds"],
        "cutoff": scored["cutoff"],
        "season": SEASON,
        "history": {"y_true": history["y"], "series": history["unique_id"], "time": history["ds"]},
    }
