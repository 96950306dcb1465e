"""Several models, sent as JSON."""

from tests.released.data import (
    CANARY,
    LOWER,
    MAE,
    NEW,
    OLD,
    PAIR,
    REGION,
    SAMPLES,
    SHADOW,
    SHOP,
    TIMED,
    TRIO,
    TWINS,
    UPPER,
    WEIGHTS,
    Y,
)
from tests.released.sending import post

COMPARISONS = {
    # Models on the same rows
    "compare": post("/compare", PAIR),
    "margin": post("/compare", TRIO, MAE, margin=0.02),
    "worse": post(
        "/compare", PAIR, MAE, baseline="new", gates=["mae<3"], clusters=SHOP, confidence=0.9
    ),
    "compare groups": post("/compare", PAIR, MAE, groups={"region": REGION}, sample_weight=WEIGHTS),
    "better": post("/compare", PAIR, metrics=["bias", "rmse", "r2"]),
    "worse, by default": post("/compare", PAIR, MAE, baseline="new"),
    "beyond the margin": post("/compare", PAIR, MAE, baseline="new", margin=0.05),
    "inconclusive": post("/compare", TWINS, MAE),
    "within the margin": post("/compare", TWINS, MAE, margin=0.5),
    "margin unproven": post("/compare", TWINS, MAE, margin=0.001),
    "not yet told apart": post("/compare", TWINS, MAE, sequential=True),
    "no verdict": post(
        "/compare", MAE, y_true=Y[:4], models={"old": OLD[:4], "new": NEW[:4]}, baseline="old"
    ),
    "three models": post("/compare", TRIO, MAE),
    "baseline breaks a gate": post("/compare", PAIR, MAE, gates=["mae<3"]),
    "baseline not gated": post("/compare", PAIR, MAE, gates=["mae<3"], gate_baseline=False),
    "uneven missing": post(
        "/compare", PAIR, MAE, models={"old": OLD, "new": [None] * 20 + NEW[20:]}, missing="drop"
    ),
    "own bounds": post(
        "/compare",
        PAIR,
        metrics=["interval_score@0.8"],
        models={
            "old": {"y_pred": OLD, "y_lower": [0] * 120, "y_upper": [100] * 120},
            "new": {"y_pred": NEW, "y_lower": LOWER, "y_upper": UPPER},
        },
    ),
    "shared bounds": post(
        "/compare", PAIR, y_lower=LOWER, y_upper=UPPER, metrics=["mae", "interval_score@0.8"]
    ),
    "switch": post("/compare", TRIO, MAE, decide="recommendation"),
    "no switch": post("/compare", TWINS, MAE, decide="recommendation", gates=["mae<9"]),
    "ranking over series": post("/compare", TRIO, MAE, TIMED, groups=REGION),
    "diagnosis of each model": post("/compare", PAIR, MAE, diagnose=True),
    "shared samples": post("/compare", PAIR, samples=SAMPLES, metrics=["mae", "crps"]),
    # Variants, each on its own rows
    "canary": post("/compare", CANARY, MAE, margin=0.02, strata=REGION),
    "worse canary": post("/compare", CANARY, MAE, baseline="new", groups=REGION),
    "early canary": post("/compare", CANARY, MAE, y_pred=OLD, sequential=True, gates=["n>=100"]),
    "shadow": post("/compare", SHADOW, MAE, paired=True),
}
