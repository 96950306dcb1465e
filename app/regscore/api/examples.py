"""The requests that Swagger UI offers. Each runs as it stands."""

from typing import Any

import regscore

_BASIC = {"y_true": [3, -0.5, 2, 7], "y_pred": [2.5, 0, 2, 8]}
_TRUTH = [12, 15, 9, 21, 18, 25, 11, 14, 30, 22, 17, 8, 27, 19, 13, 24, 16, 10, 28, 20]
_CHAMPION = [15, 12, 12, 18, 21, 21, 14, 16, 25, 24, 14, 12, 23, 21, 16, 20, 18, 13, 24, 17]
_CHALLENGER = [13, 14, 10, 22, 17, 24, 12, 14, 28, 23, 16, 9, 26, 20, 12, 25, 17, 11, 26, 19]
_GATED = {
    "y_true": _TRUTH,
    "y_pred": _CHALLENGER,
    "groups": {"region": ["north", "south"] * 10},
    "metrics": ["mae", "rmse", "r2", "within@1"],
    "confidence": 0.95,
    "gates": ["rmse<=2", "r2>0.9"],
    "gate_groups": True,
}
_MODELS = {
    "y_true": _TRUTH,
    "models": {"champion": _CHAMPION, "challenger": _CHALLENGER},
    "baseline": "champion",
    "margin": 0.02,
}
_OUTPUTS = {
    "y_true": [[21.5, 310], [19, 280], [24, 405]],
    "y_pred": [[21, 300], [19.5, 295], [23, 390]],
    "output_names": ["temperature", "load"],
    "sample_weight": [1, 2, 1],
}


def json_examples() -> dict[str, dict[str, Any]]:
    """By route, then by title. The first of each is prefilled."""
    summaries = [regscore.summarize([3, -0.5], [2.5, 0]), regscore.summarize([2, 7], [2, 8])]
    return {
        "/evaluate": {"Two arrays": _BASIC, "Groups, intervals and gates": _GATED, "Outputs and weights": _OUTPUTS},
        "/compare": {"Champion and challenger": _MODELS},
        "/report": {"One model": _GATED, "Champion and challenger": _MODELS},
        "/summarize": {"Two arrays": _BASIC},
        "/merge": {"Two shards": {"summaries": summaries, "gates": ["rmse<=1"]}},
    }
