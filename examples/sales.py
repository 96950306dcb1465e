"""Writes sales.csv and sales-history.csv into the current folder: simulated daily sales of shops.

The model `old` misses by more on a day, but its errors cancel within a week. The model `new` is
too high or too low for a whole week at a time.
"""

import csv
import random
from datetime import date, timedelta
from pathlib import Path

FIRST_MONDAY = date(2026, 1, 5)
WEEKS_OF_HISTORY = 8
WEEKS_OF_FORECASTS = 8
SHOPS = 12
WEEKDAY_FACTORS = (0.8, 0.8, 0.9, 1.0, 1.2, 1.5, 0.8)

rng = random.Random(0)


def week_of_sales(shop, week):
    """A row for each day."""
    region = "east" if shop % 2 else "west"
    level = (60 + 10 * shop) * rng.gauss(1, 0.15)
    error_of_the_week = rng.gauss(0, 0.06)
    for weekday, factor in enumerate(WEEKDAY_FACTORS):
        sold = round(level * factor * rng.gauss(1, 0.1))
        yield {
            "day": FIRST_MONDAY + timedelta(weeks=week, days=weekday),
            "shop": f"shop{shop:02}",
            "region": region,
            "sold": sold,
            "old": round(sold * rng.gauss(1, 0.1), 1),
            "new": round(sold * rng.gauss(1 + error_of_the_week, 0.04), 1),
        }


def write_weeks(name, weeks, columns):
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        for week in weeks:
            for shop in range(1, SHOPS + 1):
                writer.writerows(week_of_sales(shop, week))


all_weeks = range(WEEKS_OF_HISTORY + WEEKS_OF_FORECASTS)
write_weeks("sales-history.csv", all_weeks[:WEEKS_OF_HISTORY], ["day", "shop", "sold"])
write_weeks(
    "sales.csv", all_weeks[WEEKS_OF_HISTORY:], ["day", "shop", "region", "sold", "old", "new"]
)
