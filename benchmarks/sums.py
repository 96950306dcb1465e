"""A million rows summed by shop and week, against polars: `python -m benchmarks.sums`.

The two take turns. CPU time stands beside the clock's, since other work on the machine moves it
less.
"""

import statistics
import tempfile
import time
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.printing import ms, print_header, print_row
from regscore.pipeline.files import Files
from regscore.pipeline.operations import EVALUATE
from regscore.schemas.limits import NO_LIMITS

N_SHOPS = 100
N_ITEMS = 20
N_DAYS = 500
TURNS = 15
OPTIONS = {"y_true": ["sold"], "time": ["day"], "sum_by": ["shop*time:week"], "metrics": ["wape"]}


def sales():
    rng = np.random.default_rng(0)
    shops = pl.DataFrame({"shop": [f"shop {number}" for number in range(N_SHOPS)]})
    items = pl.DataFrame({"item": [f"item {number}" for number in range(N_ITEMS)]})
    days = pl.DataFrame({"day": np.datetime64(date(2026, 1, 5)) + np.arange(N_DAYS)})
    rows = shops.join(items, how="cross").join(days, how="cross")
    forecast = rng.gamma(5, 2, rows.height)
    return rows.with_columns(sold=rng.poisson(forecast), forecast=forecast).rechunk()


def wape_by_polars(rows):
    week = pl.col("day").dt.truncate("1w")
    sums = rows.group_by("shop", week).agg(pl.col("sold", "forecast").sum())
    return (sums["forecast"] - sums["sold"]).abs().sum() / sums["sold"].sum()


def wape_by_regscore(path):
    return EVALUATE.run(Files([path], OPTIONS), NO_LIMITS).reply()["metrics"]["wape"]


def timed(work):
    """The seconds by the clock, and those of the CPU on all threads."""
    started = time.perf_counter()
    started_on_cpu = time.process_time()
    work()
    return time.perf_counter() - started, time.process_time() - started_on_cpu


def race(title, path, read):
    def ours():
        return wape_by_regscore(path)

    def theirs():
        return wape_by_polars(read(path))

    np.testing.assert_allclose(ours(), theirs())
    times = np.array([[timed(ours), timed(theirs)] for _ in range(TURNS)])
    cells = []
    for our_times, their_times in times.T:
        our_time = statistics.median(our_times)
        their_time = statistics.median(their_times)
        cells += [ms(our_time), ms(their_time), f"{our_time / their_time:.1f}"]
    print_row(title, *cells)


def read_csv(path):
    return pl.read_csv(path, schema_overrides={"day": pl.Date})


def measure(order, rows):
    with tempfile.TemporaryDirectory() as folder:
        csv = Path(folder, "sales.csv")
        rows.write_csv(csv)
        race(f"CSV, {order}", csv, read_csv)
        parquet = Path(folder, "sales.parquet")
        rows.write_parquet(parquet)
        race(f"Parquet, {order}", parquet, pl.read_parquet)


def main():
    print_header("Rows", "regscore", "polars", "Ratio", "regscore's CPU", "polars' CPU", "Ratio")
    rows = sales()
    measure("in order", rows)
    measure("shuffled", rows.sample(fraction=1, shuffle=True, seed=0))


if __name__ == "__main__":
    main()
