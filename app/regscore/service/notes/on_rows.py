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
    """The notes on crossed bounds, crossed quantiles, and times that are not after their cutoff.

    Bounds that cross in most rows are refused. A batch of a file is not checked for crossed bounds
    here, since that is judged on the whole file.
    """
    notes = []
    if not is_batch:
        notes += check_crossings(find_crossings(rows.columns, rows.dataset, rows.kept))
    notes += _crossed_quantiles(rows)
    notes += _times_not_after_cutoff(rows.dataset)
    return notes


def _crossed_quantiles(rows: CheckedRows) -> Iterator[Note]:
    for model, prediction in enumerate(rows.dataset.predictions):
        neighbours = pairwise(prediction.quantiles.values())
        # For each two neighbouring levels, the rows in which they cross in any output.
        crossings = [(lower > higher).any(axis=0) for lower, higher in neighbours]
        if not crossings:
            continue
        n_crossed = int(np.count_nonzero(np.logical_or.reduce(crossings)))
        if n_crossed:
            message = Message(
                "In {}, a quantile{} is above that of a higher level. They are scored as given.",
                counted(n_crossed, "row"),
                rows.whose(model),
            )
            yield Note(NoteCode.CROSSED_QUANTILES, message)


def _times_not_after_cutoff(dataset: Dataset) -> Iterator[Note]:
    if "time" not in dataset.times or "cutoff" not in dataset.times:
        return
    n_nowcasts = int(np.count_nonzero(dataset.times["time"] <= dataset.times["cutoff"]))
    if n_nowcasts:
        message = (
            f"In {counted(n_nowcasts, 'row')}, time is not after cutoff. Such nowcasts are scored "
            "with the forecasts, and no truth enters its own scale."
        )
        yield Note(NoteCode.TIME_NOT_AFTER_CUTOFF, message)
