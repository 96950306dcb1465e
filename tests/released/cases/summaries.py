"""Making summaries, and merging the stored samples."""

from tests.released.data import (
    EVERY_METRIC,
    GAPPY,
    GROUPED,
    MAE,
    NEW,
    OF_MODELS,
    OF_QUANTILES,
    OLD,
    ONE,
    PLAIN,
    QUANTILES,
    REGION,
    SAMPLES,
    SHOP,
    WITH_BUCKETS,
    Y,
)
from tests.released.sending import post

_FEW = MAE | {"y_true": Y[:12], "clusters": SHOP[:12], "confidence": 0.9}

SUMMARIES = {
    "summarize": post("/summarize", ONE),
    "summarize groups": post("/summarize", ONE, MAE, y_pred=GAPPY, missing="drop", groups=REGION),
    "summarize clusters": post("/summarize", _FEW, y_pred=NEW[:12], groups=REGION[:12]),
    "summarize models": post(
        "/summarize", _FEW, models={"old": OLD[:12], "new": NEW[:12]}, baseline="old"
    ),
    "summarize bins": post(
        "/summarize", y_true=Y, quantiles=QUANTILES, metrics=["crps"], by=["y_true:50"]
    ),
    "summarize samples": post("/summarize", y_true=Y, samples=SAMPLES, metrics=["crps"]),
    "merge": post("/merge", summaries=[PLAIN, PLAIN], gates=["mae<100"]),
    "merge groups": post("/merge", summaries=[GROUPED], gates=["R2<0.1"], gate_groups=True),
    "merge every metric": post("/merge", summaries=[EVERY_METRIC]),
    "merge quantiles": post("/merge", summaries=[OF_QUANTILES]),
    "merge buckets": post(
        "/merge", summaries=[WITH_BUCKETS], gates=["mae<100"], gate_on="interval", confidence=0.8
    ),
    "merge models": post(
        "/merge", summaries=[OF_MODELS], margin=0.02, gates=["mae<100"], gate_baseline=False
    ),
    "merge and switch": post("/merge", summaries=[OF_MODELS], decide="recommendation"),
    "merge with a reference": post("/merge", summaries=[WITH_BUCKETS], reference=[WITH_BUCKETS]),
}
