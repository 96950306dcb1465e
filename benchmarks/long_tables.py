"""100,000 forecasts of 23 levels, against polars' pivot: `python -m benchmarks.long_tables`."""

import statistics
import tempfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

import regscore
from benchmarks.measuring import seconds
from benchmarks.printing import print_header, print_row
from regscore.pipeline.files import Files
from regscore.pipeline.operations import EVALUATE
from regscore.schemas.limits import NO_LIMITS

N_SITES = 1000
N_DAYS = 100
TURNS = 7
LEVELS = [0.01, 0.025, *np.round(np.arange(1, 20) / 20, 2).tolist(), 0.975, 0.99]
KEYS = ["location", "day"]
OPTIONS = {
    "id": KEYS,
    "quantile_level": ["level"],
    "y_pred": ["value"],
    "metrics": ["wis", "coverage@0.9", "mae"],
}


def long_table():
    rng = np.random.default_rng(0)
    sites = pl.DataFrame({"location": [f"site {number}" for number in range(N_SITES)]})
    days = pl.DataFrame({"day": [date(2026, 1, 1) + timedelta(days=day) for day in range(N_DAYS)]})
    forecasts = sites.join(days, how="cross")
    forecasts = forecasts.with_columns(observed=rng.normal(size=forecasts.height))
    quantiles = np.sort(rng.normal(size=(forecasts.height, len(LEVELS))))
    long = forecasts.join(pl.DataFrame({"level": LEVELS}), how="cross")
    return long.with_columns(value=quantiles.ravel()).rechunk()


def pivot(long):
    return long.pivot("level", index=[*KEYS, "observed"], values="value")


def race(title, ours, theirs):
    our_times = []
    their_times = []
    for _ in range(TURNS):
        our_times.append(seconds(ours))
        their_times.append(seconds(theirs))
    our_time = statistics.median(our_times)
    their_time = statistics.median(their_times)
    print_row(title, f"{our_time:.2f} s", f"{their_time:.2f} s", f"{our_time / their_time:.1f}")


def race_on_file(title, path, read):
    def ours():
        return EVALUATE.run(Files([path], OPTIONS), NO_LIMITS).reply()

    race(title, ours, lambda: pivot(read(path)))


def measure(order, long):
    race(f"A frame, {order}", lambda: regscore.evaluate(data=long, **OPTIONS), lambda: pivot(long))
    with tempfile.TemporaryDirectory() as folder:
        parquet = Path(folder, "long.parquet")
        long.write_parquet(parquet)
        race_on_file(f"A parquet file, {order}", parquet, pl.read_parquet)
        csv = Path(folder, "long.csv")
        long.write_csv(csv)
        race_on_file(f"A csv file, {order}", csv, pl.read_csv)


def main():
    print_header("Rows", "regscore", "polars' pivot", "Ratio")
    long = long_table()
    measure("in order", long)
    measure("shuffled", long.sample(fraction=1, shuffle=True, seed=0))


if __name__ == "__main__":
    main()
