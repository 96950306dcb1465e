"""A reply's scores as columns of numbers, which are far quicker to write than single cells."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import orjson

from regscore.core.cancellation import check_cancelled
from regscore.render.row_sets import RowSet
from regscore.schemas.replies import PooledScores, Scores

NullableNumbers = Sequence[float | None]

NUMBER_BYTES = 20  # what a number usually takes, written in full


class ScoreColumn(NamedTuple):
    """One metric of one model and output, with a value for each set of rows."""

    model: str | None
    output: str | None  # None for the only output, or for the average of several
    metric: str
    values: NullableNumbers
    lows: NullableNumbers  # these two are empty where no set of rows has an interval
    highs: NullableNumbers


def score_columns(row_sets: Sequence[RowSet]) -> Iterator[ScoreColumn]:
    """A column for each model, output and metric. Every set of rows has these in the same order."""
    for model in row_sets[0].models:
        pooled = [row_set.models[model] for row_set in row_sets]
        for output, entries in _by_output(pooled).items():
            yield from _columns_of(model, output, entries)


def _by_output(pooled: Sequence[PooledScores]) -> dict[str | None, Sequence[Scores]]:
    by_output: dict[str | None, Sequence[Scores]] = {None: pooled}
    for position, output in enumerate(pooled[0].get("outputs", ())):
        by_output[output["name"]] = [scores["outputs"][position] for scores in pooled]
    return by_output


def _columns_of(
    model: str | None, output: str | None, entries: Sequence[Scores]
) -> Iterator[ScoreColumn]:
    has_intervals = any("intervals" in scores for scores in entries)
    by_metric = zip(*(scores["metrics"].values() for scores in entries), strict=True)
    for metric, values in zip(entries[0]["metrics"], by_metric, strict=True):
        check_cancelled()
        intervals = []
        if has_intervals:
            intervals = [scores.get("intervals", {}).get(metric) for scores in entries]
        lows = [interval["low"] if interval else None for interval in intervals]
        highs = [interval["high"] if interval else None for interval in intervals]
        yield ScoreColumn(model, output, metric, values, lows, highs)


def with_all_digits(numbers: NullableNumbers, absent: str) -> list[str]:
    """Each number as text, and `absent` for None. orjson is ten times as fast as `repr`."""
    check_cancelled()
    if not numbers:
        return []
    without_brackets = orjson.dumps(numbers).decode()[1:-1]
    return without_brackets.replace("null", absent).split(",")
