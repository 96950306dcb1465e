"""Pages, the encodings of a body, and replies that are not JSON."""

import gzip

from tests.released.data import (
    CANARY,
    FORMULAS,
    GAPPY,
    MAE,
    OF_MODELS,
    OLD,
    ONE,
    PAIR,
    REGION,
    SHADOW,
    TIMED,
    TINY,
    WIDE,
    WITH_BUCKETS,
)
from tests.released.files import FILES
from tests.released.sending import get, post, send, upload, with_headers

_PAGES = [
    "/",
    "/docs",
    "/catalog",
    "/health",
    "/ready",
    "/metrics",
    "/openapi.json",
    "/openapi-client.json",
    "/nowhere",
    "/evaluate",
]
_CSV = "text/csv"
_PROMETHEUS = "text/plain; version=0.0.4"

FORMATS = {
    **{f"get {path}": get(path) for path in _PAGES},
    "gzip": with_headers(
        send("/evaluate", gzip.compress(FILES["t.json"])), content_encoding="gzip"
    ),
    "curl -d": send("/evaluate", FILES["t.json"], "application/x-www-form-urlencoded"),
    "report": post("/report", ONE, groups=REGION),
    "report of a comparison": upload("/report?models=old&models=predicted"),
    "csv": with_headers(post("/evaluate", TINY, metrics=["mape"], groups=FORMULAS), accept=_CSV),
    "csv of outputs": with_headers(post("/evaluate", WIDE, MAE), accept=_CSV),
    "csv of a comparison": with_headers(post("/compare", CANARY, MAE, groups=REGION), accept=_CSV),
    "csv of a merge": with_headers(post("/merge", summaries=[OF_MODELS]), accept=_CSV),
    "markdown": with_headers(post("/compare", PAIR, MAE), accept="text/markdown"),
    "gauges": with_headers(
        post("/evaluate", TINY, metrics=["mape"], groups=FORMULAS, gates=["mae<1"]),
        accept=_PROMETHEUS,
    ),
    "gauges of outputs": with_headers(
        post("/evaluate", WIDE, MAE, TIMED, confidence=0.9), accept=_PROMETHEUS
    ),
    "gauges of a comparison": with_headers(
        post("/compare", PAIR, MAE, groups=REGION, gates=["mae<3"], margin=0.1), accept=_PROMETHEUS
    ),
    "gauges of a shadow": with_headers(
        post(
            "/compare",
            SHADOW,
            MAE,
            y_pred=OLD + GAPPY,
            missing="drop",
            paired=True,
            sequential=True,
        ),
        accept=_PROMETHEUS,
    ),
    "JSON where it is admitted": with_headers(
        post("/evaluate", TINY, MAE), accept="text/csv, */*;q=0.1"
    ),
    "gauges of a reference": with_headers(
        post("/evaluate", ONE, MAE, reference=[WITH_BUCKETS], diagnose=True), accept=_PROMETHEUS
    ),
}
