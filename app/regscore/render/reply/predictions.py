"""The mean predictions beside the reference's, in a reply."""

from collections.abc import Iterator, Sequence

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.cancellation import check_cancelled
from regscore.render.reply.context import ReplyEntry
from regscore.service.reference.predictions import PredictionShifts
from regscore.service.slices import WHOLE


def prediction_entries(
    all_shifts: Sequence[PredictionShifts], output_names: Sequence[str]
) -> list[ReplyEntry]:
    entries: list[ReplyEntry] = []
    for shifts in all_shifts:
        check_cancelled()
        entries += _of_slice(shifts, output_names)
    return entries


@np.errstate(all="ignore")
def _figures(shifts: PredictionShifts) -> dict[str, list[list[float | None]]]:
    """The numbers of the entries, by their key. Each is indexed by output, and then by group."""
    figures = {
        "mean": shifts.mean,
        "reference": shifts.reference,
        "difference": shifts.difference,
        "low": shifts.difference - shifts.half_width,
        "high": shifts.difference + shifts.half_width,
    }
    return {key: list(map(nullable, values)) for key, values in figures.items()}


def _of_slice(shifts: PredictionShifts, output_names: Sequence[str]) -> Iterator[ReplyEntry]:
    figures = _figures(shifts)
    moved = shifts.moved.tolist()
    for group, key in enumerate(shifts.keys):
        for output, output_name in enumerate(output_names):
            entry: ReplyEntry = {} if shifts.by == WHOLE else {"by": shifts.by, "key": key}
            if len(output_names) > 1:
                entry["output"] = output_name
            entry["n"] = int(shifts.sizes[group])
            entry |= {name: values[output][group] for name, values in figures.items()}
            entry["moved"] = moved[output][group]
            yield entry
