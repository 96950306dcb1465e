"""Rows whose lower bound is above the upper one. A few are misses; most mean swapped columns.

The quantiles at a model's lowest and highest level are such a pair too.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.columns import Columns
from regscore.core.data.dataset import Dataset
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Message, Note
from regscore.core.phrases import counted, quoted

_UPPER_BOUND = "its y_upper"
_UPPER_QUANTILE = "the quantile of the highest level"


class Crossings(NamedTuple):
    """How often the lower bound is above the upper one, in one output of one pair of bounds."""

    field: str  # of the lower bound
    upper: str  # the upper bound, as a message names it
    output: int | None  # None where there is only one
    n_crossed: int
    n_rows: int
    first_row: int | None  # the request's index of the first crossing; None for pooled batches

    @property
    def in_words(self) -> Message:
        name = quoted(self.field)
        if self.output is not None:
            name += f" of output {self.output}"
        rows = counted(self.n_rows, "row")
        return Message("In {:,} of {}, {} is above {}.", self.n_crossed, rows, name, self.upper)


def find_crossings(
    columns: Columns, dataset: Dataset, kept: Integers | None
) -> Iterator[Crossings]:
    """An entry for each pair of bounds and each output, even where no row crosses."""
    if not dataset.n_rows:
        return
    for (field, name_of_upper), (lower, upper) in _pairs_of_bounds(columns, dataset).items():
        for output, crossed in enumerate(lower > upper):
            first_row = int(crossed.argmax())
            yield Crossings(
                field=field,
                upper=name_of_upper,
                output=output if dataset.n_outputs > 1 else None,
                n_crossed=int(np.count_nonzero(crossed)),
                n_rows=dataset.n_rows,
                first_row=first_row if kept is None else int(kept[first_row]),
            )


def _pairs_of_bounds(
    columns: Columns, dataset: Dataset
) -> dict[tuple[str, str], tuple[Floats, Floats]]:
    """The lower and upper values, by the names of both. A pair that models share comes once."""
    pairs = {}
    for model, prediction in zip(columns.models, dataset.predictions, strict=True):
        if model.bounds and prediction.bounds:
            pairs[model.bounds[0].field, _UPPER_BOUND] = prediction.bounds
        if len(model.quantiles) > 1:
            lowest, *_, highest = model.quantiles
            outermost = (prediction.quantiles[lowest], prediction.quantiles[highest])
            pairs[model.quantiles[lowest].field, _UPPER_QUANTILE] = outermost
    return pairs


def pooled_crossings(parts: Iterable[Crossings]) -> list[Crossings]:
    """The counts of several batches, added up for each pair of bounds and output."""
    totals: dict[tuple[str, int | None], Crossings] = {}
    for part in parts:
        key = (part.field.casefold(), part.output)  # Columns match in any letter case.
        total = totals.get(key, part._replace(n_crossed=0, n_rows=0, first_row=None))
        totals[key] = total._replace(
            n_crossed=total.n_crossed + part.n_crossed, n_rows=total.n_rows + part.n_rows
        )
    return list(totals.values())


def check_crossings(of_all_rows: Iterable[Crossings]) -> list[Note]:
    """A note for each pair of bounds that crosses, or a refusal if it does in most rows."""
    notes: dict[str, Note] = {}
    for found in of_all_rows:
        if 2 * found.n_crossed > found.n_rows:
            raise _swapped(found)
        if found.n_crossed and found.upper == _UPPER_BOUND:  # Quantiles have a note of their own.
            message = found.in_words + " Such a row is a miss, and its width is negative."
            notes.setdefault(found.field, Note(NoteCode.CROSSED_BOUNDS, message))
    return list(notes.values())


def _swapped(found: Crossings) -> InputError:
    if found.first_row is None:
        message = found.in_words + " Are the two swapped?"
        return InputError(ErrorCode.CROSSED_BOUNDS, message, found.field)
    problem = f"is above {found.upper}, as in most rows. Are the two swapped?"
    return CellError(ErrorCode.CROSSED_BOUNDS, problem, found.field, found.first_row, found.output)
