"""Writes hub.csv and hub-truth.csv beside this file.

They hold simulated weekly admissions, and three models' forecasts in hubverse's layout.
"""

from datetime import date, timedelta
from itertools import product
from pathlib import Path
from statistics import NormalDist

import numpy as np
import polars as pl

HERE = Path(__file__).parent
LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
WEEKS = [date(2026, 1, 3) + timedelta(weeks=week) for week in range(5)]
REFERENCE_DATES = WEEKS[1:4]
HORIZONS = (-1, 0, 1)  # The latest weeks are not reported yet, so hubs ask for those too.
LOCATIONS = [f"{number:02}" for number in range(1, 17)]
# How far each model's median is off, as a share of the truth, and how far off it claims to be.
MODELS = {"baseline": (0.3, 0.2), "ensemble": (0.14, 0.14), "trend": (0.15, 0.15)}

# The second target is a share of the visits to emergency departments. One model forecasts it.
ADMISSIONS = "wk inc flu hosp"
VISITS = "wk inc flu prop ed visits"
TASKS = [*product(MODELS, [ADMISSIONS]), ("ensemble", VISITS)]


def reported(target, count):
    return round(count) if target == ADMISSIONS else round(count / 10_000, 4)


rng = np.random.default_rng(0)
keys = product((ADMISSIONS, VISITS), LOCATIONS, WEEKS)
truth = {key: int(rng.integers(200, 600)) for key in keys}

forecasts = []
for task, location, made_on, horizon in product(TASKS, LOCATIONS, REFERENCE_DATES, HORIZONS):
    model, target = task
    error, claimed_error = MODELS[model]
    target_date = made_on + timedelta(weeks=horizon)
    median = truth[target, location, target_date] * rng.lognormal(0, error)
    for level in LEVELS:
        factor = np.exp(NormalDist(0, claimed_error).inv_cdf(level))
        row = {
            "model_id": model,
            "reference_date": made_on,
            "target": target,
            "horizon": horizon,
            "location": location,
            "target_end_date": target_date,
            "output_type": "quantile",
            "output_type_id": level,
            "value": str(reported(target, median * factor)),
        }
        forecasts.append(row)
pl.DataFrame(forecasts).write_csv(HERE / "hub.csv")

observations = [
    {
        "target": target,
        "location": location,
        "target_end_date": week,
        "observation": str(reported(target, count)),
    }
    for (target, location, week), count in truth.items()
]
pl.DataFrame(observations).write_csv(HERE / "hub-truth.csv")
