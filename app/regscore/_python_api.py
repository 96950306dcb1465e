"""The routes as functions: the same fields, options and replies, with arrays for lists and no size limits."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from regscore.core.errors import InputError
from regscore.core.metrics.catalog import parse_measure
from regscore.pipeline import operations
from regscore.pipeline.sources import Objects
from regscore.render.rows import to_rows as to_rows
from regscore.schemas.declaration import Route
from regscore.schemas.fields import DATA_FIELDS, LIST_OPTIONS
from regscore.schemas.limits import NO_LIMITS
from regscore.schemas.replies import Comparison, Evaluation, MergedEvaluation


def evaluate(y_true: ArrayLike | None = None, y_pred: ArrayLike | None = None, **options: Any) -> Evaluation:
    """Score one model, as `POST /evaluate` does. Raises `InputError` for data or options that cannot be scored.

    With `data`, a pandas or polars frame or an Arrow table, the data fields name its columns.

    >>> evaluate([3, -0.5, 2, 7], [2.5, 0, 2, 8], metrics=["mae"])
    {'n': 4, 'n_dropped': 0, 'metrics': {'mae': 0.5}}
    """
    return cast(Evaluation, _answer(operations.EVALUATE, {"y_true": y_true, "y_pred": y_pred, **options}).reply())


def compare(
    y_true: ArrayLike | None = None, models: Mapping[str, Any] | Sequence[str] | None = None, **options: Any
) -> Comparison:
    """Set models against a `baseline`, as `POST /compare` does. The default baseline is the first model."""
    return cast(Comparison, _answer(operations.COMPARE, {"y_true": y_true, "models": models, **options}).reply())


def summarize(y_true: ArrayLike | None = None, y_pred: ArrayLike | None = None, **options: Any) -> dict[str, Any]:
    """Reduce rows to a small JSON-ready summary that `merge` can pool, as `POST /summarize` does."""
    return cast(dict[str, Any], _answer(operations.SUMMARIZE, {"y_true": y_true, "y_pred": y_pred, **options}).reply())


def merge(summaries: Iterable[dict[str, Any]], **options: Any) -> MergedEvaluation:
    """Score the rows of all the summaries together, as `POST /merge` does."""
    return cast(MergedEvaluation, _answer(operations.MERGE, {"summaries": list(summaries), **options}).reply())


class Report(str):
    """A page of HTML, which a notebook shows."""

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        size = "width: 100%; height: 800px; border: 0"
        return f'<iframe title="regscore report" sandbox style="{size}" srcdoc="{html.escape(self)}"></iframe>'

    def __repr__(self) -> str:
        return f"<regscore report: {len(self):,} characters of HTML>"


def report(y_true: ArrayLike | None = None, y_pred: Any = None, **options: Any) -> Report:
    """The report on what `evaluate` or `compare` takes. The second argument may be the models of `compare`."""
    # Several columns of predictions for one of truth can only be models.
    names_models = isinstance(y_true, str) and isinstance(y_pred, list | tuple) and len(y_pred) > 1
    second = "models" if isinstance(y_pred, Mapping) or names_models else "y_pred"
    fields = {"y_true": y_true, second: y_pred, **options}
    return Report(_answer(operations.REPORT, fields).page())


@dataclass(frozen=True)
class Scorer:
    """A metric as scikit-learn's `scoring` takes it."""

    metric: str

    def __call__(self, estimator: Any, features: Any, y_true: Any, sample_weight: Any = None) -> float:
        reply = evaluate(y_true, estimator.predict(features), sample_weight=sample_weight, metrics=[self.metric])
        ((name, value),) = reply["metrics"].items()
        if value is None:
            cause = reply["undefined"][name]
            raise InputError(cause["code"], f"{name} is undefined on these rows. {cause['message']}", "metrics")
        return -parse_measure(self.metric).metric.as_loss(value)

    def _accept_sample_weight(self) -> bool:
        """scikit-learn asks this of each scorer in a search with several."""
        return True


def scorer(name: str) -> Scorer:
    """For scikit-learn's `scoring=`. Greater is better, so an error is negated, and so is the size of a bias."""
    metric = parse_measure(name).metric
    if metric.best == "none":
        detail = f"{metric.name} has no better direction, so it cannot rank models. Name another metric."
        raise InputError("invalid_value", detail, "metrics")
    if metric.needs_history or metric.reads not in ("point", "quantile"):
        detail = f"{metric.name} needs more than the point predictions that a scorer gets. Use evaluate for it."
        raise InputError("invalid_value", detail, "metrics")
    return Scorer(name)


def _answer(operation: operations.Operation, fields: dict[str, Any]) -> operations.Answer:
    frame = None if operation is operations.MERGE else fields.pop("data", None)
    fields = _as_in_json(fields)
    if frame is not None:
        from regscore.pipeline.frames import Frames  # the call with arrays must not wait for a table library

        return operation.run(Frames(frame, fields), NO_LIMITS)
    # Whatever is not a mapping is refused as such, and not for its baseline.
    if (models := fields.get("models")) is not None and Route.compare in operation.routes:
        fields.setdefault("baseline", str(next(iter(models), "none")) if isinstance(models, Mapping) else "none")
    return operation.run(Objects(fields), NO_LIMITS)


def _as_in_json(options: dict[str, Any]) -> dict[str, Any]:
    """Let a list option come as a tuple, an array or one string, and a number as a numpy scalar."""

    def plain(name: str, value: Any) -> Any:
        if name == "reference" and isinstance(value, Mapping):
            return [value]
        if name in LIST_OPTIONS and value is not None:
            return np.atleast_1d(np.array(value, dtype=object)).tolist()
        return value.item() if isinstance(value, np.generic) else value

    return {name: plain(name, value) for name, value in options.items() if value is not None or name not in DATA_FIELDS}
