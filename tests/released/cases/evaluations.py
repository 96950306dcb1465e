"""One model, sent as JSON."""

from tests.released.data import (
    BACKTEST,
    BOUNDS,
    GAPPY,
    LOWER,
    MAE,
    NEW,
    OLD,
    ONE,
    QUANTILES,
    REGION,
    RESENT,
    ROWS,
    SAMPLES,
    SHOP,
    TIMED,
    TINY,
    UPPER,
    WEIGHTS,
    WIDE,
    WITH_BUCKETS,
    Y,
)
from tests.released.sending import post

_WEAK_IN_THE_NORTH = [NEW[row] + 20 if REGION[row] == "north" else NEW[row] for row in ROWS]

EVALUATIONS = {
    # Metrics and outputs
    "defaults": post("/evaluate", ONE),
    "all": post("/evaluate", ONE, metrics=["all"]),
    "all, weighted": post("/evaluate", ONE, metrics=["all"], sample_weight=WEIGHTS, **BOUNDS),
    "parameters": post(
        "/evaluate", ONE, BOUNDS, metrics=["pinball@0.9", "interval_score@0.8", "huber@2", "MAE"]
    ),
    "undefined": post("/evaluate", TINY, metrics=["mape", "mae"], gates=["mape<1"]),
    "worse than the mean": post("/evaluate", TINY, y_pred=[9, 9, 9, 0]),
    "drop": post("/evaluate", ONE, y_pred=GAPPY, missing="drop"),
    "outputs": post("/evaluate", WIDE, output_names=["a", "b"], output_weights=[1, 3]),
    "variance weighted": post("/evaluate", WIDE, multioutput="variance_weighted", metrics=["r2"]),
    "raw values": post("/evaluate", WIDE, MAE, multioutput="raw_values"),
    "named outputs, raw": post(
        "/evaluate",
        WIDE,
        MAE,
        output_names=["a", "b"],
        output_weights=[1, 3],
        multioutput="raw_values",
    ),
    # Groups
    "labels": post(
        "/evaluate", TINY, MAE, groups={"a": [10, "2", 2.0, None], "b": ["x", " x", "X", "y"]}
    ),
    "bins": post("/evaluate", ONE, MAE, features={"price": GAPPY}, by=["price:40:60", "y_pred:q2"]),
    "crossing": post("/evaluate", ONE, MAE, features={"region": REGION}, by=["region*y_true:50"]),
    "periods": post("/evaluate", BACKTEST, MAE, by=["time:week", "time:month", "horizon"]),
    "time format": post(
        "/evaluate",
        TINY,
        MAE,
        time=["01/02/2026", "02/02/2026"] * 2,
        time_format="%d/%m/%Y",
        by=["time:day"],
    ),
    "segments": post(
        "/evaluate",
        ONE,
        MAE,
        y_pred=_WEAK_IN_THE_NORTH,
        features={"region": REGION, "w": WEIGHTS},
        segments=2,
    ),
    # Intervals
    "intervals": post("/evaluate", ONE, confidence=0.9, resamples=2000, seed=7),
    "group intervals": post(
        "/evaluate", ONE, MAE, confidence=0.95, groups=REGION, sample_weight=WEIGHTS
    ),
    "clusters": post(
        "/evaluate", ONE, MAE, y_pred=sorted(NEW), y_true=sorted(Y), confidence=0.95, clusters=SHOP
    ),
    "too few for an interval": post("/evaluate", TINY, MAE, confidence=0.95),
    "time blocks": post("/evaluate", ONE, MAE, TIMED, confidence=0.9, resamples=2000, seed=5),
    "sequential": post("/evaluate", ONE, MAE, sequential=True),
    # Gates
    "gates": post("/evaluate", ONE, MAE, gates=["rmse<=5", "r2>0.999", "bias>=-2", "mae<9"]),
    "group gates": post(
        "/evaluate", ONE, MAE, groups=REGION, gates=["mae<1"], gate_groups=True, min_group_size=50
    ),
    "interval gates": post("/evaluate", ONE, MAE, gates=["mae<=5", "mae>=1.9"], gate_on="interval"),
    "gates pass": post(
        "/evaluate", ONE, MAE, y_pred=GAPPY, missing="drop", gates=["mape<50%", "answer_rate>=0.9"]
    ),
    "gates fail": post("/evaluate", ONE, MAE, gates=["n>=1000", "mae<1"]),
    "too few rows": post("/evaluate", ONE, MAE, gates=["n>=1000"]),
    "gate inside the interval": post("/evaluate", ONE, MAE, gates=["mae<=1.7"], gate_on="interval"),
    # Forecasts
    "all, of a backtest": post(
        "/evaluate", BACKTEST, metrics=["all"], quantiles=QUANTILES, sample_weight=WEIGHTS
    ),
    "bounds": post(
        "/evaluate", BACKTEST, y_lower=LOWER, y_upper=UPPER, metrics=["msis@0.8", "coverage@0.8"]
    ),
    "quantiles alone": post(
        "/evaluate", y_true=Y, quantiles=QUANTILES, metrics=["mae", "pinball@0.9", "coverage@0.8"]
    ),
    "season": post("/evaluate", BACKTEST, metrics=["mase", "rmsse"], season=7),
    "history with no times": post("/evaluate", ONE, metrics=["mase"], history={"y_true": OLD}),
    "no history": post("/evaluate", TINY, metrics=["mase"]),
    "wrmsse": post("/evaluate", BACKTEST, metrics=["wrmsse"], sample_weight=WEIGHTS),
    "samples": post(
        "/evaluate", y_true=Y, samples=SAMPLES, metrics=["mae", "crps", "coverage@0.5"]
    ),
    "bounds with no point": post("/evaluate", BOUNDS, y_true=Y, metrics=["interval_score@0.8"]),
    # Late truth
    "join": post("/evaluate", RESENT, MAE, duplicates="last", gates=["match_rate>=0.5"]),
    "join, first": post("/evaluate", RESENT, MAE, duplicates="first"),
    "join, latest": post("/evaluate", RESENT, MAE, duplicates="latest:at", at=[9, 1, 2]),
    "key of two parts": post(
        "/evaluate", TINY, MAE, id={"day": [1, 1, 2, 2], "shop": ["a", "b", "a", "b"]}
    ),
    # The diagnosis
    "diagnosis": post("/evaluate", ONE, BOUNDS, metrics=["mae", "coverage@0.99"], diagnose=True),
    "diagnosis of a unit": post("/evaluate", ONE, y_pred=[100 * new for new in NEW], diagnose=True),
    "diagnosis of a shift": post("/evaluate", ONE, y_pred=[*NEW[1:], 50], diagnose=True),
    "diagnosis of a backtest": post("/evaluate", BACKTEST, MAE, season=7, diagnose=True),
    "too few for a diagnosis": post("/evaluate", TINY, diagnose=True),
    # A reference
    "reference": post("/evaluate", ONE, MAE, reference=[WITH_BUCKETS]),
    "reference and margin": post(
        "/evaluate", ONE, MAE, y_pred=OLD, reference=[WITH_BUCKETS], margin=0.1
    ),
}
