"""A metric as scikit-learn's `scoring` takes it."""

from dataclasses import dataclass
from typing import Any

from regscore._python_api.functions import evaluate
from regscore.core.codes import ErrorCode, UndefinedCode
from regscore.core.errors import InputError
from regscore.core.metrics.catalog import parse_measure


@dataclass(frozen=True)
class Scorer:
    metric: str

    def __call__(
        self, estimator: Any, features: Any, y_true: Any, sample_weight: Any = None
    ) -> float:
        y_pred = estimator.predict(features)
        reply = evaluate(y_true, y_pred, sample_weight=sample_weight, metrics=[self.metric])
        ((name, value),) = reply["metrics"].items()
        if value is None:
            cause = reply["undefined"][name]
            message = f"{name} is undefined on these rows. {cause['message']}"
            raise InputError(UndefinedCode(cause["code"]), message, "metrics")
        return -parse_measure(self.metric).metric.as_loss(value)

    def _accept_sample_weight(self) -> bool:
        """scikit-learn asks this of each scorer in a search with several."""
        return True


def scorer(name: str) -> Scorer:
    """For scikit-learn's `scoring=`. Greater is better, so an error or a bias's size is negated."""
    metric = parse_measure(name).metric
    if metric.best == "none":
        detail = (
            f"{metric.name} has no better direction, so it cannot rank models. Name another metric."
        )
        raise InputError(ErrorCode.INVALID_VALUE, detail, "metrics")
    if metric.needs_history or metric.reads not in ("point", "quantile"):
        detail = (
            f"{metric.name} needs more than the point predictions that a scorer gets. "
            "Use evaluate for it."
        )
        raise InputError(ErrorCode.INVALID_VALUE, detail, "metrics")
    return Scorer(name)
