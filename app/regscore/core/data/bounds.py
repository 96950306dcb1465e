"""Bounds that cross. In a few rows that is a model's fault, and in most it is the caller's."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Integers
from regscore.core.data.columns import Columns
from regscore.core.data.dataset import Dataset
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Note, counted, quoted


class Crossings(NamedTuple):
    """Of one output of one pair of bounds."""

    field: str  # of the lower bound
    output: int | None
    n_crossed: int
    n_rows: int
    first_row: int | None  # in the request; None once batches are pooled

    @property
    def in_words(self) -> str:
        name = quoted(self.field) + ("" if self.output is None else f" of output {self.output}")
        return f"In {self.n_crossed:,} of {counted(self.n_rows, 'row')}, {name} is above its y_upper."


def find_crossings(columns: Columns, dataset: Dataset, kept: Integers | None) -> Iterator[Crossings]:
    """Bounds that models share come once."""
    pairs = {
        model.bounds: prediction.bounds
        for model, prediction in zip(columns.models, dataset.predictions, strict=True)
        if model.bounds and prediction.bounds and dataset.n_rows
    }
    for (sent, _), (lower, upper) in pairs.items():
        for output, crossed in enumerate(lower > upper):
            first = crossed.argmax() if kept is None else kept[crossed.argmax()]
            counts = int(np.count_nonzero(crossed)), dataset.n_rows
            yield Crossings(sent.field, output if len(lower) > 1 else None, *counts, int(first))


def pooled_crossings(parts: Iterable[Crossings]) -> list[Crossings]:
    totals: dict[tuple[str, int | None], Crossings] = {}
    for part in parts:
        key = (part.field.casefold(), part.output)
        if total := totals.get(key):
            part = total._replace(n_crossed=total.n_crossed + part.n_crossed, n_rows=total.n_rows + part.n_rows)
        totals[key] = part._replace(first_row=None)
    return list(totals.values())


def check_crossings(of_all_rows: Iterable[Crossings]) -> list[Note]:
    """A note for each pair of bounds that crosses, or a refusal if it does in most rows."""
    notes: dict[str, Note] = {}
    for found in of_all_rows:
        if 2 * found.n_crossed > found.n_rows:
            if found.first_row is None:
                raise InputError("crossed_bounds", f"{found.in_words} Are the two swapped?", found.field)
            problem = "is above its y_upper, as in most rows. Are the two swapped?"
            raise CellError("crossed_bounds", problem, found.field, found.first_row, found.output)
        if found.n_crossed:
            message = f"{found.in_words} Such a row is a miss, and its width is negative."
            notes.setdefault(found.field, Note("crossed_bounds", message))
    return list(notes.values())
