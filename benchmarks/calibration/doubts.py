"""How often sound data is refused for a doubt, and how often a history's overlap is found."""

import csv
import io
from functools import partial

import numpy as np

import regscore
from regscore.pipeline.documents import Document
from regscore.pipeline.operations import EVALUATE
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import NO_LIMITS

TRIALS = 3000
SHOPS = ["north", "south", "east", "west"]
# One row in a hundred has a label that a row of totals could have too.
ODD_SHOPS = [*SHOPS * 99, "SD", "Max", "average", "Total"]


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def prices(errors, rng, n):
    """Half of the shops end their prices in nines, as in 999 and 9,999."""
    values = log_uniform(rng, 1, 1e5) * np.exp(rng.uniform(0.2, 1.5) * errors.draw(rng, n))
    if rng.random() < 0.5:
        return values.round(2)
    step = 10 ** np.floor(np.log10(values) - 1)
    return ((values / step).round() * step - np.where(values < 100, 0.01, 1)).round(2)


def counts(errors, rng, n):
    rates = log_uniform(rng, 0.1, 1e4) * np.exp(rng.uniform(0, 1) * errors.draw(rng, n))
    return rng.poisson(rates.clip(max=1e12)).astype(float)


def ratings(errors, rng, n):
    best = rng.choice([5, 10, 100])
    return (best * (0.7 + 0.2 * errors.draw(rng, n))).round().clip(1, best)


def profits(errors, rng, n):
    """Whole numbers of both signs, among which -99 and -999 are ordinary."""
    return (log_uniform(rng, 10, 1e5) * (rng.uniform(-1, 2) + errors.draw(rng, n))).round()


def is_refused(call):
    try:
        call()
    except regscore.InputError:
        return True
    return False


def as_table(rng, y_true, y_pred, shops):
    labels = rng.choice(shops, len(y_true))
    text = io.StringIO()
    writer = csv.writer(text, delimiter=rng.choice([",", ";", "\t"]))
    writer.writerows([("shop", "y_true", "y_pred"), *zip(labels, y_true, y_pred, strict=True)])
    return Document(text.getvalue().encode(), TableFormat.csv)


def refused_sets(errors, trials, simulate, shops=SHOPS):
    rng = np.random.default_rng(30)
    refused = {"arrays": 0, "table": 0}
    for _ in range(trials):
        n = round(log_uniform(rng, 10, 10_000))
        y_true = simulate(errors, rng, n)
        if rng.random() < 0.25:
            y_true.sort()
        spread = np.abs(y_true - np.median(y_true)) + 0.1 * np.median(np.abs(y_true)) + 0.1
        y_pred = y_true + log_uniform(rng, 0.02, 1) * spread * rng.normal(size=n)
        y_pred = y_pred.round(rng.choice([0, 2, 6]))
        refused["arrays"] += is_refused(partial(regscore.evaluate, y_true, y_pred))
        table = as_table(rng, y_true, y_pred, shops)
        refused["table"] += is_refused(partial(EVALUATE.run, table, NO_LIMITS))
    return {form: count / trials for form, count in refused.items()}


def whole_series(errors, rng, shape):
    """Random walks, seasonal series, sparse sales or prices that seldom change."""
    noise = errors.draw(rng, shape)
    size = log_uniform(rng, 0.5, 1000)
    season = np.sin(np.arange(shape[1]) * 2 * np.pi / 7)
    kinds = [
        size * noise.cumsum(axis=1),
        size * (10 + 3 * season + noise),
        rng.poisson(log_uniform(rng, 0.1, 20), shape),
        size * (noise * (rng.random(shape) < 0.1)).cumsum(axis=1),
    ]
    return kinds[rng.integers(len(kinds))].round(rng.choice([0, 2]))


def refused_forecasts(errors, trials, holds_the_truths):
    """No times are given, so only the values can show where the history ends."""
    rng = np.random.default_rng(31)
    n_refused = 0
    for _ in range(trials):
        n_rows = log_uniform(rng, 10, 10_000)
        horizon = round(log_uniform(rng, 1, min(n_rows, 56)))
        n_series = max(round(n_rows / horizon), 1)
        n_past = round(log_uniform(rng, 20, 200))
        whole = whole_series(errors, rng, (n_series, n_past + horizon))
        past = whole if holds_the_truths else whole[:, :n_past]
        codes = np.arange(n_series)
        y_true = whole[:, n_past:].ravel()
        request = {
            "series": codes.repeat(horizon),
            "history": {"y_true": past.ravel(), "series": codes.repeat(past.shape[1])},
            "season": int(rng.choice([1, 7])),
            "metrics": "mase",
        }
        n_refused += is_refused(partial(regscore.evaluate, y_true, y_true + 0.5, **request))
    return {"refused": n_refused / trials}


STUDIES = {
    **{
        f"Sound {simulate.__name__} refused: as arrays, and as CSV": partial(
            refused_sets, simulate=simulate
        )
        for simulate in (prices, counts, ratings, profits)
    },
    "Sound counts, of which one row in 100 is called Total, average, Max or SD": partial(
        refused_sets, simulate=counts, shops=ODD_SHOPS
    ),
    "Sound forecasts refused": partial(refused_forecasts, holds_the_truths=False),
    "Refused where the history holds the truths": partial(refused_forecasts, holds_the_truths=True),
}
