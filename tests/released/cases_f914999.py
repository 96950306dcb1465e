"""What was asked of commit f914999. Behaviour that was a fault is left out, so that it can be mended."""

import uuid

import numpy as np
import pandas as pd
import polars as pl
from sklearn.dummy import DummyRegressor

import regscore
from tests.released.inputs import (
    CANARY,
    CUTOFF,
    DAY,
    FILES,
    GAPPY,
    IDS,
    LOWER,
    NEW,
    OF_MODELS,
    OF_QUANTILES,
    OLD,
    ONE,
    PAIR,
    PAST,
    REGION,
    SERIES,
    SHADOW,
    SHOP,
    TINY,
    TWIN,
    TYPED,
    TYPED_LABELS,
    UPPER,
    WEIGHTS,
    WIDE,
    WITH_BUCKETS,
    Y,
    post,
    send,
    upload,
)


def accepting(media_type, request):
    return request | {"headers": {"accept": media_type}}


_CSV, _PROMETHEUS = "text/csv", "text/plain; version=0.0.4"
_MAE = {"metrics": ["mae"]}
_ONE, _PAIR, _CANARY, _SHADOW = ONE | _MAE, PAIR | _MAE, CANARY | _MAE, SHADOW | _MAE
_TWINS = _PAIR | {"models": {"old": OLD, "twin": TWIN}}
_TIMED = {"time": list(map(str, DAY)), "series": SERIES}
_BACKTEST = ONE | _TIMED | {"cutoff": list(map(str, CUTOFF)), "history": PAST}
_QUANTILES = {"0.1": LOWER, "0.5": NEW, "0.9": UPPER}
_WEAK_IN_THE_NORTH = [new + 20 * (region == "north") for new, region in zip(NEW, REGION, strict=True)]
_RESENT = {"id": ["a", "b", "a"], "y_pred": [1, 2, 5], "truth": {"id": ["b", "a", "c"], "y_true": [4, 2, 9]}} | _MAE
_FORMULAS = ["=1+1", "'a", "-5", 'say "b",\nc']
_FEW = {"y_true": Y[:12], "clusters": SHOP[:12], "confidence": 0.9} | _MAE
_OF_BACKTEST = "y_true=y&series=unique_id&time=ds&cutoff=cutoff"
_OF_LOG = "y_pred=response&tensor=b&id=ids[*]&truth_id=order&metrics=mae&duplicates=latest:written"
_BY_TYPE = "&".join(f"groups={name}" for name in TYPED_LABELS)

REQUESTS = {
    **{f"get {path}": {"method": "GET", "url": path} for path in ("/catalog", "/metrics", "/openapi.json")},
    # One model
    "all": post("/evaluate", _BACKTEST, metrics=["all"], quantiles=_QUANTILES, sample_weight=WEIGHTS),
    "bounds": post("/evaluate", _BACKTEST, y_lower=LOWER, y_upper=UPPER, metrics=["msis@0.8", "coverage@0.8"]),
    "quantiles alone": post(
        "/evaluate", y_true=Y, quantiles=_QUANTILES, metrics=["mae", "pinball@0.9", "coverage@0.8"]
    ),
    "season": post("/evaluate", _BACKTEST, metrics=["mase", "rmsse"], season=7),
    "history with no times": post("/evaluate", ONE, metrics=["mase"], history={"y_true": OLD}),
    "no history": post("/evaluate", TINY, metrics=["mase"]),
    "time blocks": post("/evaluate", _ONE | _TIMED, confidence=0.9, resamples=2000, seed=5),
    "sequential": post("/evaluate", _ONE, sequential=True),
    "outputs": post("/evaluate", WIDE | _MAE, output_names=["a", "b"], output_weights=[1, 3], multioutput="raw_values"),
    "bins": post("/evaluate", _ONE, features={"price": GAPPY}, by=["price:40:60", "y_pred:q2"]),
    "crossing": post("/evaluate", _ONE, features={"region": REGION}, by=["region*y_true:50"]),
    "periods": post("/evaluate", _BACKTEST | _MAE, by=["time:week", "time:month", "horizon"]),
    "time format": post(
        "/evaluate", TINY | _MAE, time=["01/02/2026", "02/02/2026"] * 2, time_format="%d/%m/%Y", by=["time:day"]
    ),
    "segments": post(
        "/evaluate", _ONE, y_pred=_WEAK_IN_THE_NORTH, features={"region": REGION, "w": WEIGHTS}, segments=2
    ),
    "join": post("/evaluate", _RESENT, duplicates="last", gates=["match_rate>=0.5"]),
    "join, first": post("/evaluate", _RESENT, duplicates="first"),
    "join, latest": post("/evaluate", _RESENT, duplicates="latest:at", at=[9, 1, 2]),
    "key of two parts": post("/evaluate", TINY | _MAE, id={"day": [1, 1, 2, 2], "shop": ["a", "b", "a", "b"]}),
    # The decision
    "gates pass": post("/evaluate", _ONE, y_pred=GAPPY, missing="drop", gates=["mape<50%", "answer_rate>=0.9"]),
    "gates fail": post("/evaluate", _ONE, gates=["n>=1000", "mae<1"]),
    "too few rows": post("/evaluate", _ONE, gates=["n>=1000"]),
    "gate inside the interval": post("/evaluate", _ONE, gates=["mae<=1.7"], gate_on="interval"),
    "group gates": post("/evaluate", _ONE, groups=REGION, gates=["mae<1"], gate_groups=True, min_group_size=50),
    "better": post("/compare", PAIR, metrics=["bias", "rmse", "r2"]),
    "worse": post("/compare", _PAIR, baseline="new"),
    "beyond the margin": post("/compare", _PAIR, baseline="new", margin=0.05),
    "inconclusive": post("/compare", _TWINS),
    "within the margin": post("/compare", _TWINS, margin=0.5),
    "margin unproven": post("/compare", _TWINS, margin=0.001),
    "not yet told apart": post("/compare", _TWINS, sequential=True),
    "no verdict": post("/compare", _MAE, y_true=Y[:4], models={"old": OLD[:4], "new": NEW[:4]}, baseline="old"),
    "three models": post("/compare", _PAIR, models={"old": OLD, "new": NEW, "twin": TWIN}),
    "baseline breaks a gate": post("/compare", _PAIR, gates=["mae<3"]),
    "baseline not gated": post("/compare", _PAIR, gates=["mae<3"], gate_baseline=False),
    "uneven missing": post("/compare", _PAIR, models={"old": OLD, "new": [None] * 20 + NEW[20:]}, missing="drop"),
    "own bounds": post(
        "/compare",
        PAIR,
        metrics=["interval_score@0.8"],
        models={
            "old": {"y_pred": OLD, "y_lower": [0] * 120, "y_upper": [100] * 120},
            "new": {"y_pred": NEW, "y_lower": LOWER, "y_upper": UPPER},
        },
    ),
    "shared bounds": post("/compare", PAIR, y_lower=LOWER, y_upper=UPPER, metrics=["mae", "interval_score@0.8"]),
    "canary": post("/compare", _CANARY, margin=0.02, strata=REGION),
    "worse canary": post("/compare", _CANARY, baseline="new", groups=REGION),
    "early canary": post("/compare", _CANARY, y_pred=OLD, sequential=True, gates=["n>=100"]),
    "shadow": post("/compare", _SHADOW, paired=True),
    # Summaries
    "summarize clusters": post("/summarize", _FEW, y_pred=NEW[:12], groups=REGION[:12]),
    "summarize models": post("/summarize", _FEW, models={"old": OLD[:12], "new": NEW[:12]}, baseline="old"),
    "summarize bins": post("/summarize", y_true=Y, quantiles=_QUANTILES, metrics=["crps"], by=["y_true:50"]),
    "merge quantiles": post("/merge", summaries=[OF_QUANTILES]),
    "merge buckets": post("/merge", summaries=[WITH_BUCKETS], gates=["mae<100"], gate_on="interval", confidence=0.8),
    "merge models": post("/merge", summaries=[OF_MODELS], margin=0.02, gates=["mae<100"], gate_baseline=False),
    # Tables
    "backtest": upload(
        f"/compare?{_OF_BACKTEST}&models=old&models=new&metrics=mase", "backtest.csv", history="past.csv"
    ),
    "table quantiles": upload("/evaluate?y_true=y&quantiles=0.1:new_lo&quantiles=0.5:new&metrics=wql", "backtest.csv"),
    "log": upload(f"/evaluate?{_OF_LOG}&where=status=200", "log.ndjson", truth="labels.csv"),
    "log with errors": upload(f"/evaluate?{_OF_LOG}&missing=drop", "log.ndjson", truth="labels.csv"),
    "table canary": upload("/compare?variant=arm&baseline=old&strata=region&metrics=mae&margin=2%25", "canary.csv"),
    "table slices": upload("/evaluate?by=w:3&features=region&segments=1&where=shop>=5&metrics=mae"),
    "table layout": upload(
        "/evaluate?header=false&encoding=cp1252&separator=|&decimal=,&y_true=2&y_pred=3", "bare.csv"
    ),
    "totals kept": upload("/evaluate?totals=keep&metrics=mae", "totals.csv"),
    "sheet": upload("/evaluate?sheet=week&metrics=mae", "t.xlsx"),
    "records": send("/evaluate?y_pred=old&metrics=mae", FILES["records.json"]),
    "typed labels in Parquet": upload(f"/evaluate?{_BY_TYPE}&metrics=mae", "typed.parquet"),
    "typed labels in Arrow": upload(f"/evaluate?{_BY_TYPE}&metrics=mae", "typed.arrow"),
    # Other formats
    "csv": accepting(_CSV, post("/evaluate", TINY, metrics=["mape"], groups=_FORMULAS)),
    "csv of outputs": accepting(_CSV, post("/evaluate", WIDE | _MAE)),
    "csv of a comparison": accepting(_CSV, post("/compare", _CANARY, groups=REGION)),
    "csv of a merge": accepting(_CSV, post("/merge", summaries=[OF_MODELS])),
    "markdown": accepting("text/markdown", post("/compare", _PAIR)),
    "gauges": accepting(_PROMETHEUS, post("/evaluate", TINY, metrics=["mape"], groups=_FORMULAS, gates=["mae<1"])),
    "gauges of outputs": accepting(_PROMETHEUS, post("/evaluate", WIDE | _MAE | _TIMED, confidence=0.9)),
    "gauges of a comparison": accepting(
        _PROMETHEUS, post("/compare", _PAIR, groups=REGION, gates=["mae<3"], margin=0.1)
    ),
    "gauges of a shadow": accepting(
        _PROMETHEUS, post("/compare", _SHADOW, y_pred=OLD + GAPPY, missing="drop", paired=True, sequential=True)
    ),
    "JSON where it is admitted": accepting("text/csv, */*;q=0.1", post("/evaluate", TINY | _MAE)),
}

REFUSALS = {
    "ids that disagree": post("/evaluate", _RESENT),
    "no id in common": post("/evaluate", _RESENT, id=["x", "y", "z"]),
    "ambiguous time": post("/evaluate", TINY, time=["01/02/2026", "02/03/2026"] * 2),
    "invalid time": post("/evaluate", TINY, time=["soon"] * 4),
    "bad level": post("/evaluate", TINY, quantiles={"90": [1, 2, 3, 4]}),
    "unknown slicing": post("/evaluate", TINY, by=["price:q4"]),
    "segments with no features": post("/evaluate", TINY, segments=1),
    "variant beside models": post("/compare", PAIR | CANARY),
    "strata with no variant": post("/compare", PAIR, strata=REGION),
    "unknown summary format": post("/merge", summaries=[OF_MODELS | {"format": 99}]),
    "ambiguous tensor": upload("/evaluate?y_pred=response&id=ids[*]&truth_id=order", "log.ndjson", truth="labels.csv"),
    "no row kept": upload("/evaluate?where=shop>999"),
    "option of another format": upload("/evaluate?sheet=week"),
}

LIMITED_REQUESTS = {"bins": post("/evaluate", TINY | _MAE, by=["y_true:1:3:5"])}

SETTINGS = ["port"]

_TABLE_PAIR, _TABLE_TWINS = (
    "t.csv --models old --models predicted --metrics mae",
    "t.csv --models old --models twin --metrics mae",
)

COMMANDS = [
    *(f"{name} --help" for name in ("evaluate", "compare", "report", "summarize", "merge", "catalog", "serve")),
    "evaluate t.csv --gates mae<3",
    "evaluate t.csv --gates n>=1000",
    "evaluate t.csv --gates n>=1000 --undecided-status 75",
    "evaluate t.csv --gates mae<1 --undecided-status 75",
    "evaluate t.csv --metrics mae --gates mae<1 -o out.json -o out.csv -o out.prom -o out.md --output out.html",
    "evaluate t.csv --output out.txt",
    "evaluate logs --y-pred response --tensor a --id ids[*] --truth labels.csv --truth-id order --duplicates first "
    "--missing drop --metrics mae --json",
    "evaluate backtest.csv --y-true y --y-pred new --series unique_id --time ds --history past.csv "
    "--metrics mase --json",
    "evaluate bare.csv --no-header --encoding cp1252 --separator | --decimal , --y-true 2 --y-pred 3 --json",
    f"compare {_TABLE_PAIR}",
    f"compare {_TABLE_PAIR} --baseline predicted",
    f"compare {_TABLE_PAIR} --gates mae<3",
    f"compare {_TABLE_PAIR} --gates mae<3 --no-gate-baseline",
    f"compare {_TABLE_TWINS}",
    f"compare {_TABLE_TWINS} --margin 0.001 --undecided-status 0",
    "compare canary.csv --variant arm --baseline old --metrics mae --sequential --gates n>=100 --undecided-status 75",
    # In `report`, only the gates count.
    f"report {_TABLE_PAIR} --baseline predicted -o out.page -o out.csv",
    f"report {_TABLE_PAIR} --gates mae<3 -o out.html",
    "report t.csv --gates n>=1000 --undecided-status 75 -o out.html",
    "merge models.json --gates mae<0",
    "merge models.json --gates n>=1000 --undecided-status 75 -o out.prom",
    "merge models.json -o out.html",
]

_FRAME = pd.DataFrame({"actual": Y, "old": OLD, "new": NEW, "region": REGION}, pd.Index(IDS, name="order"))
_OTHER_LABELS = {
    "float32": np.array([0.1, 7], np.float32),
    "datetime64": np.array(["2024-01-31", "2024-01-31T03:00"], "M8[ns]"),
    "period": pd.period_range("2024-01", periods=2, freq="M"),
    "bins": pd.cut([1, 20], [0, 9, 100]),
    "ordered": pd.Categorical(["high", "low"], ["low", "high"], ordered=True),
    "nullable": pd.array([1, None], "Int64"),
    "other zone": pd.to_datetime(["2024-01-31 00:00", "2024-07-31 03:00"]).tz_localize("Europe/Berlin"),
    "uuid": [uuid.UUID(int=1), uuid.UUID(int=255)],
}


def _spellings(*arrays, **options):
    """The keys of each list of labels, in the reply's order."""
    keys = {}
    for group in regscore.evaluate(*arrays, **options)["groups"]:
        keys.setdefault(group["by"], []).append(group["key"])
    return keys


def _merged_halves(**columns):
    halves = [{name: each[at::2] for name, each in columns.items()} for at in (0, 1)]
    summaries = [regscore.summarize(**half, confidence=0.9, **_MAE) for half in halves]
    reply = regscore.merge(summaries, resamples=4000)
    return reply | {"summary": reply["summary"]["format"]}


def _score(name):
    return float(regscore.scorer(name)(DummyRegressor().fit(np.c_[Y], OLD), np.c_[Y], Y))


CALLS = {
    "names": lambda: {name: callable(getattr(regscore, name)) for name in regscore.__all__},
    "pandas frame": lambda: regscore.evaluate(data=_FRAME, y_pred="new", by="old:q2", where="region=south", **_MAE),
    "polars frame": lambda: regscore.compare(data=pl.DataFrame(_FRAME.to_dict("list")), models=["old", "new"], **_MAE),
    "joined frames": lambda: regscore.evaluate(
        data=_FRAME[["new"]], truth=_FRAME[["actual"]], y_pred="new", id="order"
    ),
    "variants": lambda: regscore.compare(**_CANARY),
    "Python's labels": lambda: _spellings([1, 2], [2, 4], groups=TYPED_LABELS | _OTHER_LABELS),
    "polars' labels": lambda: _spellings([1, 2], [2, 4], groups=pl.from_arrow(TYPED)[:, 2:].to_dict()),
    "labels of an Arrow table": lambda: _spellings(data=TYPED, groups=list(TYPED_LABELS)),
    "labels of a pandas frame": lambda: _spellings(data=TYPED.to_pandas(), groups=list(TYPED_LABELS)),
    "merge with intervals": lambda: _merged_halves(**ONE),
    "to_rows": lambda: regscore.to_rows(regscore.evaluate(**TINY, metrics="mape", groups=_FORMULAS)),
    "to_rows of a comparison": lambda: regscore.to_rows(regscore.compare(**_PAIR)),
    "report": lambda: isinstance(page := regscore.report(Y, PAIR["models"]), str) and "<iframe" in page._repr_html_(),
    "scorer": lambda: {name: _score(name) for name in ("wape", "r2", "bias")},
    "scorer with no direction": lambda: regscore.scorer("coverage"),
    "a frame's missing column": lambda: regscore.evaluate(data=_FRAME, y_pred="absent"),
}
