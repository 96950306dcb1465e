"""Says what dependence the rows showed, and how to say that there is none."""

from collections.abc import Iterator

from regscore.core.codes import NoteCode
from regscore.core.data.dataset import Dataset
from regscore.core.data.dependence import Dependence
from regscore.core.dependence.losses import losses_of, squashed
from regscore.core.dependence.neighbours import neighbours_are_alike
from regscore.core.messages import Message, Note, option
from regscore.service.slices import ScoredSlice

ALIKE_NEIGHBOURS = Note(
    NoteCode.AUTOCORRELATED_ERRORS,
    Message(
        "Neighbouring rows have errors of like size, so the intervals rest on long blocks of rows. "
        "If rows belong together, {} or {} gives sharper ones. If they are independent and only "
        "sorted, give {}.",
        option("clusters"),
        option("time"),
        option("allow", NoteCode.AUTOCORRELATED_ERRORS),
    ),
)
REPEATS = Note(
    NoteCode.REPEATED_ROWS,
    Message(
        "The same rows seem to come several times, as in repeated cross-validation, so the "
        "intervals count each once. If they are independent, give {}.",
        option("allow", NoteCode.REPEATED_ROWS),
    ),
)


def notes_on_dependence(whole: ScoredSlice, dependence: Dependence) -> Iterator[Note]:
    if whole.resampling and whole.resampling.unit == "row_block":
        yield ALIKE_NEIGHBOURS
    if dependence.cases is not None:
        yield REPEATS


def notes_on_alike_neighbours(dataset: Dataset) -> Iterator[Note]:
    """A warning that the segments found may be only runs of rows that belong together."""
    if neighbours_are_alike(squashed(losses_of(dataset))).any():
        message = Message(
            "Neighbouring rows have errors of like size. If that is because rows belong together, "
            "a few such sets can pass for a segment: give {}, {} or {}.",
            option("clusters"),
            option("series"),
            option("time"),
        )
        yield Note(NoteCode.AUTOCORRELATED_ERRORS, message)
