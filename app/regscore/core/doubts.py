"""Doubts: signs in the input that the result would be wrong.

Whatever notices one puts a `Doubt` among its notes, and goes on. `settle_doubts` alone decides
whether the call is refused.
"""

from collections.abc import Container, Iterable
from typing import Self

from regscore.core.codes import DoubtCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, Note, Wording, option, sentences


class Doubt(Note):
    """A note that refuses the call, unless `allow` names its code.

    `message` names the place and the cause, and is all that an allowed doubt says. A refusal adds
    `way_out`, which says how to get the right result, and has `field` and `index` as its place.
    """

    way_out: Wording
    field: str | None
    index: int | None  # type: ignore[assignment]  # A tuple has a method of this name.

    def __new__(
        cls,
        code: DoubtCode,
        message: Wording,
        way_out: Wording = "",
        field: str | None = None,
        index: int | None = None,
    ) -> Self:
        doubt = super().__new__(cls, code, message)
        doubt.way_out = way_out
        doubt.field = field
        doubt.index = index
        return doubt


def settle_doubts(notes: Iterable[Note], allowed: Container[str] | None) -> None:
    """Raise an `InputError` for the first doubt among the notes whose code is not allowed."""
    for note in notes:
        if isinstance(note, Doubt) and note.code not in (allowed or ()):
            to_allow = Message("If it is meant as it stands, use {}.", option("allow", note.code))
            message = sentences(note.message, note.way_out, to_allow)
            raise InputError(note.code, message, note.field, note.index)


def note_opening_with(words: Wording, note: Note) -> Note:
    """The note with words before it that say what it is about, such as a file's name."""
    message = Message("{}: {}", words, note.message)
    if isinstance(note, Doubt):
        return Doubt(DoubtCode(note.code), message, note.way_out, note.field, note.index)
    return Note(note.code, message)
