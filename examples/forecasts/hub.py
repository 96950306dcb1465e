"""Writes hub.csv and hub-truth.csv: simulated weekly admissions, and three models' forecasts in hubverse's layout."""

from datetime import date, timedelta
from itertools import product
from pathlib import Path
from statistics import NormalDist

import numpy as np
import polars as pl

HERE = Path(__file__).parent
LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
WEEKS = [date(2026, 1, 3) + timedelta(weeks=at) for at in range(5)]
LOCATIONS = [f"{at:02}" for at in range(1, 17)]
# How far each model's median is off, as a share of the truth, and how far off the model takes it to be.
MODELS = {"baseline": (0.3, 0.2), "ensemble": (0.14, 0.14), "trend": (0.15, 0.15)}

rng = np.random.default_rng(0)
truth = {key: int(rng.integers(200, 600)) for key in product(LOCATIONS, WEEKS)}
rows = []
for (model, (error, claimed)), location, week, horizon in product(MODELS.items(), LOCATIONS, range(3), (1, 2)):
    end = WEEKS[week + horizon]
    median = truth[location, end] * rng.lognormal(0, error)
    for level in LEVELS:
        value = round(median * np.exp(NormalDist(0, claimed).inv_cdf(level)))
        rows.append((model, WEEKS[week], horizon, location, end, "quantile", level, value))

names = [
    "model_id",
    "reference_date",
    "horizon",
    "location",
    "target_end_date",
    "output_type",
    "output_type_id",
    "value",
]
pl.DataFrame(rows, names, orient="row").write_csv(HERE / "hub.csv")
observed = [(*key, value) for key, value in truth.items()]
pl.DataFrame(observed, ["location", "target_end_date", "observation"], orient="row").write_csv(HERE / "hub-truth.csv")
