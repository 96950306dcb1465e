"""Simulated deliveries, whose duration the models predict."""

import numpy as np

FEATURES = ("km", "items", "rain")


def draw_orders(rng, n):
    """The features of n orders, and the minutes that each will take."""
    km = rng.uniform(0.5, 9, n).round(1)
    items = rng.integers(1, 9, n)
    rain = rng.random(n) < 0.3
    minutes = 12 + 3 * km + 0.8 * items + 1.6 * km * rain + rng.normal(0, 3, n)
    return np.column_stack([km, items, rain]), minutes.round(1)
