"""The routes as functions: the same fields, options and replies, with arrays for lists."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack, cast

from regscore._python_api.calls import answer, evaluation, with_keywords_spelled_out
from regscore._python_api.keywords import (
    Column,
    Columns,
    Comparing,
    Evaluating,
    Frame,
    Merging,
    Reporting,
    Summarizing,
)
from regscore._python_api.notebooks import Report
from regscore.pipeline.operations import COMPARE, MERGE, REPORT, SUMMARIZE
from regscore.schemas.replies import Comparison, Evaluation, MergedEvaluation


@with_keywords_spelled_out
def evaluate(
    y_true_or_data: Column | Frame = None, /, y_pred: Column = None, **options: Unpack[Evaluating]
) -> Evaluation:
    """Score one model, as `POST /evaluate` does. Raises `InputError` for data or options that cannot be scored.

    >>> evaluate([3, -0.5, 2, 7], [2.5, 0, 2, 8], metrics=["mae"])
    {'n': 4, 'n_dropped': 0, 'metrics': {'mae': 0.5}}
    """
    return cast(Evaluation, evaluation(y_true_or_data, {"y_pred": y_pred, **options}))


@with_keywords_spelled_out
def compare(
    y_true_or_data: Column | Frame = None,
    /,
    models: Columns = None,
    *,
    y_pred: Column = None,
    **options: Unpack[Comparing],
) -> Comparison:
    """Say which model should ship, as `POST /compare` does. The default baseline is the first model."""
    return cast(Comparison, answer(COMPARE, y_true_or_data, {"models": models, "y_pred": y_pred, **options}).reply())


@with_keywords_spelled_out
def report(
    y_true_or_data: Column | Frame = None, /, y_pred: Column | Columns = None, **options: Unpack[Reporting]
) -> Report:
    """The report on what `evaluate` or `compare` takes. The second argument may be the models of `compare`."""
    return Report(answer(REPORT, y_true_or_data, {"y_pred": y_pred, **options}).page())


@with_keywords_spelled_out
def summarize(
    y_true_or_data: Column | Frame = None, /, y_pred: Column = None, **options: Unpack[Summarizing]
) -> dict[str, Any]:
    """Reduce rows to a small JSON-ready summary that `merge` can pool, as `POST /summarize` does."""
    return cast(dict[str, Any], answer(SUMMARIZE, y_true_or_data, {"y_pred": y_pred, **options}).reply())


@with_keywords_spelled_out
def merge(summaries: Iterable[Mapping[str, Any]], **options: Unpack[Merging]) -> MergedEvaluation:
    """Score the rows of all the summaries together, as `POST /merge` does."""
    return cast(MergedEvaluation, answer(MERGE, None, {"summaries": list(summaries), **options}).reply())
