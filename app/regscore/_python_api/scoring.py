"""A metric as scikit-learn's `scoring` takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from regscore._python_api.functions import evaluate
from regscore.core.codes import DoubtCode, ErrorCode, UndefinedCode
from regscore.core.errors import InputError
from regscore.core.metrics.catalog import parse_measure


@dataclass(eq=False)
class Scorer:
    metric: str
    allow: tuple[str, ...] = ()
    # Under metadata routing: whether to take sample_weight, or the name that it is passed by.
    weight_request: bool | str | None = True

    def __call__(
        self, estimator: Any, features: Any, y_true: Any, sample_weight: Any = None
    ) -> float:
        reply = evaluate(
            y_true,
            estimator.predict(features),
            sample_weight=sample_weight,
            metrics=[self.metric],
            # A search cuts all its arrays by position, so their indexes do not matter. And a
            # test fold may be a single row.
            allow=[*self.allow, DoubtCode.INDEX_MISMATCH, DoubtCode.ONE_ROW],
        )
        ((name, value),) = reply["metrics"].items()
        if value is None:
            cause = reply["undefined"][name]
            message = f"{name} is undefined on these rows. {cause['message']}"
            raise InputError(UndefinedCode(cause["code"]), message, "metrics")
        # scikit-learn takes the greater score to be the better.
        return -parse_measure(self.metric).metric.as_loss(value)

    def _accept_sample_weight(self) -> bool:
        """scikit-learn asks this of each scorer in a search with several."""
        return True

    def set_score_request(self, *, sample_weight: bool | str | None) -> "Scorer":
        """As on scikit-learn's own scorers, it changes this one and gives it back."""
        self.weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        """Only scikit-learn calls this method, so the import cannot fail."""
        from sklearn.utils.metadata_routing import MetadataRequest  # type: ignore[import-untyped]

        request = MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self.weight_request)
        return request


def scorer(name: str, *, allow: str | Sequence[str] = ()) -> Scorer:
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
    codes = (allow,) if isinstance(allow, str) else tuple(allow)
    return Scorer(name, codes)
