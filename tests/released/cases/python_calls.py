"""The public Python names."""

import uuid

import numpy as np
import pandas as pd
import polars as pl
from fastapi import FastAPI
from sklearn.dummy import DummyRegressor
from starlette.testclient import TestClient

import regscore
from tests.released.data import (
    CANARY,
    FORMULAS,
    GAPPY,
    IDS,
    MAE,
    NEW,
    OLD,
    ONE,
    PAIR,
    PLAIN,
    REGION,
    ROWS,
    SAMPLES,
    TIMED,
    TINY,
    TRIO,
    TYPED,
    TYPED_LABELS,
    WIDE,
    WITH_BUCKETS,
    Y,
)

_FRAME = pd.DataFrame(
    {"actual": Y, "old": OLD, "new": NEW, "region": REGION}, pd.Index(IDS, name="order")
)
_OTHER_LABELS = {
    "float32": np.array([0.1, 7], np.float32),
    "datetime64": np.array(["2024-01-31", "2024-01-31T03:00"], "M8[ns]"),
    "period": pd.period_range("2024-01", periods=2, freq="M"),
    "bins": pd.cut([1, 20], [0, 9, 100]),
    "ordered": pd.Categorical(["high", "low"], ["low", "high"], ordered=True),
    "nullable": pd.array([1, None], "Int64"),
    "other zone": pd.to_datetime(["2024-01-31 00:00", "2024-07-31 03:00"]).tz_localize(
        "Europe/Berlin"
    ),
    "uuid": [uuid.UUID(int=1), uuid.UUID(int=255)],
}


def _spellings(*arrays, **options):
    """The keys of each list of labels, in the reply's order."""
    keys = {}
    for group in regscore.evaluate(*arrays, **options)["groups"]:
        keys.setdefault(group["by"], []).append(group["key"])
    return keys


def _merged_halves():
    summaries = [
        regscore.summarize(Y[start::2], NEW[start::2], confidence=0.9, **MAE) for start in (0, 1)
    ]
    reply = regscore.merge(summaries, resamples=4000)
    return reply | {"summary": reply["summary"]["format"]}


def _score(name):
    features = np.c_[Y]
    model = DummyRegressor().fit(features, OLD)
    return float(regscore.scorer(name)(model, features, Y))


def _report():
    page = regscore.report(Y, PAIR["models"])
    return isinstance(page, str) and "<iframe" in page._repr_html_()


def _shown():
    tables = regscore.show(regscore.evaluate(**ONE))
    return {"as text": "RMSE" in str(tables), "as HTML": "<table" in tables._repr_html_()}


def _mounted_app():
    host = FastAPI()
    host.mount("/scoring", regscore.create_app(max_values=8, access_log=False))
    with TestClient(host) as client:
        return [client.post("/scoring/evaluate", json=body).json() for body in (TINY, ONE)]


def _rows_of(part, call, **fields):
    return regscore.to_rows(call(**fields, **MAE), part)


PYTHON_CALLS = {
    "names": lambda: {name: callable(getattr(regscore, name)) for name in regscore.__all__},
    "InputError": lambda: issubclass(regscore.InputError, ValueError),
    "catalog": lambda: {entry["name"]: entry["best"] for entry in regscore.catalog()["metrics"]},
    "show": _shown,
    "create_app": _mounted_app,
    "create_app with a bad setting": lambda: regscore.create_app(max_jobs=0),
    "lists": lambda: regscore.evaluate(Y, NEW),
    "keywords": lambda: regscore.evaluate(
        y_true=np.array(Y), y_pred=np.c_[NEW], metrics="mae", gates=("mae<1",)
    ),
    "columns": lambda: regscore.evaluate(
        pd.Series(Y), pl.Series(NEW), groups={"r": pd.Series(REGION)}, **MAE
    ),
    "masked": lambda: regscore.evaluate(
        np.ma.masked_greater(Y, 79), NEW, missing="drop", seed=np.int64(1)
    ),
    "outputs": lambda: regscore.evaluate(**WIDE, output_weights=np.array([1, 3]), **MAE),
    "compare": lambda: regscore.compare(Y, {"old": OLD, "new": NEW}, margin=0.02, **MAE),
    "compare by keywords": lambda: regscore.compare(**PAIR, **MAE),
    "summarize": lambda: regscore.summarize(**ONE, **MAE),
    "merge": lambda: regscore.merge(regscore.summarize(Y[at::2], NEW[at::2]) for at in (0, 1)),
    "merge by keywords": lambda: regscore.merge(summaries=[PLAIN], gates=["rmse<=1"]),
    "missing value": lambda: regscore.evaluate(Y, GAPPY),
    "unknown option": lambda: regscore.evaluate(Y, NEW, metrcs=["mae"]),
    "pandas frame": lambda: regscore.evaluate(
        data=_FRAME, y_pred="new", by="old:q2", where="region=south", **MAE
    ),
    "polars frame": lambda: regscore.compare(
        data=pl.DataFrame(_FRAME.to_dict("list")), models=["old", "new"], **MAE
    ),
    "joined frames": lambda: regscore.evaluate(
        data=_FRAME[["new"]], truth=_FRAME[["actual"]], y_pred="new", id="order"
    ),
    "variants": lambda: regscore.compare(**CANARY, **MAE),
    "Python's labels": lambda: _spellings([1, 2], [2, 4], groups=TYPED_LABELS | _OTHER_LABELS),
    "polars' labels": lambda: _spellings(
        [1, 2], [2, 4], groups=pl.from_arrow(TYPED)[:, 2:].to_dict()
    ),
    "labels of an Arrow table": lambda: _spellings(data=TYPED, groups=list(TYPED_LABELS)),
    "labels of a pandas frame": lambda: _spellings(
        data=TYPED.to_pandas(), groups=list(TYPED_LABELS)
    ),
    "merge with intervals": _merged_halves,
    "to_rows": lambda: regscore.to_rows(regscore.evaluate(**TINY, metrics="mape", groups=FORMULAS)),
    "to_rows of a comparison": lambda: regscore.to_rows(regscore.compare(**PAIR, **MAE)),
    "report": _report,
    "scorer": lambda: {name: _score(name) for name in ("wape", "r2", "bias")},
    "scorer with no direction": lambda: regscore.scorer("coverage"),
    "a frame's missing column": lambda: regscore.evaluate(data=_FRAME, y_pred="absent"),
    "diagnose": lambda: regscore.evaluate(Y, NEW, diagnose=True, **MAE),
    "samples": lambda: regscore.evaluate(Y, samples=np.array(SAMPLES), metrics="crps"),
    "decide": lambda: regscore.compare(**PAIR, decide="recommendation", **MAE),
    "own reference": lambda: regscore.evaluate(
        Y,
        OLD,
        groups=REGION,
        reference=[regscore.summarize(**ONE, **MAE, groups=REGION, confidence=0.95)],
        margin=0.1,
        **MAE,
    ),
    "rows of the comparisons": lambda: _rows_of("comparisons", regscore.compare, **TRIO),
    "rows of the ranking": lambda: _rows_of("ranking", regscore.compare, **TRIO, **TIMED),
    "rows of the changes": lambda: _rows_of(
        "changes", regscore.evaluate, **ONE, reference=[WITH_BUCKETS]
    ),
    "rows of the gates": lambda: _rows_of("gates", regscore.evaluate, **ONE, gates=["mae<1"]),
    "rows of the segments": lambda: _rows_of(
        "segments",
        regscore.evaluate,
        y_true=Y,
        y_pred=NEW[:60] + OLD[60:],
        features={"row": list(ROWS)},
        segments=1,
    ),
}
