"""The notes that need the rows themselves. Summarizing gives them too, since a merge cannot."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.crossings import check_crossings, find_crossings
from regscore.core.data.dataset import Dataset
from regscore.core.messages import Message, Note
from regscore.core.phrases import counted
from regscore.service.rows import CheckedRows


def notes_on_rows(rows: CheckedRows, *, is_batch: bool = False) -> list[Note]:
    """Swapped bounds are refused here, but not in a batch: only the whole file can show them."""
    notes = []
    if not is_batch:
        notes += check_crossings(find_crossings(rows.columns, rows.dataset, rows.kept))
    notes += _crossed_quantiles(rows)
    notes += _seen_times(rows.dataset)
    return notes


def _crossed_quantiles(rows: CheckedRows) -> Iterator[Note]:
    for model, prediction in enumerate(rows.dataset.predictions):
        neighbours = pairwise(prediction.quantiles.values())
        crossings = [(lower > higher).any(axis=0) for lower, higher in neighbours]
        n_crossed = int(np.count_nonzero(np.logical_or.reduce(crossings))) if crossings else 0
        if n_crossed:
            message = Message(
                "In {}, a quantile{} is above that of a higher level. They are scored as given.",
                counted(n_crossed, "row"),
                rows.whose(model),
            )
            yield Note(NoteCode.CROSSED_QUANTILES, message)


def _seen_times(dataset: Dataset) -> Iterator[Note]:
    if "time" not in dataset.times or "cutoff" not in dataset.times:
        return
    n_seen = int(np.count_nonzero(dataset.times["time"] <= dataset.times["cutoff"]))
    if n_seen:
        message = (
            f"In {counted(n_seen, 'row')}, time is not after cutoff. Such nowcasts are scored with "
            "the forecasts, and no truth enters its own scale."
        )
        yield Note(NoteCode.TIME_NOT_AFTER_CUTOFF, message)
