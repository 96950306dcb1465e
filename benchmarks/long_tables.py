"""`python -m benchmarks.long_tables`: scoring 100,000 forecasts of 23 levels, against polars' pivot."""

import tempfile
from datetime import date, timedelta
from pathlib import Path
from time import perf_counter

import numpy as np
import polars as pl

import regscore
from regscore.pipeline.files import Files
from regscore.pipeline.operations import EVALUATE
from regscore.schemas.limits import NO_LIMITS

LEVELS = [0.01, 0.025, *np.round(np.arange(1, 20) / 20, 2).tolist(), 0.975, 0.99]
KEYS = ["location", "day"]
OPTIONS = {"id": KEYS, "quantile_level": ["level"], "y_pred": ["value"], "metrics": ["wis", "coverage@0.9", "mae"]}


def long_table():
    rng = np.random.default_rng(0)
    days = pl.DataFrame({"day": [date(2026, 1, 1) + timedelta(at) for at in range(100)]})
    forecasts = pl.DataFrame({"location": [f"site {at}" for at in range(1000)]}).join(days, how="cross")
    forecasts = forecasts.with_columns(observed=rng.normal(size=forecasts.height))
    long = forecasts.join(pl.DataFrame({"level": LEVELS}), how="cross")
    return long.with_columns(value=np.sort(rng.normal(size=(forecasts.height, len(LEVELS)))).ravel()).rechunk()


def pivot(long):
    return long.pivot("level", index=[*KEYS, "observed"], values="value")


def compare(title, ours, theirs):
    seconds = np.full((7, 2), np.nan)
    for at in np.ndindex(seconds.shape):
        start = perf_counter()
        (ours, theirs)[at[1]]()
        seconds[at] = perf_counter() - start
    own, other = np.median(seconds, axis=0)
    print(f"| {title} | {own:.2f} s | {other:.2f} s | {own / other:.1f} |", flush=True)


def measure(order, long, folder):
    compare(f"A frame, {order}", lambda: regscore.evaluate(data=long, **OPTIONS), lambda: pivot(long))
    for suffix, read in (("parquet", pl.read_parquet), ("csv", pl.read_csv)):
        path = folder / f"long.{suffix}"
        getattr(long, f"write_{suffix}")(path)
        compare(
            f"A {suffix} file, {order}",
            lambda path=path: EVALUATE.run(Files([path], OPTIONS), NO_LIMITS).reply(),
            lambda path=path, read=read: pivot(read(path)),
        )


if __name__ == "__main__":
    print("| Rows | regscore | polars' pivot | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        measure("in order", long_table(), Path(folder))
        measure("shuffled", long_table().sample(fraction=1, shuffle=True, seed=0), Path(folder))
