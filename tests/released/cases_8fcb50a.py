"""What was asked of commit 8fcb50a. Behaviour that was a fault is left out, so that it can be mended."""

import gzip

import numpy as np
import pandas as pd
import polars as pl

import regscore
from tests.released.inputs import (
    EVERY_METRIC,
    FILES,
    GAPPY,
    GROUPED,
    LOWER,
    NEW,
    OLD,
    ONE,
    PAIR,
    PLAIN,
    REGION,
    SHOP,
    TINY,
    TWIN,
    UPPER,
    WEIGHTS,
    WIDE,
    Y,
    post,
    send,
    upload,
)

_PAGES = ("/", "/docs", "/catalog", "/health", "/ready", "/metrics", "/openapi.json", "/nowhere", "/evaluate")
_MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "ndjson": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
    "arrow": "application/vnd.apache.arrow.file",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_BOUNDS = {"y_lower": LOWER, "y_upper": UPPER}
_MAE = {"metrics": ["mae"]}
_BARE = "header=false&encoding=cp1252&separator=|&decimal=,"

REQUESTS = {
    **{f"get {path}": {"method": "GET", "url": path} for path in _PAGES},
    "defaults": post("/evaluate", ONE),
    "all": post("/evaluate", ONE, metrics=["all"]),
    "all, weighted": post("/evaluate", ONE, metrics=["all"], sample_weight=WEIGHTS, **_BOUNDS),
    "parameters": post("/evaluate", ONE | _BOUNDS, metrics=["pinball@0.9", "interval_score@0.8", "huber@2", "MAE"]),
    "undefined": post("/evaluate", TINY, metrics=["mape", "mae"], gates=["mape<1"]),
    "worse than the mean": post("/evaluate", TINY, y_pred=[9, 9, 9, 0]),
    "drop": post("/evaluate", ONE, y_pred=GAPPY, missing="drop"),
    "outputs": post("/evaluate", WIDE, output_names=["a", "b"], output_weights=[1, 3]),
    "variance weighted": post("/evaluate", WIDE, multioutput="variance_weighted", metrics=["r2"]),
    "raw values": post("/evaluate", WIDE | _MAE, multioutput="raw_values"),
    "labels": post("/evaluate", TINY | _MAE, groups={"a": [10, "2", 2.0, None], "b": ["x", " x", "X", "y"]}),
    "gates": post("/evaluate", ONE | _MAE, gates=["rmse<=5", "r2>0.999", "bias>=-2", "mae<9"]),
    "group gates": post("/evaluate", ONE | _MAE, groups=REGION, gates=["mae<1"], gate_groups=True, min_group_size=50),
    "intervals": post("/evaluate", ONE, confidence=0.9, resamples=2000, seed=7),
    "group intervals": post("/evaluate", ONE | _MAE, confidence=0.95, groups=REGION, sample_weight=WEIGHTS),
    "clusters": post("/evaluate", ONE | _MAE, y_pred=sorted(NEW), y_true=sorted(Y), confidence=0.95, clusters=SHOP),
    "interval gates": post("/evaluate", ONE | _MAE, gates=["mae<=5", "mae>=1.9"], gate_on="interval"),
    "too few for an interval": post("/evaluate", TINY | _MAE, confidence=0.95),
    "compare": post("/compare", PAIR),
    "margin": post("/compare", PAIR | _MAE, models={"old": OLD, "new": NEW, "twin": TWIN}, margin=0.02),
    "worse": post("/compare", PAIR | _MAE, baseline="new", gates=["mae<3"], clusters=SHOP, confidence=0.9),
    "compare groups": post("/compare", PAIR | _MAE, groups={"region": REGION}, sample_weight=WEIGHTS),
    "summarize": post("/summarize", ONE),
    "summarize groups": post("/summarize", ONE | _MAE, y_pred=GAPPY, missing="drop", groups=REGION),
    "merge": post("/merge", summaries=[PLAIN, PLAIN], gates=["mae<100"]),
    "merge groups": post("/merge", summaries=[GROUPED], gates=["R2<0.1"], gate_groups=True),
    "merge every metric": post("/merge", summaries=[EVERY_METRIC]),
    "report": post("/report", ONE, groups=REGION),
    "report of a comparison": upload("/report?models=old&models=predicted"),
    "gzip": send("/evaluate", gzip.compress(FILES["t.json"]), **{"content-encoding": "gzip"}),
    "curl -d": send("/evaluate", FILES["t.json"], "application/x-www-form-urlencoded"),
    **{f"{kind} body": send("/evaluate?metrics=mae", FILES[f"t.{kind}"], name) for kind, name in _MEDIA_TYPES.items()},
    **{f"{kind} upload": upload("/evaluate?metrics=mae", f"t.{kind}") for kind in _MEDIA_TYPES},
    "table roles": upload("/evaluate?sample_weight=w&y_lower=lo&y_upper=hi&groups=region&metrics=mae,coverage"),
    "table outputs": upload("/evaluate?y_true=actual&y_true=old&y_pred=gappy&y_pred=twin&missing=drop&metrics=mae"),
    "table layout": upload(f"/evaluate?{_BARE}&y_true=2&y_pred=3&groups=1&metrics=mae", "bare.csv"),
    "table totals": upload("/evaluate", "totals.csv"),
    "table compare": upload("/compare?models=old&models=predicted&metrics=rmse&clusters=shop&margin=0.1"),
    "table summarize": upload("/summarize?metrics=mae&sheet=week", "t.xlsx"),
    "columns": upload("/columns"),
    "columns of a workbook": upload("/columns", "t.xlsx"),
}

REFUSALS = {
    "empty body": send("/evaluate", b""),
    "not JSON": send("/evaluate", b'{"y_true": [1,'),
    "key twice": send("/evaluate", b'{"y_true": [1], "y_true": [2], "y_pred": [1]}'),
    "media type": send("/evaluate", b"<a/>", "application/xml"),
    "content encoding": send("/evaluate", b"{}", **{"content-encoding": "br"}),
    "query beside JSON": post("/evaluate?metrics=mae", TINY),
    "no y_pred": post("/evaluate", y_true=[1, 2]),
    "no rows": post("/evaluate", y_true=[], y_pred=[]),
    "unknown field": post("/evaluate", TINY, metrcs=["mae"]),
    "unknown metric": post("/evaluate", TINY, metrics=["maee"]),
    "bad parameter": post("/evaluate", TINY, metrics=["pinball@2"]),
    "lengths": post("/evaluate", TINY, y_pred=[1, 2]),
    "missing value": post("/evaluate", ONE, y_pred=GAPPY),
    "text for a number": post("/evaluate", TINY, y_true=[1, 2, "3", 4]),
    "negative weight": post("/evaluate", TINY, sample_weight=[1, -1, 1, 1]),
    "zero weights": post("/evaluate", TINY, sample_weight=[0, 0, 0, 0]),
    "no bounds": post("/evaluate", TINY, metrics=["coverage"]),
    "short groups": post("/evaluate", TINY, groups={"shop": ["a"]}),
    "missing cluster": post("/evaluate", TINY, clusters=["a", None, "b", "b"], confidence=0.9),
    "bad gate": post("/evaluate", TINY, gates=["mae"]),
    "bad confidence": post("/evaluate", TINY, confidence=95),
    "unknown baseline": post("/compare", PAIR, baseline="older"),
    "a model's missing value": post("/compare", PAIR, models={"old": OLD, "new": GAPPY}),
    "not mergeable": post("/summarize", TINY, metrics=["median_absolute_error"]),
    "edited summary": post("/merge", summaries=[PLAIN | {"n_dropped": 99}]),
    "unlike summaries": post("/merge", summaries=[PLAIN, EVERY_METRIC]),
    "unknown column": upload("/evaluate?y_true=sold"),
    "no usual names": upload("/evaluate", "unnamed.csv"),
    "dirty cell": upload("/evaluate", "dirty.csv"),
    "parameter twice": upload("/evaluate?clusters=shop&clusters=region"),
    "unknown sheet": upload("/evaluate?sheet=month", "t.xlsx"),
    "damaged file": upload("/evaluate", "cut.parquet"),
    "file type": upload("/evaluate", "t.pdf"),
}

# These go to a server with the settings below, and all but the first carry its key.
TIGHT_SETTINGS = {"api_key": "k", "max_body_bytes": 4000, "max_values": 300, "max_outputs": 2, "max_groups": 3}
TIGHT_SETTINGS |= {"max_result_cells": 12, "max_resampling_work": 1000}
LIMITED_REQUESTS = {
    "no key": post("/evaluate", TINY) | {"headers": {"authorization": ""}},
    "inside the limits": post("/evaluate", TINY),
    "body bytes": send("/evaluate", b" " * 5000),
    "values": post("/evaluate", y_true=[1] * 200, y_pred=[1] * 200),
    "outputs": post("/evaluate", y_true=[[1, 2, 3]], y_pred=[[1, 2, 3]]),
    "groups": post("/evaluate", TINY | _MAE, groups=[1, 2, 3, 4]),
    "result cells": post("/evaluate", TINY, metrics=["all"]),
    "resampling work": post("/evaluate", ONE, confidence=0.9),
}

# Each is set to a value that it refuses. TIGHT_SETTINGS shows the others at work.
SETTINGS = ["workers", "access_log", "body_timeout", "max_inflight_bytes", "max_jobs", "queue_timeout"]
SETTINGS += ["shutdown_delay", "shutdown_timeout", "host"]

# Each may name FILES, and has t.csv on its standard input.
COMMANDS = [
    *(f"{name} --help" for name in ("evaluate", "compare", "report", "summarize", "merge", "catalog", "serve")),
    "--version",
    "evaluate t.json --gates mae<1",
    "evaluate t.csv t.parquet --sample-weight w --groups region --metrics mae,r2 --gates r2>0.5 --gate-groups --json",
    "evaluate - --format csv --y-pred gappy --missing drop --confidence 0.9 --seed 3 --metrics mae --json",
    "evaluate dirty.csv",
    "evaluate absent.csv",
    "compare t.csv --models old --models twin --metrics mae --json",
    "compare t.csv --models old --models twin --metrics mae --margin 0.001 --json",
    "compare t.csv --models old --models predicted --baseline predicted",
    "report t.csv --gates mae<1 -o -",
    "summarize t.csv --metrics mae",
    "merge plain.json plain.json --gates mae<0 --json",
    "catalog",
]

CALLS = {
    "names": lambda: dict.fromkeys(regscore.__all__, True),
    "InputError": lambda: issubclass(regscore.InputError, ValueError),
    "lists": lambda: regscore.evaluate(Y, NEW),
    "keywords": lambda: regscore.evaluate(y_true=np.array(Y), y_pred=np.c_[NEW], metrics="mae", gates=("mae<1",)),
    "columns": lambda: regscore.evaluate(pd.Series(Y), pl.Series(NEW), groups={"r": pd.Series(REGION)}, **_MAE),
    "masked": lambda: regscore.evaluate(np.ma.masked_greater(Y, 79), NEW, missing="drop", seed=np.int64(1)),
    "outputs": lambda: regscore.evaluate(**WIDE, output_weights=np.array([1, 3]), **_MAE),
    "compare": lambda: regscore.compare(Y, {"old": OLD, "new": NEW}, margin=0.02, **_MAE),
    "compare by keywords": lambda: regscore.compare(**PAIR, **_MAE),
    "summarize": lambda: regscore.summarize(**ONE, **_MAE),
    "merge": lambda: regscore.merge(regscore.summarize(Y[at::2], NEW[at::2]) for at in (0, 1)),
    "merge by keywords": lambda: regscore.merge(summaries=[PLAIN], gates=["rmse<=1"]),
    "missing value": lambda: regscore.evaluate(Y, GAPPY),
    "unknown option": lambda: regscore.evaluate(Y, NEW, metrcs=["mae"]),
}
