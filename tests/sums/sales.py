"""Daily sales of items in shops, with two models' forecasts."""

from datetime import date, timedelta

import numpy as np
import polars as pl

MONDAY = date(2026, 1, 5)
WEEK = pl.col("day").dt.truncate("1w")
NUMBERS = pl.col("sold", "old", "new")


def day(number):
    return MONDAY + timedelta(days=number)


def sales(n_days=140):
    """`old` is noisy and unbiased. `new` is nearer on each day, but always too high."""
    rng = np.random.default_rng(0)
    shops = pl.DataFrame({"shop": list("abcd"), "region": ["north", "north", "south", "south"]})
    items = pl.DataFrame({"item": ["tea", "jam", "oil"]})
    days = pl.DataFrame({"day": [day(number) for number in range(n_days)]})
    rows = shops.join(items, how="cross").join(days, how="cross")
    sold = rng.poisson(50, rows.height).astype(float)
    return rows.with_columns(
        sold=sold,
        old=sold + rng.normal(0, 5, rows.height),
        new=sold + rng.normal(2, 1, rows.height),
    )


def summed(rows, *keys):
    return rows.group_by(*keys, maintain_order=True).agg(NUMBERS.sum())
