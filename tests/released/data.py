"""The rows of the recorded cases. A change here needs a new recording."""

import json
import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa

from tests.serving import ROOT

ROWS = range(120)


def _wobble(centres, size, step):
    """Noise that needs no random generator, whose stream a library could change."""
    return [round(centres[row] + size * math.sin(step * row * row), 2) for row in ROWS]


def _stored_summary(name):
    sample = ROOT / f"tests/data/summaries/format-{name}.json"
    return json.loads(sample.read_bytes())["summary"]


# The truth and three models. NEW is better than OLD, and TWIN is as good as OLD.
Y = _wobble([50] * 120, size=30, step=0.7)
OLD = _wobble(Y, size=9, step=1.3)
NEW = _wobble(Y, size=3, step=2.9)
TWIN = _wobble(Y, size=9, step=4.1)

GAPPY = [None if row in (4, 17) else NEW[row] for row in ROWS]
LOWER = [round(value - 2.505, 3) for value in NEW]
UPPER = [round(value + 2.505, 3) for value in NEW]
QUANTILES = {"0.1": LOWER, "0.5": NEW, "0.9": UPPER}
SAMPLES = [[LOWER[row], NEW[row], OLD[row], UPPER[row]] for row in ROWS]
WEIGHTS = [row % 7 for row in ROWS]
REGION = ["south" if row % 3 else "north" for row in ROWS]
SHOP = [row // 3 for row in ROWS]
IDS = [f"r{row}" for row in ROWS]

# Four series of 30 days, each forecast five days at a time.
SERIES = [f"s{row // 30}" for row in ROWS]
DAY = [date(2026, 1, 20) + timedelta(row % 30) for row in ROWS]
CUTOFF = [DAY[row] - timedelta(1 + row % 5) for row in ROWS]
PAST = {
    "y_true": _wobble([50] * 120, size=20, step=0.3),
    "series": SERIES,
    "time": [str(day - timedelta(30)) for day in DAY],
}

# Parts of requests, to put together with `|`.
MAE = {"metrics": ["mae"]}
BOUNDS = {"y_lower": LOWER, "y_upper": UPPER}
TIMED = {"time": [str(day) for day in DAY], "series": SERIES}
TINY = {"y_true": [3, 0, 2, 7], "y_pred": [2.5, 1, 2, 8]}
ONE = {"y_true": Y, "y_pred": NEW}
PAIR = {"y_true": Y, "models": {"old": OLD, "new": NEW}, "baseline": "old"}
TWINS = PAIR | {"models": {"old": OLD, "twin": TWIN}}
TRIO = PAIR | {"models": {"old": OLD, "new": NEW, "twin": TWIN}}
WIDE = {
    "y_true": [[Y[row], 2 * Y[row]] for row in ROWS],
    "y_pred": [[NEW[row], 2 * OLD[row]] for row in ROWS],
}
BACKTEST = ONE | TIMED | {"cutoff": [str(day) for day in CUTOFF], "history": PAST}
# The id "a" was sent twice, with two predictions.
RESENT = {
    "id": ["a", "b", "a"],
    "y_pred": [1, 2, 5],
    "truth": {"id": ["b", "a", "c"], "y_true": [4, 2, 9]},
}
# Every other row went to the canary.
CANARY = {
    "y_true": Y,
    "y_pred": [NEW[row] if row % 2 else OLD[row] for row in ROWS],
    "variant": ["old", "new"] * 60,
    "baseline": "old",
}
# Each id went to both models.
SHADOW = {
    "id": IDS * 2,
    "y_pred": OLD + NEW,
    "variant": ["old"] * 120 + ["new"] * 120,
    "baseline": "old",
    "truth": {"id": IDS, "y_true": Y},
}

# Labels that a spreadsheet would run, or that CSV must quote.
FORMULAS = ["=1+1", "'a", "-5", 'say "b",\nc']
# Each column holds two labels, of a type whose spelling is stored in summaries.
TYPED_LABELS = {
    "bool": [True, False],
    "int": [7, -12],
    "float": [7.0, 0.25],
    "small and large": [1e-7, 1e15],
    "decimal": [Decimal("7.00"), Decimal("1.50")],
    "date": [date(2024, 1, 31), None],
    "datetime": [datetime(2024, 1, 31), datetime(2024, 1, 31, 3, 0, 0, 250_000)],
    "zoned": [datetime.fromisoformat(f"2024-01-31T{hour}:00Z") for hour in ("00", "03")],
    "time": [time(3), time(3, 4, 5, 600_000)],
    "text": [" 007 ", "Ko\u0308ln"],
}
TYPED = pa.table({"y_true": [1.0, 2.0], "y_pred": [2.0, 4.0], **TYPED_LABELS})

PLAIN = _stored_summary("1-plain")
GROUPED = _stored_summary("1-groups-and-gaps")
EVERY_METRIC = _stored_summary("1-every-metric")
OF_QUANTILES = _stored_summary("1-quantiles")
WITH_BUCKETS = _stored_summary("2-groups")
OF_MODELS = _stored_summary("2-models-and-clusters")
