"""The routes as functions: the same fields, options and replies, with arrays for lists."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack, cast

from regscore._python_api.calls import answer
from regscore._python_api.keywords import (
    Comparing,
    Evaluating,
    Frame,
    Merging,
    NamedValues,
    Reporting,
    Summarizing,
    Values,
)
from regscore._python_api.notebooks import Report
from regscore._python_api.signatures import with_keywords_spelled_out
from regscore.pipeline.operations import COMPARE, EVALUATE, MERGE, REPORT, SUMMARIZE
from regscore.schemas.replies import Comparison, Evaluation, MergedEvaluation


@with_keywords_spelled_out
def evaluate(
    y_true_or_data: Values | Frame = None, /, y_pred: Values = None, **options: Unpack[Evaluating]
) -> Evaluation:
    """Score one model, as `POST /evaluate` does.

    Raises `InputError` for data or options that cannot be scored.

    >>> evaluate([3, -0.5, 2, 7], [2.5, 0, 2, 8], metrics=["mae"])
    {'n': 4, 'n_dropped': 0, 'metrics': {'mae': 0.5}}
    """
    keywords = {"y_pred": y_pred, **options}
    return cast(Evaluation, answer(EVALUATE, y_true_or_data, keywords).reply())


@with_keywords_spelled_out
def compare(
    y_true_or_data: Values | Frame = None,
    /,
    models: NamedValues = None,
    *,
    y_pred: Values = None,
    **options: Unpack[Comparing],
) -> Comparison:
    """Say which model should ship, as `POST /compare` does. The first is the default baseline.

    `models` may also map each name to a frame of its own. The data fields then name their columns,
    and the frames meet by `id`.
    """
    keywords = {"models": models, "y_pred": y_pred, **options}
    return cast(Comparison, answer(COMPARE, y_true_or_data, keywords).reply())


@with_keywords_spelled_out
def report(
    y_true_or_data: Values | Frame = None,
    /,
    y_pred: Values | NamedValues = None,
    **options: Unpack[Reporting],
) -> Report:
    """The report on what `evaluate` or `compare` takes. The second argument may be the models."""
    return Report(answer(REPORT, y_true_or_data, {"y_pred": y_pred, **options}).page())


@with_keywords_spelled_out
def summarize(
    y_true_or_data: Values | Frame = None, /, y_pred: Values = None, **options: Unpack[Summarizing]
) -> dict[str, Any]:
    """Reduce rows to a small JSON-ready summary for `merge`, as `POST /summarize` does."""
    keywords = {"y_pred": y_pred, **options}
    return cast(dict[str, Any], answer(SUMMARIZE, y_true_or_data, keywords).reply())


@with_keywords_spelled_out
def merge(summaries: Iterable[Mapping[str, Any]], **options: Unpack[Merging]) -> MergedEvaluation:
    """Score the rows of all the summaries together, as `POST /merge` does."""
    keywords = {"summaries": list(summaries), **options}
    return cast(MergedEvaluation, answer(MERGE, None, keywords).reply())
